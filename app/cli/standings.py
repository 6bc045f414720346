"""board."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.text import counted
from .context import PhaseName, Slug
from .output import print_table
from .research import (
    RESEARCHER_PANEL,
    AsJson,
    connected,
    figure_cells,
    number,
    print_json,
)

if TYPE_CHECKING:
    from ..client.replies import Benchmark, Row, Standings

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
    from ..client.hosted import HostedBenchmark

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
    score = shown.task or ("Overall" if facts.overall and len(counted_tasks) > 1 else "Score")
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
    if facts.overall and not task and (not shown.rows or any(map(_is_partial, shown.rows))):
        print("An entry without every task has no overall score. For one task's board, add --task.")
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


def _is_partial(row: "Row") -> bool:
    return bool(row.tasks) and row.overall is None


def _board_row(benchmark: "Benchmark", shown: "Standings", row: "Row") -> list[object]:
    task = shown.task or row.task
    marks = row.baseline and "baseline", row.visibility != "public" and row.visibility
    return [
        row.rank,
        "-".join(map(str, dict.fromkeys(row.rank_range or ()))),
        row.name + "".join(f" ({each})" for each in marks if each) if row.name else "Private entry",
        row.team + " (anonymous)" * row.anonymous if row.team else "Anonymous",
        *figure_cells(shown.ranked_scores(row).figure(task), benchmark.decimals_of(task)),
        row.id,
    ]
