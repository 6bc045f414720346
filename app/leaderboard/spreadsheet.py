"""Entries as CSV that a spreadsheet opens without running anything."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime

from ..scoring.results import Figure, Scores
from ..spec.benchmark import BenchmarkSpec
from .standings import Board

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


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
    details = ["name", "team", "id", "submitted_at", "late", "parameter_count", "model_url"]
    header = ["rank", "rank_best", "rank_worst", *details, *score_headers(spec)]
    if has_holdout:
        header += ["rank_change", *score_headers(spec, "holdout_")]
    yield csv_line(header)
    for row in board.rows(paged=paged):
        line = [row.rank, *(row.rank_range or (None, None)), *(getattr(row, d) for d in details)]
        line += score_cells(spec, row)
        if has_holdout:
            line += [row.rank_change, *score_cells(spec, row.holdout)]
        yield csv_line(line)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
