"""Keeps what visitors see of the boards, until any write or a phase's opening or closing."""

import asyncio
import gzip
import hashlib
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from anyio import to_thread
from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..benchmarks.model import Benchmark
from ..db.engine import Database
from .cookies import SIGN_IN_COOKIE
from .envelope import ROUTE, route_of

POLL_SECONDS = 0.05  # how long a write by another process can go unseen
MAX_CACHED_BYTES = 32 * 1024 * 1024

_BOARDS = re.compile(r"/|/benchmarks/[^/]+(/about)?|/api/v1/benchmarks/[^/]+/leaderboard(\.\w+)?")
_EXPIRES = "goldboard.expires"

Headers = list[tuple[bytes, bytes]]


def cache_for_visitors(request: Request, benchmarks: Iterable[Benchmark]) -> None:
    """Call it before reading a phase's state. A route that does not call it is never cached."""
    changes = (benchmark.next_change() for benchmark in benchmarks)
    expiries = (change.timestamp() for change in changes if change)
    request.scope[_EXPIRES] = min(expiries, default=float("inf"))


@dataclass(frozen=True)
class _Page:
    revision: int
    begun: float
    expires: float
    route: str
    headers: Headers
    etag: bytes
    body: bytes
    compressed: bytes


class PageCache:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self.app, self._database = app, database
        self._pages: dict[str, _Page] = {}
        self._cached_bytes = 0
        self._renders: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._polling = asyncio.Lock()
        self._revision, self._polled_at, self._own_writes = 0, float("-inf"), 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] != "http"
            or scope["method"] != "GET"
            or not _BOARDS.fullmatch(scope["path"])
        ):
            return await self.app(scope, receive, send)
        headers = dict(scope["headers"])
        if b"authorization" in headers or _has_sign_in(scope["headers"]):
            return await self.app(scope, receive, send)
        key, arrived = f"{scope['path']}?{scope['query_string']!r}", time.monotonic()
        revision = await self._current_revision()
        page = self._fresh(key, revision, arrived)
        if page is None:
            # A crowd after a write waits for one rendering.
            async with self._renders.setdefault(key, asyncio.Lock()):
                page = self._fresh(key, revision, arrived) or await self._render(
                    key, scope, receive, send
                )
        if page is not None:
            scope[ROUTE] = page.route
            await _send_page(page, headers, send)
        return None

    def _fresh(self, key: str, revision: int, arrived: float) -> _Page | None:
        page = self._pages.get(key)
        if page is None or time.time() >= page.expires:
            return None
        return page if page.revision == revision or page.begun >= arrived else None

    async def _current_revision(self) -> int:
        if self._is_poll_due():
            # During an outage each request fails by itself, instead of queueing for its turn.
            if self._polling.locked() and time.monotonic() - self._polled_at > 10 * POLL_SECONDS:
                return await to_thread.run_sync(self._database.revision)
            async with self._polling:
                if self._is_poll_due():
                    began, own_writes = time.monotonic(), self._database.own_writes
                    self._revision = await to_thread.run_sync(self._database.revision)
                    self._polled_at, self._own_writes = began, own_writes
        return self._revision

    def _is_poll_due(self) -> bool:
        has_written = self._own_writes != self._database.own_writes
        return has_written or time.monotonic() - self._polled_at > POLL_SECONDS

    async def _render(self, key: str, scope: Scope, receive: Receive, send: Send) -> _Page | None:
        """None where the answer is not one to keep, and has been sent as it is."""
        begun, revision = time.monotonic(), self._revision
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        scope["headers"] = [each for each in scope["headers"] if each[0] != b"accept-encoding"]
        await self.app(scope, receive, collect)
        if messages[0]["status"] != 200 or _EXPIRES not in scope:
            for message in messages:
                await send(message)
            return None
        body = b"".join(message.get("body", b"") for message in messages)
        etag = f'W/"{hashlib.sha256(body).hexdigest()[:32]}"'.encode()
        headers = [
            *(
                each
                for each in messages[0]["headers"]
                if each[0].startswith((b"content-t", b"content-d"))
            ),
            (b"etag", etag),
            (b"cache-control", b"no-cache"),
            (b"vary", b"Accept-Encoding, Authorization, Cookie"),
        ]
        compressed = await to_thread.run_sync(lambda: gzip.compress(body, 5, mtime=0))
        page = _Page(
            revision, begun, scope[_EXPIRES], route_of(scope), headers, etag, body, compressed
        )
        self._keep(key, page)
        return page

    def _keep(self, key: str, page: _Page) -> None:
        if replaced := self._pages.pop(key, None):
            self._cached_bytes -= len(key) + len(replaced.body)
        self._pages[key] = page
        self._cached_bytes += len(key) + len(page.body)
        while self._cached_bytes > MAX_CACHED_BYTES:
            oldest = next(iter(self._pages))
            self._cached_bytes -= len(oldest) + len(self._pages.pop(oldest).body)


def _has_sign_in(headers: Headers) -> bool:
    return any(name == b"cookie" and SIGN_IN_COOKIE.encode() in value for name, value in headers)


async def _send_page(page: _Page, asked: dict[bytes, bytes], send: Send) -> None:
    status, headers, body = 200, list(page.headers), page.body
    if page.etag.removeprefix(b"W/") in asked.get(b"if-none-match", b""):
        status, body = 304, b""
    else:
        if re.search(rb"gzip(?!\s*;\s*q=0(\.0*)?\s*(,|$))", asked.get(b"accept-encoding", b"")):
            body = page.compressed
            headers.append((b"content-encoding", b"gzip"))
        headers.append((b"content-length", b"%d" % len(body)))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
