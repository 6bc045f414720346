"""Whether a loosely named file holds predictions at all, or a configuration or a vocabulary."""

import re
from enum import IntEnum

from ..core.findings import Findings, Unreadable
from ..core.numerals import parse_number
from ..core.settings import MIB
from ..core.table import Table
from .columns import ColumnFinder
from .expectation import TaskExpectation
from .formats.any_file import table_of
from .sources import Source

_JUDGED_BYTES = 64 * 1024
_MOST_BYTES_JUDGED_WHOLE = 32 * MIB
_ANSWER_KEY = re.compile(
    rb"""\s*\[?\s*\{[^{}]*?\b(?:idx|id|index)["']?\s*:.*?\b(?:label|pred|prediction)["']?\s*:""",
    re.DOTALL | re.IGNORECASE,
)


class Content(IntEnum):
    PREDICTIONS = 0
    POSSIBLE = 1
    """A short object by id, or texts under any name: the inputs or a map of classes could be."""
    WRONG_COUNT = 2
    """Answers without ids, and too few or too many: a list of the classes looks like this."""
    OTHER = 3


def sniff(source: Source, expected: TaskExpectation) -> Content:
    """Tell what a file seems to hold. Faulty predictions are still predictions."""
    if source.extension == ".eval" or source.other_columns is not None:
        return Content.PREDICTIONS
    try:
        data, start = start_of(source)
    except Unreadable:
        return Content.PREDICTIONS  # a fault of the archive, which reading it will report
    try:
        table = table_of(start, source.extension, expected, Findings(source.name))
        if len(table):
            return _judge(table, data, expected)
    except Unreadable as stop:
        is_unclear = stop.code in ("ambiguous_column", "ambiguous_label") and stop.line is None
        # Predictions must not be passed over for their ids, their wrapping or their encoding.
        is_faulty = stop.code == "wrapped_lines" or (stop.code == "unknown_ids" and stop.line)
        if (
            is_unclear
            or is_faulty
            or "UTF-8" in stop.message
            or (stop.code == "bad_row" and len(data) > _JUDGED_BYTES)
        ):
            return Content.PREDICTIONS
    return Content.PREDICTIONS if _ANSWER_KEY.match(data[:500]) else Content.OTHER


def start_of(source: Source) -> tuple[bytes, bytes]:
    """Return a file's bytes, up to a limit, and as few of them as can be read alone."""
    chunks, size = [], 0
    for chunk in source.chunks():
        chunks.append(chunk)
        if (size := size + len(chunk)) > _MOST_BYTES_JUDGED_WHOLE:
            break
    data = b"".join(chunks)
    # Lines can be judged by the first few. One document, or UTF-16, cannot be cut between them.
    is_whole = source.extension in (".parquet", ".xlsx") or data.lstrip()[:1] in b"[{\xef\xff\xfe"
    if is_whole or size < _JUDGED_BYTES:
        return data, data
    return data, data[: data.find(b"\n", _JUDGED_BYTES) + 1]


def _judge(table: Table, data: bytes, expected: TaskExpectation) -> Content:
    table = expected.parser.gather(table, Findings("")) if table.answers is None else table
    if table.answers is not None:
        return Content.PREDICTIONS
    columns = ColumnFinder(table, expected).find()
    # Far down a vocabulary, the word "label" is no header, and one object of any keys has none.
    is_named = columns.answer_is_named and table.header_line <= 1 and not table.is_one_object
    if columns.answer_is_named and columns.id is not None and not table.is_one_object:
        return Content.PREDICTIONS
    answers = table[columns.answer].sample
    are_numbers = None not in map(parse_number, answers)
    are_attempts = 2 * sum(map(expected.parser.is_attempt, answers)) > len(answers)
    if not (is_named or are_numbers or are_attempts):
        return Content.OTHER
    if columns.id is not None:
        ids = table[columns.id].sample
        if table.is_one_object and expected.finder is None:  # unlike ids, settings lack digits
            ids = [id_ if re.search(r"\d", id_) else "" for id_ in ids]
        if 2 * sum(map(expected.could_be_id, ids)) < len(ids):
            return Content.OTHER
        is_doubtful = expected.takes_any_text and table.has_header
        if table.is_one_object:
            half = max(expected.row_counts, default=0) / 2
            is_doubtful = len(table) <= max(len(expected.parser.vocabulary), half)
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
