"""A backup's outer layer: a line with the format's version, then checked blocks.

A block is its size in four bytes, its data compressed with zlib, and the SHA-256 of the previous
checksum and the compressed data, so a block that is lost or moved fails too. An empty block ends
the file. The format is stored: later releases must keep reading it.
"""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import IO

from ..core.errors import Refusal

FORMAT_VERSION = 1
SIGNATURE = b"goldboard backup "
BLOCK_BYTES = 1024 * 1024

_SIZE_BYTES = 4
_FIRST_LINE = re.compile(SIGNATURE + rb"(\d+)\n")


class Damaged(Refusal):
    def __init__(self, finding: str) -> None:
        super().__init__(f"This backup is damaged: {finding}. Nothing was changed.")


def write_blocks(file: IO[bytes], pieces: Iterable[bytes]) -> None:
    checksum = b"%b%d\n" % (SIGNATURE, FORMAT_VERSION)
    file.write(checksum)
    for data in _in_blocks(pieces):
        compressed = zlib.compress(data, level=1)
        checksum = hashlib.sha256(checksum + compressed).digest()
        file.write(len(compressed).to_bytes(_SIZE_BYTES) + compressed + checksum)


def read_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield each block's data once it is checked, and raise Damaged unless the file is whole."""
    checksum = _read_first_line(file)
    while True:
        size = int.from_bytes(_read_exactly(file, _SIZE_BYTES))
        if size > 2 * BLOCK_BYTES:
            raise Damaged("a block has an impossible size")
        compressed = _read_exactly(file, size)
        checksum = hashlib.sha256(checksum + compressed).digest()
        if _read_exactly(file, len(checksum)) != checksum:
            raise Damaged("a checksum does not match")
        if not (data := zlib.decompress(compressed)):
            break
        yield data
    if file.read(1):
        raise Damaged("something follows its end")


def _in_blocks(pieces: Iterable[bytes]) -> Iterator[bytearray]:
    waiting = bytearray()
    for piece in pieces:
        waiting += piece
        while len(waiting) >= BLOCK_BYTES:
            yield waiting[:BLOCK_BYTES]
            del waiting[:BLOCK_BYTES]
    if waiting:
        yield waiting
    yield bytearray()


def _read_first_line(file: IO[bytes]) -> bytes:
    line = file.readline(len(SIGNATURE) + 10)
    found = _FIRST_LINE.fullmatch(line)
    if found is None:
        what = "is not a Goldboard backup" if line else "is empty"
        raise Refusal(f"This file {what}. Give one that `goldboard backup` wrote.")
    if int(found[1]) > FORMAT_VERSION:
        raise Refusal(
            f"This backup's format ({int(found[1])}) is from a newer Goldboard. Upgrade Goldboard."
        )
    return line


def _read_exactly(file: IO[bytes], size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise Damaged("it is cut short")
    return data
