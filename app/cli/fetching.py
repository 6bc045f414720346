"""board, entries and download: what a researcher fetches from a site."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.text import counted
from .context import PhaseName, Slug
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
    number,
    print_json,
)

if TYPE_CHECKING:
    from ..client.replies import Benchmark, Entry, Row, Standings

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
