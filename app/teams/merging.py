"""Two teams become one, with their entries, if both captains agree and the rules allow it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..accounts.enrolments import benchmarks_entered, enrol_members, entrants_of_teams
from ..accounts.teams import is_captain, members, own_team
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import all_benchmarks
from ..core.errors import Conflict, NotFound
from ..core.text import listed, quoted
from ..db.account_tables import Enrolment, Membership, MergeRequest
from ..db.base import now
from ..db.tables import AuditEvent, QuotaGrant, Submission, Team, User
from ..leaderboard.finals import finals_of
from ..submissions.rules.quota import add_slots, limits_of, spent_together
from .shared import require_size_fits, team_to_lead, tell_team


def effects_of_merging(session: Session, team: Team, host: Team) -> list[str]:
    """Say what merging the team into the host does, or refuse if the rules forbid it."""
    _require_rules_allow(session, team.id, host.id)
    coming, hosts = ([each.name for each in members(session, t.id)] for t in (team, host))
    return [
        f'"{team.name}" ({listed(coming)}) becomes part of "{host.name}" ({listed(hosts)}), '
        f"whose captain stays {hosts[0]}.",
        "The members of both then share all entries, private ones too, and one quota, with what "
        "both teams have spent.",
        *_about_finals(session, team.id, host.id),
        "It cannot be undone.",
    ]


def ask_to_merge(session: Session, caller: Caller, team_id: int, host: Team) -> None:
    team = team_to_lead(session, caller, team_id)
    earlier = session.get(MergeRequest, team.id)
    if earlier and (earlier.host_id, earlier.user_id) == (host.id, caller.user_id):
        return
    _require_rules_allow(session, team.id, host.id)
    session.merge(MergeRequest(team_id=team.id, host_id=host.id, user_id=caller.user_id))
    for each in (team, host):
        sentence = f'{caller.name} asked to merge "{team.name}" into "{host.name}".'
        tell_team(session, caller, each, "ask to merge", sentence)


def merge_requests(session: Session, team_id: int) -> list[tuple[Team, Team]]:
    """Return the requests from and to the team, each as the asking team and its host.

    A request lapses with the captain who made it.
    """
    its_own = (MergeRequest.team_id == team_id) | (MergeRequest.host_id == team_id)
    return [
        (session.get_one(Team, each.team_id), session.get_one(Team, each.host_id))
        for each in session.scalars(select(MergeRequest).where(its_own)).all()
        if is_captain(session, each.user_id, each.team_id)
    ]


def find_request(session: Session, caller: Caller, host_id: int, team_id: int) -> tuple[Team, Team]:
    host = team_to_lead(session, caller, host_id)
    for team, asked in merge_requests(session, host.id):
        if (team.id, asked.id) == (team_id, host.id):
            return team, host
    raise NotFound("This request has been answered or taken back.")


def drop_request(session: Session, caller: Caller, own_id: int, other_id: int) -> None:
    """End a request to merge. The host's captain may, or any member of the asking team."""
    own = own_team(session, caller.user_id, own_id)
    for team, host in merge_requests(session, own.id):
        if {team.id, host.id} == {own.id, other_id}:
            if own.id == host.id:
                team_to_lead(session, caller, host.id)
            session.execute(delete(MergeRequest).filter_by(team_id=team.id))
            sentence = f'{caller.name} stopped the merge of "{team.name}" into "{host.name}".'
            for each in (team, host):
                tell_team(session, caller, each, "stop merge", sentence)


def accept_merge(session: Session, caller: Caller, host_id: int, team_id: int) -> None:
    team, host = find_request(session, caller, host_id, team_id)
    _require_rules_allow(session, team.id, host.id)
    sentence = f'"{team.name}" merged into "{host.name}".'
    chosen = {
        phase.id: _chosen_finals(session, benchmark, phase, team.id, host.id)
        for benchmark, phase in _phases_with_finals(session, team.id, host.id)
    }
    for grant in session.scalars(select(QuotaGrant).filter_by(team_id=team.id)).all():
        add_slots(session, host.id, grant.phase_id, grant.task, grant.slots)
    newcomers = set(members(session, team.id)).difference(members(session, host.id))
    session.add_all(Membership(team_id=host.id, user_id=each.id) for each in newcomers)
    for table in (User, Submission, Enrolment, AuditEvent):
        session.execute(update(table).filter_by(team_id=team.id).values(team_id=host.id))
    session.execute(delete(Team).filter_by(id=team.id))
    enrol_members(session, host.id)
    for benchmark, phase in _phases_with_finals(session, host.id):
        lost = chosen.get(phase.id, set()) - _chosen_finals(session, benchmark, phase, host.id)
        for entry in (session.get_one(Submission, id) for id in sorted({id for id, _ in lost})):
            tasks = listed(task for id, task in lost if id == entry.id)
            on = "" if benchmark.spec.overall else f" on {tasks}"
            sentence += f" {quoted(entry.name)} is no longer a final of {benchmark.spec.title}{on}."
    tell_team(session, caller, host, "merge teams", sentence)


def _phases_with_finals(session: Session, *teams: int) -> list[tuple[Benchmark, Phase]]:
    """List the phases whose finals are not fixed yet, where all these teams have entered."""
    shared = set.intersection(*(benchmarks_entered(session, each) for each in teams))
    phases = ((each, phase) for each in all_benchmarks(session) for phase in each.phases)
    return [(b, p) for b, p in phases if b.id in shared and p.has_finals and not p.is_revealed]


def _chosen_finals(
    session: Session, benchmark: Benchmark, phase: Phase, *teams: int
) -> set[tuple[str, str]]:
    """Return each chosen final's id with each contest in which it counts."""
    finals = finals_of(session, benchmark, phase, teams).items()
    return {(id, contest) for id, each in finals if each.is_chosen for contest in each.contests}


def _about_finals(session: Session, *teams: int) -> Iterator[str]:
    """Warn of chosen finals that would drop out. Which ones would tell of private scores."""
    for benchmark, phase in _phases_with_finals(session, *teams):
        chosen = Counter(
            contest for _, contest in _chosen_finals(session, benchmark, phase, *teams)
        )
        if (most := max(chosen.values(), default=0)) > phase.spec.finals:
            which = "earliest" if phase.spec.blind else "lowest-scoring"
            unless = "" if phase.is_over() else ", unless you then choose again"
            yield (
                f"In {benchmark.spec.title} you have chosen {most} finals between you, and one "
                f"team has {phase.spec.finals}. The {which} would drop out{unless}."
            )


def _require_rules_allow(session: Session, *teams: int) -> None:
    if len(set(teams)) == 1:
        raise Conflict("That is the same team. Send its link to the captain of the other one.")
    first, second = (benchmarks_entered(session, each) for each in teams)
    for benchmark in all_benchmarks(session):
        if benchmark.id not in first | second or benchmark.spec.listing == "draft":
            continue
        people = entrants_of_teams(session, teams, benchmark.id)
        is_shared = benchmark.id in first & second
        for phase in (each for each in benchmark.phases if not each.is_revealed):
            if is_shared or not phase.is_over():
                require_size_fits(benchmark, phase, people)
            if is_shared:
                _require_not_awaiting_reveal(benchmark, phase)
                _require_spending_fits(
                    benchmark, phase, spent_together(session, benchmark, phase, teams)
                )


def _require_not_awaiting_reveal(benchmark: Benchmark, phase: Phase) -> None:
    if phase.state() == "closed" and (phase.holds_out or phase.spec.blind):
        raise Conflict(
            f"Teams with entries in {benchmark.spec.title} cannot merge between its deadline and "
            "its final standings."
        )


def _require_spending_fits(benchmark: Benchmark, phase: Phase, spent: Sequence[datetime]) -> None:
    """Refuse more submissions than one team could have made since the first of them."""
    if not spent:
        return
    end = max(spent[-1], min(now(), phase.spec.closes or now()))
    for limit, window, words in limits_of(phase.rules):
        allowed = limit * (math.floor((end - spent[0]) / window) + 1 if window else 1)
        if len(spent) > allowed:
            raise Conflict(
                f"Together you have spent {len(spent)} submissions in {benchmark.spec.title}, "
                f"where one team could have made {allowed} by now ({limit} {words})."
            )
