"""Keeps what visitors see of the boards, until a write to them or a phase's next date."""

import asyncio
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlencode
from weakref import WeakValueDictionary

from anyio import sleep_forever, to_thread
from fastapi import Request
from pydantic import ValidationError
from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..benchmarks.model import Benchmark
from ..db.engine import Database
from ..db.page_versions import SiteVersions, site_versions
from ..db.recent import Recent
from ..leaderboard.views import BoardView
from .cached_pages import MAX_CACHED_BYTES, Body, CachedPage, Headers
from .concurrency import IS_SHARED
from .cookies import SIGN_IN_COOKIE
from .middleware import ROUTE, route_of
from .site import API_PREFIX

POLL_SECONDS = 0.05  # how long a write by another process can go unseen
# Rather than wait for a web page that is this slow to render, a visitor gets the one before it.
SLOW_SECONDS, STAND_IN_SECONDS = 0.2, 5

_BOARDS = re.compile(
    r"/|/submissions/\w+|/benchmarks/[^/]+(/about|/embed)?"
    r"|/api/v1/benchmarks/[^/]+/leaderboard(\.\w+)?"
)
_KEPT_HEADERS = (b"content-type", b"content-disposition", b"content-security-policy")
EXPIRES, _BENCHMARK = "goldboard.expires", "goldboard.benchmark"


def cache_for_visitors(request: Request, shown: Benchmark | Sequence[Benchmark]) -> None:
    """Mark this page as one to cache for visitors. Call it before reading a phase's state.

    A route that does not call it is never cached. A page of one benchmark outlives the writes to
    others. A list of them outlives no write.
    """
    benchmarks = [shown] if isinstance(shown, Benchmark) else shown
    request.scope[_BENCHMARK] = shown.id if isinstance(shown, Benchmark) else None
    changes = (benchmark.next_change() for benchmark in benchmarks)
    expiries = (change.timestamp() for change in changes if change)
    request.scope[EXPIRES] = min(expiries, default=float("inf"))


class PageCache:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self.app, self._database = app, database
        self._pages: Recent[CachedPage] = Recent(MAX_CACHED_BYTES, lambda page: page.cost_bytes)
        self._renders: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._refreshing: dict[str, asyncio.Task[None]] = {}
        self._polling = asyncio.Lock()
        self._versions, self._polled_at, self._own_writes = SiteVersions(-1, {}), float("-inf"), 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] != "http"
            or scope["method"] != "GET"
            or not _BOARDS.fullmatch(scope["path"])
        ):
            return await self.app(scope, receive, send)
        headers = dict(scope["headers"])
        is_visitor = b"authorization" not in headers and not _has_sign_in(scope["headers"])
        if not is_visitor or (query := _query_of_view(scope)) is None:
            return await self.app(scope, receive, send)
        # A page's links repeat its query, so it is rendered for the one that it is kept under.
        scope["query_string"], scope[IS_SHARED] = query.encode(), True
        key, arrived = f"{scope['path']}?{query}", time.monotonic()
        versions = await self._current_versions()
        page = (
            self._fresh(key, versions, arrived)
            or await self._stand_in(key, arrived, scope)
            or await self._rendered_once(key, versions, arrived, scope, receive, send)
        )
        if page is not None:
            scope[ROUTE] = page.route
            await page.send(headers, send)
        return None

    def _fresh(self, key: str, versions: SiteVersions, arrived: float) -> CachedPage | None:
        page = self._pages.find(key)
        if page is None or time.time() >= page.expires:
            return None
        is_current = page.version == versions.of(page.benchmark_id)
        if is_current:
            page.true_at = max(page.true_at, arrived)
        return page if is_current or page.begun >= arrived else None

    async def _stand_in(self, key: str, arrived: float, scope: Scope) -> CachedPage | None:
        """Return the page of a moment ago, if the next is slow. A program gets the current one."""
        page = self._pages.find(key)
        if page is None or page.took_seconds < SLOW_SECONDS or key.startswith(API_PREFIX):
            return None
        if arrived - page.true_at > STAND_IN_SECONDS or time.time() >= page.expires:
            return None
        if key not in self._refreshing:
            self._refreshing[key] = asyncio.create_task(self._refresh(key, arrived, dict(scope)))
        done, _ = await asyncio.wait([self._refreshing[key]], timeout=SLOW_SECONDS)
        return None if done else page

    async def _refresh(self, key: str, arrived: float, scope: Scope) -> None:
        with suppress(Exception):  # a request that finds no page renders it, and reports the fault
            await self._rendered_once(key, self._versions, arrived, scope, _no_message, _discard)
        del self._refreshing[key]

    async def _rendered_once(
        self,
        key: str,
        versions: SiteVersions,
        arrived: float,
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> CachedPage | None:
        """Return the fresh page or render it, so a crowd after a write shares one rendering."""
        async with self._renders.setdefault(key, asyncio.Lock()):
            page = self._fresh(key, versions, arrived)
            return page or await self._render(key, scope, receive, send)

    async def _current_versions(self) -> SiteVersions:
        if self._is_poll_due():
            # During an outage each request fails by itself, instead of queueing for its turn.
            if self._polling.locked() and time.monotonic() - self._polled_at > 10 * POLL_SECONDS:
                return await to_thread.run_sync(self._poll)
            async with self._polling:
                if self._is_poll_due():
                    began, own_writes = time.monotonic(), self._database.own_writes
                    self._versions = await to_thread.run_sync(self._poll)
                    self._polled_at, self._own_writes = began, own_writes
        return self._versions

    def _poll(self) -> SiteVersions:
        with self._database.read() as session:
            return site_versions(session, self._versions)

    def _is_poll_due(self) -> bool:
        has_written = self._own_writes != self._database.own_writes
        return has_written or time.monotonic() - self._polled_at > POLL_SECONDS

    async def _render(
        self, key: str, scope: Scope, receive: Receive, send: Send
    ) -> CachedPage | None:
        """Render and keep the page. Return None if it is not one to keep, and was sent as it is."""
        begun, versions = time.monotonic(), self._versions
        body: Body | None = None
        headers: Headers = []

        async def collect(message: Message) -> None:
            nonlocal body
            if message.get("status") == 200 and EXPIRES in scope:
                body = Body()
                headers.extend(each for each in message["headers"] if each[0] in _KEPT_HEADERS)
            elif body is None:
                await send(message)
            else:
                is_last = not message.get("more_body")
                await to_thread.run_sync(body.write, message.get("body", b""), is_last)

        scope["headers"] = [each for each in scope["headers"] if each[0] != b"accept-encoding"]
        await self.app(scope, receive, collect)
        if body is None or not body.etag:  # a stream ends early if its reader leaves
            return None
        expires, took = scope[EXPIRES], time.monotonic() - begun
        shown, version = scope[_BENCHMARK], versions.of(scope[_BENCHMARK])
        page = CachedPage(
            key, shown, version, begun, expires, route_of(scope), headers, body, took, begun
        )
        return self._pages.keep(key, page)


def _query_of_view(scope: Scope) -> str | None:
    """Return one spelling for all the queries that ask for one view, or None for a faulty one."""
    if "/benchmarks/" not in scope["path"] or not scope["query_string"]:
        return ""
    asked = QueryParams(scope["query_string"])
    if scope["path"].count("/") == 3 and scope["path"].endswith("/about"):
        return urlencode({"phase": asked["phase"]} if asked.get("phase") else {})
    try:
        view = BoardView.model_validate(dict(asked))
    except ValidationError:
        return None
    values = view.model_dump(exclude_defaults=True)
    is_download = view.as_shown or scope["path"].endswith((".csv", ".tex"))
    if is_download and ("limit" in asked or "offset" in asked):
        values["limit"] = view.limit
    return urlencode(sorted(values.items()))


async def _no_message() -> Message:
    await sleep_forever()
    return {}


async def _discard(_: Message) -> None:
    return None


def _has_sign_in(headers: Headers) -> bool:
    return any(name == b"cookie" and SIGN_IN_COOKIE.encode() in value for name, value in headers)
