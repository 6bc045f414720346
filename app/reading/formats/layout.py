"""Which dialect fits the task: a table's delimiter, its header and any title above that."""

import csv
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from ...core.cells import likely_cause
from ...core.findings import Unreadable
from ...core.numerals import parse_integer, parse_number
from ...core.text import column_key, quoted
from ...kinds.column_names import names_ids
from ..expectation import Expectation

LONE = "\x1f"
"""The delimiter of a table with one column."""
_DELIMITERS = ("\t", ";", ",")
_MOST_TITLE_LINES = 10
_JUDGED_COLUMNS = 40


class Layout(NamedTuple):
    delimiter: str
    width: int
    header: list[str] | None
    skipped: int
    """How many of the lines are title or header."""


def find_layout(lines: list[str], expected: Expectation) -> Layout:
    """Return the layout that a file's first lines with content show."""
    layout = _under_known_header(lines, _DELIMITERS, expected) or _under_classes(lines, expected)
    if layout is None:
        delimiter = _find_delimiter(lines, expected)
        spaced = _parted_by_spaces(lines, expected) if delimiter == LONE else None
        layout = spaced or _by_content(lines, delimiter, expected)
    return _with_row_names(lines, layout, expected)


def layout_of_bare_texts(lines: list[str], extension: str, expected: Expectation) -> Layout | None:
    """Return the layout of a file of texts alone, whose commas part no columns."""
    name = expected.lone_text
    if isinstance(name, str) and column_key(lines[0].strip('"')) == column_key(name):
        return Layout(LONE, 1, [name], 1)
    is_bare = name == 1 and extension in (".tsv", ".txt") and "\t" not in "".join(lines)
    return Layout(LONE, 1, None, 0) if is_bare else None


def cells_of(line: str, delimiter: str) -> list[str]:
    try:
        [cells] = csv.reader(
            [line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True
        )
    except csv.Error:
        cells = line.split(delimiter)
    if delimiter == " " and cells[:1] == ["#"]:  # as numpy.savetxt marks its header
        cells = cells[1:]
    return [cell.strip() for cell in cells] or [""]


def _under_known_header(
    lines: list[str], delimiters: tuple[str, ...], expected: Expectation
) -> Layout | None:
    found: list[tuple[bool, bool, Layout]] = []
    for place, line in enumerate(lines[: _MOST_TITLE_LINES + 1 if expected.parser else None]):
        for delimiter in [each for each in delimiters if each in line] or [LONE]:
            header, below = cells_of(line, delimiter), lines[place + 1 :]
            if known := _known_names(header, expected):
                fits = all(delimiter in each for each in below[:3])
                if delimiter == LONE:
                    fits = not below or _find_delimiter(below, expected) == LONE
                    fits = fits or (place == 0 and (expected.takes_any_text or not expected.parser))
                if known > 1 or fits or not expected.parser:
                    found.append(
                        (known > 1, fits, Layout(delimiter, len(header), header, place + 1))
                    )
        if _is_plainly_data(line, expected) or (found and found[-1][0] and expected.parser):
            break
    if not found:
        return None
    layout = max(found, key=lambda each: each[:2])[2]
    # Any line is a fair text answer, so nothing above a lone column of them can be a title.
    return None if expected.takes_any_text and layout.width == 1 < layout.skipped else layout


def _under_classes(lines: list[str], expected: Expectation) -> Layout | None:
    """Find a header of classes, which would pass for answers but for the numbers below it."""
    for place, (line, below) in enumerate(pairwise(lines[: _MOST_TITLE_LINES + 2])):
        for delimiter in (each for each in _DELIMITERS if each in line):
            header, row = cells_of(line, delimiter), cells_of(below, delimiter)
            heads_numbers = [
                expected.heads_answers(name) and (parse_number(name) is None or header[0] == "")
                for name, cell in zip(header[:1000], row, strict=False)
                if parse_number(cell) is not None or cell.lower() in ("true", "false")
            ]
            if sum(heads_numbers) > 1:
                return Layout(delimiter, len(header), header, place + 1)
    return None


def _known_names(cells: list[str], expected: Expectation) -> int:
    known = {cell for cell in cells[:1000] if column_key(cell) in expected.header_keys}
    if len(known) == 1:
        is_class = not expected.takes_any_text and expected.is_valid(min(known))
        if is_class or parse_number(cells[0]) is not None:
            return 0
    return len(known)


def _is_plainly_data(line: str, expected: Expectation) -> bool:
    cells = [cell.strip(' "') for cell in re.split("[\t;,]", line, maxsplit=3)]
    if expected.takes_any_text:
        return len(cells) > 1 and parse_integer(cells[0]) is not None
    return expected.is_valid(cells[-1]) and (len(cells) == 1 or parse_integer(cells[0]) is not None)


def _by_content(lines: list[str], delimiter: str, expected: Expectation) -> Layout:
    rows = [cells_of(line, delimiter) for line in lines]
    # Counted from the end, so that a tie goes to the body and not to a title.
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]

    def is_data(row: list[str]) -> bool:
        if len(row) == 1 < width:
            return parse_integer(row[0]) is not None
        if width > 1 and row[:2] == ["", "0"]:  # as pandas heads a series
            return False
        has_id = width > 1 and not expected.for_labels and expected.could_be_id(row[0])
        if has_id or expected.parser is None:
            return True
        if expected.takes_any_text:
            is_known = any(map(expected.could_be_id, row[:_JUDGED_COLUMNS]))
            is_named = names_ids(row[0]) and not re.search(r"\d", row[0]) and row is rows[0]
            return width == 1 or (is_known and not is_named) or parse_integer(row[0]) is not None
        # A row of predictions that is taken for a header is missed by its id.
        is_missed = width > 1 and not expected.for_labels
        judged = row[:_JUDGED_COLUMNS]
        is_attempt = expected.is_valid if is_missed else expected.parser.is_attempt
        return any(parse_number(cell) is not None or is_attempt(cell) for cell in judged)

    first = next((at for at, row in enumerate(rows[: _MOST_TITLE_LINES + 2]) if is_data(row)), 0)
    has_header = first and len(rows[first - 1]) == width
    return Layout(delimiter, width, rows[first - 1] if has_header else None, first)


def _find_delimiter(lines: list[str], expected: Expectation) -> str:
    body = lines[1:] or lines
    for delimiter in _DELIMITERS:
        split = [cells_of(line, delimiter) for line in body if delimiter in line]
        if 2 * sum(len(cells) > 1 for cells in split) < len(body):
            continue
        if delimiter != "\t" and expected.takes_any_text:
            # Commas are common in answers. They part columns only next to an id.
            beside_id = sum(
                expected.could_be_id(cells[0])
                or parse_integer(cells[0]) is not None
                or (not expected.for_labels and expected.could_be_id(cells[-1]))
                for cells in split
            )
            first, parted, rest = lines[0].partition(delimiter)
            is_prose = first.istitle() and rest.startswith(" ")  # as in "Madrid, Spain"
            is_headed = bool(parted) and names_ids(first) and not is_prose
            if not expected.has_ids or (2 * beside_id <= len(split) and not is_headed):
                continue
        elif delimiter != "\t" and _are_lone_values(lines, split, expected):
            continue
        return delimiter
    return LONE


def _are_lone_values(lines: list[str], split: list[list[str]], expected: Expectation) -> bool:
    """Tell whether lines such as "3,5" are one value each, and not an id and a value."""
    if not all(map(expected.is_valid, lines[1:] or lines)):
        return False
    if not expected.has_ids or "," not in lines[0] or lines[0].startswith(("[", "{")):
        return True
    if not expected.is_valid(lines[0]):
        return False
    pairs = [lines[0].split(","), *split] if len(lines) > 1 else split
    could_be_pairs = len({pair[0] for pair in pairs}) == len(lines) and all(
        expected.could_be_id(pair[0]) and expected.is_valid(pair[-1]) for pair in pairs
    )
    if could_be_pairs and expected.fits_in_order(len(lines)):
        raise one_column_or_two(lines[0], expected)
    return not could_be_pairs


def one_column_or_two(line: str, expected: Expectation) -> Unreadable:
    message = (
        f"{quoted(line)} could be an id and an answer, or one answer. Add a header: "
        f"id and {expected.noun}, or just {expected.noun}."
    )
    return Unreadable("ambiguous_column", message)


def _parted_by_spaces(lines: list[str], expected: Expectation) -> Layout | None:
    body, rows = lines[1:] or lines, [cells_of(line, " ") for line in lines[1:] or lines]
    if expected.parser is None or 2 * sum(len(row) > 1 for row in rows) <= len(rows):
        return None
    layout = _under_known_header(lines[:1], (" ",), expected)
    if expected.takes_any_text:
        if layout and layout.width <= min(map(len, rows)) + 1:
            return layout
        # Prose has spaces too, so nearly every line must start with an id of its own.
        ids = {row[0] for row in rows if expected.could_be_id(row[0])}
        is_keyed = expected.has_ids and not expected.for_labels and len(ids) > 0.9 * len(rows) > 1
        skipped = int(not expected.could_be_id(lines[0].split()[0]))
        return Layout(" ", 2, None, skipped) if is_keyed else None
    if any(map(expected.is_valid, body)):
        return None
    if layout or 2 * sum(expected.is_valid(row[-1]) for row in rows) > len(rows):
        return layout or _by_content(lines, " ", expected)
    is_pair = [expected.is_valid(line.split(maxsplit=1)[-1]) for line in lines]
    if 2 * sum(is_pair) > len(lines):  # the classes have spaces of their own
        return Layout(" ", 2, None, is_pair.index(True))
    are_numbers = all(parse_number(cell) is not None for cell in rows[0])
    return _by_content(lines, " ", expected) if are_numbers else None


def _with_row_names(lines: list[str], layout: Layout, expected: Expectation) -> Layout:
    """Add the column of row names to which R's write.table gives no header."""
    body = lines[layout.skipped :]
    if not layout.skipped or not body or not re.match(r'["\d]', body[0]):
        return layout
    delimiter = layout.delimiter
    if delimiter == LONE:
        after_name = re.match(r'"[^"]*"([\t;, ])', body[0])
        delimiter = after_name[1] if after_name else LONE
    if len(cells_of(body[0], delimiter)) != len(cells_of(lines[layout.skipped - 1], delimiter)) + 1:
        return layout
    header, rows = (
        cells_of(lines[layout.skipped - 1], delimiter),
        [cells_of(x, delimiter) for x in body],
    )
    if {len(row) for row in rows} != {len(header) + 1} or not any(row[-1] for row in rows):
        return layout
    are_quoted = all(line.startswith('"') for line in [lines[layout.skipped - 1], *body])
    # Or the cell too many may be the second half of an answer, as in 1,5.
    are_numbered = len({row[0] for row in rows if row[0].isdigit()}) == len(rows) and not any(
        delimiter != "\t" and expected.is_valid(delimiter.join(row[-2:])) for row in rows
    )
    has_ids = any(map(names_ids, header))
    is_sure = has_ids or (rows[0][0] == "1" and not expected.takes_any_text)
    is_sure = is_sure and not likely_cause(body[0])
    if are_quoted or (are_numbered and is_sure and layout.header and expected.parser):
        # Beside a column of ids these are never the ids, so a misjudged table is refused.
        return Layout(
            delimiter, len(header) + 1, ["row.names" if has_ids else "", *header], layout.skipped
        )
    return layout
