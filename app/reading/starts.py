"""What is wrong at the start of an upload's files, which is quick to tell at any size."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from pydantic_core import from_json, to_json

from ..errors import InvalidFiles, Problem
from ..findings import Unreadable
from ..kinds.rows import Rows
from ..settings import MIB, Limits
from ..spec.benchmark import BenchmarkSpec
from .archives import unpack
from .files import NamedFile, Source
from .predictions import read_sources

_START_BYTES = 128 * 1024
_START_LINES = 20
_CAUSED_BY_CUTTING = ("missing_ids", "no_task_files")
_UTF16_MARK = b"\xff\xfe"


def faults_at_the_start(
    spec: BenchmarkSpec,
    rows: Mapping[str, Rows],
    files: Sequence[NamedFile],
    label_order: str | None,
    limits: Limits,
) -> list[Problem]:
    try:
        sources, unopened = unpack(files, limits)
        starts = [
            source._replace(chunks=partial(_start, source))
            for source in sources
            if source.extension not in (".parquet", ".xlsx")  # which cannot be cut
        ]
        read_sources(spec, rows, starts, unopened, label_order=label_order, limits=limits)
    except InvalidFiles as refusal:
        return [each for each in refusal.problems if each.code not in _CAUSED_BY_CUTTING]
    return []


def _start(source: Source) -> Iterator[bytes]:
    data = b""
    for chunk in source.chunks():
        data += chunk[: 2 * MIB]
        end = data.find(b"\n", _START_BYTES) + 1
        if end and data.count(b"\n", 0, end) < _START_LINES:
            end = data.rfind(b"\n") + 1 if len(data) >= 2 * MIB else 0
        # A quoted cell may span lines, and one that is cut would pass for a fault.
        if end and source.extension in (".csv", ".tsv") and data.count(b'"', 0, end) % 2:
            end = _end_of_the_row(data, end)
        if end or len(data) >= 2 * MIB:
            yield _closed(data[: end + data.startswith(_UTF16_MARK) if end else None])
            return
    yield data


def _end_of_the_row(data: bytes, end: int) -> int:
    """The last line end before `end` with no quote open, or else `end`."""
    cut, is_open = end, True
    while is_open and cut > 0:
        start = data.rfind(b"\n", 0, cut - 1) + 1
        cut, is_open = start, is_open ^ bool(data.count(b'"', start, cut) % 2)
    return cut if data.count(b"\n", 0, cut) > 1 else end


def _closed(start: bytes) -> bytes:
    """One JSON document, without the item that is cut. Any other text as it is."""
    is_lines = re.match(rb"\s*\{[^\n]+\n\{", start)
    if is_lines or not start.lstrip().startswith((b"[", b"{")):
        return start
    with suppress(ValueError):
        document = from_json(start[:_START_BYTES], allow_partial=True)
        if _is_by_column(document):
            raise Unreadable(_CAUSED_BY_CUTTING[0], "Its start has no whole row.")
        return to_json(_without_last(document))
    return start


def _is_by_column(document: object) -> bool:
    """As pandas' to_json() writes it: a few long lists or objects, of anything but rows."""
    columns = list(document.values()) if isinstance(document, dict) else []
    if not columns or not isinstance(first := columns[0], list | dict):
        return False
    items = first.values() if isinstance(first, dict) else first
    return len(first) > len(columns) and not any(isinstance(each, dict) for each in items)


def _without_last(value: object) -> object:
    if isinstance(value, list):
        return value[:-1]
    if isinstance(value, dict) and value:
        key, last = value.popitem()
        holds_the_rows = isinstance(last, list | dict) and len(last) > len(value)
        return value | {key: _without_last(last)} if holds_the_rows else value
    return value
