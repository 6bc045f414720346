"""Where someone was going when they had to sign in. A cookie keeps it while they are away."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from fastapi import Response

from ...accounts.links import JOIN_PATH, live_link
from ...accounts.secrets import digest
from ...accounts.sign_ins import Started, sign_out
from ...http.cookies import RETURN_COOKIE, SIGN_IN_COOKIE, read_cookie, set_cookie
from ..page import Page, redirect

_LOCAL_PATH = re.compile(r"/(?!/)[\w./?=&%+~-]{0,2000}", re.ASCII)


class ReturnUrl(NamedTuple):
    path: str
    invitation: str
    """As a digest."""


def remember_return_url(
    page: Page, response: Response, path: str, invitation: str = ""
) -> Response:
    kept = urlencode({"next": path, "invitation": invitation})
    set_cookie(page.request, response, RETURN_COOKIE, kept)
    return response


def return_url_of(page: Page) -> ReturnUrl:
    kept = dict(parse_qsl(read_cookie(page.request, RETURN_COOKIE) or ""))
    invitation = kept.get("invitation", "")
    return ReturnUrl(
        _local(kept.get("next", "")) or "/", invitation if invitation.isalnum() else ""
    )


def next_page(page: Page, otherwise: str = "/") -> str:
    return _local(page.request.query_params.get("next", "")) or otherwise


def invitation_of(page: Page) -> str:
    """Return the secret of the invitation followed, or of the team link they are headed for."""
    if given := page.request.query_params.get("invitation"):
        return given
    secret = next_page(page, return_url_of(page).path).partition(JOIN_PATH)[2]
    with page.database.read() as session:
        return secret if secret and live_link(session, digest(secret), "team") else ""


def signed_in(page: Page, started: Started, path: str) -> Response:
    """Give the browser its new sign-in, and end the one that it replaces."""
    if earlier := read_cookie(page.request, SIGN_IN_COOKIE):
        with page.database.write(changes_pages=False) as session:
            sign_out(session, earlier)
    response = redirect(f"/signin/code?{urlencode({'next': path})}" if started.needs_code else path)
    set_cookie(page.request, response, SIGN_IN_COOKIE, started.secret)
    if read_cookie(page.request, RETURN_COOKIE):
        set_cookie(page.request, response, RETURN_COOKIE, None)
    return response


def signed_out(page: Page, path: str = "/") -> Response:
    response = redirect(path)
    set_cookie(page.request, response, SIGN_IN_COOKIE, None)
    return response


def _local(path: str) -> str | None:
    """Return the path only if it is a page of this site."""
    return path if _LOCAL_PATH.fullmatch(path) else None
