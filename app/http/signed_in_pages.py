"""Keeps the board that each signed-in browser last saw, until anything at all is written.

Such a page also depends on accounts and registrations, so every request asks the database whether
the sign-in still holds and whether there has been a write.
"""

import re
import time
from typing import NamedTuple

from anyio import to_thread
from fastapi import Request
from sqlalchemy import bindparam, select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..accounts.secrets import digest
from ..core.settings import MIB
from ..db.base import now
from ..db.engine import Database
from ..db.recent import Recent
from ..db.tables import SignIn, Site
from .cookies import SIGN_IN_COOKIE, read_cookie
from .middleware import ROUTE, route_of
from .page_cache import EXPIRES

_KEPT_BYTES, _BYTES_BESIDE_A_BODY = 16 * MIB, 2000
_BOARD = re.compile(r"/benchmarks/[^/]+")
_WRITES_IF_SIGNED_IN = select(Site.writes).where(
    select(SignIn)
    .where(SignIn.digest == bindparam("digest"), SignIn.expires_at > bindparam("now"))
    .exists()
)


class _Page(NamedTuple):
    messages: list[Message]
    route: str
    expires: float
    size: int


class SignedInPages:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self.app, self._database = app, database
        self._pages: Recent[_Page] = Recent(_KEPT_BYTES, lambda page: page.size)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_board = scope.get("method") == "GET" and _BOARD.fullmatch(scope["path"])
        if not is_board or not (secret := read_cookie(Request(scope), SIGN_IN_COOKIE)):
            return await self.app(scope, receive, send)
        sign_in = digest(secret)
        if (writes := await to_thread.run_sync(self._writes, sign_in)) is None:
            return await self.app(scope, receive, send)
        encodings = dict(scope["headers"]).get(b"accept-encoding", b"")
        asked = scope["path"], scope["query_string"], encodings
        page = self._pages.find(sign_in, (writes, asked))
        if page and time.time() < page.expires:
            scope[ROUTE], messages = page.route, page.messages
        else:
            messages = await self._render(scope, receive)
            if messages and messages[0]["status"] == 200 and EXPIRES in scope:
                size = sum(len(each.get("body", b"")) for each in messages) + sum(map(len, asked))
                page = _Page(messages, route_of(scope), scope[EXPIRES], size + _BYTES_BESIDE_A_BODY)
                self._pages.keep(sign_in, page, (writes, asked))
        for message in messages:
            await send(message)
        return None

    def _writes(self, sign_in: str) -> int | None:
        with self._database.pools.readers.connect() as connection:
            return connection.scalar(_WRITES_IF_SIGNED_IN, {"digest": sign_in, "now": now()})

    async def _render(self, scope: Scope, receive: Receive) -> list[Message]:
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        await self.app(scope, receive, collect)
        return messages
