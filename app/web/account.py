"""A user's tokens, password and team."""

from fastapi import APIRouter, Response

from ..accounts import links, sign_ins, teams, tokens
from ..errors import Refusal
from ..http.lanes import in_lane
from ..submissions.merging import invited_team, join_team
from .page import CurrentPage, Page, redirect

router = APIRouter()


@router.get("/account")
def show_account(page: CurrentPage) -> Response:
    return _account_page(page)


@router.post("/account/tokens")
def create_token(page: CurrentPage) -> Response:
    user = page.user
    with page.database.write(changes_pages=False) as session:
        token = tokens.create_token(session, user.user_id, page.typed("label"))
    return _account_page(page, new_token=token)


@router.post("/account/tokens/{id}/revoke")
def revoke_token(id: int, page: CurrentPage) -> Response:
    user = page.user
    with page.database.write(changes_pages=False) as session:
        tokens.revoke_token(session, user.user_id, id)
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
    user = page.user
    with page.database.write(changes_pages=False) as session:
        link = links.team_link(session, user.team_id)
    return _account_page(page, invitation=page.site.settings.url + link)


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


def _account_page(
    page: Page,
    refusal: Refusal | None = None,
    new_token: str | None = None,
    invitation: str | None = None,
) -> Response:
    user = page.user
    with page.database.read() as session:
        own_tokens = tokens.tokens_of(session, user.user_id)
        members = teams.members(session, user.team_id)
    return page.render(
        "account.html",
        refusal,
        tokens=own_tokens,
        members=[member.name for member in members],
        new_token=new_token,
        invitation=invitation,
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
