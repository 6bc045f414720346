"""A board as a LaTeX table."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ...benchmarks.model import Benchmark
from ...core.table_writing import (
    LATEX_PACKAGES,
    LATEX_ROWS_ON_A_PAGE,
    latex_line,
    latex_number,
    latex_table,
    latex_text,
)
from ...core.text import listed
from ...kinds.contract import Task
from ...scoring.results import Figure, Scores
from ...spec.fields import Value
from ..slices import first_with_slices, slice_columns, slice_label
from ..standings import Board
from ..views import Row

_DAGGER = r"$^\dagger$"
_LOWER = r"$\downarrow$"


def standings_latex(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    yield LATEX_PACKAGES
    for at, table in enumerate(table for board in boards for table in _tables(board, paged)):
        yield ("\\clearpage\n" if at else "") + table


def _tables(board: Board, paged: bool) -> Iterator[str]:
    benchmark, standings = board.benchmark, board.heading()
    tasks = [benchmark.task(board.task)] if board.task else list(benchmark.spec.tasks)
    title = benchmark.spec.title + (f", {board.task}" if board.is_apart else "")
    caption = f"{latex_text(title)}: {standings.standings} standings"
    caption += f" on the {latex_text(standings.split)} split." if standings.split else "."
    caption += latex_text(_ranked_by(tasks))
    sliced = first_with_slices(board, paged)
    slices = slice_columns([sliced], tasks[0]) if sliced else []
    headers = _headers(board, tasks, slices)
    if any(_LOWER in cell for header in headers for cell in header):
        caption += f" {_LOWER} Lower is better."
    fields = benchmark.spec.fields
    headers += [(latex_text(field.label), latex_text(field.unit)) for field in fields]

    def entry_line(row: Row) -> str:
        name = (row.name or "Private entry") + (" (baseline)" if row.baseline else "")
        names = [latex_text(name), latex_text(row.team or "Anonymous")]
        scores = _scores(benchmark, tasks, slices, board.scores_of(row))
        stated = (_stated(row.fields.get(field.name)) for field in fields)
        return latex_line([str(row.rank or "--"), *names, *scores, *stated])

    references = [
        ("" if at else "\\midrule\n")
        + latex_line(
            ["--", latex_text(each.name) + _DAGGER, "", *_scores(benchmark, tasks, slices, each)]
            + ["--"] * len(fields)
        )
        for at, each in enumerate(standings.references)
    ]
    lines = chain(map(entry_line, board.rows(paged=paged)), references)
    yield _table(headers, list(islice(lines, LATEX_ROWS_ON_A_PAGE)), caption)
    while more := list(islice(lines, LATEX_ROWS_ON_A_PAGE)):
        yield _table(headers, more, f"{caption} Continued.")


def _headers(board: Board, tasks: list[Task], slices: list[str]) -> list[tuple[str, str]]:
    """The two lines above each column of scores."""

    def marked(task: Task, metric: str) -> str:
        return latex_text(metric) + ("" if task.metric(metric).higher_is_better else _LOWER)

    is_higher = board.benchmark.higher_is_better(board.task if board.is_apart else None)
    main = ("Score" if board.is_apart else "Overall") + ("" if is_higher else _LOWER)
    first = tasks[0]
    return [
        (main, ""),
        *((latex_text(t.name), "/".join(marked(t, metric) for metric in t.metrics)) for t in tasks),
        *(
            (latex_text(slice_label(s, first)), marked(first, first.ranking_metrics[0]))
            for s in slices
        ),
    ]


def _stated(value: Value | None) -> str:
    if value is None:
        return "--"
    return latex_text(value) if isinstance(value, str) else str(value).replace("-", "$-$")


def _ranked_by(tasks: list[Task]) -> str:
    names: dict[tuple[str, ...], list[str]] = {}
    for task in tasks:
        if set(task.ranking_metrics) != set(task.metrics):
            names.setdefault(task.ranking_metrics, []).append(task.name)
    return "".join(
        f" The score of {listed(each, most=100)} counts only {listed(metrics)}."
        for metrics, each in names.items()
    )


def _table(headers: list[tuple[str, str]], rows: list[str], caption: str) -> str:
    if any(_DAGGER in row for row in rows):
        caption += f" {_DAGGER}Reported on the official test set, not scored here."
    return latex_table("rll", [("Rank", ""), ("Entry", ""), ("Team", ""), *headers], rows, caption)


def _scores(
    benchmark: Benchmark, tasks: list[Task], slices: list[str], scores: Scores
) -> list[str]:
    def number(figure: Figure | None, *of: str | None) -> str:
        return latex_number(figure.value, benchmark.decimals_of(*of)) if figure else "--"

    main = None if benchmark.spec.overall else tasks[0].name
    cells = [number(scores.figure(main), main)]
    for task in tasks:
        figures = scores.tasks[task.name].metrics if task.name in scores.tasks else {}
        values = (number(figures.get(metric), task.name, metric) for metric in task.metrics)
        cells.append("/".join(values) if figures else "--")
    name, metric = tasks[0].name, tasks[0].ranking_metrics[0]
    parts = scores.tasks[name].slices if name in scores.tasks else {}
    for part in map(parts.get, slices):
        cells.append(number(part.metrics.get(metric) if part else None, name, metric))
    return cells
