"""The real application, called in this process by someone who is not signed in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from fastapi import FastAPI

from ..errors import Refusal

Fetch = Callable[[str], bytes | None]
"""Gives None for what a visitor may not see."""


@contextmanager
def visiting(app: FastAPI) -> Iterator[Fetch]:
    client = httpx2.AsyncClient(
        transport=httpx2.ASGITransport(app),
        base_url="http://archive",
        headers={"Accept-Encoding": "identity"},
        trust_env=False,
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):

        def fetch(url: str) -> bytes | None:
            response = portal.call(client.get, url)
            if response.is_server_error:
                raise Refusal(f"{url} failed ({response.reason_phrase}), so no archive was made.")
            return response.content if response.is_success else None

        yield fetch
