"""A user's tokens, password and team."""

from urllib.parse import urlencode

from fastapi import APIRouter, Response

from ..accounts import links, sign_ins, teams, tokens
from ..accounts.secrets import Receipt, digest, new_secret
from ..errors import Refusal
from ..http.cookies import SIGN_IN_COOKIE, read_cookie
from ..http.lanes import in_lane
from ..submissions.merging import invited_team, join_team
from .page import CurrentPage, Page, redirect

router = APIRouter()


@router.get("/account")
def show_account(page: CurrentPage, made: str = "") -> Response:
    user, token, link = page.user, None, None
    if receipt := _receipt(page, made):
        with page.database.read() as session:
            token = tokens.token_for(session, user.user_id, receipt)
            link = links.team_link_for(session, user.team_id, receipt)
    return _account_page(page, new_token=token, link=link)


@router.post("/account/tokens")
def create_token(page: CurrentPage) -> Response:
    user, nonce, label = page.user, page.typed("nonce"), page.typed("label")
    organises = page.typed("organiser") == "true"
    # The same form with another label, as after Back, asks for another token.
    receipt = _receipt(page, nonce and digest(f"{nonce} {organises} {label}"))
    with page.database.write(changes_pages=False) as session:
        token = tokens.create_token(session, user.user_id, label, receipt, for_organising=organises)
    return _to_receipt(receipt) if receipt else _account_page(page, new_token=token)


@router.post("/account/tokens/{id}/revoke")
def revoke_token(id: int, page: CurrentPage) -> Response:
    user = page.user
    with page.database.write(changes_pages=False) as session:
        tokens.revoke_token(session, user.user_id, id, page.typed("stamp"))
    return redirect("/account?done=revoked")


@router.post("/account/password")
@in_lane("passwords")
def change_password(page: CurrentPage) -> Response:
    user, passwords = page.user, (page.typed("current"), page.typed("password"))
    try:
        secret = sign_ins.change_password(page.database, page.site.settings, user, *passwords)
    except Refusal as refusal:
        return _account_page(page, refusal)
    return page.redirect_signed_in("/account?done=password", secret)


@router.post("/account/team")
def rename_team(page: CurrentPage) -> Response:
    user = page.user
    try:
        with page.database.write() as session:
            teams.rename_team(session, user.team_id, page.typed("team"))
    except Refusal as refusal:
        return _account_page(page, refusal)
    return redirect("/account?done=saved")


@router.post("/account/team/invitation")
def invite_to_team(page: CurrentPage) -> Response:
    user, receipt = page.user, _receipt(page, page.typed("nonce"))
    with page.database.write(changes_pages=False) as session:
        link = links.team_link(session, user.team_id, receipt)
    return _to_receipt(receipt) if receipt else _account_page(page, link=link)


@router.get("/join/{secret}")
def show_invitation(secret: str, page: CurrentPage) -> Response:
    return _invitation_page(page, secret)


@router.post("/join/{secret}")
def accept_invitation(secret: str, page: CurrentPage) -> Response:
    user = page.user
    try:
        with page.database.write() as session:
            join_team(session, user, secret)
    except Refusal as refusal:
        return _invitation_page(page, secret, refusal)
    return redirect("/account?done=joined")


def _receipt(page: Page, nonce: str) -> Receipt | None:
    secret = read_cookie(page.request, SIGN_IN_COOKIE)
    return Receipt(secret, nonce[:64]) if secret and nonce else None


def _to_receipt(receipt: Receipt) -> Response:
    """A page that can be reloaded without sending the form again."""
    return redirect(f"/account?{urlencode({'made': receipt.nonce})}")


def _account_page(
    page: Page,
    refusal: Refusal | None = None,
    new_token: str | None = None,
    link: str | None = None,
) -> Response:
    user = page.user
    with page.database.read() as session:
        own_tokens = tokens.tokens_of(session, user.user_id)
        members = teams.members(session, user.team_id)
        has_link = links.live_team_link(session, user.team_id) is not None
    return page.render(
        "account.html",
        refusal,
        tokens=own_tokens,
        members=[member.name for member in members],
        new_token=new_token,
        invitation=link and page.site.settings.url + link,
        has_link=has_link,
        token_stamp=tokens.token_stamp,
        new_nonce=new_secret,
        link_days=links.LINK_LIFETIME.days,
    )


def _invitation_page(page: Page, secret: str, refusal: Refusal | None = None) -> Response:
    user = page.user
    with page.database.read() as session:
        team = invited_team(session, secret)
        hosts, joining = (
            [member.name for member in teams.members(session, each)]
            for each in (team.id, user.team_id)
        )
    return page.render("join.html", refusal, team=team, hosts=hosts, joining=joining)
