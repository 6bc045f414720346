"""Keeps a board's page for each audience, and fills in the user's name and their form's token.

Nothing is kept about a user. Each request asks the database who they are, so a sign-out, a ban or
a change of team shows at once.
"""

import asyncio
import re
import secrets
import struct
import time
import zlib
from collections.abc import Hashable
from typing import Any, NamedTuple

from anyio import to_thread
from fastapi import Request
from markupsafe import escape
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..accounts.callers import Caller, caller_of
from ..accounts.secrets import digest
from ..accounts.sign_ins import SIGNED_IN
from ..benchmarks.model import Benchmark
from ..benchmarks.store import benchmark_by_id
from ..core.settings import MIB
from ..db.engine import Database
from ..db.organiser_tables import Acceptance, Registration
from ..db.recent import Recent
from ..db.tables import BenchmarkRecord, PageVersion, User
from ..leaderboard.audiences import stand_in, teams_with_more_to_see
from ..submissions.rules.registration import RegistrationState, state_of, terms_version
from .cached_pages import Headers, takes_gzip
from .cookies import SIGN_IN_COOKIE, read_cookie
from .csrf import make_token
from .middleware import ROUTE, route_of
from .page_cache import EXPIRES

AUDIENCE = "goldboard.audience"
# They are random and never sent, so that no user's text can pass for one.
NAME_MARK, TOKEN_MARK = secrets.token_hex(16), secrets.token_hex(16)

_KEPT_BYTES, _BYTES_BESIDE_A_BODY = 16 * MIB, 2000
_USERS_IN_A_QUERY = 200
_BOARD = re.compile(r"/benchmarks/([\w-]+)")
_ACCEPTED = select(func.aggregate_strings(Acceptance.version, " ")).where(
    Acceptance.benchmark_id == BenchmarkRecord.id, Acceptance.user_id == User.id
)
_FACTS = (
    SIGNED_IN.join(BenchmarkRecord, BenchmarkRecord.slug.in_(bindparam("slugs")))
    .outerjoin(PageVersion, PageVersion.benchmark_id == BenchmarkRecord.id)
    .outerjoin(
        Registration,
        (Registration.benchmark_id == BenchmarkRecord.id) & (Registration.user_id == User.id),
    )
    .add_columns(BenchmarkRecord.id.label("shown"), BenchmarkRecord.slug)
    .add_columns(BenchmarkRecord.version_token.label("version_token"))
    .add_columns(PageVersion.version, Registration.approved, Registration.registered_at)
    .add_columns(Registration.needed_no_approval, Registration.reason)
    .add_columns(_ACCEPTED.scalar_subquery().label("accepted"))
)


class Audience(NamedTuple):
    """All that the route learns of a user, and so the key of the page that it renders."""

    caller: Caller
    registration: RegistrationState
    reason: str | None


_Asked = tuple[str, str]
"""A cookie's digest and a benchmark's slug."""
_Found = tuple[str, Audience, Hashable]
"""The user's name, their audience and the version of its page."""


class _Page:
    """A cached page that signed-in users share.

    All that differs between users is near the top, so the rest is compressed only once.
    """

    def __init__(self, headers: Headers, body: bytes, route: str, expires: float) -> None:
        self.route, self.expires = route, expires
        self._headers = [each for each in headers if each[0] != b"content-length"]
        end = max(body.rfind(mark.encode()) + len(mark) for mark in (NAME_MARK, TOKEN_MARK))
        self._top, self._rest = body[:end].decode(), body[end:]
        self._deflated_rest = zlib.compress(self._rest, 5, wbits=-15)
        self.size = len(body) + len(self._deflated_rest) + _BYTES_BESIDE_A_BODY

    async def send(self, name: str, token: str, is_compressed: bool, send: Send) -> None:
        top = self._top.replace(TOKEN_MARK, token).replace(NAME_MARK, escape(name)).encode()
        body, headers = top + self._rest, [*self._headers, (b"vary", b"Accept-Encoding")]
        if is_compressed:
            gzip = zlib.compressobj(5, wbits=31)
            start = gzip.compress(top) + gzip.flush(zlib.Z_SYNC_FLUSH)
            body = start + self._deflated_rest + struct.pack("<II", zlib.crc32(body), len(body))
            headers.append((b"content-encoding", b"gzip"))
        headers.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})


class SignedInPages:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self.app, self._database = app, database
        self._pages: Recent[_Page] = Recent(_KEPT_BYTES, lambda page: page.size)
        self._boards: Recent[tuple[Benchmark, str | None, frozenset[int]]] = Recent(1024)
        self._next: tuple[set[_Asked], asyncio.Task[dict[_Asked, _Found]]] | None = None
        self._turn = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        board = scope.get("method") == "GET" and _BOARD.fullmatch(scope["path"])
        if not board or not (secret := read_cookie(Request(scope), SIGN_IN_COOKIE)):
            return await self.app(scope, receive, send)
        if not (found := await self._find((digest(secret), board[1]))):
            return await self.app(scope, receive, send)
        name, scope[AUDIENCE], version = found
        is_compressed = takes_gzip(dict(scope["headers"]))
        key = scope["path"], scope["query_string"], scope[AUDIENCE]
        page = self._pages.find(key, version)
        if page is None or time.time() >= page.expires:
            if not (page := await self._render(scope, receive, send)):
                return None
            self._pages.keep(key, page, version)
        scope[ROUTE] = page.route
        return await page.send(name, make_token(secret), is_compressed, send)

    async def _find(self, asked: _Asked) -> _Found | None:
        """Join the next query. One that has begun may be older than this user's last write."""
        if self._next is None or len(self._next[0]) >= _USERS_IN_A_QUERY:
            batch: set[_Asked] = set()
            self._next = batch, asyncio.create_task(self._look_up_in_turn(batch))
        batch, answers = self._next
        batch.add(asked)
        return (await asyncio.shield(answers)).get(asked)

    async def _look_up_in_turn(self, batch: set[_Asked]) -> dict[_Asked, _Found]:
        async with self._turn:
            self._next = None
            return await to_thread.run_sync(self._look_up, batch)

    def _look_up(self, batch: set[_Asked]) -> dict[_Asked, _Found]:
        digests, slugs = (list(set(each)) for each in zip(*batch, strict=True))
        with self._database.read() as session:
            rows = session.connection().execute(_FACTS, {"digests": digests, "slugs": slugs}).all()
            asked = (row for row in rows if (row.digest, row.slug) in batch)
            return {(row.digest, row.slug): self._found(session, row) for row in asked}

    def _found(self, session: Session, row: Any) -> _Found:
        def load() -> tuple[Benchmark, str | None, frozenset[int]]:
            shown = benchmark_by_id(session, row.shown)
            return shown, terms_version(shown.spec), teams_with_more_to_see(session, shown)

        caller, version = caller_of(session, row), (row.version_token, row.version)
        benchmark, terms, teams = self._boards.get(row.shown, load, version)
        state = state_of(benchmark.spec, row, terms in (row.accepted or "").split())
        audience = Audience(stand_in(caller, NAME_MARK, benchmark.id, teams), state, row.reason)
        return caller.name, audience, version

    async def _render(self, scope: Scope, receive: Receive, send: Send) -> _Page | None:
        """Return the page, or None where the answer is a refusal and has been sent as it is."""
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)
            if messages[0]["status"] != 200:
                await send(message)

        scope["headers"] = [each for each in scope["headers"] if each[0] != b"accept-encoding"]
        await self.app(scope, receive, collect)
        if messages[0]["status"] != 200:
            return None
        body = b"".join(each.get("body", b"") for each in messages)
        return _Page(messages[0]["headers"], body, route_of(scope), scope[EXPIRES])
