"""A board as a LaTeX table, and its datasets as BibTeX."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from ..kinds.contract import Task
from ..scoring.results import Scores
from ..spec.benchmark import BenchmarkSpec
from .standings import Board
from .views import Row

_ROWS_ON_A_PAGE = 40
_DAGGER = r"$^\dagger$"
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


def standings_latex(board: Board, paged: bool) -> Iterator[str]:
    """A long board is several tables, since LaTeX drops the rows that pass a page's end."""
    spec, standings = board.benchmark.spec, board.heading()
    tasks = [spec.task(board.task)] if board.task else list(spec.tasks)
    caption = f"{_text(spec.title)}: {standings.standings} standings"
    caption += f" on the {_text(standings.split)} split." if standings.split else "."

    def entry_line(row: Row) -> str:
        names = [_text(row.name or "Private entry"), _text(row.team or "Anonymous")]
        return _line([str(row.rank or "--"), *names, *_scores(spec, tasks, board.scores_of(row))])

    references = [
        ("" if at else "\\midrule\n")
        + _line(["--", _text(each.name) + _DAGGER, "", *_scores(spec, tasks, each)])
        for at, each in enumerate(standings.references)
    ]
    lines = chain(map(entry_line, board.rows(paged=paged)), references)
    yield "% Needs \\usepackage{booktabs,graphicx}\n"
    yield _table(tasks, list(islice(lines, _ROWS_ON_A_PAGE)), caption)
    while more := list(islice(lines, _ROWS_ON_A_PAGE)):
        yield "\\clearpage\n" + _table(tasks, more, f"{caption} Continued.")


def _table(tasks: list[Task], rows: list[str], caption: str) -> str:
    if any(_DAGGER in row for row in rows):
        caption += f" {_DAGGER}Reported on the official test set, not scored here."
    lines = [
        r"\begin{table*}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{rll{'c' * (1 + len(tasks))}}}",
        r"\toprule",
        _line(["Rank", "Entry", "Team", "Overall", *(_text(task.name) for task in tasks)]),
        _line(["", "", "", "", *(_text("/".join(task.metrics)) for task in tasks)]),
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


def _scores(spec: BenchmarkSpec, tasks: list[Task], scores: Scores) -> list[str]:
    def number(value: float) -> str:
        return f"{value:.{spec.decimals}f}".replace("-", "$-$")

    cells = [number(scores.overall.value) if scores.overall else "--"]
    for task in tasks:
        result = scores.tasks.get(task.name)
        figures = result.metrics.values() if result else ()
        cells.append("/".join(number(figure.value) for figure in figures) or "--")
    return cells


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    return text.translate(_ESCAPES)
