"""Tokens, the password, the second factor, unlinking single sign-on, and deleting the account."""

import segno
from fastapi import APIRouter, Response
from markupsafe import Markup
from sqlalchemy.orm import Session

from ... import audit
from ...accounts import passwords, second_factor, tokens, unlinking
from ...accounts.callers import Caller, require_fresh_sign_in, require_second_factor
from ...accounts.secrets import FormNonce, digest, new_secret
from ...core.errors import Refusal
from ...db.account_tables import SecondFactor
from ...http.concurrency import limit_concurrency
from ...http.cookies import SIGN_IN_COOKIE, read_cookie
from ...organising.people import deletion
from ..page import CurrentPage, Page, redirect, refused_on
from .acts import ASK_AND_ACT, Act, ask_then_act
from .overview import account_page, form_nonce_of, redirect_with_nonce
from .return_urls import signed_in, signed_out

_FACTOR_PAGE = "/account/second-factor"

router = APIRouter(prefix="/account")


@router.post("/tokens")
def create_token(page: CurrentPage) -> Response:
    user, nonce, label = page.user, page.typed("nonce"), page.typed("label")
    organises, days = page.typed("organiser") == "true", tokens.checked_days(page.typed("expires"))
    if organises:
        require_second_factor(user)
    # The same form with another label, as after Back, asks for another token.
    form_nonce = form_nonce_of(page, nonce and digest(f"{nonce} {organises} {days} {label}"))
    with page.database.write(changes_pages=False) as session:
        token = tokens.create_token(
            session, user.user_id, label, form_nonce, for_organising=organises, days=days
        )
    return redirect_with_nonce(form_nonce) if form_nonce else account_page(page, new_token=token)


@router.post("/tokens/{id}/revoke")
def revoke_token(id: int, page: CurrentPage) -> Response:
    user = page.user
    with page.database.write(changes_pages=False) as session:
        tokens.revoke_token(session, user.user_id, id, page.typed("stamp"))
    return redirect("/account?done=revoked")


@router.post("/password")
@limit_concurrency("passwords")
@refused_on(account_page)
def change_password(page: CurrentPage) -> Response:
    user, typed = page.user, (page.typed("current"), page.typed("password"))
    started = passwords.change_password(page.database, page.site.settings, user, *typed)
    return signed_in(page, started, "/account?done=password")


@router.get("/second-factor")
def show_second_factor(page: CurrentPage, made: str = "") -> Response:
    form_nonce = _form_nonce(page, made or page.typed("nonce"))
    with page.database.read() as session:
        factor = session.get(SecondFactor, page.user.user_id)
    key = second_factor.key_for(form_nonce)
    address = second_factor.address_for_app(key, page.user.name, page.site.settings.site_name)
    return page.render(
        "account/second_factor.html",
        factor=factor,
        codes=factor and second_factor.recovery_codes_for(factor, form_nonce),
        nonce=new_secret() if factor else form_nonce.nonce,
        key=key,
        address=address,
        picture=Markup(segno.make(address).svg_inline(scale=4, light="#fff", title="QR code")),
    )


@router.post("/second-factor")
@refused_on(show_second_factor)
def turn_on(page: CurrentPage) -> Response:
    user, form_nonce = page.user, _form_nonce(page, page.typed("nonce"))
    with page.database.write(changes_pages=False) as session:
        if second_factor.turn_on(session, user, form_nonce, page.typed("code")):
            audit.record(session, user, "turn second factor on")
    return redirect_with_nonce(form_nonce, _FACTOR_PAGE)


@router.post("/second-factor/recovery-codes")
@refused_on(show_second_factor)
def renew_recovery_codes(page: CurrentPage) -> Response:
    user, form_nonce = page.user, _form_nonce(page, page.typed("nonce"))
    with page.database.write(changes_pages=False) as session:
        second_factor.renew_recovery_codes(session, user, form_nonce)
    return redirect_with_nonce(form_nonce, _FACTOR_PAGE)


@router.api_route("/second-factor/off", methods=ASK_AND_ACT)
def turn_off(page: CurrentPage) -> Response:
    def plan(session: Session, user: Caller) -> Act:
        def run() -> None:
            if second_factor.turn_off(session, user.user_id):
                audit.record(session, user, "turn second factor off")

        require_fresh_sign_in(user)
        effects = ["You sign in without a code, and your recovery codes end."]
        if user.has_role and page.site.settings.second_factor == "required":
            effects.append("Until you set up another, you cannot organise or administer anything.")
        return Act("Turn the second factor off?", effects, "Turn it off", run)

    return ask_then_act(page, "saved", plan)


@router.api_route("/unlink", methods=ASK_AND_ACT)
def unlink_sign_on(page: CurrentPage) -> Response:
    def plan(session: Session, user: Caller) -> Act:
        def run() -> None:
            unlinking.unlink_own(session, user, read_cookie(page.request, SIGN_IN_COOKIE) or "")
            audit.record(session, user, "unlink single sign-on", user.name)

        effects = unlinking.effects_of_unlinking(session, user)
        return Act(f"Unlink {page.site.settings.oidc_name}?", effects, "Unlink it", run)

    return ask_then_act(page, "saved", plan)


@router.get("/delete")
def show_deletion(page: CurrentPage) -> Response:
    user = page.user
    try:
        with page.database.read() as session:
            effects = deletion.effects_of_deleting(session, user)
    except Refusal as obstacle:
        effects, page.refusal = [], obstacle
    return page.render("account/delete.html", effects=effects)


@router.post("/delete")
@refused_on(show_deletion)
def delete_account(page: CurrentPage) -> Response:
    user = page.user
    with page.database.write() as session:
        deletion.delete_own_account(session, user, page.typed("name"))
    return signed_out(page, "/signin?deleted=true")


def _form_nonce(page: Page, nonce: str) -> FormNonce:
    page.require_user()
    form_nonce = form_nonce_of(page, nonce or new_secret())
    assert form_nonce  # since they are signed in
    return form_nonce
