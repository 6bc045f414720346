"""Leaving a team, removing a member, and handing the lead over."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from ..accounts.callers import Caller, current
from ..accounts.enrolments import benchmarks_entered, enrol, entrants_of_teams, withdraw_enrolments
from ..accounts.links import live_team_link, revoke_team_link
from ..accounts.teams import add_member, create_team, members, own_team, teams_of
from ..benchmarks.model import Benchmark
from ..benchmarks.store import all_benchmarks
from ..core.errors import Conflict, NotFound
from ..core.text import counted, listed
from ..db.account_tables import Enrolment, Membership, MergeRequest
from ..db.base import now
from ..db.tables import Submission, Team, User
from ..leaderboard.entries import count_where
from ..submissions.abandoned import contending, withdraw_abandoned
from ..submissions.rules.registration import has_room
from .shared import entered_by, quota_lost, quotas_of, team_to_lead, tell_of_departure, tell_team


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
    for benchmark in entered:
        if other := _next_team(session, caller.user_id, team.id, benchmark):
            effects.append(f'You go on in {benchmark.spec.title} with "{other.name}".')
    effects += _effects_on_finals(session, caller.user_id, team.id)
    if others:
        effects.append(
            f"Its captain is then {others[0].name}. To come back, you need a new invitation."
        )
        effects += ["The team's invitation link ends."] * bool(live_team_link(session, team.id))
    elif benchmarks_entered(session, team.id):
        effects.append("You are its last member, so nobody can come back to it.")
    else:
        effects.append("It has no entries and no other member, so it is dissolved.")
    if team.id == caller.default_team_id:
        effects.append("Your default team becomes one of your own.")
    return effects


def leave_team(session: Session, caller: Caller, team_id: int) -> None:
    caller = current(session, caller)
    team = _team_to_leave(session, caller, team_id)
    tell_of_departure(session, caller, team, "leave team", f'{caller.name} left "{team.name}".')
    take_out(session, caller, session.get_one(User, caller.user_id), team)


def member_to_lead(session: Session, caller: Caller, team_id: int, name: str) -> tuple[Team, User]:
    team = team_to_lead(session, caller, team_id)
    others = (each for each in members(session, team.id) if each.id != caller.user_id)
    if member := next((each for each in others if each.name == name), None):
        return team, member
    raise NotFound(f'No other member of "{team.name}" has this name. They may have left.')


def effects_of_removing(session: Session, team: Team, member: User) -> list[str]:
    return [
        f"{member.name} no longer sees the team's private entries, or submits for it.",
        "The team keeps all its entries, and gets no quota back for them. What it has spent "
        f"counts against {member.name} too.",
        *_effects_on_finals(session, member.id, team.id),
        "The team's invitation link ends.",
    ]


def remove_member(session: Session, actor: Caller, team: Team, member: User) -> None:
    remover = actor.name if actor.user_id else "An admin"
    sentence = f'{remover} removed {member.name} from "{team.name}".'
    tell_of_departure(session, actor, team, "remove member", sentence)
    take_out(session, actor, member, team)


def hand_over(session: Session, caller: Caller, team: Team, member: User) -> None:
    if member.disabled:
        raise Conflict(f"{member.name} is blocked, and cannot lead a team.")
    everyone = update(Membership).filter_by(team_id=team.id)
    session.connection().execute(everyone.values(is_captain=Membership.user_id == member.id))
    session.execute(delete(MergeRequest).filter_by(team_id=team.id))
    sentence = f'{caller.name} made {member.name} the captain of "{team.name}".'
    tell_team(session, caller, team, "change captain", sentence)


def take_out(session: Session, actor: Caller, user: User, team: Team) -> None:
    at, entered = now(), _entered_with(session, user.id, team.id)
    onward = [(each, _next_team(session, user.id, team.id, each)) for each in entered]
    had = {each.id: quotas_of(session, each, other.id, at) for each, other in onward if other}
    end_membership(session, user.id, team.id)
    if user.team_id == team.id:
        user.team_id = _team_of_one(session, user).id
        session.flush()
    for benchmark, next_team in onward:
        withdraw_abandoned(session, user.id, benchmark)
        after = quotas_of(session, benchmark, next_team.id, at) if next_team else {}
        if next_team and (lost := quota_lost(benchmark, had[benchmark.id], after)):
            sentence = f'{user.name} goes on with "{next_team.name}", and brings what they spent.'
            tell_team(session, actor, next_team, "enter with team", " ".join([sentence, *lost]))
        # Where their other teams are full, they must not count as one more in any.
        if next_team or _others_in(session, user.id, team.id, benchmark):
            enrol(session, user.id, benchmark.id, (next_team or _team_of_one(session, user)).id)
    dissolve_if_empty(session, team.id)


def end_membership(session: Session, user_id: int, team_id: int) -> None:
    withdraw_enrolments(session, user_id, team_id)
    session.execute(delete(Membership).filter_by(team_id=team_id, user_id=user_id))
    session.execute(delete(MergeRequest).filter_by(team_id=team_id))  # they may be in its host
    revoke_team_link(session, team_id)  # or they could walk straight back in


def dissolve_if_empty(session: Session, team_id: int) -> None:
    if not members(session, team_id):
        session.execute(delete(MergeRequest).filter_by(host_id=team_id))
        if not benchmarks_entered(session, team_id):
            session.execute(delete(Team).filter_by(id=team_id))


def can_leave(session: Session, user_id: int, team_id: int) -> bool:
    """Tell whether the user can leave the team.

    They cannot leave their only team while it is unused: they would get another just like it.
    """
    has_others = len(teams_of(session, user_id)) > 1 or len(members(session, team_id)) > 1
    return has_others or bool(benchmarks_entered(session, team_id))


def _team_to_leave(session: Session, caller: Caller, team_id: int) -> Team:
    team = own_team(session, caller.user_id, team_id)
    if not can_leave(session, caller.user_id, team.id):
        raise Conflict("This is your only team, and you are alone in it. You can rename it.")
    return team


def _team_of_one(session: Session, user: User) -> Team:
    """Find or make a team of the user alone, since others would see their next private entry."""
    alone = (each for each in teams_of(session, user.id) if len(members(session, each.id)) == 1)
    if (own := next(alone, None)) is None:
        add_member(session, (own := create_team(session, user.name)).id, user.id)
    return own


def _entered_with(session: Session, user_id: int, team_id: int) -> list[Benchmark]:
    own = set(
        session.scalars(select(Enrolment.benchmark_id).filter_by(user_id=user_id, team_id=team_id))
    )
    return [each for each in all_benchmarks(session) if each.id in own]


def _others_in(session: Session, user_id: int, team_id: int, benchmark: Benchmark) -> list[Team]:
    """Return the user's other teams that have entered the benchmark."""
    others = (each for each in teams_of(session, user_id) if each.id != team_id)
    return [each for each in others if benchmark.id in benchmarks_entered(session, each.id)]


def _next_team(session: Session, user_id: int, team_id: int, benchmark: Benchmark) -> Team | None:
    others = _others_in(session, user_id, team_id, benchmark)
    return next((each for each in others if has_room(session, benchmark, each.id, user_id)), None)


def _effects_on_finals(session: Session, user_id: int, team_id: int) -> list[str]:
    own = _entered_with(session, user_id, team_id)
    last = [each for each in own if entrants_of_teams(session, [team_id], each.id) == {user_id}]
    count = count_where(session, contending(last) & (Submission.team_id == team_id))
    entries = counted(count, "entry", "entries")
    return [
        f"That withdraws {entries} from open contests, where nobody goes on. To take entries to "
        "another team, merge the two instead."
    ] * bool(count)
