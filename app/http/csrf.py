"""A form is accepted only with a token made from the sender's own cookie."""

import hmac
import secrets

from fastapi import Request

from ..core.errors import Forbidden
from .cookies import FORM_COOKIE, SIGN_IN_COOKIE, read_cookie


def form_secret(request: Request) -> str | None:
    return read_cookie(request, SIGN_IN_COOKIE) or read_cookie(request, FORM_COOKIE)


def make_token(secret: str, salt: str | None = None) -> str:
    """Return a CSRF token.

    It is salted afresh for every page, so that a compressed page's size does not spell it out.
    """
    salt = secrets.token_hex(8) if salt is None else salt
    return f"{salt}.{hmac.digest(secret.encode(), salt.encode(), 'sha256').hex()}"


def require_same_origin(request: Request) -> None:
    if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise Forbidden("This form was sent from another site, so it was ignored.")


def require_token(request: Request, token: str, *, is_for_visitors: bool = False) -> None:
    """Refuse a form without a valid CSRF token.

    A visitor's form stays good after a sign-in: the first click of two may have made one.
    """
    keys = [form_secret(request), read_cookie(request, FORM_COOKIE) if is_for_visitors else None]
    salt = token.partition(".")[0]
    expected = (make_token(key, salt) for key in keys if key and token.isascii())
    if not any(hmac.compare_digest(token, each) for each in expected):
        raise Forbidden(
            "This form has expired, or cookies are blocked. Go back, reload the page and try again."
        )
