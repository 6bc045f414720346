"""Requests to a site: retries, and every failure as one line."""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, Generic, TypeVar
from urllib.request import getproxies, proxy_bypass

import httpx2
from pydantic import TypeAdapter
from socksio import SOCKSError

from ..core.errors import InvalidFiles, NotSignedIn, Refusal, Unavailable
from ..core.files import NamedFile
from ..core.text import clean, listed
from .progress import Note, Progress, ProgressBar
from .replies import Failure

RETRY_PAUSES_SECONDS = (0.5, 2, 5, 15)
CONNECT_SECONDS = 10
REPLY_SECONDS = 120
UPLOAD_PIECE_BYTES = 64 * 1024

_PASSING = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
_NEVER_SENT = (
    *(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.UnsupportedProtocol, UnicodeError),
    *(httpx2.ProxyError, SOCKSError),
)
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")

Shape = TypeVar("Shape")


@dataclass(frozen=True)
class Reply(Generic[Shape]):
    value: Shape
    """With every text made safe to print: names are other users' words."""
    json: Any
    """As the site sent it."""


class Connection:
    def __init__(self, url: str, token: str | None, note: Note, progress_bar: ProgressBar) -> None:
        self.url = url
        self._token = (token or "").strip()
        self._note, self._progress_bar = note, progress_bar
        self._has_answered = False
        if not re.fullmatch("[!-~]*", self._token):
            raise self._bad_token()
        try:
            base_url = httpx2.URL(f"{url}/api/v1")
        except (httpx2.InvalidURL, ValueError) as error:
            raise Refusal(f"GOLDBOARD_URL is not a web address: {error}.") from None
        signed = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        try:
            self._client = httpx2.Client(
                base_url=base_url,
                headers={"User-Agent": f"goldboard/{version('goldboard')}", **signed},
                timeout=httpx2.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS),
            )
        except (httpx2.InvalidURL, ValueError):
            # Without the address, which may hold a password.
            raise Refusal(
                f"The proxy in {listed(_proxy_variables('http', 'https', 'all'), 'or')} cannot be "
                "used. Write it as http://host:port or socks5://host:port, or unset it."
            ) from None

    def close(self) -> None:
        self._client.close()

    def require_token(self) -> None:
        if not self._token:
            raise NotSignedIn(f"Set GOLDBOARD_TOKEN. You can create one at {self.url}/account.")

    def get(self, shape: type[Shape], path: str, **query: str | int | None) -> Reply[Shape]:
        given = {name: value for name, value in query.items() if value is not None}
        request = self._client.build_request("GET", path, params=given)
        return self._read(shape, self._send(lambda: request))

    def get_bytes(self, path: str) -> bytes:
        return self._send(lambda: self._client.build_request("GET", path)).content

    def post(
        self,
        shape: type[Shape],
        path: str,
        fields: Mapping[str, str],
        files: Sequence[NamedFile],
        headers: Mapping[str, str],
        doing: str,
    ) -> Reply[Shape]:
        """Post a form, with the same bytes and headers in every attempt. `doing` labels its bar."""
        parts = [("file", (file.name, file.content)) for file in files]
        whole = self._client.build_request("POST", path, data=fields, files=parts, headers=headers)
        body = whole.read()

        def attempt() -> httpx2.Request:
            pieces = _in_pieces(body, progress)
            return self._client.build_request("POST", path, content=pieces, headers=whole.headers)

        with self._progress_bar(f"{doing} (KiB)") as progress:
            return self._read(shape, self._send(attempt))

    def _send(self, attempt: Callable[[], httpx2.Request]) -> httpx2.Response:
        pauses = iter(RETRY_PAUSES_SECONDS)
        while True:
            try:
                response = self._client.send(attempt())
            except (httpx2.RequestError, SOCKSError, UnicodeError) as error:
                reason = _printable(str(error)).rstrip(".") or type(error).__name__
                # A site that never answered is misspelt or down, and waiting helps with neither.
                if isinstance(error, _NEVER_SENT) and not self._has_answered:
                    raise self._out_of_reach(reason) from None
                trouble = f"The connection to {self.url} dropped ({reason})."
            else:
                self._has_answered = True
                if response.is_success:
                    return response
                if response.status_code not in _PASSING:
                    raise self._refusal(response)
                trouble = str(self._refusal(response))
            if (pause := next(pauses, None)) is None:
                raise Unavailable(trouble)
            self._note(f"{trouble} Trying again in {pause:g} s.")
            time.sleep(pause)

    def _read(self, shape: type[Shape], response: httpx2.Response) -> Reply[Shape]:
        try:
            sent = response.json()
            return Reply(TypeAdapter(shape).validate_python(_printable(sent)), sent)
        except ValueError:
            raise self._not_a_site(response) from None

    def _refusal(self, response: httpx2.Response) -> Refusal:
        try:
            failure = Failure.model_validate(_printable(response.json()))
        except ValueError:
            return self._not_a_site(response)
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            return self._bad_token()
        if failure.problems:
            return InvalidFiles(failure.problems, failure.warnings)
        return Refusal(failure.detail)

    def _out_of_reach(self, reason: str) -> Refusal:
        site = self._client.base_url
        proxies = _proxy_variables(site.scheme, "all")
        if proxies and site.host and not proxy_bypass(site.netloc.decode()):
            return Refusal(
                f"Cannot reach {self.url} through the proxy in {proxies[0]} ({reason}). Check that "
                f"the proxy is up, or go round it with NO_PROXY={site.host}."
            )
        advice = "Check GOLDBOARD_URL, and that the site is up."
        return Refusal(f"Cannot reach {self.url} ({reason}). {advice}")

    def _bad_token(self) -> Refusal:
        advice = f"Create a new one at {self.url}/account."
        return NotSignedIn(f"GOLDBOARD_TOKEN is not a valid token for this site. {advice}")

    def _not_a_site(self, response: httpx2.Response) -> Refusal:
        status = response.status_code
        if response.has_redirect_location:
            target = _printable(response.headers["Location"]).partition("/api/v1")[0]
            return Refusal(f"{self.url} redirects to {target}. Set GOLDBOARD_URL to the site.")
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return Refusal("A proxy in front of the site refused the upload as too large. Zip it.")
        if status in _PASSING:
            return Refusal(f"{self.url} is not available (HTTP {status}).")
        return Refusal(
            f"{self.url} does not answer as a Goldboard site (HTTP {status}). Check GOLDBOARD_URL."
        )


def _proxy_variables(*schemes: str) -> list[str]:
    return [f"{scheme.upper()}_PROXY" for scheme in schemes if getproxies().get(scheme)]


def _in_pieces(body: bytes, progress: Progress) -> Iterator[bytes]:
    for start in range(0, len(body), UPLOAD_PIECE_BYTES):
        yield (piece := body[start : start + UPLOAD_PIECE_BYTES])
        progress((start + len(piece) + 1023) // 1024, (len(body) + 1023) // 1024)


def _printable(sent: Any) -> Any:
    if isinstance(sent, str):
        return clean(_DIRECTION_MARKS.sub("", sent))
    if isinstance(sent, dict):
        return {_printable(key): _printable(value) for key, value in sent.items()}
    return list(map(_printable, sent)) if isinstance(sent, list) else sent
