"""A label file with a row for each reference, as E2E's has, to one with a row for each id."""

from dataclasses import replace

import numpy as np

from ..core.cells import Cells
from ..core.findings import Findings
from ..core.rows import as_numpy
from ..core.table import Column, Table, column_label
from ..core.text import quoted
from ..kinds.contract import Task
from ..kinds.text.parsing import with_printed_lists_read
from ..reading.columns import Columns
from ..reading.ids import numbers_rows, repeats
from .ids import typed_ids


def one_row_for_each_id(table: Table, columns: Columns, task: Task, findings: Findings) -> Table:
    """Join the references of the rows that share an id, if they are the same example."""
    if columns.id is None or not len(table):
        return table
    ids = typed_ids(table[columns.id])
    again, first = repeats(ids)
    has_id = ids[again].astype(object) != ""
    again, first = again[has_id], first[has_id]
    if not len(again):
        return table
    owners = np.arange(len(table))
    owners[again] = first
    for name in _columns_of_the_example(table, columns, task):
        texts = as_numpy(table[name].texts.fill_null(""))
        for row in np.flatnonzero(texts != texts[owners])[:1]:
            message = (
                f"The id {quoted(ids[row])} is on line {table.lines[owners[row]]} too, which "
                f"differs in {column_label(name)}. Give each example an id of its own, or make "
                "its rows differ only in the reference."
            )
            findings.problems.add("duplicate_id", table.lines[row], message)
    references: dict[int, list[object]] = {}
    cells = with_printed_lists_read(table[columns.answer]).values()
    for owner, cell in zip(owners.tolist(), cells, strict=True):
        references.setdefault(owner, []).extend(cell if isinstance(cell, list) else [cell])
    # An empty cell is a reference that its row lacks.
    joined = Cells.of([[x for x in own if x != ""] or [""] for own in references.values()])
    firsts = table.take(np.array(list(references), np.intp))
    pairs = zip(firsts.names, firsts.columns, strict=True)
    return replace(firsts, columns=[joined if n == columns.answer else own for n, own in pairs])


def _columns_of_the_example(table: Table, columns: Columns, task: Task) -> list[Column]:
    """Return the columns in which an id's rows must agree. Others may describe a reference."""
    if task.id_column:  # the organiser's word on what an example is
        named = map(table.find, ("usage", *task.tags, *task.text_columns))
        return [name for name in named if name is not None]
    others = (name for name in table.names if name not in (columns.id, columns.answer))
    return [name for name in others if not numbers_rows(table[name])]
