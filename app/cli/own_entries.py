"""entries and download."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .output import print_table
from .research import (
    RESEARCHER_PANEL,
    AsCsv,
    AsJson,
    AsLatex,
    chosen_style,
    connected,
    figure_cells,
    in_short,
    print_json,
)

if TYPE_CHECKING:
    from ..client.replies import Benchmark, Entry

app = typer.Typer()


@app.command(rich_help_panel=RESEARCHER_PANEL)
def entries(
    slug: Annotated[
        str | None, typer.Argument(metavar="[SLUG]", help="By default, of every benchmark.")
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """List your teams' entries with their scores, newest first."""
    from ..client.replies import Benchmark, Entry
    from .paper_tables import print_entries_csv, print_entries_latex

    style = chosen_style(as_json, as_csv, as_latex)
    with connected() as connection:
        connection.require_token()
        reply = connection.get(list[Entry], "/submissions", benchmark=slug)
        if as_json:
            print_json(reply.json)
            return
        by_slug = {each.slug: each for each in connection.get(list[Benchmark], "/benchmarks").value}
        # An unlisted benchmark is not among those.
        for own in {entry.benchmark for entry in reply.value} - by_slug.keys():
            by_slug[own] = connection.get(Benchmark, f"/benchmarks/{own}").value
    rows = [(entry, by_slug[entry.benchmark]) for entry in reply.value]
    if style != "table":
        (print_entries_csv if as_csv else print_entries_latex)(rows)
    elif rows:
        _print_entries(rows)
    else:
        print("Your team has no entries yet.")


def _print_entries(rows: list[tuple["Entry", "Benchmark"]]) -> None:
    has_overall = any(benchmark.overall for _, benchmark in rows)

    def cells(entry: "Entry", benchmark: "Benchmark") -> list[object]:
        decimals = benchmark.decimals_of()
        marks = [mark for mark in ("final", "late", "hidden", "withdrawn") if getattr(entry, mark)]
        if entry.holdout and entry.overall:
            marks.append(f"held-out rows (live: {figure_cells(entry.overall, decimals)[0]})")
        return [
            entry.id,
            entry.submitted_at and f"{entry.submitted_at:%Y-%m-%d %H:%M}",
            f"{entry.benchmark}/{entry.phase}",
            entry.name,
            *([figure_cells(entry.deciding.overall, decimals)[0] or "-"] if has_overall else []),
            ", ".join([entry.visibility, *marks]),
            in_short(entry, entry.holdout, benchmark.decimals_of, most=None)
            or ("blind" if entry.state == "scored" else entry.state),
        ]

    overall = ["Overall"] if has_overall else []
    headers = ["Id", "When (UTC)", "Board", "Entry", *overall, "Status", "Task scores"]
    print_table(headers, (cells(*each) for each in rows), numeric=overall)


@app.command(rich_help_panel=RESEARCHER_PANEL)
def download(
    entry: Annotated[str, typer.Argument(metavar="ID", help="An entry of your team.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")] = Path(),
) -> None:
    """Get your team's upload back, byte for byte."""
    from ..client.own_files import download_upload

    with connected() as connection:
        connection.require_token()
        for path in download_upload(connection, entry, output):
            print(path)
