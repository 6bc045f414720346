"""Uploads as the database holds them.

A large table is compressed before the lock is taken. Postgres would do that under the lock, and
take longer than scoring it does. A stored file without the mark is the upload itself.
"""

import pyarrow as pa

_MARK = bytes.fromhex("89476f6c64626f6172647a0d0a1a0ac5")
_SIZE_BYTES = 8
_WORTHWHILE_BYTES = 100_000


def pack_file(content: bytes) -> bytes:
    looks_packed = content.startswith(_MARK)
    if len(content) < _WORTHWHILE_BYTES and not looks_packed:
        return content
    body = pa.Codec("zstd", compression_level=1).compress(content, asbytes=True)
    packed = b"".join([_MARK, len(content).to_bytes(_SIZE_BYTES), body])
    return packed if looks_packed or len(packed) < 0.9 * len(content) else content


def unpack_file(stored: bytes) -> bytes:
    if not stored.startswith(_MARK):
        return stored
    start = len(_MARK) + _SIZE_BYTES
    size = int.from_bytes(stored[len(_MARK) : start])
    return bytes(pa.Codec("zstd").decompress(stored[start:], size, asbytes=True))
