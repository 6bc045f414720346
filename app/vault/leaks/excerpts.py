"""A file's first rows as text and, since a test split usually comes last, its last rows too."""

import csv
import io
import re
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from pydantic_core import from_json, to_json

from ...core.findings import Findings
from ...core.settings import MIB
from ...reading.formats.decoding import as_utf8
from ...reading.formats.parquet import repeated_bytes
from .budget import COST_OF_A_STEP, EXCERPT_BYTES, MAX_HELD_BYTES, Budget, Metered

MOST_LINES = 200_000
MOST_JSON_VALUES = 400_000  # each becomes an object of Python's
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
JSON = re.compile(rb'\s*(\{\s*"|\[\s*[\[{"\d])')

_TAIL_BYTES, _TAIL_LINES = 2 * MIB, 20_000
_BATCH_ROWS = 512
_MOST_PARQUET_VALUES = 2**21  # of one column in one row group
_MOST_SHEET_COLUMNS = 100
_COST_OF_A_VALUE = 12  # or of a line, in bytes
_COST_OF_CONVERTING = 3  # XML or an unknown encoding, in times that of parsing text
_JSON_LINES = re.compile(rb"\s*\S[^\n]*[\]}] *\n[\[{]")


def of_text(file: Metered, budget: Budget) -> Iterator[bytes]:
    start = file.read(EXCERPT_BYTES)
    head, is_cut = _fitted(start, budget, is_cut=len(start) == EXCERPT_BYTES)
    yield head
    if is_cut:
        last = deque([start], maxlen=2)
        last.extend(iter(partial(file.read, _TAIL_BYTES), b""))
        lines = b"".join(last)[-_TAIL_BYTES:].rsplit(b"\n", _TAIL_LINES)[1:]
        # A quoted cell may span lines, and the cut may lie in one.
        odd = [at for at, line in enumerate(lines) if line.count(b'"') % 2]
        first = odd[0] + 1 if len(odd) % 2 else 0
        header = start[: start.index(b"\n")]
        yield _fitted(b"\n".join([header, *lines[first:]]), budget, is_cut=False)[0]


def of_parquet(file: Metered, budget: Budget) -> Iterator[bytes]:
    """Yield excerpts of a Parquet file, as JSON Lines."""
    from pyarrow.parquet import ParquetFile  # slow to import

    facts = ParquetFile(file).metadata
    # As dictionaries, so that a text which is repeated is measured before it is copied.
    parquet = ParquetFile(file, metadata=facts, read_dictionary=range(facts.num_columns))
    head, is_cut = _as_json_lines(_batches(parquet, 0, budget), budget)
    yield head
    if is_cut:
        # Half of what fitted, since the last rows may be longer.
        first_row = facts.num_rows - min(head.count(b"\n") // 2, _TAIL_LINES)
        yield _as_json_lines(_batches(parquet, first_row, budget), budget)[0]


def of_spreadsheet(file: Metered, archive: zipfile.ZipFile, budget: Budget) -> Iterator[bytes]:
    """Yield excerpts of every sheet, since a data file may have one for each split."""
    import openpyxl  # slow to import

    size = sum(part.file_size for part in archive.filelist)
    is_unusual = any(part.compress_type > zipfile.ZIP_DEFLATED for part in archive.filelist)
    if size > MAX_HELD_BYTES or is_unusual:
        return
    budget.spend(_COST_OF_CONVERTING * size)
    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # the file may claim any
        writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
        for row in islice(sheet.iter_rows(values_only=True), MOST_LINES):
            writer.writerow(row[:_MOST_SHEET_COLUMNS])
            if text.tell() > EXCERPT_BYTES:
                break
        yield _fitted(text.getvalue().encode(), budget, is_cut=False)[0]


def _fitted(data: bytes, budget: Budget, *, is_cut: bool) -> tuple[bytes, bool]:
    """Return the text as UTF-8 within the limits, ending whole, and whether it is cut."""
    if is_cut or data.startswith(UTF16_MARKS):  # the cut may lie inside a character
        data = data.decode("utf-16" if data.startswith(UTF16_MARKS) else "utf-8", "ignore").encode()
    try:
        data = data.decode("utf-8-sig").encode()
    except UnicodeError:
        budget.spend(_COST_OF_CONVERTING * len(data))
        data = as_utf8(data, "", Findings(""))
    data = data.replace(b"\r\n", b"\n") if b"\n" in data else data.replace(b"\r", b"\n")
    marks, most = (b",[{\n", MOST_JSON_VALUES) if JSON.match(data) else (b"\r\n", MOST_LINES)
    while (count := sum(map(data.count, marks))) > most:
        data, is_cut = data[: int(0.95 * len(data) * most / count)], True
    budget.spend(len(data) + _COST_OF_A_VALUE * count)
    if is_cut and JSON.match(data) and not _JSON_LINES.match(data):
        with suppress(ValueError):
            return to_json(from_json(data, allow_partial=True)), True
    return data[: data.rfind(b"\n") + 1] if is_cut else data, is_cut


def _batches(parquet: Any, skipped_rows: int, budget: Budget) -> Iterator[Any]:
    """Yield batches without columns as heavy as pictures, which would be read whole."""
    for number in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(number)
        if skipped_rows >= group.num_rows:
            skipped_rows -= group.num_rows
            continue
        kept, size = [], 0
        parts = map(group.column, range(group.num_columns))
        for part in sorted(parts, key=lambda each: each.total_uncompressed_size):
            size += part.total_uncompressed_size
            if size < MAX_HELD_BYTES and part.num_values <= _MOST_PARQUET_VALUES:
                kept.append(part.path_in_schema)
        for batch in parquet.iter_batches(_BATCH_ROWS, [number], kept, use_threads=False):
            budget.spend(COST_OF_A_STEP)
            budget.pass_over(batch.nbytes)
            if (skipped_rows := skipped_rows - len(batch)) < 0:
                yield batch


def _as_json_lines(batches: Iterable[Any], budget: Budget) -> tuple[bytes, bool]:
    text = bytearray()
    for batch in batches:
        if len(text) + sum(map(repeated_bytes, batch.columns)) > EXCERPT_BYTES:
            return _fitted(bytes(text), budget, is_cut=True)
        for row in batch.to_pylist():
            text += to_json(row, bytes_mode="hex", fallback=str) + b"\n"
    return _fitted(bytes(text), budget, is_cut=False)
