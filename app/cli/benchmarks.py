"""benchmark."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import Refusal
from ..text import counted, listed
from .changes import preview_and_commit
from .context import (
    Slug,
    Spec,
    Yes,
    group,
    load_settings,
    opened_database,
    reading,
    writing,
)
from .output import confirm, print_table, say, warn

if TYPE_CHECKING:
    from ..benchmarks.model import Benchmark, Phase

app = typer.Typer()
benchmark = group(app, "benchmark", "Write, add, show, change and remove benchmarks.")


@benchmark.command()
def new(
    file: Path,
    source: Annotated[
        str | None, typer.Option("--from", metavar="SPEC", help="Start from a preset or a file.")
    ] = None,
    labels: Annotated[
        list[Path] | None,
        typer.Option(
            "--from-labels", metavar="PATH", help="Draft the tasks from these labels. Repeatable."
        ),
    ] = None,
) -> None:
    """Write a commented benchmark file to edit."""
    from ..spec.file import starting_point

    if source and labels:
        raise Refusal("Give --from or --from-labels, not both.")
    if file.exists():
        raise Refusal(f"{file} exists already. Choose another name, or delete it first.")
    text = _drafted(labels, file.stem) if labels else starting_point(source, file.stem)
    file.write_text(text, encoding="utf-8")
    print(f"Wrote {file}. Edit it, then run: goldboard benchmark add {file}")


def _drafted(labels: list[Path], file_stem: str) -> str:
    from ..reading.drafting import draft_benchmark

    draft = draft_benchmark(labels, file_stem)
    warn(draft.notes)
    print_table(["Task", "Kind"], draft.tasks.items())
    print("\nThe kinds, columns and metrics are guesses. Check them in the file.")
    return draft.source


@benchmark.command()
def add(
    spec: Spec,
    slug: Annotated[str | None, typer.Option(help="In place of the file's.")] = None,
    no_references: Annotated[
        bool, typer.Option("--no-references", help="Leave out a preset's published results.")
    ] = False,
) -> None:
    """Host a preset or a benchmark file."""
    from ..accounts.callers import COMMAND_LINE
    from ..db.base import now
    from ..organising.benchmarks import add_benchmark
    from ..organising.references import import_references, read_references
    from ..spec.file import PRESETS, parse_spec, read_source, with_slug

    source = read_source(spec)
    own_slug = parse_spec(source, spec).slug
    sheet = read_references(spec) if spec in PRESETS and not no_references else None
    with writing() as session:
        added = add_benchmark(session, COMMAND_LINE, with_slug(source, slug or own_slug)).spec
        systems = (
            import_references(session, COMMAND_LINE, added.slug, sheet).systems if sheet else []
        )
    print(f'Added {added.title} as "{added.slug}", with {counted(len(added.tasks), "task")}.')
    if systems:
        print(f"Its board shows {counted(len(systems), 'published result')}: {', '.join(systems)}.")
        print(f"To take one off: goldboard reference remove {added.slug} NAME")
    past = (each for each in added.phases if each.closes and each.closes < now())
    for closed in past:
        say(f'warning: the phase "{closed.name}" has closed already: closes = {closed.closes}.')
    say(f"No task is open until it has labels: goldboard labels load {added.slug} PATH")


@benchmark.command("list")
def list_benchmarks() -> None:
    """List the benchmarks on this site."""
    from ..benchmarks.store import all_benchmarks
    from ..organising.benchmarks import entry_ids

    with reading() as session:
        benchmarks = all_benchmarks(session)
        rows = [
            (
                *(each.slug, each.spec.title),
                "closed"
                if each.spec.closed_reason
                else f"{each.phase().name} ({each.phase().state()})",
                f"{len(each.open_tasks(each.phase()))} of {len(each.spec.tasks)}",
                len(entry_ids(session, each.slug)),
            )
            for each in benchmarks
        ]
    for reason in filter(None, (each.spec.closed_reason for each in benchmarks)):
        say(f"warning: {reason}")
    if not rows:
        return say("No benchmarks yet. Try: goldboard benchmark add glue")
    return print_table(["Slug", "Title", "Phase", "Tasks open", "Entries"], rows, ["Entries"])


@benchmark.command()
def show(
    slug: Slug, toml: Annotated[bool, typer.Option("--toml", help="Print its file.")] = False
) -> None:
    """Show a benchmark's phases, tasks and labels."""
    from ..benchmarks.store import find_benchmark, find_record

    with reading() as session:
        if toml:
            print(find_record(session, slug).source, end="")
            return
        found = find_benchmark(session, slug)
    print(f"{found.spec.title}: {load_settings().url}/benchmarks/{slug}")
    if found.spec.listing != "public":
        print(f"Listing: {found.spec.listing}")
    if reason := found.spec.closed_reason:
        print(reason)
    for each in found.phases:
        print(f'\nPhase "{each.name}": {"; ".join(_facts(found, each))}')
        rows = []
        for task in found.spec.tasks:
            labels = each.revisions.get(task.name)
            state = (
                (f"{labels.row_count:,}", labels.split, labels.number) if labels else ("not open",)
            )
            kind = f"{task.kind} (diagnostic)" if task.diagnostic else task.kind
            ranked_by = f" (ranked by {listed(task.ranked_by)})" if task.ranked_by else ""
            rows.append((task.name, kind, ", ".join(task.metrics) + ranked_by, *state))
        print_table(["Task", "Kind", "Metrics", "Rows", "Split", "Revision"], rows, ["Rows"])
        if notice := found.not_open_notice(each):
            print(notice)


def _facts(benchmark: "Benchmark", phase: "Phase") -> list[str]:
    from ..submissions.admission import in_utc
    from ..submissions.quota import describe_limits

    spec, rules = phase.spec, phase.rules
    sliced = benchmark.tasks_with_withheld_slices(phase)
    held_out = f"about {100 * spec.holdout_share:g}% of the" if spec.holdout_share else "some"
    facts = [
        phase.state(),
        spec.labels_from and f'shares the labels of "{spec.labels_from}"',
        spec.opens and f"starts {in_utc(spec.opens)}",
        spec.closes and f"deadline {in_utc(spec.closes)}",
        f"quota {describe_limits(rules) or 'unlimited'}",
        not benchmark.spec.overall and "each task has its own quota, finals and standings",
        phase.holds_out and f"{held_out} rows held out",
        spec.blind and "blind",
        bool(sliced) and f"the slices of {listed(sliced)} wait for `goldboard phase reveal`",
        spec.late_entries and "takes late entries",
        rules.review and "entries are reviewed",
    ]
    return [fact for fact in facts if fact]


@benchmark.command()
def update(slug: Slug, file: Annotated[str, typer.Argument()], yes: Yes = False) -> None:
    """Replace a benchmark's file. A change to what is scored rescores its entries."""
    from ..spec.file import parse_spec, read_source

    source = read_source(file)
    parse_spec(source, file)
    _apply(slug, source, yes)
    print(f"Updated {slug}.")


@benchmark.command()
def rescore(slug: Slug, yes: Yes = False) -> None:
    """Score every entry again, after a metric has changed."""
    _apply(slug, None, yes)
    print(f"Rescored {slug}.")


def _apply(slug: str, source: str | None, yes: bool) -> None:
    from ..accounts.callers import COMMAND_LINE
    from ..organising.updates import BenchmarkUpdate

    with opened_database() as database:
        change = BenchmarkUpdate(database, COMMAND_LINE, slug, source)
        preview_and_commit(change, yes, "Apply this change?")
    warn(change.notices)


@benchmark.command()
def remove(slug: Slug, yes: Yes = False) -> None:
    """Delete a benchmark with its labels and entries."""
    from ..accounts.callers import COMMAND_LINE
    from ..organising.benchmarks import entry_ids, remove_benchmark

    with opened_database() as database:
        with database.read() as session:
            entries = len(entry_ids(session, slug))
        if entries:
            say(f"This deletes {slug} with its labels and {counted(entries, 'entry', 'entries')}.")
            confirm(yes, "Delete it?")
        remove_benchmark(database, COMMAND_LINE, slug, entries)
    print(f"Removed {slug}.")
