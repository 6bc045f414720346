"""Finding a table's delimiter, its header and any title above it, from its first lines."""

import re
from collections import Counter
from typing import NamedTuple

from .cells import column_key
from .classes import Classes
from .expectation import Expectation
from .findings import Unreadable
from .numbers import parse_integer, parse_number
from .quoting import LONE, split_cells

_DELIMITERS = ("\t", ";", ",")
_MOST_TITLE_LINES = 10
_JUDGED_CHARACTERS = 20_000
_JUDGED_COLUMNS = 40


class Layout(NamedTuple):
    delimiter: str
    width: int
    header: list[str] | None
    skipped: int
    """How many of the lines are title or header."""


def find_layout(lines: list[str], expected: Expectation) -> Layout:
    return _under_known_header(lines, expected) or _by_content(lines, expected)


def _under_known_header(lines: list[str], expected: Expectation) -> Layout | None:
    found: list[tuple[bool, bool, Layout]] = []
    for place, line in enumerate(lines[: _MOST_TITLE_LINES + 1]):
        if len(line) > _JUDGED_CHARACTERS * 50:
            break
        for delimiter in [each for each in _DELIMITERS if each in line] or [LONE]:
            cells = split_cells(line[:_JUDGED_CHARACTERS], delimiter)
            if known := _known_names(cells, expected):
                header = [cell.strip() for cell in split_cells(line, delimiter)]
                below = lines[place + 1 : place + 4]
                fits = all((delimiter in each) or delimiter == LONE for each in below)
                if delimiter == LONE:
                    fits = not below or _find_delimiter(lines[place + 1 :], expected) == LONE
                    fits = fits or (place == 0 and expected.task.kind == "text")
                if known > 1 or fits:
                    layout = Layout(delimiter, len(header), header, place + 1)
                    found.append((known > 1, fits, layout))
        if _is_data(line, expected) or (found and found[-1][0]):
            break
    if not found:
        return None
    layout = max(found, key=lambda each: each[:2])[2]
    # Any line is a fair text answer, so nothing above a lone column of them can be a title.
    if expected.task.kind == "text" and layout.width == 1 and layout.skipped > 1:
        return None
    return layout


def _known_names(cells: list[str], expected: Expectation) -> int:
    known = {cell for cell in cells[:1000] if column_key(cell) in expected.header_keys}
    if len(known) == 1:
        is_class = isinstance(expected.values, Classes) and expected.values.is_valid(min(known))
        if is_class or parse_number(cells[0]) is not None:
            return 0
    return len(known)


def _is_data(line: str, expected: Expectation) -> bool:
    cells = [cell.strip(' "') for cell in re.split("[\t;,]", line[:_JUDGED_CHARACTERS], maxsplit=3)]
    if expected.task.kind == "text":
        return len(cells) > 1 and parse_integer(cells[0]) is not None
    return expected.values.is_valid(cells[-1]) and (
        len(cells) == 1 or parse_integer(cells[0]) is not None
    )


def _by_content(lines: list[str], expected: Expectation) -> Layout:
    delimiter = _find_delimiter(lines, expected)
    rows = [split_cells(line[:_JUDGED_CHARACTERS], delimiter) for line in lines]
    # Counted from the end, so that a tie goes to the body and not to a title.
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    is_text = expected.task.kind == "text"

    def is_data(row: list[str]) -> bool:
        if len(row) == 1 < width:
            return parse_integer(row[0]) is not None
        if is_text:
            is_known = any(map(expected.could_be_id, row[:_JUDGED_COLUMNS]))
            return width == 1 or is_known or parse_integer(row[0]) is not None
        is_pandas_header = width > 1 and [cell.strip() for cell in row[:2]] == ["", "0"]
        has_value = any(map(expected.values.is_plausible, row[:_JUDGED_COLUMNS]))
        has_id = width > 1 and not expected.for_labels and expected.could_be_id(row[0])
        return (has_value or has_id) and not is_pandas_header

    first = next(
        (place for place, row in enumerate(rows[: _MOST_TITLE_LINES + 2]) if is_data(row)), 0
    )
    if first and len(rows[first - 1]) == width:
        return Layout(delimiter, width, [cell.strip() for cell in rows[first - 1]], first)
    return Layout(delimiter, width, None, first)


def _find_delimiter(lines: list[str], expected: Expectation) -> str:
    lines = [line[:_JUDGED_CHARACTERS] for line in lines]
    body = lines[1:] or lines
    task = expected.task
    for delimiter in _DELIMITERS:
        split = [split_cells(line, delimiter) for line in body if delimiter in line]
        if 2 * sum(len(cells) > 1 for cells in split) < len(body):
            continue
        if delimiter != "\t" and task.kind == "text":
            # Commas are common in answers. They part columns only next to an id.
            ends = ((cells[0], cells[-1]) for cells in split)
            beside_id = sum(
                expected.could_be_id(first)
                or parse_integer(first) is not None
                or (not expected.for_labels and expected.could_be_id(last))
                for first, last in ends
            )
            if task.ids == "position" or 2 * beside_id <= len(split):
                continue
        elif delimiter != "\t" and _are_lone_values(lines, split, expected):
            continue
        return delimiter
    return LONE


def _are_lone_values(lines: list[str], split: list[list[str]], expected: Expectation) -> bool:
    """Whether lines such as "3,5" are one value each, and not an id and a value."""
    is_valid = expected.values.is_valid
    if not all(map(is_valid, lines[1:] or lines)):
        return False
    if expected.task.ids == "position" or "," not in lines[0]:
        return True
    if not is_valid(lines[0]):
        return False
    pairs = [lines[0].split(","), *split] if len(lines) > 1 else split
    could_be_pairs = len({pair[0] for pair in pairs}) == len(lines) and all(
        expected.could_be_id(first) and is_valid(second) for first, second, *_ in pairs
    )
    if could_be_pairs and not expected.task.has_classes:
        message = (
            "These lines could hold an id and a value, or one number with a decimal comma. "
            f"Add a header: index,{expected.noun} or just {expected.noun}."
        )
        raise Unreadable("ambiguous_column", message)
    return not could_be_pairs
