"""Lines to cells, for tables that quote and for those, like GLUE's own, that never do."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from .decoding import Lines, is_too_long, row_too_long
from .findings import Unreadable

LONE = "\n"
"""The delimiter of a table with one column: no line holds it."""

_INSIDE = r'(?:[^"]++|"")*+'

CellRows = tuple[Sequence[int], list[list[str]]]


@cache
def _patterns(delimiter: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One for a cell with its delimiter, and one for a line that ends inside quotes."""
    cell = rf' *+"({_INSIDE})" *+{delimiter}|([^{delimiter}]*+){delimiter}'
    unclosed = rf' *+"{_INSIDE}\Z'
    closed = rf' *+"{_INSIDE}" *+{delimiter}|[^{delimiter}]*+{delimiter}'
    return re.compile(cell), re.compile(rf"(?:(?!{unclosed})(?:{closed}))*+{unclosed}")


def split_cells(line: str, delimiter: str) -> list[str]:
    """Quotes count only where they enclose a whole cell."""
    if '"' not in line:
        return line.split(delimiter)
    found = _patterns(delimiter)[0].findall(line + delimiter)
    return [plain or inside.replace('""', '"') for inside, plain in found]


def cell_rows(
    blocks: Iterable[Lines], delimiter: str, width: int, *, is_csv: bool, max_row_bytes: int
) -> Iterator[CellRows]:
    """Outside CSV, a quote is plain text wherever that leaves its line with every column."""
    ends_open = _patterns(delimiter)[1].match
    held: list[str] = []
    held_from = held_length = 0

    def stands_alone(line: str) -> bool:
        return not is_csv and line.count(delimiter) == width - 1

    def cells(line: str) -> list[str]:
        found = split_cells(line, delimiter)
        return line.split(delimiter) if len(found) != width and stands_alone(line) else found

    for numbers, lines in blocks:
        if not held and '"' not in "".join(lines):
            yield numbers, [line.split(delimiter) for line in lines]
            continue
        starts, rows = [], []
        for number, line in zip(numbers, lines, strict=True):
            if len(held) == 1 and stands_alone(held[0]) and stands_alone(line):
                starts.append(held_from)
                rows.append(cells(held.pop()))
            if held:
                held.append(line)
                held_length += len(line) + 1
                if held_length > max_row_bytes:
                    raise row_too_long(held_from, max_row_bytes)
                if '"' in line and not ends_open('"' + line):
                    if is_too_long(joined := " ".join(held), max_row_bytes):
                        raise row_too_long(held_from, max_row_bytes)
                    starts.append(held_from)
                    rows.append(split_cells(joined, delimiter))
                    held = []
            elif '"' in line and ends_open(line):
                held, held_from, held_length = [line], number, len(line)
            else:
                starts.append(number)
                rows.append(cells(line))
        yield starts, rows
    if len(held) == 1 and stands_alone(held[0]):
        yield [held_from], [cells(held[0])]
    elif held:
        message = 'A quote opens here and never closes. Close it, and write a quote in it as "".'
        raise Unreadable("bad_row", message, held_from)
