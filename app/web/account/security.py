"""Tokens, the password, the second factor, and deleting the account."""

import segno
from fastapi import APIRouter, Response
from markupsafe import Markup
from sqlalchemy.orm import Session

from ... import audit
from ...accounts import passwords, second_factor, tokens
from ...accounts.callers import Caller, require_fresh_sign_in, require_second_factor
from ...accounts.secrets import Receipt, digest, new_secret
from ...db.account_tables import SecondFactor
from ...errors import Refusal
from ...http.lanes import in_lane
from ...organising import deletion
from ..page import CurrentPage, Page, redirect
from .acts import ASK_AND_ACT, Act, ask_then_act
from .errands import signed_in, signed_out
from .overview import account_page, receipt_of, to_receipt

_FACTOR_PAGE = "/account/second-factor"

router = APIRouter(prefix="/account")


@router.post("/tokens")
def create_token(page: CurrentPage) -> Response:
    user, nonce, label = page.user, page.typed("nonce"), page.typed("label")
    organises, days = page.typed("organiser") == "true", tokens.checked_days(page.typed("expires"))
    if organises:
        require_second_factor(user)
    # The same form with another label, as after Back, asks for another token.
    receipt = receipt_of(page, nonce and digest(f"{nonce} {organises} {days} {label}"))
    with page.database.write(changes_pages=False) as session:
        token = tokens.create_token(
            session, user.user_id, label, receipt, for_organising=organises, days=days
        )
    return to_receipt(receipt) if receipt else account_page(page, new_token=token)


@router.post("/tokens/{id}/revoke")
def revoke_token(id: int, page: CurrentPage) -> Response:
    user = page.user
    with page.database.write(changes_pages=False) as session:
        tokens.revoke_token(session, user.user_id, id, page.typed("stamp"))
    return redirect("/account?done=revoked")


@router.post("/password")
@in_lane("passwords")
def change_password(page: CurrentPage) -> Response:
    user, typed = page.user, (page.typed("current"), page.typed("password"))
    try:
        started = passwords.change_password(page.database, page.site.settings, user, *typed)
    except Refusal as refusal:
        return account_page(page, refusal)
    return signed_in(page, started, "/account?done=password")


@router.get("/second-factor")
def show_second_factor(page: CurrentPage, made: str = "") -> Response:
    return _factor_page(page, _receipt(page, made))


@router.post("/second-factor")
def turn_on(page: CurrentPage) -> Response:
    user, receipt = page.user, _receipt(page, page.typed("nonce"))
    try:
        with page.database.write(changes_pages=False) as session:
            if second_factor.turn_on(session, user, receipt, page.typed("code")):
                audit.record(session, user, "turn second factor on")
    except Refusal as refusal:
        return _factor_page(page, receipt, refusal)
    return to_receipt(receipt, _FACTOR_PAGE)


@router.post("/second-factor/recovery-codes")
def renew_recovery_codes(page: CurrentPage) -> Response:
    user, receipt = page.user, _receipt(page, page.typed("nonce"))
    try:
        with page.database.write(changes_pages=False) as session:
            second_factor.renew_recovery_codes(session, user, receipt)
    except Refusal as refusal:
        return _factor_page(page, receipt, refusal)
    return to_receipt(receipt, _FACTOR_PAGE)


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


@router.get("/delete")
def show_deletion(page: CurrentPage) -> Response:
    return _deletion_page(page)


@router.post("/delete")
def delete_account(page: CurrentPage) -> Response:
    user = page.user
    try:
        with page.database.write() as session:
            deletion.delete_own_account(session, user, page.typed("name"))
    except Refusal as refusal:
        return _deletion_page(page, refusal)
    return signed_out(page, "/signin?deleted=true")


def _deletion_page(page: Page, refusal: Refusal | None = None) -> Response:
    user = page.user
    try:
        with page.database.read() as session:
            effects = deletion.effects_of_deleting(session, user)
    except Refusal as obstacle:
        effects, refusal = [], obstacle
    return page.render("account/delete.html", refusal, effects=effects)


def _receipt(page: Page, nonce: str) -> Receipt:
    page.require_user()
    receipt = receipt_of(page, nonce or new_secret())
    assert receipt  # since they are signed in
    return receipt


def _factor_page(page: Page, receipt: Receipt, refusal: Refusal | None = None) -> Response:
    with page.database.read() as session:
        factor = session.get(SecondFactor, page.user.user_id)
    key = second_factor.key_for(receipt)
    address = second_factor.address_for_app(key, page.user.name, page.site.settings.site_name)
    return page.render(
        "account/second_factor.html",
        refusal,
        factor=factor,
        codes=factor and second_factor.recovery_codes_for(factor, receipt),
        nonce=new_secret() if factor else receipt.nonce,
        key=key,
        address=address,
        picture=Markup(segno.make(address).svg_inline(scale=4, light="#fff", title="QR code")),
    )
