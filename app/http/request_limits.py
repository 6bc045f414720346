"""Bounds every request's head, body and pace. Only a known caller's upload may be large."""

import time
from http import HTTPStatus

from anyio import move_on_after
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_HEAD_BYTES = 32 * 1024
MAX_CONTENT_TYPE_BYTES = 512
MAX_FORM_BYTES = 256 * 1024
MIN_BYTES_PER_SECOND = 1024

_BODY = "goldboard.body"


class RequestLimits:
    """Middleware that limits a request's size, and how long it may stall.

    Starlette's own limit answers in plain text, naming neither the limit nor the setting.
    """

    def __init__(self, app: ASGIApp, stall_seconds: int) -> None:
        self.app, self._stall_seconds = app, stall_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        _check_head(scope)
        body = scope[_BODY] = _Body(scope, receive, self._stall_seconds)

        async def send_unless_stalled(message: Message) -> None:
            if not message.get("more_body"):
                return await send(message)
            with move_on_after(self._stall_seconds):
                return await send(message)
            raise ClientDisconnect

        return await self.app(scope, body.receive, send_unless_stalled)


def raise_limit(request: Request, limit_bytes: int, message: str) -> None:
    body: _Body = request.scope[_BODY]
    body.limit_bytes, body.too_large = limit_bytes, message


def _check_head(scope: Scope) -> None:
    headers = sum(len(name) + len(value) for name, value in scope["headers"])
    if headers + len(scope["path"]) + len(scope["query_string"]) > MAX_HEAD_BYTES:
        raise HTTPException(
            HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
            f"The address and the headers are larger than their limit of {MAX_HEAD_BYTES:,} "
            "bytes. In a browser, delete this site's cookies.",
        )
    if any(k == b"content-type" and len(v) > MAX_CONTENT_TYPE_BYTES for k, v in scope["headers"]):
        raise HTTPException(
            HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
            f"Content-Type is longer than its limit of {MAX_CONTENT_TYPE_BYTES} bytes.",
        )


class _Body:
    limit_bytes = MAX_FORM_BYTES
    too_large = f"This request is larger than its limit of {MAX_FORM_BYTES:,} bytes."

    def __init__(self, scope: Scope, receive: Receive, stall_seconds: int) -> None:
        self._headers, self._receive = scope["headers"], receive
        self._stall_seconds = stall_seconds
        self._patience = float(stall_seconds)
        """Spent by waiting, and earned back by bytes."""
        self._received, self._is_whole = 0, False

    async def receive(self) -> Message:
        if self._is_whole:
            return await self._receive()  # only word of a closed connection is still to come
        if self._received == 0:
            self._check(int(dict(self._headers).get(b"content-length", 0)))
        started = time.monotonic()
        with move_on_after(self._patience):
            message = await self._receive()
            size, self._is_whole = len(message.get("body", b"")), not message.get("more_body")
            self._received += size
            self._check(self._received)
            earned = size / MIN_BYTES_PER_SECOND - (time.monotonic() - started)
            # Never none: the wait may have been this process's own delay.
            self._patience = min(self._stall_seconds, max(self._patience + earned, 0.001))
            return message
        raise HTTPException(
            HTTPStatus.REQUEST_TIMEOUT,
            f"The request stopped arriving for {self._stall_seconds} s, or came slower than "
            f"{MIN_BYTES_PER_SECOND:,} bytes a second. Nothing was stored. Send it again.",
            {"Connection": "close"},
        )

    def _check(self, size: int) -> None:
        if size > self.limit_bytes:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, self.too_large)
