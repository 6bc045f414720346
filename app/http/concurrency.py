"""Costly requests take turns within their workload, so that a flood of one delays no other.

A request that waits for its turn holds no thread and no connection to the database.
"""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from ipaddress import IPv4Address, IPv6Address, IPv6Network
from typing import Any, Literal, TypeVar

from anyio import move_on_after, to_thread
from fastapi import Request
from starlette.requests import ClientDisconnect

from ..accounts.callers import Caller
from ..core.errors import TooOften, Unavailable
from ..leaderboard.views import BoardView

MOST_OF_ONE_CALLER = 100  # in one workload, running or waiting
THREADS = 100  # the limits add up to fewer than half, and the rest are for other requests
IS_SHARED = "goldboard.is_shared"  # the scope's key, where the cache asks for a page

Workload = Literal[
    "passwords",
    "changes",
    "boards",
    "downloads",
    "uploads",
    "organising",
    "files",
    "sign_on",
]
Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])
Result = TypeVar("Result")

_workload_of_endpoint: dict[Callable[..., Any], Workload] = {}
_PAGE_ROWS = BoardView().limit
# IPv4 callers, as a dual-stack socket and a NAT64 gateway spell them.
_IPV4_IN_IPV6 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))


class ConcurrencyLimit:
    """A limit of `width` requests at a time, of which `each` may be one caller's."""

    def __init__(self, width: int, each: int, wait_seconds: float) -> None:
        self.width, self._each, self._wait_seconds = width, each, wait_seconds
        self.waiting = 0
        self._shared = asyncio.Semaphore(width)
        self._own: dict[Hashable, asyncio.Semaphore] = {}
        self._present: Counter[Hashable] = Counter()

    @asynccontextmanager
    async def turn(self, who: Hashable) -> AsyncIterator[None]:
        if self._present[who] >= MOST_OF_ONE_CALLER:
            raise TooOften("You have too many requests waiting. Let them finish first.", 5)
        async with AsyncExitStack() as held:
            self._present[who] += 1
            held.callback(self._leave, who)
            self.waiting += 1
            try:
                # Its own first, so that one caller's backlog does not fill the shared queue.
                own = self._own.setdefault(who, asyncio.Semaphore(self._each))
                with move_on_after(self._wait_seconds) as wait:
                    await held.enter_async_context(own)
                    await held.enter_async_context(self._shared)
            finally:
                self.waiting -= 1
            if wait.cancelled_caught:
                raise Unavailable("The site is busy, so nothing was done. Try again shortly.")
            yield

    async def run(self, who: Hashable, work: Callable[[], Result]) -> Result:
        """Do the work in a thread, once it is this caller's turn."""
        async with self.turn(who):
            return await to_thread.run_sync(work)

    def _leave(self, who: Hashable) -> None:
        self._present[who] -= 1
        if not self._present[who]:
            del self._present[who], self._own[who]


def concurrency_limits(parallel_uploads: int) -> dict[Workload, ConcurrencyLimit]:
    return {
        "passwords": ConcurrencyLimit(24, each=18, wait_seconds=30),
        "sign_on": ConcurrencyLimit(6, each=4, wait_seconds=10),
        "changes": ConcurrencyLimit(8, each=2, wait_seconds=10),
        "boards": ConcurrencyLimit(3, each=1, wait_seconds=30),
        "downloads": ConcurrencyLimit(1, each=1, wait_seconds=120),
        "organising": ConcurrencyLimit(3, each=1, wait_seconds=300),
        # A download takes a turn for each of its pieces.
        "files": ConcurrencyLimit(2, each=1, wait_seconds=math.inf),
        # Only a few uploads are in memory and parsed at once, and only one of each user's.
        # An upload that met its deadline must not be sent away.
        "uploads": ConcurrencyLimit(parallel_uploads, each=1, wait_seconds=math.inf),
    }


def limit_concurrency(name: Workload) -> Callable[[Endpoint], Endpoint]:
    """Name a route's workload. By default a GET has none, and any other method "changes"."""

    def mark(endpoint: Endpoint) -> Endpoint:
        _workload_of_endpoint[endpoint] = name
        return endpoint

    return mark


@asynccontextmanager
async def turn_of(request: Request, caller: Caller | None) -> AsyncIterator[None]:
    name = _workload_of(request)
    if name is None:
        yield
        return
    limit: ConcurrencyLimit = request.app.state.site.concurrency[name]
    async with limit.turn(caller.user_id if caller else client_address(request)):
        if request.method == "GET" and await request.is_disconnected():
            raise ClientDisconnect
        yield


def client_address(request: Request) -> str:
    """Return the address that throttles count: for IPv6 the /64, since one caller has all of it."""
    host = request.client.host if request.client else ""
    try:
        address = IPv6Address(host)
    except ValueError:
        return host
    if any(address in network for network in _IPV4_IN_IPV6):
        return str(IPv4Address(address.packed[-4:]))
    return str(IPv6Network((int(address), 64), strict=False))


def _workload_of(request: Request) -> Workload | None:
    name = _workload_of_endpoint.get(request.scope["endpoint"])
    if name == "uploads":
        return None  # it takes its turn once its files have arrived
    if name == "boards":
        limit = request.query_params.get("limit", "0")
        is_short = limit.isdecimal() and len(limit) < 5 and int(limit) <= _PAGE_ROWS
        if not is_short or "as_shown" in request.query_params:
            return "downloads"
        # The cache renders a front page once for all visitors.
        is_front = not request.query_params and "id" not in request.path_params
        if is_front and request.scope.get(IS_SHARED):
            return None
    return name or (None if request.method == "GET" else "changes")
