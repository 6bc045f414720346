"""Any file to batches of rows. The content decides the format, not the extension."""

import re
from collections.abc import Iterator

from .batches import Batch
from .cells import column_key
from .decoding import find_encoding, line_blocks, text_blocks
from .expectation import Expectation
from .files import Source
from .findings import Findings, Unreadable
from .json_text import Records, document_records, line_records
from .nesting import flattened, id_parts, with_id_parts
from .parquet import parquet_records
from .tables import table_batches

_START_CHARACTERS = 500
_ARRAY = re.compile(r'\[\s*(?:[\[\]{"]|(?:[-\d.eE+]+|true|false|null)\s*,|$)')
_OPEN_OBJECT = re.compile(r"\{[ \t]*\n")
_OBJECT = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|$)""")
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*)(?:"[ \t]*\n|"?\\?\Z)')
# JSON under a comment or a code fence is faulty JSON, not a column of text with a header.
_JSON_BELOW = re.compile(r'[^"\n]*\n\s*(?:\[\s*)?\{\s*"(?:idx|id|index|label|pred|prediction)":')


def read_batches(source: Source, expected: Expectation, findings: Findings) -> Iterator[Batch]:
    """Never an empty batch. A file without rows is refused."""
    count = 0
    parts: list[str] = []
    for batch in _batches(source, expected, findings):
        if batch.rows:
            if not count:
                parts = id_parts(batch)
            yield with_id_parts(batch, parts) if parts else batch
            count += len(batch.rows)
            if count > expected.max_rows:
                raise expected.too_many_rows(batch.lines[-1])
    if not count and not findings.refused:
        message = f"The file has no rows. Write one {expected.noun} for each example."
        raise Unreadable("unreadable_file", message)


def _batches(source: Source, expected: Expectation, findings: Findings) -> Iterator[Batch]:
    records: Iterator[Records]
    if expected.for_labels and source.extension == ".parquet":
        records = parquet_records(source)
    else:
        encoding = find_encoding(source)
        if encoding == "cp1252" and expected.task.kind == "text":
            message = "This is not UTF-8, so it was read as Windows-1252."
            findings.warnings.add("encoding_assumed", None, message)
        start = _start(text_blocks(source, encoding))
        blocks = text_blocks(source, encoding)
        lines = line_blocks(blocks, expected.max_row_bytes)
        is_named_json = source.extension in (".json", ".jsonl")
        # Bare strings read the same as a table's cells, but for JSON's escapes.
        may_escape = is_named_json and (expected.task.kind == "text" or "\\" in start)
        string = _STRING.match(start) if may_escape else None
        are_strings = string and column_key(string[1]) not in expected.header_keys
        if _ARRAY.match(start) or _OPEN_OBJECT.match(start) or (is_named_json and start[:1] == "["):
            records = document_records(blocks, expected)
        elif _OBJECT.match(start) or _JSON_BELOW.match(start) or are_strings:
            records = line_records(lines, expected, findings)
        else:
            yield from table_batches(lines, source.extension, expected, findings)
            return
    for numbers, found in records:
        yield flattened(numbers, found, expected, findings)


def _start(blocks: Iterator[str]) -> str:
    for block in blocks:
        if block and not block.isspace():
            return (block.lstrip()[:_START_CHARACTERS] + next(blocks, ""))[:_START_CHARACTERS]
    return ""
