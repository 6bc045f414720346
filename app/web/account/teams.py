"""Acts on one's own teams."""

from collections.abc import Callable

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from ...accounts import teams
from ...accounts.callers import Caller
from ...db.tables import Team
from ...teams import joining, leaving, merging, naming
from ...teams.shared import team_to_lead
from ..page import CurrentPage, Page, refused_on
from .acts import ASK_AND_ACT, Act, act_now, ask_then_act
from .invitations import plan_to_ask
from .overview import account_page, form_nonce_of, redirect_with_nonce

router = APIRouter(prefix="/account")


@router.post("/team")
def rename_team(page: CurrentPage) -> Response:
    team_id, name = _chosen_team(page), page.typed("team")
    return act_now(page, "saved", lambda db, user: naming.rename(db, user, team_id, name))


@router.post("/team/invitation")
@refused_on(account_page)
def invite_to_team(page: CurrentPage) -> Response:
    user, form_nonce = page.user, form_nonce_of(page, page.typed("nonce"))
    with page.database.write(changes_pages=False) as session:
        link = joining.invite(session, user, _chosen_team(page), form_nonce)
    return redirect_with_nonce(form_nonce) if form_nonce else account_page(page, link=link)


@router.post("/teams")
def start_team(page: CurrentPage) -> Response:
    def start(session: Session, user: Caller) -> None:
        team = teams.start_team(session, user.user_id, page.typed("new_team"))
        teams.make_default(session, user.user_id, team.id)

    return act_now(page, "founded", start)


@router.post("/teams/{id}/default")
def make_default(id: int, page: CurrentPage) -> Response:
    return act_now(page, "saved", lambda db, user: teams.make_default(db, user.user_id, id))


@router.post("/teams/{id}/invitation/cancel")
def cancel_invitation(id: int, page: CurrentPage) -> Response:
    return act_now(page, "uninvited", lambda db, user: joining.cancel_invitation(db, user, id))


@router.api_route("/teams/{id}/leave", methods=ASK_AND_ACT)
def leave_team(id: int, page: CurrentPage) -> Response:
    def plan(session: Session, user: Caller) -> Act:
        effects = leaving.effects_of_leaving(session, user, id)
        question = f'Leave "{teams.own_team(session, user.user_id, id).name}"?'
        return Act(
            question, effects, "Leave the team", lambda: leaving.leave_team(session, user, id)
        )

    return ask_then_act(page, "left", plan)


@router.api_route("/teams/{id}/remove", methods=ASK_AND_ACT)
def remove_member(id: int, page: CurrentPage, name: str = "") -> Response:
    def plan(session: Session, user: Caller) -> Act:
        team, member = leaving.member_to_lead(session, user, id, name)
        return Act(
            f'Remove {member.name} from "{team.name}"?',
            leaving.effects_of_removing(session, team, member),
            "Remove",
            lambda: leaving.remove_member(session, user, team, member),
        )

    return ask_then_act(page, "removed", plan)


@router.api_route("/teams/{id}/captain", methods=ASK_AND_ACT)
def hand_over(id: int, page: CurrentPage, name: str = "") -> Response:
    def plan(session: Session, user: Caller) -> Act:
        team, member = leaving.member_to_lead(session, user, id, name)
        return Act(
            f'Make {member.name} the captain of "{team.name}"?',
            [f"{member.name} can then remove members, you too, and agree to a merge. You cannot."],
            "Hand over",
            lambda: leaving.hand_over(session, user, team, member),
        )

    return ask_then_act(page, "saved", plan)


@router.api_route("/teams/{id}/merge-into/{other}", methods=ASK_AND_ACT)
def merge_into_own_team(id: int, other: int, page: CurrentPage) -> Response:
    """Merge two of the caller's teams, which takes no link, and no request if they lead both."""

    def plan(session: Session, user: Caller) -> Act:
        host = teams.own_team(session, user.user_id, other)
        if not leads_both:
            return plan_to_ask(session, user, id, host)

        def merge() -> None:
            merging.ask_to_merge(session, user, id, host)
            merging.accept_merge(session, user, host.id, id)

        return _merging(session, team_to_lead(session, user, id), host, merge)

    with page.database.read() as session:
        own = {each.id for each in teams.teams_of(session, page.user.user_id)}
        leads_both = other in own and teams.is_captain(session, page.user.user_id, other)
    return ask_then_act(page, "merged" if leads_both else "asked", plan)


@router.api_route("/teams/{id}/merges/{other}", methods=ASK_AND_ACT)
def accept_merge(id: int, other: int, page: CurrentPage) -> Response:
    def plan(session: Session, user: Caller) -> Act:
        team, host = merging.find_request(session, user, id, other)
        return _merging(session, team, host, lambda: merging.accept_merge(session, user, id, other))

    return ask_then_act(page, "merged", plan)


@router.post("/teams/{id}/merges/{other}/stop")
def stop_merge(id: int, other: int, page: CurrentPage) -> Response:
    return act_now(page, "unmerged", lambda db, user: merging.drop_request(db, user, id, other))


def _merging(session: Session, team: Team, host: Team, run: Callable[[], None]) -> Act:
    effects = merging.effects_of_merging(session, team, host)
    return Act(f'Merge "{team.name}" into "{host.name}"?', effects, "Merge the teams", run)


def _chosen_team(page: Page) -> int:
    typed = page.typed("id")[:18]
    return int(typed) if typed.isdecimal() else page.user.default_team_id
