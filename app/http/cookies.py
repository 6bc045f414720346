"""The site's cookies."""

from fastapi import Request, Response

from ..accounts.sign_ins import SIGN_IN_LIFETIME
from .site import site_of

SIGN_IN_COOKIE = "goldboard_sign_in"
FORM_COOKIE = "goldboard_form"  # what a visitor's CSRF tokens are bound to
RETURN_COOKIE = "goldboard_errand"  # where someone was going, while they fetch a mail or sign on


def read_cookie(request: Request, name: str) -> str | None:
    return request.cookies.get(_full_name(request, name))


def set_cookie(request: Request, response: Response, name: str, value: str | None) -> None:
    """Set the cookie, or remove it if the value is None."""
    response.set_cookie(
        _full_name(request, name),
        value or "",
        max_age=int(SIGN_IN_LIFETIME.total_seconds()) if value else 0,
        secure=site_of(request).settings.is_https,
        httponly=True,
        samesite="lax",
    )


def _full_name(request: Request, name: str) -> str:
    # With the prefix, browsers let no neighbouring subdomain set it.
    return f"__Host-{name}" if site_of(request).settings.is_https else name
