"""Texts that are read byte for byte: one on each line, unless the file is plainly a table."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...core.cells import SAMPLE_ROWS, Cells
from ...core.findings import Findings
from ...core.rows import placed
from ...core.table import Table
from ...core.text import column_key
from ...kinds.column_names import PREDICTION_KEYS, names_a_models_work, names_ids
from ...kinds.lists import lines_of
from ..expectation import Expectation
from ..ids import counts_rows
from .delimited import read_delimited
from .layout import LONE, Layout, find_layout
from .wrapping import one_reading, refuse_a_printed_frame

_MOST_TITLE_LINES = 3
_LONGEST_HEADER = 40


def read_lines_or_table(
    text: bytes, extension: str, expected: Expectation, findings: Findings
) -> Table:
    lines = lines_of(text)
    # Editors and scripts leave blank lines at the end. An empty last output is told by the count.
    filled = text.count(b"\n", 0, len(text.rstrip())) + 1 if text.strip() else 0
    count = next((n for n in expected.row_counts if filled <= n <= len(lines)), filled)
    start = [line for line in lines[: 4 * SAMPLE_ROWS].to_pylist() if line.strip(' \t,;"')]
    refuse_a_printed_frame(start)
    if (start := start[:SAMPLE_ROWS]) and (headed := _header(start, extension, expected, count)):
        usual = find_layout(start, expected)  # which knows R's row names
        layout = usual if usual.header and usual.delimiter == headed.delimiter else headed
        return read_delimited(text, extension, expected, findings, layout)
    if delimiter := _after_ids(start, extension, expected):
        names = start[0].split(delimiter)
        is_header = len(names) == 2 and all(map(str.isidentifier, names)) and expected.has_ids
        is_header = is_header and not _may_be_an_id(names[0], expected) and not expected.for_labels
        layout = Layout(delimiter, 2, names if is_header else None, int(is_header))
        ids = read_delimited(text, extension, expected, Findings(""), layout).columns[0]
        # Prose has commas and spaces too, and may start with numbers.
        is_sure = extension == ".csv" or delimiter == "\t"
        is_sure = is_sure and (expected.has_ids or not expected.for_labels)
        if is_sure or (len(ids) and _look_like_ids(ids, expected)):
            table = read_delimited(text, extension, expected, findings, layout)
            return table if is_sure else one_reading(table, text, expected)
    if extension == ".csv" and any(re.fullmatch(r'"[^"]*([,;]|"")(.*)"', each) for each in start):
        table = read_delimited(text, extension, expected, findings)
        return replace(with_blank_lines(table), is_own_layout=True)
    numbers = np.arange(count) + 1
    table = Table([1], [Cells(lines[:count])], numbers, last_line=count, is_own_layout=True)
    return one_reading(table, text, expected)


def _header(start: list[str], extension: str, expected: Expectation, count: int) -> Layout | None:
    for number, line in enumerate(start[:_MOST_TITLE_LINES], 1):
        for delimiter in "\t,; ":
            cells = [cell.strip(' "') for cell in line.split(delimiter)]
            known = {cell for cell in cells if column_key(cell) in expected.header_keys}
            words = [cell for cell in cells if len(cell.split()) == 1]
            known |= {x for x in words if names_a_models_work(x) or expected.heads_answers(x)}
            # Prose has a space after its comma, and a header has few words in a cell.
            is_tight = f"{delimiter} " not in line and len(cells) > 1
            is_first = line is start[0] and (is_tight or extension in (".csv", ".tsv"))
            has_ids = any(map(names_ids, words))
            # pandas leaves its index unnamed, but a line of code may start with a tab too.
            has_ids = has_ids or (cells[0] == "" and bool(known or extension in (".csv", ".tsv")))
            is_named = len(known) > 1 or (has_ids and (is_first or (is_tight and known)))
            if delimiter == " ":
                is_named = len(known) == len(cells)
            elif known and is_first and extension in (".csv", ".tsv"):
                is_named = True
            is_short = all(len(c) <= _LONGEST_HEADER and len(c.split()) <= 3 for c in cells)
            if len(cells) > 1 and is_named and is_short and not re.search(r"[.?!]$|^\W?\d", line):
                return Layout(delimiter, len(cells), cells, number)
    # A lone word such as "Summary" may be the first text.
    name, is_table = start[0].strip(' "'), extension in (".csv", ".tsv")
    is_known = column_key(name) in (*expected.header_keys, "text", "output")
    is_spare = count - 1 in expected.row_counts and count not in expected.row_counts
    is_header = column_key(name) in PREDICTION_KEYS or (is_known and (is_spare or is_table))
    return Layout(LONE, 1, [name], 1) if is_header else None


def _after_ids(start: list[str], extension: str, expected: Expectation) -> str | None:
    """Return the delimiter, if most lines start with a word of their own that may be an id."""
    for delimiter in "\t,; " if expected.has_ids or extension == ".csv" else "\t":
        firsts = [line.split(delimiter)[0].strip('"') for line in start if delimiter in line]
        ids = {each for each in firsts if len(each.split()) == 1}
        if delimiter != "\t" or not expected.has_ids:
            is_open = expected.for_labels and extension == ".csv"
            ids = {each for each in ids if is_open or _may_be_an_id(each, expected)}
        if 2 * len(ids) > len(start):
            return delimiter
    return None


def _may_be_an_id(word: str, expected: Expectation) -> bool:
    is_known = not expected.for_labels and expected.could_be_id(word)
    return is_known or (bool(re.search(r"\d", word)) and (expected.has_ids or word.isdigit()))


def _look_like_ids(words: Cells, expected: Expectation) -> bool:
    if expected.row_counts and not expected.for_labels and expected.are_ids(words):
        return True
    if counts_rows(words):
        return True
    texts = words.strings()
    is_code = all(re.search(r"\d", each) for each in texts) and len(set(texts)) == len(texts)
    # Numbers alone are ids if they are many or of one length, unlike years and amounts.
    is_regular = len(texts) > SAMPLE_ROWS or len(set(map(len, texts))) == 1
    return expected.has_ids and is_code and (is_regular or not any(map(str.isdigit, texts)))


def with_blank_lines(table: Table) -> Table:
    """Return a table of one column with its blank lines, as empty answers."""
    lines = np.arange(table.header_line + 1, table.last_line + 1)
    texts = placed(table.columns[0].texts, table.lines - lines[0], pa.repeat("", len(lines)))
    return replace(table, columns=[Cells(texts)], lines=lines)
