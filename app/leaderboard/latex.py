"""A board as a LaTeX table, and its datasets as BibTeX."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ..benchmarks.model import Benchmark
from ..kinds.contract import Task
from ..scoring.results import Figure, Scores
from ..spec.benchmark import BenchmarkSpec
from ..text import listed
from .slices import first_with_slices, slice_columns, slice_label
from .standings import Board
from .views import Row

_ROWS_ON_A_PAGE = 40
_DAGGER = r"$^\dagger$"
_LOWER = r"$\downarrow$"
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
    }
)


def standings_latex(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    yield "% Needs \\usepackage{booktabs,graphicx}\n"
    for at, table in enumerate(table for board in boards for table in _tables(board, paged)):
        yield ("\\clearpage\n" if at else "") + table


def _tables(board: Board, paged: bool) -> Iterator[str]:
    """A long board is several tables, since LaTeX drops the rows that pass a page's end."""
    benchmark, standings = board.benchmark, board.heading()
    tasks = [benchmark.task(board.task)] if board.task else list(benchmark.spec.tasks)
    title = benchmark.spec.title + (f", {board.task}" if board.is_apart else "")
    caption = f"{_text(title)}: {standings.standings} standings"
    caption += f" on the {_text(standings.split)} split." if standings.split else "."
    caption += _text(_ranked_by(tasks))
    sliced = first_with_slices(board, paged)
    slices = slice_columns([sliced], tasks[0]) if sliced else []
    headers = _headers(board, tasks, slices)
    if any(_LOWER in cell for header in headers for cell in header):
        caption += f" {_LOWER} Lower is better."

    def entry_line(row: Row) -> str:
        name = (row.name or "Private entry") + (" (baseline)" if row.baseline else "")
        names = [_text(name), _text(row.team or "Anonymous")]
        scores = _scores(benchmark, tasks, slices, board.scores_of(row))
        return _line([str(row.rank or "--"), *names, *scores])

    references = [
        ("" if at else "\\midrule\n")
        + _line(["--", _text(each.name) + _DAGGER, "", *_scores(benchmark, tasks, slices, each)])
        for at, each in enumerate(standings.references)
    ]
    lines = chain(map(entry_line, board.rows(paged=paged)), references)
    yield _table(headers, list(islice(lines, _ROWS_ON_A_PAGE)), caption)
    while more := list(islice(lines, _ROWS_ON_A_PAGE)):
        yield _table(headers, more, f"{caption} Continued.")


def _headers(board: Board, tasks: list[Task], slices: list[str]) -> list[tuple[str, str]]:
    """The two lines above each column of scores."""

    def marked(task: Task, metric: str) -> str:
        return _text(metric) + ("" if task.metric(metric).higher_is_better else _LOWER)

    is_higher = board.benchmark.higher_is_better(board.task if board.is_apart else None)
    main = ("Score" if board.is_apart else "Overall") + ("" if is_higher else _LOWER)
    first = tasks[0]
    return [
        (main, ""),
        *((_text(t.name), "/".join(marked(t, metric) for metric in t.metrics)) for t in tasks),
        *((_text(slice_label(s, first)), marked(first, first.ranking_metrics[0])) for s in slices),
    ]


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
    lines = [
        r"\begin{table*}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{rll{'c' * len(headers)}}}",
        r"\toprule",
        _line(["Rank", "Entry", "Team", *(name for name, _ in headers)]),
        _line(["", "", "", *(metrics for _, metrics in headers)]),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{caption}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def bibtex(spec: BenchmarkSpec) -> str:
    """BibTeX refuses a repeated entry, and tasks share some."""
    entries = (entry.strip() for text in spec.citations for entry in re.split(r"(?m)^(?=@)", text))
    return "".join(f"{entry}\n\n" for entry in dict.fromkeys(entries) if entry)


def _scores(
    benchmark: Benchmark, tasks: list[Task], slices: list[str], scores: Scores
) -> list[str]:
    def number(figure: Figure | None, *of: str | None) -> str:
        if figure is None:
            return "--"
        return f"{figure.value:.{benchmark.decimals_of(*of)}f}".replace("-", "$-$")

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


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    return text.translate(_ESCAPES)
