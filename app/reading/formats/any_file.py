"""Any file to a table. The content decides the format; the extension only settles doubts."""

import re
from dataclasses import replace

import pyarrow.compute as pc

from ...core.cells import Cells
from ...core.findings import Findings, Unreadable, past_limit
from ...core.json_columns import uniform_table
from ...core.settings import MIB
from ...core.table import Table
from ...core.text import column_key
from ..expectation import Expectation
from ..sources import Source
from .decoding import as_utf8
from .delimited import read_delimited
from .inspect_logs import eval_log_rows
from .json_text import (
    item_records,
    line_records,
    one_object,
    refuse_repeated_keys,
)
from .parquet import parquet_records
from .plain_lines import read_lines_or_table
from .records import object_table, records_table, table_in_memory
from .spreadsheet import spreadsheet_as_tsv
from .wrapping import one_reading

_LARGE_BYTES = 32 * MIB
_LINES_PER_ROW = 10
_SPARE_LINES = 2**21  # a spreadsheet may save all its empty rows
_COST_OF_A_LINE = 16  # in bytes
_MOST_ID_PARTS = 10

_ARRAY = re.compile(rb'\[\s*(?:[\[\]{"]|(?:[-\d.eE+]+|true|false|null)\s*,|$)')
_OBJECT = re.compile(rb"""\{\s*(?:["'}]|\w+\s*:|$)""")
_STRING = re.compile(rb'"((?:[^"\\\n]|\\.)*)(?:"[ \t]*\n|"?\\?\Z)')
# Such JSON is faulty where it does not parse, or has a line above it. It is no column of text.
_ROW = re.compile(
    rb"""(?i)(?:[^"\n]*\n[\s\[]*\{\s*"|[\s\[]*\{[^{}]*["'])(?:idx?|index|label|pred\w*)["']:"""
)
_ONE_AFTER_ANOTHER = re.compile(rb"[\]}][ \t]*\n[\s,;]*[\[{]")
_ID_PART = r"""["']{}["']: ?["']?(?P<part>[^"',}}]*)"""


def read_table(source: Source, expected: Expectation, findings: Findings) -> Table:
    """Read a file of any format as a table. One without rows is refused."""
    expected = expected.within(source.limits)
    if source.records is None:
        table = table_of(_content(source, expected), source.extension, expected, findings)
    else:
        table = _with_id_parts(table_in_memory(source.records, expected, findings))
    if len(table) > expected.max_records:
        raise expected.too_many_rows(table.lines[expected.max_records])
    if not len(table) and not findings.refused:
        message = f"The file has no rows. Write one {expected.noun} for each example."
        raise Unreadable("unreadable_file", message)
    others = source.other_columns or ()
    return table.without([name for key in others for name in table.by_key.get(key, ())])


def _content(source: Source, expected: Expectation) -> bytes:
    """Return the file's bytes. A large file that breaks a limit early on is never held whole."""
    chunks: list[bytes] = []
    size = lines = counted = 0
    most_lines = max(_LINES_PER_ROW, expected.values_per_row) * expected.max_rows + _SPARE_LINES
    for chunk in source.chunks():
        chunks.append(chunk)
        if size <= _LARGE_BYTES < (size := size + len(chunk)) and expected.is_limited:
            _judge_the_start(
                b"".join(chunks[: len(chunks) // 8 + 1])[: _LARGE_BYTES // 8], source, expected
            )
        while size > most_lines and counted < len(chunks):
            lines, counted = lines + max(map(chunks[counted].count, b"\n\r")), counted + 1
        if lines > most_lines:
            raise expected.too_many_rows()
    return b"".join(chunks)


def _judge_the_start(start: bytes, source: Source, expected: Expectation) -> None:
    try:
        if len(table_of(start, source.extension, expected, Findings(""))) > expected.max_records:
            raise expected.too_many_rows()
    except Unreadable as stop:
        if stop.code in ("too_large", "unknown_ids"):
            raise


def table_of(data: bytes, extension: str, expected: Expectation, findings: Findings) -> Table:
    if extension == ".parquet" or data.startswith(b"PAR1\x15"):
        return _with_id_parts(records_table(parquet_records(data, expected), expected, findings))
    if extension == ".eval" and data.startswith(b"PK"):
        return records_table([eval_log_rows(data, expected)], expected, findings)
    if extension == ".xlsx":
        data, extension = spreadsheet_as_tsv(data, expected), ".csv"
    text = as_utf8(data, extension, findings, may_detect=not expected.scores_free_text)
    if b"\r" in text:
        # A model may write a carriage return in the middle of its line.
        is_its_own = expected.is_verbatim and b"\n" in text
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\r" if is_its_own else b"\n")
    start = text[:4096].lstrip()
    is_fenced = start.startswith(b"```") and text[-100:].rstrip().endswith(b"\n```")
    if is_fenced and text.count(b"\n") not in (expected.row_counts if expected.is_verbatim else ()):
        message = "The file is inside a Markdown fence. Remove the lines with ```."
        raise Unreadable("bad_json" if _ROW.match(start) else "bad_row", message, 1)
    is_named_json = extension in (".json", ".jsonl")
    if is_named_json and re.match(rb"//[^\n]*\s*[\[{]", start):
        raise Unreadable("bad_json", "JSON has no comments. Remove the line with //.", 1)
    if _starts_as_json(start, is_named_json, expected) and (
        is_named_json or _is_no_prose(text, start, expected)
    ):
        return _json_table(text, start, expected, findings)
    _check_line_lengths(text, expected)
    most_lines = max(expected.max_bytes // _COST_OF_A_LINE, 2**18)
    if len(text) > most_lines and text.count(b"\n") > most_lines:
        what = (
            f"A table may have a line for every {_COST_OF_A_LINE} bytes of {{}}. Remove blank ones"
        )
        raise Unreadable("too_large", past_limit(what, "max_inflated_bytes", expected.max_bytes))
    if expected.is_verbatim:
        return read_lines_or_table(text, extension, expected, findings)
    if expected.parser and (table := expected.parser.read_text(text, findings)) is not None:
        return table
    table = read_delimited(text, extension, expected, findings)
    return _with_id_parts(one_reading(table, text, expected) if expected.takes_any_text else table)


def _starts_as_json(start: bytes, is_named_json: bool, expected: Expectation) -> bool:
    if _ARRAY.match(start) or _OBJECT.match(start) or _ROW.match(start):
        return True
    # Bare strings read the same as a table's cells, but for JSON's escapes.
    string = _STRING.match(start) if expected.takes_any_text or b"\\" in start else None
    is_string = string and column_key(string[1].decode(errors="ignore")) not in expected.header_keys
    return is_named_json and bool(is_string or start.startswith(b"["))


def _is_no_prose(text: bytes, start: bytes, expected: Expectation) -> bool:
    """Tell whether the text parses as JSON, since a line of prose may start with a bracket too."""
    if _ROW.match(start) or not (expected.takes_any_text or _is_a_token(start)):
        return True
    if start[:1] == b"[" and _ONE_AFTER_ANOTHER.search(text):
        return False
    try:
        table = _json_table(text, start, expected, trial := Findings(""))
    except Unreadable as stop:
        return stop.code != "bad_json"
    if expected.is_verbatim and not expected.header_keys & table.by_key.keys():
        return False  # the texts themselves are JSON
    return len(table) > trial.problems.counts["bad_json"]


def _is_a_token(start: bytes) -> bool:
    """Tell whether a bracket at the start is a sentence's first token, which its tag follows."""
    return bool(re.match(rb"[\[{][ \t]+[\w-]+[^\n,:]*\n", start))


def _json_table(text: bytes, start: bytes, expected: Expectation, findings: Findings) -> Table:
    refuse_repeated_keys(start)
    is_spread = re.match(rb"[\[{][ \t]*\n", start)
    is_series = start[:1] not in b"[{" or _ONE_AFTER_ANOTHER.search(text)
    if is_series and not is_spread:
        _check_line_lengths(text, expected)
        most = 0 if expected.keeps_json else expected.max_records
        table = uniform_table(text, most, expected.flatten) or records_table(
            line_records(text, expected, findings), expected, findings
        )
    elif is_series or start[:1] == b"[":
        table = records_table(item_records(text.decode(), expected), expected, findings)
    else:
        table = object_table(one_object(text.decode(), expected), expected, findings)
    return _with_id_parts(table)


def _check_line_lengths(text: bytes, expected: Expectation) -> None:
    at = 0
    while len(text) - at > expected.max_row_bytes:
        if (end := text.rfind(b"\n", at, at + expected.max_row_bytes + 1)) < 0:
            raise expected.row_too_long(text.count(b"\n", 0, at) + 1)
        at = end + 1


def _with_id_parts(table: Table) -> Table:
    """Split Hugging Face's idx = {paragraph, question, answer} into idx.answer and so on."""
    if "idx" not in table.names or not len(table) or not table["idx"][0].lstrip().startswith("{"):
        return table
    whole, at = table["idx"].texts, table.names.index("idx")
    parts = re.findall(r"""["'](\w{1,20})["']:""", table["idx"][0][:200], re.ASCII)[:_MOST_ID_PARTS]
    if not parts:
        return table
    found = (pc.struct_field(pc.extract_regex(whole, _ID_PART.format(p)), 0) for p in parts)
    columns = [Cells(each.fill_null("") if table.last_line else each) for each in found]
    return replace(
        table,
        names=[*table.names[:at], *(f"idx.{part}" for part in parts), *table.names[at + 1 :]],
        columns=[*table.columns[:at], *columns, *table.columns[at + 1 :]],
    )
