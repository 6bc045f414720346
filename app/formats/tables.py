"""Delimited text to batches of rows."""

from collections.abc import Iterator, Sequence
from itertools import chain

from ..scoring.spec import Column
from .batches import SAMPLE_ROWS, TableBatch
from .decoding import Lines
from .expectation import Expectation
from .findings import Findings
from .quoting import LONE, CellRows, cell_rows
from .table_layout import find_layout

_SAMPLE_CHARACTERS = 2**20
_LINES_PER_ROW = 10


def table_batches(
    blocks: Iterator[Lines], extension: str, expected: Expectation, findings: Findings
) -> Iterator[TableBatch]:
    numbers, lines = _first_lines(blocks)
    if not lines:
        return
    layout = find_layout(lines[:SAMPLE_ROWS], expected)
    names: list[Column] = list(layout.header or range(1, layout.width + 1))
    header_line = numbers[layout.skipped - 1] if layout.skipped else 0
    body = chain([(numbers[layout.skipped :], lines[layout.skipped :])], blocks)
    is_csv = layout.delimiter in ",;" or (layout.delimiter == LONE and extension == ".csv")
    count = 0
    for starts, rows in cell_rows(
        _bounded(body, expected),
        layout.delimiter,
        layout.width,
        is_csv=is_csv,
        max_row_bytes=expected.max_row_bytes,
    ):
        count += len(rows)
        is_even = set(map(len, rows)) == {layout.width}
        if not is_even or (layout.width > 1 and not all(map(any, rows))):
            starts, rows = _evened(starts, rows, layout.width, findings)
        if rows:
            yield TableBatch(starts, rows, names, header_line)
        if count > expected.max_rows:
            raise expected.too_many_rows(starts[-1] if starts else header_line + 1)


def _first_lines(blocks: Iterator[Lines]) -> tuple[list[int], list[str]]:
    numbers: list[int] = []
    lines: list[str] = []
    for more_numbers, more_lines in blocks:
        numbers += more_numbers
        lines += more_lines
        if len(lines) >= SAMPLE_ROWS or sum(map(len, lines)) > _SAMPLE_CHARACTERS:
            break
    return numbers, lines


def _bounded(blocks: Iterator[Lines], expected: Expectation) -> Iterator[Lines]:
    """Quoted cells may span lines, so rows alone do not bound the work."""
    count = 0
    for numbers, lines in blocks:
        yield numbers, lines
        count += len(lines)
        if count > expected.max_rows * _LINES_PER_ROW:
            raise expected.too_many_rows(numbers[-1])


def _evened(
    starts: Sequence[int], rows: list[list[str]], width: int, findings: Findings
) -> CellRows:
    """Editors trim empty cells from a line's end, and spreadsheets add them."""
    kept_starts, kept = [], []
    for start, row in zip(starts, rows, strict=True):
        if width > 1 and not "".join(row).strip():
            continue
        if "".join(row[width:]).strip() or len(row) < width - SAMPLE_ROWS:
            message = (
                f"This row has {len(row):,} cells, and the table has {width:,} columns. "
                "Put quotes around a cell that holds the delimiter."
            )
            findings.problems.add("bad_row", start, message)
        else:
            kept_starts.append(start)
            kept.append(row[:width] + [""] * (width - len(row)))
    return kept_starts, kept
