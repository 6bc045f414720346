"""Whether labels are spans of characters."""

import re
from typing import Any

from ....kinds.spans.cells import NoSpans, Written, read_cell
from ....kinds.spans.parsing import doubt_about_offsets

_SPANS_NAME = re.compile(r"span|offset")
_CHARACTERS_IN_A_SHORT_WORD, _CHARACTERS_IN_A_SHORT_TEXT = 3, 30


def as_spans(rows: list[Any]) -> list[Written] | None:
    """Return the rows as spans, if all can be read so and some have one."""
    try:
        written = list(map(read_cell, rows))
    except NoSpans:
        return None
    has_spans = any(row.spans for row in written)
    return written if has_spans and not doubt_about_offsets(written) else None


def are_surely_spans(rows: list[Written], column_key: str) -> bool:
    """Tell spans from the numbers of classes, tags or documents, which form no long runs."""
    offsets = [each for row in rows for each in set(row.offsets)]
    if not offsets or _SPANS_NAME.search(column_key):
        return True
    runs = sum(len(row.spans) for row in rows)
    are_in_order = all(row.offsets == sorted(row.offsets) for row in rows)
    are_words = len(offsets) >= _CHARACTERS_IN_A_SHORT_WORD * runs
    return are_in_order and are_words and max(offsets) >= _CHARACTERS_IN_A_SHORT_TEXT
