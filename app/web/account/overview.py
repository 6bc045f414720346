"""The account page, which every form on it comes back to."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from ... import audit
from ...accounts import links, teams, tokens
from ...accounts.callers import Caller
from ...accounts.secrets import FormNonce, new_secret
from ...accounts.single_sign_on import is_linked
from ...benchmarks.model import Benchmark
from ...db.account_tables import SecondFactor
from ...db.base import now
from ...db.tables import AuditEvent, Link, Team, User
from ...http.cookies import SIGN_IN_COOKIE, read_cookie
from ...teams.leaving import can_leave
from ...teams.merging import merge_requests
from ...teams.shared import entered_by
from ..page import CurrentPage, Page, redirect

_EVENTS_SHOWN = 20

router = APIRouter()


@dataclass(frozen=True)
class TeamCard:
    team: Team
    members: Sequence[User]
    entered: list[Benchmark]
    link: Link | None
    merges: list[tuple[Team, Team]]
    can_leave: bool
    history: Sequence[AuditEvent]


@router.get("/account")
def show_account(page: CurrentPage, made: str = "") -> Response:
    user, token, link = page.user, None, None
    if form_nonce := form_nonce_of(page, made):
        with page.database.read() as session:
            token = tokens.token_for(session, user.user_id, form_nonce)
            own = teams.teams_of(session, user.user_id)
            link = next(
                filter(None, (links.team_link_for(session, t.id, form_nonce) for t in own)), None
            )
    return account_page(page, new_token=token, link=link)


def form_nonce_of(page: Page, nonce: str) -> FormNonce | None:
    secret = read_cookie(page.request, SIGN_IN_COOKIE)
    return FormNonce(secret, nonce[:64]) if secret and nonce else None


def redirect_with_nonce(form_nonce: FormNonce, path: str = "/account") -> Response:
    """Redirect to a page that can be reloaded without sending the form again."""
    return redirect(f"{path}?{urlencode({'made': form_nonce.nonce})}")


def account_page(page: Page, new_token: str | None = None, link: str | None = None) -> Response:
    caller = page.user
    with page.database.read() as session:
        own = teams.teams_of(session, caller.user_id)
        return page.render(
            "account/account.html",
            user=session.get_one(User, caller.user_id),
            tokens=tokens.tokens_of(session, caller.user_id),
            cards=[_card(session, caller, team) for team in own],
            second_factor=session.get(SecondFactor, caller.user_id),
            is_linked=is_linked(session, caller.user_id),
            new_token=new_token,
            invitation=link and page.site.settings.url + link,
            token_stamp=tokens.token_stamp,
            new_nonce=new_secret,
            link_days=links.LINK_LIFETIME.days,
            now=now(),
        )


def _card(session: Session, caller: Caller, team: Team) -> TeamCard:
    return TeamCard(
        team,
        teams.members(session, team.id),
        entered_by(session, caller, team.id),
        links.live_team_link(session, team.id),
        merge_requests(session, team.id),
        can_leave(session, caller.user_id, team.id),
        audit.latest_of_team(session, team.id, _EVENTS_SHOWN),
    )
