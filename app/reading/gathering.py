"""From a file's table to one with a whole row for each id, and its answers in one column."""

from dataclasses import replace

import numpy as np

from ..core.cells import Cells
from ..core.findings import Findings
from ..core.rows import as_numpy
from ..core.table import Table
from ..core.text import column_key, quoted
from ..kinds.column_names import names_ids
from ..kinds.number_cells import numbers_in
from .columns import ColumnFinder, Columns
from .expectation import TaskExpectation
from .id_column import IdColumns

_SAMPLE_NUMBER_KEYS = ("epoch", "sampleidx", "sampleindex", "sample")


def gathered(table: Table, expected: TaskExpectation, findings: Findings) -> Table:
    if table.answers is not None:
        return table
    table = _without_number_header(table, expected)
    # An input is neither an answer nor a rival, though its values may be ids.
    inputs = [
        name
        for name in table.names
        if column_key(name) in expected.input_keys and not expected.could_be_id(table[name][0])
        if not names_ids(name) and len(table.names) > 1 and not expected.for_labels
    ]
    table = expected.parser.gather(table.without(inputs), findings)
    return _with_samples_gathered(table, expected) if expected.samples > 1 else table


def complete_rows(
    table: Table, columns: Columns, expected: TaskExpectation, findings: Findings
) -> Table:
    """Report the JSON objects that lack the id or the answer, and return the other rows."""
    for name in (columns.id, columns.answer):
        if name is not None and table[name].texts.null_count:
            lacking = as_numpy(table[name].texts.is_null())
            message = f"This object has no {quoted(name)}. {expected.good_line}"
            findings.problems.add_rows("bad_json", np.flatnonzero(lacking), table.lines, message)
            table = table.take(np.flatnonzero(~lacking))
    return table


def _with_samples_gathered(table: Table, expected: TaskExpectation) -> Table:
    """Make one row of those that repeat an id, in the order of their numbers or of the file."""
    ids = table.find(*expected.id_column_names) if table.has_header else table.names[0]
    if ids is None or len(table.names) < 2 or table[ids].texts.null_count:
        return table
    distinct, codes = table[ids].distinct()
    if len(distinct) == len(table):
        return table
    firsts = table.take(np.unique(codes, return_index=True)[1])
    name = ColumnFinder(firsts, expected).find().answer
    if name == ids or table[name].texts.null_count:
        return table
    rows: list[list[object]] = [[] for _ in distinct]
    counter, answers = table.find(*_SAMPLE_NUMBER_KEYS), table[name].values()
    numbers = numbers_in(table[counter])[0] if counter else np.zeros(len(table))
    for at in np.argsort(numbers, kind="stable").tolist():
        rows[codes[at]].append(answers[at])
    columns = [Cells.of(rows) if each == name else firsts[each] for each in table.names]
    return replace(firsts, columns=columns)


def _without_number_header(table: Table, expected: TaskExpectation) -> Table:
    """Drop pandas' header 0, 1 and so on, where it cannot be a row."""
    first = [column[0].strip() for column in table.columns]
    is_numbered = len(table) > 1 and first == list(map(str, range(len(first))))
    if table.has_header or table.is_own_layout or not is_numbered:
        return table
    rest = table.take(np.arange(1, len(table)))
    is_header = not any(map(expected.is_valid, first[1:] or first))
    if len(first) == 1 and "0" in rest.columns[0].sample:  # which is then an answer, if a wrong one
        return table
    if len(first) > 1 and IdColumns(rest, expected).holds_ids(1):
        are_numbers = any(map(str.isdigit, rest[1].sample))
        is_header |= bool(rest[1].among("0").any()) or not (
            are_numbers and expected.could_be_id("0")
        )
    return replace(rest, header_line=int(table.lines[0])) if is_header else table
