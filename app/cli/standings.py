"""board and entries."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..text import counted
from .context import PhaseName, Slug
from .output import print_table
from .research import (
    RESEARCHER_PANEL,
    AsJson,
    connected,
    figure_cells,
    in_short,
    number,
    print_json,
)

if TYPE_CHECKING:
    from ..toolkit.replies import Benchmark, Entry, Row, Standings

ROWS, ROWS_OF_EACH_TASK = 50, 3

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
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, help=f"How many rows: {ROWS}, or {ROWS_OF_EACH_TASK} for each of several boards."
        ),
    ] = None,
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
        facts = benchmark.facts
        counted_tasks = [each for each in facts.tasks if not each.diagnostic]
        by_task = not (facts.overall or task) and len(counted_tasks) > 1
        limit = limit or (ROWS_OF_EACH_TASK if by_task and not as_json else ROWS)
        reply = benchmark.standings(
            task=task, standings=standings, entries=which, limit=limit, offset=offset
        )
    if as_json:
        print_json(reply.json)
        return
    shown = reply.value
    split = f" on the {shown.split} split" if shown.split else ""
    print(f'{facts.title}, phase "{shown.phase}": {shown.standings} standings{split}')
    if shown.scores_withheld:
        print("This phase is blind: scores are shown after the reveal.")
    score = "Score" if by_task else shown.task or "Overall"
    task_header = ["Task"] if by_task else []
    if shown.rows:
        print_table(
            [*task_header, "Rank", "Range", "Entry", "Team", score, "95% interval", "Id"],
            (
                [*([row.task] if by_task else []), *_board_row(facts, shown, row)]
                for row in shown.rows
            ),
            numeric=["Rank", "Range", score, "95% interval"],
        )
    if len(shown.rows) < shown.total:
        options = "--task and --limit" if by_task else "--limit and --offset"
        print(f"{len(shown.rows):,} of {counted(shown.total, 'row')}. See {options}.")
    elif not shown.rows:
        print("No public entry is on this board.")
    if references and not shown.references:
        print("No results from elsewhere are listed.")
    elif references:
        rows = [
            [*([name] if by_task else []), each.name, number(figure.value, facts.decimals_of(name))]
            for name in (shown.totals or [shown.task])
            for each in shown.references
            if (figure := each.figure(name))
        ]
        print()
        print_table([*task_header, "Reported elsewhere, not scored here", score], rows, [score])


def _board_row(benchmark: "Benchmark", shown: "Standings", row: "Row") -> list[object]:
    task = shown.task or row.task
    return [
        row.rank,
        "-".join(map(str, dict.fromkeys(row.rank_range or ()))),
        row.name or "Private entry",
        row.team or "Anonymous",
        *figure_cells(shown.ranked_scores(row).figure(task), benchmark.decimals_of(task)),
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
    by_slug = {each.slug: each for each in benchmarks}
    own = [(entry, by_slug[entry.benchmark]) for entry in reply.value if entry.benchmark in by_slug]
    score = "Overall" if all(benchmark.overall for _, benchmark in own) else "Score"
    print_table(
        ["Id", "When (UTC)", "Board", "Entry", score, "Status"],
        (_own_row(entry, benchmark) for entry, benchmark in own),
        numeric=[score],
    )


def _own_row(entry: "Entry", benchmark: "Benchmark") -> list[object]:
    decimals = benchmark.decimals_of()
    marks = [mark for mark in ("final", "late", "hidden", "withdrawn") if getattr(entry, mark)]
    score = figure_cells((entry.holdout or entry).overall, decimals)[0]
    if not benchmark.overall:
        score = in_short(entry, entry.holdout, benchmark.decimals_of)
    if entry.holdout and entry.overall:
        marks.append(f"held-out rows (live: {figure_cells(entry.overall, decimals)[0]})")
    return [
        entry.id,
        entry.submitted_at and f"{entry.submitted_at:%Y-%m-%d %H:%M}",
        f"{entry.benchmark}/{entry.phase}",
        entry.name,
        score or ("partial" if entry.tasks else "blind"),
        ", ".join([entry.visibility, *marks]),
    ]
