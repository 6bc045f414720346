"""The rest of a large body that was answered early is dropped, slowly.

Many clients read no answer until they have sent everything, so the connection cannot just close.
Uvicorn would read on at full speed and without end, on the thread that serves everyone.
"""

from anyio import move_on_after
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...core.settings import MIB
from ..request_limits import MAX_FORM_BYTES
from .rate_limit import RateLimit

BYTES_PER_SECOND = 16 * MIB  # of all such bodies together
SILENT_SECONDS = 2


class RefusedBodies:
    def __init__(self, app: ASGIApp, most_seconds: int) -> None:
        self.app, self._most_seconds = app, most_seconds
        self._pace = RateLimit(BYTES_PER_SECOND, burst_bytes=8 * MIB)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _may_be_large(dict(scope["headers"])):
            return await self.app(scope, receive, send)
        is_unread, must_drop = True, False

        async def receive_noting_end() -> Message:
            nonlocal is_unread
            message = await receive()
            is_unread = bool(message.get("more_body"))
            return message

        async def send_but_stay_open(message: Message) -> None:
            nonlocal must_drop
            if message["type"] == "http.response.start" and is_unread:
                must_drop = True
                headers = [each for each in message["headers"] if each[0] != b"connection"]
                message = {**message, "headers": [*headers, (b"connection", b"close")]}
            elif must_drop:
                message = {**message, "more_body": True}
            await send(message)

        await self.app(scope, receive_noting_end, send_but_stay_open)
        if must_drop:
            with move_on_after(self._most_seconds):
                while is_unread and await self._drop_piece(receive_noting_end):
                    pass
            await send({"type": "http.response.body"})
        return None

    async def _drop_piece(self, receive: Receive) -> bool:
        """Read and discard one piece of the body. Return False if none came."""
        with move_on_after(SILENT_SECONDS) as wait:
            size = len((await receive()).get("body", b""))
        if wait.cancelled_caught:
            return False
        await self._pace.wait_for(size)
        return True


def _may_be_large(headers: dict[bytes, bytes]) -> bool:
    length = int(headers.get(b"content-length", 0))
    return length > MAX_FORM_BYTES or b"transfer-encoding" in headers
