"""What surrounds every request: an id, safety headers, a last-resort error, a log line, metrics."""

import logging
import re
import secrets
import time
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .logs import request_id
from .monitoring import Metrics
from .site import API_PREFIX

ROUTE = "goldboard.route"
"""The scope's key for the route's pattern, where the router never saw the request."""

IS_HEAD = "goldboard.is_head"

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_UNLESS_GIVEN = {b"content-security-policy": _POLICY.encode(), b"cache-control": b"no-store"}
_SAFETY_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
]
_HTTPS_ONLY = (b"strict-transport-security", b"max-age=31536000")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_PLAIN_ID = re.compile(rb"[\w-]{8,64}")
_log = logging.getLogger("goldboard.requests")


class RequestMiddleware:
    def __init__(
        self,
        app: ASGIApp,
        metrics: Metrics,
        is_https: bool,
        on_error: Callable[[Request, Exception], Awaitable[Response]],
    ) -> None:
        self.app, self.metrics, self.on_error = app, metrics, on_error
        self.headers = [*_SAFETY_HEADERS, _HTTPS_ONLY] if is_https else _SAFETY_HEADERS

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status, method = time.perf_counter(), 0, scope["method"]
        offered = dict(scope["headers"]).get(b"x-request-id", b"")
        identity = offered if _PLAIN_ID.fullmatch(offered) else secrets.token_hex(8).encode()
        request_id.set(identity.decode())
        if method == "HEAD":
            # The server still sees HEAD in its own copy, and leaves the body out.
            scope = {**scope, "method": "GET", IS_HEAD: True}

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = [*message["headers"], *self.headers, (b"x-request-id", identity)]
                given = dict(headers)
                headers += [each for each in _UNLESS_GIVEN.items() if each[0] not in given]
                message = {**message, "headers": headers}
            await send(message)

        try:
            await self.app(scope, receive, send_with_headers)
        except Exception as error:
            response = await self.on_error(Request(scope), error)
            if not status:
                await response(scope, receive, send_with_headers)
        seconds = time.perf_counter() - started
        method, route = method if method in _METHODS else "OTHER", route_of(scope)
        self.metrics.observe(method, route, status, seconds)
        _log.info("%s %s %d %.1f ms", method, route, status, seconds * 1000)
        return None


def route_of(scope: Scope) -> str:
    """Return the route's pattern, never the address: links carry secrets in paths and queries."""
    if ROUTE in scope:
        return str(scope[ROUTE])
    if scope["path"].startswith("/static/"):
        return "/static"
    pattern: str | None = getattr(scope.get("route"), "path", None)
    if pattern is None:
        return "unmatched"
    is_api = scope["path"].startswith(API_PREFIX)
    return API_PREFIX + pattern.removeprefix(API_PREFIX) if is_api else pattern
