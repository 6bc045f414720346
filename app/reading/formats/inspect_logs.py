"""Inspect's logs. The completion is the answer, and `target` and `scores` never are."""

import copy
import io
import json
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from ...core.cells import cell_text
from ...core.findings import Unreadable, past_limit
from ...core.text import counted
from ...kinds.nested_json import Record
from ..expectation import Expectation
from .json_text import Records

_ZSTANDARD = 93
_NOT_WHOLE = "This is not a whole log of Inspect. Send the file that a finished run wrote."
_MISSHAPEN = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, RuntimeError)


def is_inspect_log(whole: Record) -> bool:
    return {"version", "status", "eval"} <= whole.keys()


def json_log_rows(whole: Record, expected: Expectation) -> Records:
    try:
        return _rows(whole, whole["samples"], expected)
    except _MISSHAPEN:
        raise Unreadable("bad_json", _NOT_WHOLE) from None


def eval_log_rows(data: bytes, expected: Expectation) -> Records:
    if data.count(b"PK\x01\x02") > 2 * expected.max_rows:
        raise expected.too_many_rows()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = [name for name in archive.namelist() if name.startswith("samples/")]
        header = "header.json" if "header.json" in archive.namelist() else "_journal/start.json"
        members = _members(archive, dict.fromkeys([header, *names]), expected)
        return _rows(next(members), members, expected)
    except (*_DAMAGE, *_MISSHAPEN):
        raise Unreadable("unreadable_file", _NOT_WHOLE) from None


def _members(
    archive: zipfile.ZipFile, names: Iterable[str], expected: Expectation
) -> Iterator[Any]:
    room = expected.max_bytes
    for name in names:
        info = copy.copy(archive.getinfo(name))
        if is_zstandard := info.compress_type == _ZSTANDARD:
            # zipfile has it only from Python 3.14, so it hands over the bytes as they lie.
            info.compress_type, info.file_size = zipfile.ZIP_STORED, info.compress_size
            del info.CRC
        elif info.compress_type > zipfile.ZIP_DEFLATED:
            raise zipfile.BadZipFile
        file: Any = archive.open(info)
        file = pa.CompressedInputStream(file, "zstd") if is_zstandard else file
        chunks = []
        while chunk := file.read(2**16):
            chunks.append(chunk)
            if (room := room - len(chunk)) < 0:
                what = "The log holds more than {} when unpacked. Send only ids and completions"
                message = past_limit(what, "max_inflated_bytes", expected.max_bytes)
                raise Unreadable("too_large", message)
        yield json.loads(b"".join(chunks))


def _rows(header: Record, samples: Iterable[Record], expected: Expectation) -> Records:
    # The samples that were under way when a run stopped are logged without a completion.
    if header.get("status") in ("cancelled", "error"):
        message = "This run of Inspect stopped before its end. Finish it with inspect eval-retry."
        raise Unreadable("unreadable_file", message)
    epochs: dict[Any, dict[int, str]] = {}
    for sample in samples:
        epochs.setdefault(sample["id"], {})[int(sample["epoch"])] = _completion(sample)
    wanted = expected.samples
    if (most := max(map(len, epochs.values()))) != wanted:
        message = (
            f"The log has {counted(most, 'epoch')}, and the task takes "
            f"{counted(wanted, 'answer')} for each row. Run it with --epochs {wanted}."
        )
        raise Unreadable("wrong_length", message)
    # Inspect numbers the rows from 1 where the dataset has no ids, after any shuffling.
    numbers, dataset = list(range(1, len(epochs) + 1)), header["eval"]["dataset"]
    is_numbered = epochs.keys() == set(numbers) and dataset.get("sample_ids") in (None, numbers)
    if is_numbered and dataset.get("shuffled"):
        message = "The dataset was shuffled and has no ids. Give each Sample its row's id."
        raise Unreadable("missing_ids", message)
    are_ids = expected.has_ids and all(expected.could_be_id(str(each)) for each in numbers)
    rows: list[Record] = []
    for id_ in sorted(epochs) if epochs.keys() == set(numbers) else epochs:
        texts = [text for _, text in sorted(epochs[id_].items())]
        row = {} if is_numbered and not are_ids else {"id": id_}
        rows.append(row | {"prediction": texts if wanted > 1 else texts[0]})
    return range(1, len(rows) + 1), rows


def _completion(sample: Record) -> str:
    """Return the model's last text, which a sample that failed lacks. Older logs have a message."""
    output = sample.get("output") or {}
    text = output.get("completion")
    if not text and output.get("choices"):
        text = output["choices"][0]["message"]["content"]
    if isinstance(text, list):
        text = "\n".join(each["text"] for each in text if each["type"] == "text")
    if (text := cell_text(text)).startswith("attachment://"):
        text = cell_text(sample["attachments"][text.removeprefix("attachment://")])
    return text
