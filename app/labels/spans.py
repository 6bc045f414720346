"""The places in a row's texts that the task asks about."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..core.cells import cell_text
from ..core.errors import InvalidFiles
from ..core.findings import about
from ..core.numerals import parse_integer
from ..core.rows import Positions
from ..core.text import quoted
from ..kinds.keys import MarkedSpan
from ..kinds.lists import collection
from .table import LabelTable


class Span(NamedTuple):
    text: int
    """Which of the row's, from 0."""
    start: int
    end: int


def spans_of_words(words: Sequence[str]) -> list[Span]:
    """Return each word's span in the text that has a space between the words."""
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return [Span(0, start, start + len(word)) for start, word in zip(starts, words, strict=False)]


def spans_of(
    table: LabelTable, file: str, rows: Positions, texts: Sequence[Sequence[str]]
) -> list[list[Span]]:
    task, columns = table.expected.task, []
    for marked in task.marked_spans:
        which = task.text_columns.index(marked.text)
        cells = (_cells(table, file, name, rows) for name in marked.columns)
        found = [_place(marked, *row) for row in zip(texts[which], *cells, strict=True)]
        names = " and ".join(map(quoted, marked.columns))
        faulty = np.sort(rows[[place is None for place in found]])
        table.refuse("bad_span", faulty, f"{names} mark no part of {quoted(marked.text)}.")
        columns.append([Span(which, *(place or (0, 0))) for place in found])
    return list(map(list, zip(*columns, strict=True)))


def _cells(table: LabelTable, file: str, name: str, rows: Positions) -> list[str]:
    """Return a column's cells. `target.start` is a key under `target`, or a column `start`."""
    holder, _, key = name.rpartition(".")
    first = table.shards[0][0]
    if first.find(name, key) is not None:
        return table.column(name, key).take(rows).strings()
    if holder and first.find(holder) is not None:
        objects = map(collection, table.column(holder).take(rows).values())
        return [cell_text(each.get(key) if isinstance(each, dict) else None) for each in objects]
    message = (
        f"The file has no column {quoted(name)}, which says where a marked span is. Add it, or "
        "change marked_spans in the benchmark file."
    )
    raise InvalidFiles([about(file, "missing_column", message)])


def _place(marked: MarkedSpan, text: str, first: str, second: str) -> tuple[int, int] | None:
    if (number := parse_integer(first)) is None or number < 0:
        return None
    if marked.end:
        end = parse_integer(second)
        return (number, end) if end is not None and number < min(end, len(text)) else None
    starts = [word.start() for word in re.finditer(r"\S+", text)]
    if number >= len(starts) or not (words := second.strip()):
        return None
    # A few of WSC's numbers are off by a word, or point at a quotation mark before it.
    mentions = (each.start() for each in re.finditer(re.escape(words), text, re.IGNORECASE))
    start = min(mentions, key=lambda at: abs(at - starts[number]), default=starts[number])
    return start, start + len(words)
