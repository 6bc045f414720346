"""Bodies of any size in little memory: a large one lies in a temporary file without a name."""

import time
import weakref
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from tempfile import SpooledTemporaryFile
from typing import Any
from urllib.parse import quote

from anyio.lowlevel import checkpoint
from fastapi import Response
from fastapi.responses import StreamingResponse

PIECE_BYTES = 64 * 1024
_TURN_SECONDS = 0.01
_LONGEST_REST = 4  # times as long as the turn before it
_BACKGROUND_SHARE = 0.2  # of a turn. That much goes to polling for jobs, for which none need rest


class Spool:
    """A temporary file, written once and then read by any number of requests.

    It goes when the last lets go of it.
    """

    def __init__(self, memory_bytes: int = PIECE_BYTES) -> None:
        self._file = SpooledTemporaryFile(memory_bytes)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self.size = 0

    def write(self, data: bytes | memoryview) -> None:
        self.size += self._file.write(data)

    def read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    def fill(self, write: Callable[[Any], None]) -> None:
        """Fill the spool by a function that writes a whole file."""
        write(self._file)
        self.size = self._file.seek(0, 2)

    def response(self, media_type: str, headers: Mapping[str, str] | None = None) -> Response:
        headers = {**(headers or {}), "Content-Length": str(self.size)}
        return StreamingResponse(self.pieces(), headers=headers, media_type=media_type)

    async def pieces(self) -> AsyncIterator[bytes]:
        for start in range(0, self.size, PIECE_BYTES):
            yield self.read(start, PIECE_BYTES)
            await checkpoint()


def streamed(
    texts: Iterable[str], media_type: str, headers: Mapping[str, str] | None = None
) -> Response:
    """Spool the texts now and stream them, so that a slow reader holds no database snapshot."""
    spool = Spool()
    for text in _giving_way(texts):
        spool.write(text.encode())
    return spool.response(media_type, headers)


def attachment(content: str | bytes, media_type: str, file_name: str) -> Response:
    return Response(content, media_type=media_type, headers=saved_as(file_name))


def saved_as(file_name: str) -> dict[str, str]:
    encoded = quote(file_name, safe="")
    name = f'filename="{file_name}"' if encoded == file_name else f"filename*=utf-8''{encoded}"
    return {"Content-Disposition": f"attachment; {name}"}


def _giving_way(texts: Iterable[str]) -> Iterator[str]:
    """Yield the texts, resting while other threads work, since Python runs only one at a time."""
    own, everyones = time.thread_time(), time.process_time()
    for text in texts:
        yield text
        if (turn := time.thread_time() - own) > _TURN_SECONDS:
            others = time.process_time() - everyones - turn
            own, everyones = time.thread_time(), time.process_time()
            time.sleep(_LONGEST_REST * max(0, min(others - _BACKGROUND_SHARE * turn, turn)))
