"""One's address, and the links in mail that verify it or end notices."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from ...accounts import addresses
from ...accounts.links import find_link
from ...db.tables import User
from ..page import CurrentPage, Page, page_of, redirect, refused_on
from .acts import ASK_AND_ACT, act_now
from .overview import account_page

router = APIRouter()
one_click_router = APIRouter(include_in_schema=False)
"""Mail providers post here with no cookie or CSRF token (RFC 8058). The link is the proof."""


@router.post("/account/email")
@refused_on(account_page)
def change_address(page: CurrentPage) -> Response:
    addresses.change_address(page.database, page.site.settings, page.user, page.typed("email"))
    return redirect("/account?done=saved#mail")


@router.post("/account/notices")
def choose_notices(page: CurrentPage) -> Response:
    wants = page.typed("notices") == "true"
    return act_now(
        page, "saved", lambda db, user: addresses.set_wants_notices(db, user.user_id, wants)
    )


@router.api_route("/email/{secret}", methods=ASK_AND_ACT)
def verify_address(secret: str, page: CurrentPage) -> Response:
    """Verify an address. All but its owner must press a button, since mail scanners open links."""
    with page.database.read() as session:
        user, address, is_in_doubt = addresses.address_to_verify(session, secret, page.caller)
    is_owner = page.caller is not None and page.caller.user_id == user.id
    # An intruder could lead the owner to the link, so one that is in doubt shows its address first.
    if is_verifying := (is_owner and not is_in_doubt) or page.request.method == "POST":
        with page.database.write(changes_pages=False) as session:
            addresses.verify_address(session, secret, page.caller)
    if is_owner and is_verifying:
        return redirect("/account?done=verified")
    is_done = is_verifying or user.email == address
    return page.render("account/verify.html", name=user.name, address=address, is_done=is_done)


@one_click_router.api_route("/unsubscribe/{secret}", methods=ASK_AND_ACT)
def unsubscribe(secret: str, page: Annotated[Page, Depends(page_of)]) -> Response:
    with page.database.read() as session:
        user = session.get_one(User, find_link(session, "unsubscribe", secret).user_id)
    if is_sent := page.request.method == "POST":
        with page.database.write(changes_pages=False) as session:
            addresses.set_wants_notices(session, user.id, False)
    is_done = is_sent or not user.wants_notices
    return page.render("account/unsubscribe.html", name=user.name, is_done=is_done)
