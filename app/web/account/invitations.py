"""Following a team's invitation: alone, or as a captain with one's whole team."""

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from ...accounts.callers import Caller
from ...accounts.teams import is_captain, teams_of
from ...core.errors import Refusal
from ...db.tables import Team
from ...teams import joining, merging
from ...teams.shared import team_to_lead
from ..page import CurrentPage, Page, redirect, refused_on
from .acts import ASK_AND_ACT, Act, ask_then_act
from .return_urls import remember_return_url

router = APIRouter(prefix="/join/{secret}")


def _invitation_page(page: Page, secret: str) -> Response:
    user, effects, obstacle = page.user, [], None
    with page.database.read() as session:
        team, own = joining.invited_team(session, secret), teams_of(session, user.user_id)
        spare = joining.spare_team(session, user)
        led = [t for t in own if t not in (team, spare) and is_captain(session, user.user_id, t.id)]
        try:
            effects = [] if team in own else joining.effects_of_joining(session, user, team)
        except Refusal as error:
            obstacle = error
    return page.render(
        "account/join.html",
        team=team,
        effects=effects,
        obstacle=obstacle,
        led=led,
        spare=spare,
    )


@router.get("")
def show_invitation(secret: str, page: CurrentPage) -> Response:
    if page.caller:
        return _invitation_page(page, secret)
    with page.database.read() as session:
        team = joining.invited_team(session, secret)
    return remember_return_url(
        page, page.render("account/join.html", team=team), page.request.url.path
    )


@router.post("")
@refused_on(_invitation_page)
def accept_invitation(secret: str, page: CurrentPage) -> Response:
    user = page.user
    with page.database.write() as session:
        joining.join_team(session, user, secret, page.typed("default") != "false")
    return redirect("/account?done=joined")


@router.api_route("/merge/{id}", methods=ASK_AND_ACT)
def ask_to_merge(secret: str, id: int, page: CurrentPage) -> Response:
    def plan(session: Session, user: Caller) -> Act:
        return plan_to_ask(session, user, id, joining.invited_team(session, secret))

    return ask_then_act(page, "asked", plan)


def plan_to_ask(session: Session, user: Caller, team_id: int, host: Team) -> Act:
    team = team_to_lead(session, user, team_id)
    waits = "Nothing changes until their captain agrees. Until then, any of you can stop it."
    return Act(
        f'Ask to merge "{team.name}" into "{host.name}"?',
        [*merging.effects_of_merging(session, team, host), waits],
        "Ask to merge",
        lambda: merging.ask_to_merge(session, user, team_id, host),
    )
