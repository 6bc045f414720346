"""The real application, called in this process by someone who is not signed in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count

import httpx2
from anyio.from_thread import start_blocking_portal
from fastapi import FastAPI

from ..core.errors import Refusal
from ..core.settings import MIB

Fetch = Callable[[str, bool], Iterator[bytes]]
"""Takes an address, and whether to ask in ranges. Gives no piece of what a visitor may not see."""

_RANGE_BYTES = 8 * MIB  # this client holds each reply whole


@contextmanager
def visiting(app: FastAPI) -> Iterator[Fetch]:
    client = httpx2.AsyncClient(
        transport=httpx2.ASGITransport(app),
        base_url="http://archive",
        headers={"Accept-Encoding": "identity"},
        trust_env=False,
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):

        def fetch(url: str, in_ranges: bool) -> Iterator[bytes]:
            for start in count(0, _RANGE_BYTES) if in_ranges else [0]:
                asked = {"Range": f"bytes={start}-{start + _RANGE_BYTES - 1}"} if in_ranges else {}
                reply = portal.call(partial(client.get, url, headers=asked))
                if reply.is_server_error:
                    raise Refusal(f"{url} failed ({reply.reason_phrase}), so no archive was made.")
                if not reply.is_success:
                    return
                yield reply.content

        yield fetch
