"""benchmark."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...core.errors import Refusal
from ...core.text import counted, listed
from ..context import Slug, Yes, group, load_settings, opened_database, reading
from ..output import confirm, print_table, say, warn
from .changes import preview_and_apply, print_rules
from .entries import run_and_print

if TYPE_CHECKING:
    from ...benchmarks.model import Benchmark, Phase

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
    answer: Annotated[
        list[str] | None,
        typer.Option(metavar="TASK.KEY=CHOICE", help="Answer a draft's question. Repeatable."),
    ] = None,
) -> None:
    """Write a commented benchmark file to edit."""
    from ...spec.file import starting_point

    if source and labels:
        raise Refusal("Give --from or --from-labels, not both.")
    if answer and not labels:
        raise Refusal("--answer is for the questions of --from-labels.")
    if file.exists():
        raise Refusal(f"{file} exists already. Choose another name, or delete it first.")
    text = (
        _drafted(labels, file.stem, answer or []) if labels else starting_point(source, file.stem)
    )
    file.write_text(text, encoding="utf-8")
    print(f"Wrote {file}. Edit it, then run: goldboard benchmark add {file}")


def _drafted(labels: list[Path], file_stem: str, given: list[str]) -> str:
    from ...organising.benchmark.drafting.draft import draft_benchmark

    answers = dict(each.partition("=")[::2] for each in given)
    draft = draft_benchmark(labels, file_stem, answers)
    if unasked := sorted(answers.keys() - {each.name for each in draft.questions}):
        raise Refusal(
            f"The draft does not ask for {listed(unasked)}. Set that in the file instead."
        )
    warn(draft.notes)
    print_table(["Task", "Guesses"], ((name, each.summary) for name, each in draft.tasks.items()))
    if draft.first_rows:
        print("\nThe first rows, as they were read:")
        print_table(["Task", "Id", "Label"], draft.first_rows)
    print("\nThe kinds, columns and metrics are guesses. Check them in the file.")
    return draft.source


@benchmark.command()
def add(
    spec: Annotated[
        str, typer.Argument(metavar="SPEC", help="glue, superglue, a benchmark file, or a bundle.")
    ],
    slug: Annotated[str | None, typer.Option(help="In place of the file's.")] = None,
    no_references: Annotated[
        bool, typer.Option("--no-references", help="Leave out a preset's published results.")
    ] = False,
) -> None:
    """Host a preset, a benchmark file with its scorers, or a CodaLab or Codabench bundle."""
    from ...accounts.callers import COMMAND_LINE
    from ...benchmarks.store import find_benchmark
    from ...db.base import now
    from ...organising.benchmark.drafts import Naming, add_uploaded, read_benchmark
    from ...organising.benchmark.references import import_references, read_references
    from ...scorers.uploads import read_from_disk
    from ...spec.file import PRESETS

    read = read_benchmark([Path(spec)], None) if _is_packed(spec) else read_from_disk(spec)
    sheet = read_references(spec) if spec in PRESETS and not no_references else None
    with opened_database() as database:
        naming = Naming("", slug or "")
        new = add_uploaded(database, load_settings(), COMMAND_LINE, naming, read, as_draft=False)
        with database.write() as session:
            added = (hosted := find_benchmark(session, new.slug)).spec
            systems = import_references(session, COMMAND_LINE, new.slug, sheet) if sheet else []
    print(f'Added {added.title} as "{added.slug}", with {counted(len(added.tasks), "task")}.')
    if systems:
        print(f"Its board shows {counted(len(systems), 'published result')}: {', '.join(systems)}.")
        print(f"To take one off: goldboard reference remove {added.slug} NAME")
    for phase in hosted.phases:
        print(f'The rules of the phase "{phase.name}":')
        print_rules(hosted, phase)
    past = (each for each in added.phases if each.closes and each.closes < now())
    for closed in past:
        say(f'warning: the phase "{closed.name}" has closed already: closes = {closed.closes}.')
    warn(new.notes)
    for trial in new.trials:
        run_and_print(trial)
    if added.listing == "draft":
        say('It is a draft. Publish it under Organise, or set listing = "public".')
    if not any(phase.revisions for phase in hosted.phases):
        say(f"No task is open until it has labels: goldboard labels load {added.slug} PATH")


def _is_packed(spec: str) -> bool:
    from ...reading.archives import is_archive
    from ...spec.file import PRESETS

    return spec not in PRESETS and (Path(spec).is_dir() or is_archive(spec, b""))


@benchmark.command("list")
def list_benchmarks() -> None:
    """List the benchmarks on this site."""
    from ...benchmarks.store import all_benchmarks
    from ...organising.benchmark.hosting import entry_ids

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
    from ...benchmarks.store import find_benchmark, find_record
    from ...db.base import now
    from ...submissions.rules.strangers import share_warning

    with reading() as session:
        if toml:
            print(find_record(session, slug).source, end="")
            return
        found = find_benchmark(session, slug)
        warnings = [share_warning(session, each, now()) for each in found.phases]
    for warning in filter(None, warnings):
        say(f"warning: {warning} See `goldboard entrant list {slug}`.")
    print(f"{found.spec.title}: {load_settings().url}/benchmarks/{slug}")
    if found.spec.listing != "public":
        print(f"Listing: {found.spec.listing}")
    if reason := found.spec.closed_reason:
        print(reason)
    for each in found.phases:
        print(f'\nPhase "{each.name}": {"; ".join(_facts(found, each))}')
        print_rules(found, each)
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
    from ...submissions.rules.admission import in_utc

    spec, rules = phase.spec, phase.rules
    sliced = benchmark.tasks_with_withheld_slices(phase)
    facts = [
        phase.state(),
        spec.labels_from and f'shares the labels of "{spec.labels_from}"',
        spec.opens and f"starts {in_utc(spec.opens)}",
        spec.closes and f"deadline {in_utc(spec.closes)}",
        not benchmark.spec.overall and "each task has its own quota, finals and standings",
        spec.blind and "blind",
        bool(sliced) and f"the slices of {listed(sliced)} wait for `goldboard phase reveal`",
        spec.late_entries and "takes late entries",
        rules.review and "entries are reviewed",
    ]
    return [fact for fact in facts if fact]


@benchmark.command()
def update(slug: Slug, file: Annotated[str, typer.Argument()], yes: Yes = False) -> None:
    """Replace a benchmark's file and its scorers. A change to what is scored rescores entries."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.scorers.versions import staged
    from ...reading.whole_files import listing_of
    from ...scorers.uploads import read_from_disk, read_from_listing

    is_packed = _is_packed(file)
    files = read_from_listing(listing_of([Path(file)]), None) if is_packed else read_from_disk(file)
    with opened_database() as database:
        source = staged(database, COMMAND_LINE, slug, files)
    _apply(slug, source, yes)
    print(f"Updated {slug}.")


@benchmark.command()
def rescore(slug: Slug, yes: Yes = False) -> None:
    """Score every entry again, after a metric has changed."""
    _apply(slug, None, yes)
    print(f"Rescored {slug}.")


def _apply(slug: str, source: str | None, yes: bool) -> None:
    from ...accounts.callers import COMMAND_LINE
    from ...organising.benchmark.updates import BenchmarkUpdate

    with opened_database() as database:
        change = BenchmarkUpdate(database, COMMAND_LINE, slug, source)
        preview_and_apply(change, yes, "Apply this change?")


@benchmark.command()
def remove(slug: Slug, yes: Yes = False) -> None:
    """Delete a benchmark with its labels and entries."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.benchmark.hosting import entry_ids, remove_benchmark

    with opened_database() as database:
        with database.read() as session:
            entries = len(entry_ids(session, slug))
        if entries:
            say(f"This deletes {slug} with its labels and {counted(entries, 'entry', 'entries')}.")
            confirm(yes, "Delete it?")
        remove_benchmark(database, COMMAND_LINE, slug, entries)
    print(f"Removed {slug}.")
