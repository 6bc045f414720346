"""Leaving a team, removing a member, and handing the lead over."""

from sqlalchemy import ColumnElement, delete, update
from sqlalchemy.orm import Session

from ..accounts.callers import Caller, current
from ..accounts.enrolments import benchmarks_entered, enrol_members, withdraw_enrolments
from ..accounts.links import revoke_team_link
from ..accounts.teams import add_member, create_team, members, own_team, teams_of
from ..benchmarks.store import all_benchmarks
from ..db.account_tables import Membership, MergeRequest
from ..db.tables import Submission, Team, User
from ..errors import Conflict, NotFound
from ..leaderboard.entries import count_where
from ..text import counted, listed
from .shared import entered_by, team_to_lead, tell_team


def effects_of_leaving(session: Session, caller: Caller, team_id: int) -> list[str]:
    team = _team_to_leave(session, caller, team_id)
    others = [each for each in members(session, team.id) if each.id != caller.user_id]
    entered = [
        each
        for each in entered_by(session, caller, team.id)
        if caller.entered.get(each.id) == team.id
    ]
    effects = []
    if entered:
        titles = listed(each.spec.title for each in entered)
        effects += [
            "Its entries stay with the team. You no longer see the private ones, or edit any.",
            f"What it has spent in {titles} still counts against your quota, in any team.",
        ]
    for other in (each for each in teams_of(session, caller.user_id) if each.id != team.id):
        taken = [each for each in entered if each.id in benchmarks_entered(session, other.id)]
        entered = [each for each in entered if each not in taken]
        effects += [f'You go on in {each.spec.title} with "{other.name}".' for each in taken]
    if others:
        effects.append(
            f"Its captain is then {others[0].name}. To come back, you need a new invitation."
        )
    elif benchmarks_entered(session, team.id):
        effects.append("You are its last member, so nobody can come back to it.")
        if count := count_where(session, _contending(session, team.id)):
            entries = counted(count, "entry", "entries")
            effects.append(f"That withdraws {entries} from contests that are still open.")
    else:
        effects.append("It has no entries and no other member, so it is dissolved.")
    if team.id == caller.default_team_id:
        effects.append("Your default team becomes one of your own.")
    return effects


def leave_team(session: Session, caller: Caller, team_id: int) -> None:
    caller = current(session, caller)
    team = _team_to_leave(session, caller, team_id)
    if len(members(session, team.id)) == 1:
        # Or one person could leave a final behind in each of several teams.
        contending = update(Submission).where(_contending(session, team.id))
        session.connection().execute(contending.values(withdrawn=True))
    tell_team(session, caller, team, "leave team", f'{caller.name} left "{team.name}".')
    take_out(session, session.get_one(User, caller.user_id), team)


def member_to_lead(session: Session, caller: Caller, team_id: int, name: str) -> tuple[Team, User]:
    team = team_to_lead(session, caller, team_id)
    others = (each for each in members(session, team.id) if each.id != caller.user_id)
    if member := next((each for each in others if each.name == name), None):
        return team, member
    raise NotFound(f'No other member of "{team.name}" has this name. They may have left.')


def effects_of_removing(member: User) -> list[str]:
    return [
        f"{member.name} no longer sees the team's private entries, or submits for it.",
        "The team keeps all its entries, and gets no quota back for them. What it has spent "
        f"counts against {member.name} too.",
        "The team's invitation link ends.",
    ]


def remove_member(session: Session, actor: Caller, team: Team, member: User) -> None:
    remover = actor.name if actor.user_id else "An admin"
    sentence = f'{remover} removed {member.name} from "{team.name}".'
    tell_team(session, actor, team, "remove member", sentence)
    take_out(session, member, team)


def hand_over(session: Session, caller: Caller, team: Team, member: User) -> None:
    if member.disabled:
        raise Conflict(f"{member.name} is blocked, and cannot lead a team.")
    everyone = update(Membership).filter_by(team_id=team.id)
    session.connection().execute(everyone.values(is_captain=Membership.user_id == member.id))
    session.execute(delete(MergeRequest).filter_by(team_id=team.id))
    sentence = f'{caller.name} made {member.name} the captain of "{team.name}".'
    tell_team(session, caller, team, "change captain", sentence)


def take_out(session: Session, user: User, team: Team) -> None:
    end_membership(session, user.id, team.id)
    if user.team_id == team.id:
        # Never one with others in it, who would see their next private entry.
        alone = (each for each in teams_of(session, user.id) if len(members(session, each.id)) == 1)
        if (own := next(alone, None)) is None:
            add_member(session, (own := create_team(session, user.name)).id, user.id)
        user.team_id = own.id
        session.flush()
    for each in teams_of(session, user.id):
        enrol_members(session, each.id)
    dissolve_if_empty(session, team.id)


def end_membership(session: Session, user_id: int, team_id: int) -> None:
    withdraw_enrolments(session, user_id, team_id)
    for table in (Membership, MergeRequest):
        session.execute(delete(table).filter_by(team_id=team_id, user_id=user_id))
    revoke_team_link(session, team_id)  # or they could walk straight back in


def dissolve_if_empty(session: Session, team_id: int) -> None:
    if not members(session, team_id):
        session.execute(delete(MergeRequest).filter_by(host_id=team_id))
        if not benchmarks_entered(session, team_id):
            session.execute(delete(Team).filter_by(id=team_id))


def can_leave(session: Session, user_id: int, team_id: int) -> bool:
    """Not their only team while it is unused, since they would get another just like it."""
    has_others = len(teams_of(session, user_id)) > 1 or len(members(session, team_id)) > 1
    return has_others or bool(benchmarks_entered(session, team_id))


def _team_to_leave(session: Session, caller: Caller, team_id: int) -> Team:
    team = own_team(session, caller.user_id, team_id)
    if not can_leave(session, caller.user_id, team.id):
        raise Conflict("This is your only team, and you are alone in it. You can rename it.")
    return team


def _contending(session: Session, team_id: int) -> ColumnElement[bool]:
    phases = (phase for each in all_benchmarks(session) for phase in each.phases)
    open_ones = [phase.id for phase in phases if phase.has_finals and not phase.is_over()]
    return (
        (Submission.team_id == team_id) & Submission.phase_id.in_(open_ones) & ~Submission.withdrawn
    )
