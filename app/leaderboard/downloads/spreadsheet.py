"""Entries as CSV that a spreadsheet opens without running anything."""

from collections.abc import Callable, Iterator, Sequence

from ...core.table_writing import csv_line, csv_lines
from ..slices import first_with_slices
from ..standings import Board
from .lines import DETAILS, MARKS, Line, lines_of
from .score_columns import (
    Column,
    cells,
    columns_of_any_task,
    columns_of_slices,
    headers,
    score_columns,
    with_interval,
)

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads the file in the computer's code page
_FIRST_HEADERS = ("rank", "rank_best", "rank_worst", *DETAILS)


def standings_csv(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    """Entries only: a reference was not scored here, and would pass for an entry in a CSV."""
    first, columns = _first_headers(boards), _score_columns(boards)
    has_holdout = any(board.shows_holdout(paged=paged) for board in boards)
    header = [*first, *headers(columns)]
    if has_holdout:
        header += ["rank_change", *headers(columns, "holdout_")]

    def numbers(line: Line) -> list[float | None]:
        held_out = [line.ranks.rank_change, *cells(columns, line.holdout)] if has_holdout else []
        return cells(columns, line.live) + held_out

    yield csv_line([*header, *MARKS])
    yield from _rows(boards, paged, numbers)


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

    def numbers(line: Line) -> list[float | None]:
        scores = line.deciding if board.is_final else line.live
        live = [line.ranks.rank_change, *cells(columns, line.live)] if has_live else []
        return cells(deciding, scores) + live + cells(slices, scores)

    yield _BYTE_ORDER_MARK + csv_line([*header, *headers(slices), *MARKS])
    yield from _rows(boards, paged, numbers)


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
    own = *_FIRST_HEADERS, *(field.key for field in boards[0].benchmark.spec.fields)
    return ("task", *own) if len(boards) > 1 else own


def _rows(
    boards: Sequence[Board], paged: bool, numbers: Callable[[Line], list[float | None]]
) -> Iterator[str]:
    for board in boards:
        task = [board.task] if len(boards) > 1 else []
        for lines in lines_of(board, paged):
            yield csv_lines(
                ([*task, *_first_cells(line)], [*numbers(line), *line.marks]) for line in lines
            )


def _first_cells(line: Line) -> list[object]:
    return [line.ranks.rank, *(line.ranks.rank_range or (None, None)), *line.details]
