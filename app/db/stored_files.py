"""Uploads as the database holds them.

A large table is compressed before the lock is taken, and Postgres is told not to try. A stored file
without the mark is the upload itself.
"""

import pyarrow as pa

_MARK = bytes.fromhex("89476f6c64626f6172647a0d0a1a0ac5")
_SIZE_BYTES = 8
_PROBE_BYTES = 50_000


def pack_file(content: bytes) -> bytes:
    codec = pa.Codec("zstd", compression_level=1)
    # A piece from its middle tells a zip from a table.
    probe = content[(middle := len(content) // 2) : middle + _PROBE_BYTES]
    is_worthwhile = len(probe) == _PROBE_BYTES and len(codec.compress(probe)) < 0.9 * len(probe)
    if not (is_worthwhile or content.startswith(_MARK)):
        return content
    return b"".join([_MARK, len(content).to_bytes(_SIZE_BYTES), codec.compress(content)])


def unpack_file(stored: bytes) -> bytes:
    if not stored.startswith(_MARK):
        return stored
    start = len(_MARK) + _SIZE_BYTES
    size = int.from_bytes(stored[len(_MARK) : start])
    return bytes(pa.Codec("zstd").decompress(stored[start:], size, asbytes=True))
