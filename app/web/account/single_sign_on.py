"""To the provider of single sign-on, and back."""

import hmac
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from ...accounts import oidc, single_sign_on
from ...accounts.secrets import derived_secret, digest, new_secret
from ...accounts.sign_ups import mailed_address
from ...core.errors import Forbidden, NotFound
from ...core.text import shortened
from ...db.text import printable
from ...http.concurrency import limit_concurrency
from ...http.cookies import FORM_COOKIE, read_cookie, set_cookie
from ..page import CurrentPage, Page, redirect, refused_on
from .return_urls import invitation_of, next_page, remember_return_url, return_url_of, signed_in

_VISITOR, _ANEW = 0, -1
"""What an attempt is for, where it is not to link the account with this id."""

router = APIRouter(prefix="/signin/sso")


@router.get("")
@limit_concurrency("sign_on")
def start(page: CurrentPage, anew: str = "") -> Response:
    """Send the browser to the provider to sign in.

    For someone who is signed in, it links their account, unless they sign in `anew`.
    """
    _require_provider(page)
    if page.caller and page.request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        return redirect("/account")  # another site must not start the linking of an account
    browser = read_cookie(page.request, FORM_COOKIE) or new_secret()
    purpose = _VISITOR if page.caller is None else _ANEW if anew else page.caller.user_id
    state = _state(browser, new_secret(), purpose)
    # Whoever finds a browser signed in here is likely to find it signed in at the provider too.
    secret, is_fresh = derived_secret(browser, state), page.caller is not None
    response = redirect(
        oidc.authorization_url(page.site.settings, state, secret, is_fresh=is_fresh)
    )
    set_cookie(page.request, response, FORM_COOKIE, browser)
    with page.database.read() as session:
        _, invitation = mailed_address(session, invitation_of(page))
    path = next_page(page, "/account" if page.caller else return_url_of(page).path)
    return remember_return_url(page, response, path, invitation)


@router.get("/callback")
@limit_concurrency("sign_on")
def come_back(page: CurrentPage, state: str = "", code: str = "", error: str = "") -> Response:
    _require_provider(page)
    settings, return_url, caller = page.site.settings, return_url_of(page), page.caller
    if error or not code:
        said = shortened(printable(error), 60) if error.replace("_", "").isalpha() else "no code"
        raise Forbidden(f"{settings.oidc_name} did not sign you in ({said}).")
    if caller and _is_own(page, state, _VISITOR):
        return redirect(return_url.path)  # a reload, or a second tab
    if is_anew := _is_own(page, state, _ANEW):
        caller = None
    if not is_anew and not _is_own(page, state, caller.user_id if caller else _VISITOR):
        raise Forbidden(
            "This sign-in was not started in this browser, or cookies are blocked. Try again."
        )
    identity, is_fresh = oidc.identity_from(settings, code, derived_secret(_browser(page), state))
    if is_anew and not (is_fresh or return_url.invitation):  # a reset link is proof of its own
        raise Forbidden(
            f"{settings.oidc_name} did not say that you have just signed in (auth_time). Sign out "
            "there and try again, or ask this site's admin for a reset link."
        )
    with page.database.write(changes_pages=False) as session:
        if caller:
            single_sign_on.link_identity(session, caller, identity)
            return redirect("/account?done=linked")
        started = single_sign_on.sign_on(
            session, identity, return_url.invitation, naming_secret(page), is_fresh=is_fresh
        )
        owner = single_sign_on.owner_of_address(session, identity)
    if started:
        return signed_in(page, started, return_url.path)
    # In the address, since the sign-in on the way there drops the cookie that has it now.
    onward = "" if return_url.path == "/" else f"?{urlencode({'next': return_url.path})}"
    return redirect(f"/signin/sso/link{onward}" if owner else "/signin/sso/name")


@router.get("/link")
@router.get("/name")
def show_waiting_identity(page: CurrentPage) -> Response:
    """Offer to link the account that has the waiting identity's address, or else ask for a name."""
    _require_provider(page)
    try:
        with page.database.read() as session:
            identity, _ = single_sign_on.waiting_identity(session, naming_secret(page))
            owner = single_sign_on.owner_of_address(session, identity)
    except NotFound:
        if page.caller:
            return redirect("/account")  # after Back, or in a second tab
        raise
    if owner:
        here = page.link("/signin/sso/link")
        return page.render("account/link.html", owner=owner, here=here)
    return page.render("account/choose_name.html", taken=shortened(printable(identity.name), 64))


@router.post("/link")
@refused_on(show_waiting_identity)
def accept_link(page: CurrentPage) -> Response:
    _require_provider(page)
    with page.database.write(changes_pages=False) as session:
        single_sign_on.link_waiting_identity(session, page.user, naming_secret(page))
    return redirect(next_page(page, "/account?done=linked"))


@router.post("/name")
@refused_on(show_waiting_identity)
def take_name(page: CurrentPage) -> Response:
    with page.database.write(changes_pages=False) as session:
        started = single_sign_on.sign_up_as(session, naming_secret(page), page.typed("name"))
    return signed_in(page, started, return_url_of(page).path)


def _require_provider(page: Page) -> None:
    if not page.site.settings.oidc_issuer:
        raise NotFound("This site has no single sign-on.")


def _state(browser: str, attempt: str, user_id: int) -> str:
    """Return a state that only this browser can make, and only for who is signed in there now."""
    return f"{attempt}.{derived_secret(browser, f'state {attempt} {user_id}')}"


def _is_own(page: Page, state: str, user_id: int) -> bool:
    expected = _state(_browser(page), state.partition(".")[0], user_id)
    return hmac.compare_digest(digest(state), digest(expected))


def _browser(page: Page) -> str:
    """Return the browser's secret or, without its cookie, one that matches nothing."""
    return read_cookie(page.request, FORM_COOKIE) or new_secret()


def naming_secret(page: Page) -> str:
    """Return the secret under which this browser's sign-on waits for a name or a link."""
    return derived_secret(_browser(page), "naming")
