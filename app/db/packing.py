"""Named arrays as one compressed value.

The format is stored, so it can only grow: zlib around a line of JSON, which lists each array's
name, encoding, length and size in bytes, followed by the arrays' bytes. An Arrow column of plain
numbers comes back as NumPy's; any other is kept as an Arrow stream, with its shape.
"""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import from_json, to_json


def pack(arrays: Mapping[str, Any]) -> bytes:
    header, bodies = [], []
    for name, array in arrays.items():
        if array is not None:
            encoding, body = _encode(array)
            header.append([name, encoding, len(array), len(body)])
            bodies.append(body)
    is_compressed = any(map(_is_large_text, arrays.values()))
    whole = b"".join([json.dumps(header).encode(), b"\n", *bodies])
    return zlib.compress(whole, level=0 if is_compressed else 1)


def unpack(packed: bytes) -> dict[str, Any]:
    header, _, bodies = zlib.decompress(packed).partition(b"\n")
    arrays, start = {}, 0
    for name, encoding, length, size in json.loads(header):
        arrays[name] = _decode(encoding, length, bodies[start : start + size])
        start += size
    return arrays


def _is_large_text(array: Any) -> bool:
    """Tell whether Arrow compresses the array itself, several times as fast as zlib would."""
    is_text = isinstance(array, pa.Array) and array.type in (pa.string(), pa.list_(pa.string()))
    return is_text and array.nbytes > 2**20


def _encode(array: Any) -> tuple[str, bytes]:
    if isinstance(array, pa.Array):
        if array.null_count or not (
            pa.types.is_integer(array.type) or pa.types.is_floating(array.type)
        ):
            batch, stream = pa.record_batch([array], [""]), pa.BufferOutputStream()
            options = pa.ipc.IpcWriteOptions(compression="zstd" if _is_large_text(array) else None)
            with pa.ipc.new_stream(stream, batch.schema, options=options) as writer:
                writer.write_batch(batch)
            return "arrow", stream.getvalue().to_pybytes()
        array = array.to_numpy()
    if array.dtype.kind in "OU":
        return "json", to_json(array.tolist())
    little_endian = array.dtype.newbyteorder("<")
    if array.dtype.kind in "bi" and len(array) and array.min() >= 0 and array.max() <= 1:
        return f"bits {little_endian.str}", np.packbits(array.astype(np.bool_)).tobytes()
    return little_endian.str, array.astype(little_endian, copy=False).tobytes()


def _decode(encoding: str, length: int, body: bytes) -> Any:
    if encoding == "arrow":
        return pa.ipc.open_stream(body).read_next_batch().column(0)
    if encoding == "json":
        items = (tuple(item) if isinstance(item, list) else item for item in from_json(body))
        return np.fromiter(items, object, length)
    if encoding.startswith("bits "):
        bits = np.unpackbits(np.frombuffer(body, np.uint8), count=length)
        return bits.astype(encoding.removeprefix("bits "))
    return np.frombuffer(body, encoding)
