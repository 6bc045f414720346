"""Whether a loosely named file holds predictions at all, or a configuration or a vocabulary."""

import re
from enum import IntEnum

from ..findings import Findings, Unreadable
from ..kinds.table import Table
from ..numerals import parse_number
from ..settings import MIB
from .columns import could_be_answers
from .expectation import TaskExpectation
from .files import Source
from .formats import table_of
from .prediction_columns import PredictionColumns

_JUDGED_BYTES = 64 * 1024
_MOST_BYTES_JUDGED_WHOLE = 32 * MIB
_ANSWER_KEY = re.compile(
    rb"""\s*\[?\s*\{[^{}]*?\b(?:idx|id|index)["']?\s*:.*?\b(?:label|pred|prediction)["']?\s*:""",
    re.DOTALL | re.IGNORECASE,
)


class Content(IntEnum):
    PREDICTIONS = 0
    POSSIBLE = 1
    """One object by id, or texts under any name: the inputs or a map of the classes could be."""
    WRONG_COUNT = 2
    """Answers without ids, and too few or too many: a list of the classes looks like this."""
    OTHER = 3


def sniff(source: Source, expected: TaskExpectation) -> Content:
    """Faulty predictions are still predictions."""
    chunks, size = [], 0
    try:
        for chunk in source.chunks():
            chunks.append(chunk)
            if (size := size + len(chunk)) > _MOST_BYTES_JUDGED_WHOLE:
                break
    except Unreadable:
        return Content.PREDICTIONS  # a fault of the archive, which reading it will report
    data = b"".join(chunks)
    # Lines can be judged by the first few. One document, or UTF-16, cannot be cut between them.
    is_whole = source.extension in (".parquet", ".xlsx") or data.lstrip()[:1] in b"[{\xef\xff\xfe"
    start = (
        data if is_whole or size < _JUDGED_BYTES else data[: data.find(b"\n", _JUDGED_BYTES) + 1]
    )
    try:
        table = table_of(start, source.extension, expected, Findings(source.name))
        if len(table):
            return _judge(table, data, expected)
    except Unreadable as stop:
        is_unclear = stop.code in ("ambiguous_column", "ambiguous_label") and stop.line is None
        if is_unclear or (stop.code == "bad_row" and size > _JUDGED_BYTES):
            return Content.PREDICTIONS
    return Content.PREDICTIONS if _ANSWER_KEY.match(data[:500]) else Content.OTHER


def _judge(table: Table, data: bytes, expected: TaskExpectation) -> Content:
    table = expected.parser.gather(table, Findings("")) if table.answers is None else table
    if table.answers is not None:
        return Content.PREDICTIONS
    columns = PredictionColumns(table, expected, Findings("")).choose()
    # Far down a vocabulary, the word "label" is no header, and one object of any keys has none.
    is_named = columns.answer_is_named and table.header_line <= 1 and not table.is_one_object
    if columns.answer_is_named and columns.id is not None and not table.is_one_object:
        return Content.PREDICTIONS
    answers = table[columns.answer].sample
    are_numbers = None not in map(parse_number, answers)
    if not (is_named or are_numbers or could_be_answers(table, columns.answer, expected)):
        return Content.OTHER
    if columns.id is not None:
        ids = table[columns.id].sample
        if table.is_one_object and expected.finder is None:  # unlike ids, settings lack digits
            ids = [id_ if re.search(r"\d", id_) else "" for id_ in ids]
        if 2 * sum(map(expected.could_be_id, ids)) < len(ids):
            return Content.OTHER
        is_doubtful = table.is_one_object or (expected.takes_any_text and table.has_header)
        return Content.POSSIBLE if is_doubtful else Content.PREDICTIONS
    if is_named or not table.last_line:
        return Content.PREDICTIONS if columns.answer_is_named else Content.OTHER
    if expected.finder is None:
        return Content.PREDICTIONS
    lines = max(data.count(b"\n"), data.count(b"\r")) + (not data.endswith((b"\n", b"\r")))
    counts = lines, lines - (table.last_line - len(table))
    if any(expected.finder.fits(count - spare) for count in counts for spare in (0, 1)):
        return Content.PREDICTIONS
    return Content.OTHER if expected.takes_any_text else Content.WRONG_COUNT
