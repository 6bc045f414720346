"""Entries as CSV that a spreadsheet opens without running anything."""

from collections.abc import Iterator, Sequence

from ...core.table_writing import csv_cells, csv_line, csv_numbers
from ...db.tables import Part
from ..slices import first_with_slices
from ..standings import Board
from .batch import DETAILS, MARKS, batches_of
from .score_columns import (
    Column,
    columns_of_any_task,
    columns_of_slices,
    headers,
    of_part,
    score_columns,
    with_interval,
)

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads the file in the computer's code page


def standings_csv(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    """Return the boards' entries as CSV.

    References are left out: they were not scored here, and would pass for entries in a CSV.
    """
    columns = _score_columns(boards)
    has_holdout = any(board.shows_holdout(paged=paged) for board in boards)
    held_out = of_part(columns, "holdout", "holdout_") if has_holdout else []
    return _table(boards, paged, columns, held_out, [])


def shown_csv(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    """Yield a CSV for people: the score that ranks the rows first, then live scores and slices."""
    board, columns = boards[0], _score_columns(boards)
    live = of_part(columns, "live", "live_") if board.is_final and board.phase.holds_out else []
    if board.task and not board.is_apart:
        others = (each for each in columns if each.header != board.task)
        columns = [*with_interval(board.task, board.task), *others]
    slices = _slice_columns(board, paged) if len(boards) == 1 else []
    part: Part | None = None if board.is_final else "live"
    yield _BYTE_ORDER_MARK
    yield from _table(boards, paged, of_part(columns, part), live, of_part(slices, part))


def _table(
    boards: Sequence[Board],
    paged: bool,
    first: list[Column],
    compared: list[Column],
    slices: list[Column],
) -> Iterator[str]:
    """Yield the lines. The change of rank stands before the other part's scores, if any."""
    fields = (field.key for field in boards[0].benchmark.spec.fields)
    has_tasks, has_change = len(boards) > 1, bool(compared)
    header = ["task"] * has_tasks + ["rank", "rank_best", "rank_worst", *DETAILS, *fields]
    header += headers(first) + ["rank_change"] * has_change + headers(compared + slices)
    yield csv_line([*header, *MARKS])
    for board in boards:
        for batch in batches_of(board, paged):
            scores = batch.scores(first + compared + slices).T
            parts = [
                [csv_cells([board.task])] * len(scores) if has_tasks else [],
                csv_numbers([(x.rank, *(x.rank_range or (None, None))) for x in batch.ranks]),
                list(map(csv_cells, batch.details())),
                csv_numbers(scores[:, : len(first)].tolist()),
                csv_numbers([[each.rank_change] for each in batch.ranks]) if compared else [],
                csv_numbers(scores[:, len(first) :].tolist()) if compared or slices else [],
                csv_numbers(batch.marks()),
            ]
            yield "\r\n".join(map(",".join, zip(*filter(None, parts), strict=True))) + "\r\n"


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
