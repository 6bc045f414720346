"""Whether a loosely named file holds predictions at all, or a configuration or a vocabulary."""

import re
from enum import IntEnum

from .batches import SAMPLE_ROWS, TableBatch
from .columns import choose_columns, holds_values
from .decoding import find_encoding, line_blocks, text_blocks
from .expectation import Expectation
from .files import Source
from .findings import Findings, Unreadable
from .records import read_batches

_VALUE_KEY = re.compile(
    rb"""\s*\[?\s*\{[^{}]*?\b(?:idx|id|index)["']?\s*:.*?\b(?:label|pred|prediction)["']?\s*:""",
    re.DOTALL | re.IGNORECASE,
)


class Likeness(IntEnum):
    PREDICTIONS = 0
    WRONG_COUNT = 1
    """Values without ids, and too few or too many: a list of the classes looks like this."""
    OTHER = 2


def likeness(source: Source, expected: Expectation, counts: range | None) -> Likeness:
    """Faulty predictions are still predictions. `counts` is how many lines could be right."""
    findings = Findings(source.name)
    try:
        head = next(iter(source.chunks()), b"")[:500]
    except Unreadable:
        return Likeness.PREDICTIONS  # a fault of the zip, which reading it will report
    try:
        try:
            batch = next(read_batches(source, expected, findings), None)
        except Unreadable as stop:
            if stop.code == "ambiguous_column":
                return Likeness.PREDICTIONS
            batch = None
        if batch is None:
            return Likeness.PREDICTIONS if _VALUE_KEY.match(head) else Likeness.OTHER
        columns = choose_columns(batch, expected, findings)
        if columns.value_is_named and columns.id is not None:
            return Likeness.PREDICTIONS
        # Far down a vocabulary, the word "label" is no header.
        is_named = columns.value_is_named and (
            not isinstance(batch, TableBatch) or batch.header_line == 1
        )
        if not is_named and not holds_values(columns.value, batch, expected):
            return Likeness.OTHER
        if columns.id is not None:
            ids = batch.column(columns.id, SAMPLE_ROWS)
            has_ids = 2 * sum(map(expected.could_be_id, ids)) >= len(ids)
            return Likeness.PREDICTIONS if has_ids else Likeness.OTHER
        if not isinstance(batch, TableBatch):
            return Likeness.PREDICTIONS if is_named else Likeness.OTHER
        if is_named or counts is None or _has_lines(source, expected, counts):
            return Likeness.PREDICTIONS
        return Likeness.OTHER if expected.task.kind == "text" else Likeness.WRONG_COUNT
    except Unreadable:
        return Likeness.OTHER


def _has_lines(source: Source, expected: Expectation, counts: range) -> bool:
    count = last = 0
    blocks = text_blocks(source, find_encoding(source))
    for numbers, _ in line_blocks(blocks, expected.max_row_bytes):
        count, last = count + len(numbers), numbers[-1]
        if count >= counts.stop:
            return False
    return count in counts or last in counts
