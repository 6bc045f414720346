"""report."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import Refusal
from .context import ORGANISER_PANEL, LabelOrder, PhaseName, Split, load_settings, opened_database
from .output import print_table, say, warn
from .research import AsJson, TaskOfFile, for_task, print_json
from .scoring import EXTRA_DECIMALS, LABELS_OPTION, GoldOrder

if TYPE_CHECKING:
    from ..analysis.report import Report

_USAGE = "use `report SLUG --output DIR`, or `report SPEC --runs PATH... --labels PATH`."
_WRITTEN = ".report-files.json"

app = typer.Typer()


@app.command(rich_help_panel=ORGANISER_PANEL)
def report(
    benchmark: Annotated[
        str,
        typer.Argument(metavar="SLUG|SPEC", help="A hosted benchmark or, with --runs, its file."),
    ],
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="A file, folder or zip.")
    ] = None,
    runs: Annotated[
        bool, typer.Option("--runs", help="Work offline. Each PATH is one system, named for it.")
    ] = False,
    labels: Annotated[list[Path] | None, LABELS_OPTION] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the report here.")
    ] = None,
    phase: PhaseName = None,
    publish: Annotated[
        bool | None,
        typer.Option("--publish/--unpublish", help="After the reveal, without the secret parts."),
    ] = None,
    baseline: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="With --runs, mark this system as one.")
    ] = None,
    split: Split = None,
    label_order: LabelOrder = None,
    gold_order: GoldOrder = None,
    task: TaskOfFile = None,
    as_json: AsJson = False,
) -> None:
    """Analyse a contest for its overview paper: clusters, stability, suspect labels, copies."""
    if output and output.exists() and not output.is_dir():
        raise Refusal(f"{output} is a file. Give --output a folder.")
    if runs and paths and labels and phase is None and publish is None:
        from ..client.offline import OwnLabels
        from ..client.reports import report_on_runs, system_names

        given = {
            name: for_task([x], task) for name, x in zip(system_names(paths), paths, strict=True)
        }
        gold = OwnLabels(benchmark, labels, split, gold_order or label_order, task)
        made, warnings = report_on_runs(gold, given, label_order, baseline or (), EXTRA_DECIMALS)
        warn(warnings)
    elif any([runs, paths, labels, baseline, split, label_order, gold_order, task]):
        raise typer.BadParameter(_USAGE)
    else:
        from ..accounts.callers import COMMAND_LINE
        from ..organising.reports import commands, editions

        with opened_database() as database:
            if publish:
                path = commands.publish_now(database, benchmark, phase)
                say(f"Published at {load_settings().url}{path}")
            elif publish is not None:
                with database.write() as session:
                    editions.unpublish(session, COMMAND_LINE, benchmark, phase)
                say("The report is not published.")
            if publish is not None and not (output or as_json):
                return
            made = commands.whole_report(database, benchmark, phase)
    if output:
        say(f"Wrote {_write(made, output)}, with its tables and figures beside it.")
    if as_json:
        print_json(made.summary.model_dump(mode="json"))
    else:
        _print_standings(made)


def _write(made: "Report", folder: Path) -> Path:
    """Write the files in place of an earlier report's, which would else pass for parts of it."""
    from ..analysis.report import PAGE

    files, listing, earlier = made.files(), folder / _WRITTEN, []
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads(listing.read_bytes())
    present = {each.name for each in folder.iterdir()}
    if others := sorted(present.intersection(files).difference(earlier)):
        raise Refusal(
            f"{folder / others[0]} is no part of an earlier report. Choose another --output."
        )
    for name in present.intersection(earlier):
        (folder / name).unlink()
    listing.write_text(json.dumps(list(files)))
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder / PAGE


def _print_standings(made: "Report") -> None:
    from ..analysis.document.model import Table

    for chapter in made.chapters:
        section = chapter.sections[0]
        table = next(each for each in section.exhibits if isinstance(each, Table))
        print(f"\n{chapter.task}" if chapter.task else "")
        numeric = [x for x, own in zip(table.headers, table.is_numeric, strict=True) if own]
        print_table(table.headers, table.rows, numeric)
        print(*section.paragraphs, *(f"Left out: {each}" for each in section.left_out), sep="\n")
    found = made.summary
    print(f"\nSuspect rows: {len(found.suspect_rows):,}. Similar pairs: {len(found.similar):,}.")
