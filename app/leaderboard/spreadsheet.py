"""Entries as CSV that a spreadsheet opens without running anything."""

from collections.abc import Iterator, Sequence

from ..tables import csv_line
from .score_columns import (
    Column,
    cells,
    columns_of_any_task,
    columns_of_slices,
    headers,
    score_columns,
    with_interval,
)
from .slices import first_with_slices
from .standings import Board
from .views import Row

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads the file in the computer's code page
_DETAILS = ("name", "team", "id", "submitted_at", "late", "parameter_count", "model_url")
_FIRST_HEADERS = ("rank", "rank_best", "rank_worst", *_DETAILS)


def standings_csv(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    """Entries only: a reference was not scored here, and would pass for an entry in a CSV."""
    first, columns = _first_headers(boards), _score_columns(boards)
    has_holdout = any(board.shows_holdout(paged=paged) for board in boards)
    header = [*first, *headers(columns)]
    if has_holdout:
        header += ["rank_change", *headers(columns, "holdout_")]
    yield csv_line(header)
    for row in (row for board in boards for row in board.rows(paged=paged)):
        line = [*_first_cells(row, first), *cells(columns, row)]
        if has_holdout:
            line += [row.rank_change, *cells(columns, row.holdout)]
        yield csv_line(line)


def shown_csv(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    """For people: the score that ranks the rows comes first, then live scores and slices."""
    board, first, columns = boards[0], _first_headers(boards), _score_columns(boards)
    has_live = board.is_final and board.phase.holds_out
    deciding = columns
    if board.task and not board.is_apart:
        others = (each for each in columns if each.header != board.task)
        deciding = [*with_interval(board.task, board.task), *others]
    header = [*first, *headers(deciding)]
    if has_live:
        header += ["rank_change", *headers(columns, "live_")]
    slices = _slice_columns(board, paged) if len(boards) == 1 else []
    yield _BYTE_ORDER_MARK + csv_line([*header, *headers(slices)])
    for row in (row for each in boards for row in each.rows(paged=paged)):
        scores = board.scores_of(row)
        line = [*_first_cells(row, first), *cells(deciding, scores)]
        if has_live:
            line += [row.rank_change, *cells(columns, row)]
        yield csv_line([*line, *cells(slices, scores)])


def _slice_columns(board: Board, paged: bool) -> list[Column]:
    scores = first_with_slices(board, paged)
    if scores is None or board.task is None:
        return []
    return columns_of_slices(board.benchmark.task(board.task), scores.tasks[board.task].slices)


def _score_columns(boards: Sequence[Board]) -> list[Column]:
    board = boards[0]
    if len(boards) > 1:
        return columns_of_any_task(board.benchmark.spec)
    return score_columns(board.benchmark.spec, board.task if board.is_apart else None)


def _first_headers(boards: Sequence[Board]) -> tuple[str, ...]:
    return ("task", *_FIRST_HEADERS) if len(boards) > 1 else _FIRST_HEADERS


def _first_cells(row: Row, first_headers: Sequence[str]) -> list[object]:
    task = [row.task] if "task" in first_headers else []
    ranks = row.rank, *(row.rank_range or (None, None))
    return [*task, *ranks, *(getattr(row, each) for each in _DETAILS)]
