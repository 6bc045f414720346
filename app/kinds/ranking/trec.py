"""Runs and judgements with a line for each document: at TREC, or as a table with a header."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ...core.cells import Cells
from ...core.findings import Findings, Unreadable
from ...core.numerals import parse_number
from ...core.rows import matching
from ...core.table import Column, Table, equally_fit
from ...core.text import column_key, listed, quoted
from ..column_names import LABEL_KEYS, PREDICTION_KEYS, USUAL_ID_KEYS, is_unnamed, names_gold
from ..keys import TaskConfig
from ..lists import collection, lengths_of, lines_of

QUERY_KEYS = ("qid", "queryid", "topicid", "topic", "questionid", "userid")
# PyTerrier has both: its docid is a place in its index.
DOCUMENT_KEYS = (
    "docno",
    "docid",
    "corpusid",
    "documentid",
    "passageid",
    "pid",
    "itemid",
    "doc",
    "document",
)
GRADE_KEYS = ("relevance", "rel", "grade")
SCORE_KEYS = ("score", "sim", "similarity", "rsv", "predscore", *GRADE_KEYS)
HEADERS = {*QUERY_KEYS, *DOCUMENT_KEYS, *SCORE_KEYS, "rank", "query"}

_NO_FIELD = ("[", "{", '"')  # such cells are a table's
_JUDGED_BYTES = 5000


class LongColumns(NamedTuple):
    query: Column
    document: Column
    value: Column | None
    """Without one, every document is relevant."""
    is_rank: bool | None = False
    """None where only the values can tell."""
    rank: Column | None = None
    """Ranks that stand beside the scores."""
    rivals: Sequence[Column] = ()
    """Other numbers beside the ranks, which must give the same order."""


def layout(*, for_labels: bool) -> str:
    return "query 0 document grade" if for_labels else "query Q0 document rank score name"


def read_trec(text: bytes, findings: Findings, *, for_labels: bool) -> Table | None:
    """Read TREC's columns, parted by any mix of tabs and spaces, or by tabs alone."""
    start = text[:_JUDGED_BYTES].decode(errors="ignore").split("\n")[:50]
    start = [line.strip() for line in start if line.strip() and line.lstrip()[0] != "#"]
    by_tabs = bool(_width([[cell.strip() for cell in line.split("\t")] for line in start]))
    by_tabs = by_tabs and not any(re.search(r"\s(Q0|0) | (Q0|0)\s", line) for line in start)
    rows = [line.split("\t" if by_tabs else None) for line in start]
    if not (width := _width(rows)):
        return None
    first = next(at for at, row in enumerate(rows) if _width([row]) == width)
    headers = [at for at, row in enumerate(rows[:first]) if _is_header(row)]
    if headers and len(rows[headers[-1]]) != width:
        return None  # its cells hold spaces
    # What is like the lines below it is a faulty one of them, and no title.
    alike = (at for at, row in enumerate(rows) if set(row[:2]) & set(rows[first][:2]))
    above = headers[-1] + 1 if headers else next(alike)
    lines = pc.ascii_trim_whitespace(lines_of(text))
    fields = pc.split_pattern(lines, "\t") if by_tabs else pc.ascii_split_whitespace(lines)
    widths, is_row = lengths_of(fields), ~matching(lines, "^(#|$)")
    is_row[np.flatnonzero(is_row)[:above]] = False
    findings.problems.add_rows(
        "bad_row",
        np.flatnonzero(is_row & (widths != width)),
        np.arange(len(fields)) + 1,
        lambda row: (
            f"This line has {widths[row]:,} columns, and the others {width}. "
            f"TREC's layout is: {layout(for_labels=for_labels)}."
        ),
    )
    kept = np.flatnonzero(is_row & (widths == width))
    columns = [Cells(pc.list_element(fields.take(kept), at)) for at in range(width)]
    names: list[Column] = list(rows[headers[-1]]) if headers else list(range(1, width + 1))
    return Table(names, columns, kept + 1)


def _width(rows: list[list[str]]) -> int | None:
    """Return the rows' width, if most have a number where TREC has the score or the grade."""
    widths = Counter(
        len(row)
        for row in rows
        if 3 <= len(row) <= 6 and parse_number(row[min(len(row), 5) - 1]) is not None
        if not re.search(r"[\[{,]", row[0]) and not any(cell.startswith(_NO_FIELD) for cell in row)
    )
    width, count = max(widths.items(), key=lambda each: each[1], default=(0, 0))
    return width if 2 * count > len(rows) else None


def _is_header(row: list[str]) -> bool:
    names = {*HEADERS, *USUAL_ID_KEYS, *PREDICTION_KEYS, *LABEL_KEYS}
    return sum(column_key(cell) in names for cell in row) > 1 or column_key(row[0]) in names


def long_columns(table: Table, task: TaskConfig, *, for_labels: bool) -> LongColumns | None:
    """Return the columns of a table with a row for each document. None if a row is a query."""
    if not table.has_header:
        return _unnamed_columns(table, for_labels=for_labels)
    query = table.find(task.id_column, *QUERY_KEYS, "query", *USUAL_ID_KEYS)
    document = table.find(*DOCUMENT_KEYS)
    if query is None or document is None or collection(table[document][0]) is not None:
        return None
    if for_labels:
        value = table.find(task.label_column, *LABEL_KEYS, *GRADE_KEYS)
        value = value or _scores(table.without([query, *map(table.find, task.tags)]), "label")
        return LongColumns(query, document, value or _grades(table, task, (query, document)))
    rank = table.find("rank")
    if (value := table.find(*PREDICTION_KEYS) or _scores(table, "prediction")) is not None:
        return LongColumns(query, document, value, rank=rank)
    if rank is None:
        message = "Nothing says in which order the documents are. Add a column score or rank."
        raise Unreadable("missing_column", message)
    rivals = [n for n in _figures(table) if not names_gold(n) and column_key(n) not in LABEL_KEYS]
    return LongColumns(query, document, rank, is_rank=True, rivals=rivals)


def _scores(table: Table, noun: str) -> Column | None:
    """Return the column of scores, unless another column of numbers could be meant."""
    if (value := table.find(*SCORE_KEYS)) is None:
        return None
    for name in _figures(table):
        if table[name].texts != table[value].texts:
            raise equally_fit([value, name], noun)
    return value


def _figures(table: Table) -> list[Column]:
    """Return the columns of numbers that vary, and are neither ids nor the ranks."""
    known = {*QUERY_KEYS, *DOCUMENT_KEYS, *USUAL_ID_KEYS, "query", "rank", "iter", "iteration"}
    return [
        name
        for name in table.names
        if column_key(name) not in known and not is_unnamed(name)
        if None not in map(parse_number, table[name].sample) and len(table[name].texts.unique()) > 1
    ]


def _grades(table: Table, task: TaskConfig, taken: tuple[Column, ...]) -> Column | None:
    """Return the column of grades under any name, if it is the only one with short cells."""
    known = {*HEADERS - {"rank"}, *USUAL_ID_KEYS, *map(column_key, task.tags)}
    known |= {"usage", "iter", "iteration", "q0"}
    others = [
        name
        for name in table.names
        if name not in taken and column_key(name) not in known and not is_unnamed(name)
        if all(len(text.split()) < 3 for text in table[name].sample)
    ]
    if len(others) > 1 or "rank" in map(column_key, others):
        message = (
            f"It is unclear whether {listed(map(quoted, others), 'or')} holds the grades. "
            "Name their column relevance, or set the task's label_column."
        )
        raise Unreadable("ambiguous_column", message)
    return others[0] if others else None


def _unnamed_columns(table: Table, *, for_labels: bool) -> LongColumns | None:
    width = len(table.names)
    if width == 2:
        return None
    if width == 3:
        return LongColumns(1, 2, 3, False if for_labels else None)
    is_trec = width > 3 and (for_labels or set(table[2].sample) <= {"Q0", "q0", "0", "1"})
    if is_trec and (width == 4 if for_labels else width in (5, 6)):
        return LongColumns(1, 3, min(width, 5), rank=None if for_labels else 4)
    has_ranks = width == 4 and all(map(str.isdigit, table[3].sample))
    if has_ranks and not is_trec and table[3].among("0", "1").any():  # as ColBERT writes them
        return LongColumns(1, 2, 4, rank=3)
    if width in (5, 6) and not for_labels and len(set(table[2].sample)) == 1:
        return LongColumns(1, 3, 5, rank=4)
    found = "do not fit"
    if width > 1:
        seems = (
            f", as in {'a run' if for_labels else 'judgements'}" if is_trec and width < 7 else ""
        )
        found = f"have {width} columns{seems}"
    message = (
        f"The lines {found}. Write, with numbers for the figures: {layout(for_labels=for_labels)}."
    )
    raise Unreadable("ambiguous_column", message, table.lines[0])
