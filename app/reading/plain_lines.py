"""Texts that are read byte for byte: one on each line, unless the file is plainly a table."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..findings import Findings
from ..kinds.cells import SAMPLE_ROWS, Cells
from ..kinds.column_names import PREDICTION_KEYS, names_ids, names_predictions
from ..kinds.lists import lines_of
from ..kinds.rows import placed
from ..kinds.table import Table
from ..text import column_key
from .delimited import read_delimited
from .expectation import Expectation

_MOST_TITLE_LINES = 3
_LONGEST_HEADER = 40


def read_lines_or_table(
    text: bytes, extension: str, expected: Expectation, findings: Findings
) -> Table:
    lines = lines_of(text)
    # Editors and scripts leave blank lines at the end. An empty last output is told by the count.
    filled = text.count(b"\n", 0, len(text.rstrip())) + 1 if text.strip() else 0
    count = next((n for n in expected.row_counts if filled <= n <= len(lines)), filled)
    start = [line for line in lines[: 4 * SAMPLE_ROWS].to_pylist() if line.strip()][:SAMPLE_ROWS]
    if start and _has_header(start, extension, expected, count):
        return read_delimited(text.replace(b"\r", b"\n"), extension, expected, findings)
    if delimiter := _after_ids(start, extension, expected):
        table = read_delimited(text, extension, expected, Findings(""), delimiter)
        if delimiter == "\t" or extension == ".csv" or expected.are_ids(table.columns[0]):
            return read_delimited(text, extension, expected, findings, delimiter)
    if extension == ".csv" and any(re.fullmatch(r'"[^"]*([,;]|"")(.*)"', each) for each in start):
        table = read_delimited(text, extension, expected, findings)
        return replace(with_blank_lines(table), is_own_layout=True)
    numbers = np.arange(count) + 1
    return Table([1], [Cells(lines[:count])], numbers, last_line=count, is_own_layout=True)


def _has_header(start: list[str], extension: str, expected: Expectation, count: int) -> bool:
    for line in start[:_MOST_TITLE_LINES]:
        for delimiter in "\t,; ":
            cells = [cell.strip(' "') for cell in line.split(delimiter)]
            known = {cell for cell in cells if column_key(cell) in expected.header_keys}
            known |= {cell for cell in cells if len(cell.split()) == 1 and names_predictions(cell)}
            has_ids = cells[0] == "" or any(len(c.split()) == 1 and names_ids(c) for c in cells)
            is_named = len(known) > 1 or (has_ids and (known or line is start[0]))
            if delimiter == " ":
                is_named = len(known) == len(cells)
            elif known and line is start[0] and extension in (".csv", ".tsv"):
                is_named = True
            is_short = all(len(c) <= _LONGEST_HEADER and len(c.split()) <= 3 for c in cells)
            is_parted = 2 * sum(delimiter in each for each in start[:10]) > len(start[:10])
            if len(cells) > 1 and is_named and is_short and (is_parted or len(known) > 1):
                return True
    # A lone word such as "Summary" may be the first text.
    name = start[0].strip(' "')
    if column_key(name) in PREDICTION_KEYS:
        return True
    is_known = column_key(name) in expected.header_keys or names_predictions(name)
    is_spare = count - 1 in expected.row_counts and count not in expected.row_counts
    return is_known and (is_spare or extension in (".csv", ".tsv"))


def _after_ids(start: list[str], extension: str, expected: Expectation) -> str | None:
    """The delimiter, if most lines start with an id of their own."""
    if expected.for_labels and not expected.has_ids:
        return None
    for delimiter in "\t,; " if expected.has_ids or extension == ".csv" else "\t":
        firsts = [line.split(delimiter)[0].strip('"') for line in start if delimiter in line]
        ids = {each for each in firsts if len(each.split()) == 1}
        # Prose has commas and spaces too, so there the ids must be the task's or have a digit.
        if delimiter != "\t" or not expected.has_ids:
            ids = {each for each in ids if expected.could_be_id(each)}
        if delimiter != "\t" and not expected.row_counts and extension != ".csv":
            ids = {each for each in ids if re.search(r"\d", each)}
        if len(ids) > (0.5 if delimiter == "\t" or expected.row_counts else 0.9) * len(start):
            return delimiter
    return None


def with_blank_lines(table: Table) -> Table:
    """Of a table with one column, in which a blank line is an empty answer."""
    lines = np.arange(table.header_line + 1, table.last_line + 1)
    texts = placed(table.columns[0].texts, table.lines - lines[0], pa.repeat("", len(lines)))
    return replace(table, columns=[Cells(texts)], lines=lines)
