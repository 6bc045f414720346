"""A page as the cache holds it: plain and compressed, in memory or, if large, on disk."""

import hashlib
import re
import zlib
from dataclasses import dataclass

from starlette.types import Send

from ..core.settings import MIB
from .spool import Spool

MAX_CACHED_BYTES = 32 * MIB
_IN_MEMORY_BYTES = MIB
_ON_DISK_COUNTS_AS_BYTES = 4 * MIB  # so that the cache keeps eight at most
_TAKES_GZIP = re.compile(rb"gzip(?!\s*;\s*q=0(\.0*)?\s*(,|$))")

Headers = list[tuple[bytes, bytes]]


def takes_gzip(headers: dict[bytes, bytes]) -> bool:
    return bool(_TAKES_GZIP.search(headers.get(b"accept-encoding", b"")))


class Body:
    def __init__(self) -> None:
        self.plain, self.compressed = Spool(_IN_MEMORY_BYTES), Spool(_IN_MEMORY_BYTES)
        self._digest = hashlib.sha256()
        self._gzip = zlib.compressobj(5, wbits=31)
        self.etag = b""

    def write(self, piece: bytes, is_last: bool) -> None:
        self._digest.update(piece)
        self.plain.write(piece)
        self.compressed.write(self._gzip.compress(piece))
        if is_last:
            self.compressed.write(self._gzip.flush())
            self.etag = f'W/"{self._digest.hexdigest()[:32]}"'.encode()
            del self._gzip  # it holds 256 kB


@dataclass
class CachedPage:
    key: str
    benchmark_id: int | None
    """None if it shows several."""
    version: object
    begun: float
    expires: float
    route: str
    content_headers: Headers
    body: Body
    took_seconds: float
    true_at: float
    """When it was last known to be current."""

    @property
    def cost_bytes(self) -> int:
        size = self.body.plain.size
        held = size + 4096 if size <= _IN_MEMORY_BYTES else _ON_DISK_COUNTS_AS_BYTES
        return len(self.key) + held

    async def send(self, asked: dict[bytes, bytes], send: Send) -> None:
        headers = [
            *self.content_headers,
            (b"etag", self.body.etag),
            (b"cache-control", b"no-cache"),
            (b"vary", b"Accept-Encoding, Authorization, Cookie"),
        ]
        if self.body.etag.removeprefix(b"W/") in asked.get(b"if-none-match", b""):
            await send({"type": "http.response.start", "status": 304, "headers": headers})
            return await send({"type": "http.response.body"})
        spool = self.body.plain
        if takes_gzip(asked):
            spool = self.body.compressed
            headers.append((b"content-encoding", b"gzip"))
        headers.append((b"content-length", b"%d" % spool.size))
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        if spool.size <= _IN_MEMORY_BYTES // 4:
            return await send({"type": "http.response.body", "body": spool.read(0, spool.size)})
        async for piece in spool.pieces():
            await send({"type": "http.response.body", "body": piece, "more_body": True})
        return await send({"type": "http.response.body"})
