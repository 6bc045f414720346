"""board and entries."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..text import counted
from .context import PhaseName, Slug
from .output import print_table
from .research import RESEARCHER_PANEL, AsJson, connected, figure_cells, print_json

if TYPE_CHECKING:
    from ..toolkit.replies import Entry, Row, Standings

app = typer.Typer()


@app.command(rich_help_panel=RESEARCHER_PANEL)
def board(
    slug: Slug,
    task: Annotated[str | None, typer.Option(help="Rank by this task.")] = None,
    phase: PhaseName = None,
    standings: Annotated[
        Literal["live", "final"] | None, typer.Option(help="By default final, once revealed.")
    ] = None,
    every_entry: Annotated[bool, typer.Option("--all", help="Not just each team's best.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="How many rows.")] = 50,
    offset: Annotated[int, typer.Option(min=0, help="How many rows to skip.")] = 0,
    references: Annotated[
        bool, typer.Option("--references", help="Also show results reported elsewhere.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the leaderboard of the site at GOLDBOARD_URL."""
    from ..toolkit.hosted import HostedBenchmark

    which = "all" if every_entry else "best"
    with connected() as connection:
        benchmark = HostedBenchmark(connection, slug, phase)
        reply = benchmark.standings(
            task=task, standings=standings, entries=which, limit=limit, offset=offset
        )
    if as_json:
        print_json(reply.json)
        return
    shown, decimals = reply.value, benchmark.facts.decimals
    split = f" on the {shown.split} split" if shown.split else ""
    print(f'{benchmark.facts.title}, phase "{shown.phase}": {shown.standings} standings{split}')
    if shown.scores_withheld:
        print("This phase is blind: scores are shown after the reveal.")
    score = shown.task or "Overall"
    if shown.rows:
        print_table(
            ["Rank", "Range", "Entry", "Team", score, "95% interval", "Id"],
            (_board_row(shown, row, decimals) for row in shown.rows),
            numeric=["Rank", "Range", score, "95% interval"],
        )
    if len(shown.rows) < shown.total:
        print(f"{len(shown.rows):,} of {counted(shown.total, 'row')}. See --limit and --offset.")
    elif not shown.rows:
        print("No public entry is on this board.")
    if references and not shown.references:
        print("No results from elsewhere are listed.")
    elif references:
        reported = ((each.name, each.figure(shown.task)) for each in shown.references)
        rows = [(name, figure_cells(figure, decimals)[0]) for name, figure in reported if figure]
        print()
        print_table(["Reported elsewhere, not scored here", score], rows, numeric=[score])


def _board_row(shown: "Standings", row: "Row", decimals: int) -> list[object]:
    return [
        row.rank,
        "-".join(map(str, dict.fromkeys(row.rank_range or ()))),
        row.name or "Private entry",
        row.team or "Anonymous",
        *figure_cells(shown.ranked_scores(row).figure(shown.task), decimals),
        row.id,
    ]


@app.command(rich_help_panel=RESEARCHER_PANEL)
def entries(
    slug: Annotated[
        str | None, typer.Argument(metavar="[SLUG]", help="By default, of every benchmark.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List your team's entries, newest first."""
    from ..toolkit.replies import Benchmark, Entry

    with connected() as connection:
        connection.require_token()
        reply = connection.get(list[Entry], "/submissions", benchmark=slug)
        if as_json:
            print_json(reply.json)
            return
        benchmarks = connection.get(list[Benchmark], "/benchmarks").value
    if not reply.value:
        print("Your team has no entries yet.")
        return
    decimals = {each.slug: each.decimals for each in benchmarks}
    print_table(
        ["Id", "When (UTC)", "Board", "Entry", "Overall", "Status"],
        (_own_row(entry, decimals.get(entry.benchmark, 1)) for entry in reply.value),
        numeric=["Overall"],
    )


def _own_row(entry: "Entry", decimals: int) -> list[object]:
    marks = [mark for mark in ("final", "late", "hidden", "withdrawn") if getattr(entry, mark)]
    overall = figure_cells((entry.holdout or entry).overall, decimals)[0]
    if entry.holdout and entry.overall:
        marks.append(f"held-out rows (live: {figure_cells(entry.overall, decimals)[0]})")
    return [
        entry.id,
        entry.submitted_at and f"{entry.submitted_at:%Y-%m-%d %H:%M}",
        f"{entry.benchmark}/{entry.phase}",
        entry.name,
        overall or ("partial" if entry.tasks else "blind"),
        ", ".join([entry.visibility, *marks]),
    ]
