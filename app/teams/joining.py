"""Invitations. Following one moves nobody but the one who follows it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from .. import audit
from ..accounts import links
from ..accounts.callers import Caller, current
from ..accounts.enrolments import benchmarks_entered, carried_by, enrol_members, entrants_of_teams
from ..accounts.secrets import FormNonce
from ..accounts.teams import add_member, members, own_team, require_room_for_a_team, teams_of
from ..benchmarks.model import Benchmark
from ..benchmarks.store import all_benchmarks
from ..core.text import counted, listed
from ..db.base import now
from ..db.tables import PhaseRecord, QuotaGrant, Submission, Team, User
from ..leaderboard.entries import count_where
from .shared import entered_by, quota_lost, quotas_of, require_size_fits, tell_team


def invite(session: Session, caller: Caller, team_id: int, form_nonce: FormNonce | None) -> str:
    team = own_team(session, caller.user_id, team_id)
    if form_nonce and (earlier := links.team_link_for(session, team.id, form_nonce)):
        return earlier
    sentence = f'{caller.name} made an invitation to "{team.name}".'
    audit.record(session, caller, "invite to team", sentence, team_id=team.id)
    return links.team_link(session, team.id, caller.user_id, form_nonce)


def cancel_invitation(session: Session, caller: Caller, team_id: int) -> None:
    team = own_team(session, caller.user_id, team_id)
    if links.live_team_link(session, team.id):
        links.revoke_team_link(session, team.id)
        sentence = f'{caller.name} cancelled the invitation to "{team.name}".'
        audit.record(session, caller, "cancel invitation", sentence, team_id=team.id)


def invited_team(session: Session, link_secret: str) -> Team:
    return session.get_one(Team, links.find_link(session, "team", link_secret).team_id)


def effects_of_joining(session: Session, caller: Caller, team: Team) -> list[str]:
    """Say what joining the team does, or refuse if the caller cannot join."""
    _require_room(session, caller, team)
    names = listed(each.name for each in members(session, team.id))
    effects = [f"You join {names}. Nobody else moves with you, and no entry does."]
    hosts_own = entered_by(session, caller, team.id)
    for benchmark in all_benchmarks(session):
        title, phases = benchmark.spec.title, [phase.id for phase in benchmark.phases]
        carried = Submission.phase_id.in_(phases) & carried_by([caller.user_id])
        if other := _stays_with(session, caller, benchmark.id):
            effects.append(
                f'In {title} you stay with "{other.name}", and do not see the private entries of '
                "this team."
            )
            continue
        if benchmark in hosts_own:
            effects.append(
                f"You enter {title} with this team, and see its private entries. What it has "
                "spent counts against your quota, even after you leave."
            )
        if count := count_where(session, carried & (Submission.team_id != team.id)):
            entries = counted(count, "entry", "entries")
            effects.append(f"In {title}, {entries} of your earlier teams will count for this one.")
            effects += _cost(session, benchmark, team, caller)
    if spare := spare_team(session, caller):
        effects.append(f'Your own team "{spare.name}" has no entries, and is dissolved.')
    return effects


def join_team(session: Session, caller: Caller, link_secret: str, as_default: bool = True) -> None:
    team, caller = invited_team(session, link_secret), current(session, caller)
    if team in teams_of(session, caller.user_id):  # as it is at the second click of two
        return
    _require_room(session, caller, team)
    spare, sentence = spare_team(session, caller), f'{caller.name} joined "{team.name}".'
    if lost := _quotas_lost(session, caller, team):
        sentence += f" What they spent in earlier teams counts for it. {' '.join(lost)}"
    add_member(session, team.id, caller.user_id)
    if as_default or spare:
        session.get_one(User, caller.user_id).team_id = team.id
    if spare:
        session.flush()
        session.delete(spare)
        session.flush()
    for each in (team, *teams_of(session, caller.user_id)):
        enrol_members(session, each.id)
    tell_team(session, caller, team, "join team", sentence)


def spare_team(session: Session, caller: Caller) -> Team | None:
    """Return the team of one that came with the caller's account, if they never used it."""
    own, *others = teams_of(session, caller.user_id)
    is_used = (
        len(members(session, own.id)) > 1
        or benchmarks_entered(session, own.id)
        or links.live_team_link(session, own.id)
        or session.scalar(select(QuotaGrant.task).filter_by(team_id=own.id).limit(1)) is not None
    )
    return None if others or is_used else own


def _quotas_lost(session: Session, caller: Caller, team: Team) -> list[str]:
    """Say what their joining costs the team, in the benchmarks that it can know of."""
    carried = select(PhaseRecord.benchmark_id).join(Submission).where(carried_by([caller.user_id]))
    costly, entered = set(session.scalars(carried)), benchmarks_entered(session, team.id)
    return [
        sentence
        for each in all_benchmarks(session)
        if each.id in costly and not _stays_with(session, caller, each.id)
        if each.spec.listing == "public" or (each.spec.listing != "draft" and each.id in entered)
        for sentence in _cost(session, each, team, caller)
    ]


def _cost(session: Session, benchmark: Benchmark, team: Team, caller: Caller) -> list[str]:
    at = now()
    quotas = (quotas_of(session, benchmark, team.id, at, each) for each in (None, caller.user_id))
    return quota_lost(benchmark, *quotas)


def _stays_with(session: Session, caller: Caller, benchmark_id: int) -> Team | None:
    entered = caller.entered.get(benchmark_id)
    return session.get(Team, entered) if entered and not spare_team(session, caller) else None


def _require_room(session: Session, caller: Caller, team: Team) -> None:
    require_room_for_a_team(session, caller.user_id)
    entered = benchmarks_entered(session, team.id)
    for benchmark in all_benchmarks(session):
        is_entered = benchmark.id in entered and benchmark.spec.listing != "draft"
        if is_entered and not _stays_with(session, caller, benchmark.id):
            people = entrants_of_teams(session, [team.id], benchmark.id, caller.user_id)
            for phase in (each for each in benchmark.phases if not each.is_over()):
                require_size_fits(benchmark, phase, people)
    # A team that has entered nothing is held to the limits only if it could enter nothing.
    ahead = [
        (benchmark, phase)
        for benchmark in all_benchmarks(session)
        for phase in benchmark.phases
        if benchmark.spec.listing == "public" and not phase.is_over()
    ]
    if ahead and not entered and all(phase.rules.max_team_size for _, phase in ahead):
        widest = max(ahead, key=lambda each: each[1].rules.max_team_size or 0)
        require_size_fits(*widest, [caller.user_id, *(u.id for u in members(session, team.id))])
