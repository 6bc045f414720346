"""Entries as CSV that a spreadsheet opens without running anything."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from ..scoring.results import Figure, Scores
from ..spec.benchmark import BenchmarkSpec
from .standings import Board
from .views import Row

# Where lists are parted by semicolons, a spreadsheet starts a cell after each, quoted or not.
_FORMULA_START = re.compile(r"""\A(?= *[\t\r])|(?:\A|(?<=[;\t\r\n]))(?=[ "]*[-=+@＝＋－＠])""")
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads the file in the computer's code page
_DETAILS = ("name", "team", "id", "submitted_at", "late", "parameter_count", "model_url")
_FIRST_HEADERS = ("rank", "rank_best", "rank_worst", *_DETAILS)


def csv_line(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(map(_cell, cells))
    return text.getvalue()


def score_headers(spec: BenchmarkSpec, prefix: str = "") -> list[str]:
    headers = ["overall", "overall_low", "overall_high"]
    for task in spec.tasks:
        headers += [task.name, *(f"{task.name}/{metric}" for metric in task.metrics)]
    return [prefix + header for header in headers]


def score_cells(spec: BenchmarkSpec, scores: Scores | None) -> list[float | None]:
    scores = scores or Scores()
    overall = scores.overall
    cells: list[float | None] = (
        [overall.value, overall.low, overall.high] if overall else [None, None, None]
    )
    for task in spec.tasks:
        figures: list[Figure | None] = [None] * (1 + len(task.metrics))
        if result := scores.tasks.get(task.name):
            figures = [result.score, *(result.metrics[metric] for metric in task.metrics)]
        cells += [figure.value if figure else None for figure in figures]
    return cells


def standings_csv(board: Board, paged: bool) -> Iterator[str]:
    """Entries only: a reference was not scored here, and would pass for an entry in a CSV."""
    spec, has_holdout = board.benchmark.spec, board.shows_holdout(paged=paged)
    header = [*_FIRST_HEADERS, *score_headers(spec)]
    if has_holdout:
        header += ["rank_change", *score_headers(spec, "holdout_")]
    yield csv_line(header)
    for row in board.rows(paged=paged):
        line = [*_ranks_and_details(row), *score_cells(spec, row)]
        if has_holdout:
            line += [row.rank_change, *score_cells(spec, row.holdout)]
        yield csv_line(line)


def shown_csv(board: Board, paged: bool) -> Iterator[str]:
    """For people: the score that the rows are ranked by comes first, and live scores last."""
    spec, task = board.benchmark.spec, board.task
    has_live = board.is_final and board.phase.holds_out
    first = [task, f"{task}_low", f"{task}_high"] if task else []
    others = [at for at, name in enumerate(score_headers(spec)) if name != task]
    header = [*_FIRST_HEADERS, *first]
    header += [name for name in score_headers(spec) if name != task]
    if has_live:
        header += ["rank_change", *score_headers(spec, "live_")]
    yield _BYTE_ORDER_MARK + csv_line(header)
    for row in board.rows(paged=paged):
        line, scores = _ranks_and_details(row), board.scores_of(row)
        if task:
            figure = scores.figure(task)
            line += [figure.value, figure.low, figure.high] if figure else [None] * 3
        line += map(score_cells(spec, scores).__getitem__, others)
        if has_live:
            line += [row.rank_change, *score_cells(spec, row)]
        yield csv_line(line)


def _ranks_and_details(row: Row) -> list[object]:
    return [row.rank, *(row.rank_range or (None, None)), *(getattr(row, each) for each in _DETAILS)]


def _cell(value: object) -> object:
    if isinstance(value, float):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    return _FORMULA_START.sub("'", value) if isinstance(value, str) else value
