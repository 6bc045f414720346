"""submit."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import Refusal
from ..core.text import counted, listed
from .context import LabelOrder, PhaseName, Slug, load_settings
from .output import say, warn
from .research import (
    RESEARCHER_PANEL,
    AsJson,
    Predictions,
    TaskOfFile,
    connected,
    for_task,
    pointing_to_task,
    print_json,
    print_scores,
    say_read_as,
)

if TYPE_CHECKING:
    from ..client.replies import Benchmark, Entry, Quota

app = typer.Typer()


@app.command(rich_help_panel=RESEARCHER_PANEL)
def submit(
    slug: Slug,
    paths: Predictions,
    name: Annotated[str | None, typer.Option(help="The entry's name. --check needs none.")] = None,
    description: Annotated[str | None, typer.Option(help="What the system is.")] = None,
    model_url: Annotated[str | None, typer.Option(help="A link to its paper or code.")] = None,
    parameter_count: Annotated[str | None, typer.Option(help="As in 340M or 1.5B.")] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="One of the benchmark's fields. Repeat it."),
    ] = None,
    public: Annotated[
        bool | None, typer.Option("--public/--private", help="By default, as the rules say.")
    ] = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Leave the team's name off a public entry.")
    ] = False,
    phase: PhaseName = None,
    team: Annotated[
        str | None, typer.Option(help="By default the one that you entered with, or your default.")
    ] = None,
    task: TaskOfFile = None,
    label_order: LabelOrder = None,
    partial: Annotated[bool, typer.Option("--partial", help="Allow missing tasks.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Only validate. Costs no quota.")] = False,
    as_json: AsJson = False,
) -> None:
    """Send predictions to the site at GOLDBOARD_URL, with the token in GOLDBOARD_TOKEN."""
    if not check and not (name or "").strip():
        raise typer.BadParameter("give the entry a name.", param_hint="--name")
    stated = [each.partition("=") for each in field or ()]
    if not all(key.strip() and equals for key, equals, _ in stated):
        raise typer.BadParameter("write NAME=VALUE, as in cost=1.5.", param_hint="--field")

    from ..client.hosted import HostedBenchmark, stated_fields
    from ..client.record import details_from

    fields = {
        "name": name,
        "description": description,
        "model_url": model_url,
        "parameter_count": parameter_count,
        "public": public,
        "anonymous": anonymous,
        "label_order": label_order,
        **stated_fields({key.strip(): value for key, _, value in stated}),
    }
    predictions = for_task(paths, task)
    with connected() as connection, pointing_to_task(paths, task):
        connection.require_token()
        benchmark = HostedBenchmark(connection, slug, phase, team)
        facts = benchmark.facts
        if not check:
            benchmark.require_a_slot()
        files = benchmark.pick_files(predictions, load_settings())
        split = f" ({facts.split} split)" if facts.split else ""
        say(f'{counted(len(files), "file")} for {facts.title}, phase "{facts.phase}"{split}:')
        for file in files:
            say(f"  {file.name} ({counted(len(file.content), 'byte')})")
        if found := {key: own for key, own in details_from(files).items() if fields[key] is None}:
            say(f"The zip gives the entry its {listed(key.replace('_', ' ') for key in found)}.")
            fields |= found

        if check:
            report = benchmark.check(files, fields, partial=partial)
            warn(report.value.warnings)
            if as_json:
                print_json(report.json)
            else:
                say_read_as(report.value.read_as)
                print(f"Valid for {', '.join(report.value.tasks)}. Nothing was submitted.")
            return

        entry = benchmark.submit(files, fields, say, partial=partial)
        warn(entry.value.warnings)
        if as_json:
            print_json(entry.json)
        else:
            _print_entry(entry.value, facts)
        # The entry is stored by now, so a failure here must not look like a refusal.
        with suppress(Refusal):
            if quota := benchmark.current_quota():
                (say if as_json else print)(_quota_left(quota, entry.value))


def _print_entry(entry: "Entry", benchmark: "Benchmark") -> None:
    if entry.tasks:
        print_scores(entry, benchmark)
        print()
    else:
        print("This phase is blind: scores are shown after the reveal.")
    state = "waits for review" if entry.visibility == "pending" else f"is {entry.visibility}"
    late = " It came after the deadline, so it is not ranked." if entry.late else ""
    print(f"Entry {entry.id} {state}.{late}\n{entry.page_url}")


def _quota_left(quota: "Quota", entry: "Entry") -> str:
    """Say what quota is left: where each task has its own, on those that the entry answers."""
    from ..client.hosted import next_slot

    def in_words(quota: "Quota") -> str:
        if quota.remaining is None:
            return "no limit."
        return f"{counted(quota.remaining, 'submission')}. {next_slot(quota)}".rstrip()

    alike: dict[str, list[str]] = {}
    for task in filter(quota.tasks.__contains__, entry.answered):
        alike.setdefault(in_words(quota.tasks[task]), []).append(task)
    lines = (f"Quota left on {listed(tasks, most=100)}: {left}" for left, tasks in alike.items())
    return "\n".join(lines) or f"Quota left: {in_words(quota)}"
