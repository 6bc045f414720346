"""A person enters each benchmark with one team, and carries its entries' cost when they leave.

Whoever is in a team that has entries in a benchmark is enrolled there: with that team, unless they
had entered with another. Only the enrolled see its private entries.
"""

from collections.abc import Collection

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    CompoundSelect,
    Integer,
    bindparam,
    delete,
    false,
    insert,
    literal,
    or_,
    select,
)
from sqlalchemy.orm import Session

from ..core.errors import Conflict, Forbidden
from ..core.text import listed, quoted
from ..db.account_tables import CarriedEntry, Enrolment, Membership, UnclaimedEntry
from ..db.tables import PhaseRecord, Submission, Team
from .callers import Caller
from .names import name_key
from .secrets import digest
from .teams import teams_of

# Every upload runs these, and building a statement takes as long as running it.
TEAMS: BindParameter[int] = bindparam("teams", expanding=True)
_BENCHMARK = bindparam("benchmark", type_=Integer)
_ENROLMENT = select(Enrolment).filter_by(user_id=Membership.user_id, benchmark_id=_BENCHMARK)
ENTRANTS = select(Membership.user_id).where(
    Membership.team_id.in_(TEAMS), ~_ENROLMENT.where(Enrolment.team_id.not_in(TEAMS)).exists()
)
_ENROL_MEMBERS = insert(Enrolment).from_select(
    ["user_id", "benchmark_id", "team_id"],
    select(Membership.user_id, _BENCHMARK, Membership.team_id).where(
        Membership.team_id == bindparam("team"), ~_ENROLMENT.exists()
    ),
)


def team_for(session: Session, caller: Caller, benchmark_id: int, name: str | None = None) -> Team:
    """Return the named team, else the one that the caller entered with, else their default."""
    usual = session.get_one(Team, caller.entered.get(benchmark_id, caller.default_team_id))
    if not (name and name.strip()) or name_key(name) == usual.name_key:
        return usual
    own = teams_of(session, caller.user_id)
    named = next((each for each in own if each.name_key == name_key(name)), None)
    if named is None:
        yours = listed(quoted(each.name) for each in own)
        raise Forbidden(f"You are in no team called {quoted(name)}, only in {yours}.")
    if named not in teams_to_choose(session, caller, benchmark_id):
        raise Conflict(
            f"You have entered this benchmark with the team {quoted(usual.name)}. To go on with "
            f"{quoted(named.name)} and keep your entries, merge the two teams on your account "
            "page. Leaving the first takes no entry along, and may withdraw them."
        )
    return named


def team_id_for(session: Session, caller: Caller, benchmark_id: int, name: str | None) -> int:
    """Return the id of `team_for`, which takes no query unless a team is named."""
    usual = caller.entered.get(benchmark_id, caller.default_team_id)
    return team_for(session, caller, benchmark_id, name).id if name else usual


def teams_to_choose(session: Session, caller: Caller, benchmark_id: int) -> list[Team]:
    """Return the teams with which the caller may enter the benchmark.

    A team that was named at registration binds only from its first entry.
    """
    entered = caller.entered.get(benchmark_id)
    if entered and benchmark_id in benchmarks_entered(session, entered):
        return [session.get_one(Team, entered)]
    return list(teams_of(session, caller.user_id))


def benchmarks_entered(session: Session, team_id: int) -> set[int]:
    query = select(PhaseRecord.benchmark_id).join(Submission).where(Submission.team_id == team_id)
    return set(session.scalars(query.distinct()))


def entrants_of_teams(
    session: Session, team_ids: Collection[int], benchmark_id: int, joining: int | None = None
) -> set[int]:
    """Return the ids of the members who have not entered with another team, and `joining`."""
    members = session.scalars(ENTRANTS, {"teams": list(team_ids), "benchmark": benchmark_id})
    return {*members, *filter(None, [joining])}


def enrol(session: Session, user_id: int, benchmark_id: int, team_id: int) -> None:
    session.merge(Enrolment(user_id=user_id, benchmark_id=benchmark_id, team_id=team_id))
    session.flush()


def enrol_members(session: Session, team_id: int, benchmark_id: int | None = None) -> None:
    """Enrol the team's members in this benchmark, or else in all that it has entered.

    Call it after the team has gained a member, or an entry in this benchmark.
    """
    for each in [benchmark_id] if benchmark_id else benchmarks_entered(session, team_id):
        session.connection().execute(_ENROL_MEMBERS, {"team": team_id, "benchmark": each})


def own_entries(caller: Caller) -> ColumnElement[bool]:
    """Match the entries of the team with which the caller entered each benchmark."""
    of_each_benchmark = (
        (Submission.team_id == team)
        & Submission.phase_id.in_(select(PhaseRecord.id).filter_by(benchmark_id=benchmark))
        for benchmark, team in caller.entered.items()
    )
    return or_(false(), *of_each_benchmark)


def carried_by(user_ids: Collection[int] | CompoundSelect[int]) -> ColumnElement[bool]:
    carried = select(CarriedEntry.submission_id).where(CarriedEntry.user_id.in_(user_ids))
    return Submission.id.in_(carried)


def withdraw_enrolments(session: Session, user_id: int, team_id: int) -> None:
    own = Enrolment.user_id == user_id, Enrolment.team_id == team_id
    phases = select(PhaseRecord.id).where(Enrolment.benchmark_id == PhaseRecord.benchmark_id, *own)
    seen = (Submission.team_id == team_id) & Submission.phase_id.in_(phases)
    _carry(session, user_id, seen)
    session.execute(delete(Enrolment).where(*own))


def leave_unclaimed(session: Session, user_id: int, identity: str) -> None:
    """Leave unclaimed the entries of the user's present teams, and those that they carry.

    It is for an account that loses the identity, by being unlinked or deleted.
    """
    key = digest(identity)
    entered = (
        select(Submission.id)
        .join(PhaseRecord)
        .join(Enrolment, Enrolment.benchmark_id == PhaseRecord.benchmark_id)
        .where(Enrolment.user_id == user_id, Enrolment.team_id == Submission.team_id)
    )
    spent = entered.union(select(Submission.id).where(carried_by([user_id]))).subquery()
    known = select(UnclaimedEntry.submission_id).filter_by(identity=key)
    new = select(literal(key), spent.c.id).where(spent.c.id.not_in(known))
    session.execute(insert(UnclaimedEntry).from_select(["identity", "submission_id"], new))


def identities_with_entries(session: Session, identities: Collection[str]) -> list[str]:
    left = set(session.scalars(select(UnclaimedEntry.identity).distinct()))
    return [each for each in identities if digest(each) in left]


def claim_entries(session: Session, user_id: int, identity: str) -> None:
    """Carry over to the user the unclaimed entries of an identity.

    Call it when an account proves an address or a single sign-on that a deleted one had.
    """
    left = select(UnclaimedEntry.submission_id).filter_by(identity=digest(identity))
    _carry(session, user_id, Submission.id.in_(left))


def _carry(session: Session, user_id: int, entries: ColumnElement[bool]) -> None:
    new = select(literal(user_id), Submission.id).where(entries, ~carried_by([user_id]))
    session.execute(insert(CarriedEntry).from_select(["user_id", "submission_id"], new))
