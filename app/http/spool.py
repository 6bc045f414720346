"""Bodies of any size in little memory: a large one lies in a temporary file without a name."""

import weakref
from collections.abc import AsyncIterator, Iterable, Mapping
from tempfile import SpooledTemporaryFile

from anyio.lowlevel import checkpoint
from fastapi import Response
from fastapi.responses import StreamingResponse

PIECE_BYTES = 64 * 1024


class Spool:
    """Written once, then read by any number of requests. It goes when the last lets go of it."""

    def __init__(self, memory_bytes: int = PIECE_BYTES) -> None:
        self._file = SpooledTemporaryFile(memory_bytes)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self.size = 0

    def write(self, data: bytes | memoryview) -> None:
        self.size += self._file.write(data)

    def read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    async def pieces(self) -> AsyncIterator[bytes]:
        for start in range(0, self.size, PIECE_BYTES):
            yield self.read(start, PIECE_BYTES)
            await checkpoint()


def streamed(
    texts: Iterable[str], media_type: str, headers: Mapping[str, str] | None = None
) -> Response:
    """Takes the texts now, so that a slow reader holds no snapshot of the database."""
    spool = Spool()
    for text in texts:
        spool.write(text.encode())
    headers = {**(headers or {}), "Content-Length": str(spool.size)}
    return StreamingResponse(spool.pieces(), headers=headers, media_type=media_type)
