"""Who has entered a benchmark, and organisers' decisions about them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ... import audit, notices
from ...access import benchmark_to_organise
from ...accounts.callers import Caller
from ...accounts.users import find_user
from ...benchmarks.model import Benchmark
from ...core.errors import NotFound
from ...core.table_writing import csv_line
from ...db.account_tables import Enrolment
from ...db.organiser_tables import Acceptance, Registration, TermsText
from ...db.tables import PhaseRecord, Submission, Team, User
from ...db.text import printable
from ...submissions.rules.registration import (
    RegistrationState,
    address_questions,
    state_of,
    terms_version,
)
from ...submissions.rules.strangers import is_stranger
from ..entries.moderation import checked_reason


class AcceptedTerms(BaseModel):
    version: str = Field(description="A digest of the text.")
    at: datetime


class Entrant(BaseModel):
    name: str
    team: str
    state: RegistrationState
    stranger: bool = Field(description="They signed up uninvited, and are not approved here.")
    approved: bool | None = Field(description="Null until an organiser decides.")
    reason: str | None
    registered_at: datetime | None = Field(description="Null if they entered without having to.")
    answers: dict[str, str]
    email_verified: bool = Field(description="The answer to `email` is their verified address.")
    accepted_terms: list[AcceptedTerms] = Field(description="Oldest first.")
    entries: int = Field(description="Their team's.")


def entrants_of(
    session: Session, benchmark: Benchmark, user_ids: Collection[int] | None = None
) -> list[Entrant]:
    """List who has registered, entered, asked or been decided on. Who waits comes first."""
    teams = _entries(benchmark, Submission.team_id, func.count()).group_by(Submission.team_id)
    entries = {row[0]: row[1] for row in session.connection().execute(teams)}
    accepted = defaultdict(list)
    acceptances = select(Acceptance).filter_by(benchmark_id=benchmark.id)
    for each in session.scalars(acceptances.order_by(Acceptance.accepted_at)):
        accepted[each.user_id].append(AcceptedTerms(version=each.version, at=each.accepted_at))
    own = (Registration.user_id == User.id) & (Registration.benchmark_id == benchmark.id)
    enrolled = (Enrolment.user_id == User.id) & (Enrolment.benchmark_id == benchmark.id)
    query = (
        select(User.id, User.name, User.email, Team.id, Team.name, Registration)
        .add_columns(is_stranger(session, benchmark.id))
        .select_from(User)
        .outerjoin(Enrolment, enrolled)
        .join(Team, Team.id == func.coalesce(Enrolment.team_id, User.team_id))
        .outerjoin(Registration, own)
        .where(
            Registration.user_id.is_not(None)
            | Enrolment.team_id.in_(_entries(benchmark, Submission.team_id))
        )
        .order_by(User.name_key)
    )
    rows = session.execute(query if user_ids is None else query.where(User.id.in_(user_ids)))
    version, asked = terms_version(benchmark.spec), address_questions(benchmark.spec)
    entrants = []
    for id, name, email, team_id, team, found, stranger in rows:
        state = state_of(benchmark.spec, found, any(a.version == version for a in accepted[id]))
        waits = state == "approved" and stranger and found and found.was_turned_away
        answers = found.answers if found else {}
        # Only for someone who was asked for their address, and answered.
        address = {question: email for question in asked if email and question in answers}
        entrant = Entrant(
            name=name,
            team=team,
            state="pending" if waits else state,
            stranger=stranger,
            approved=found and found.approved,
            reason=found and found.reason,
            registered_at=found and found.registered_at,
            answers=answers | address,
            email_verified=bool(address),
            accepted_terms=accepted[id],
            entries=entries.get(team_id, 0),
        )
        entrants.append(entrant)
    return sorted(entrants, key=lambda each: each.state != "pending")


def decide_on_entrants(
    session: Session,
    actor: Caller,
    slug: str,
    names: Iterable[str],
    approved: bool,
    reason: str = "",
) -> list[Entrant]:
    """Approve any users, or reject some entrants. One unknown name refuses them all."""
    benchmark = benchmark_to_organise(session, actor, slug)
    users = {user.id: user for user in (find_user(session, name) for name in names)}
    reason = "" if approved else checked_reason(reason)
    known = {each.name for each in entrants_of(session, benchmark, list(users))}
    for user in users.values():
        if not (approved or user.name in known):
            raise NotFound(f"{user.name} has not registered for {benchmark.spec.title}.")
        key = {"benchmark_id": benchmark.id, "user_id": user.id}
        found = session.get(Registration, key) or Registration(**key, answers={})
        if (found.approved, found.reason or "") != (approved, reason):
            found.approved, found.reason = approved, reason or None
            session.add(found)
            detail = f"{user.name}: {reason}" if reason else user.name
            action = "approve entrant" if approved else "reject entrant"
            audit.record(session, actor, action, detail, benchmark)
            if user.name in known:
                notices.of_registration(session, benchmark, user.id, approved, reason)
    session.flush()
    return entrants_of(session, benchmark, list(users))


def entrants_csv(session: Session, benchmark: Benchmark) -> Iterator[str]:
    """Yield the entrants as CSV, with the terms that each accepted last.

    The answers to questions that were since removed are included.
    """
    entrants = entrants_of(session, benchmark)
    answered = (question for each in entrants for question in each.answers)
    questions = list(dict.fromkeys([*benchmark.spec.rules.ask, *answered]))
    header = ["name", "team", "state", "registered_at", "entries", "terms_version", "accepted_at"]
    yield csv_line(header + [f"{each} (answer)" if each in header else each for each in questions])
    for each in entrants:
        terms = each.accepted_terms[-1] if each.accepted_terms else None
        yield csv_line(
            [
                *(each.name, each.team, each.state, each.registered_at, each.entries),
                *(terms and terms.version, terms and terms.at),
                *(each.answers.get(question) for question in questions),
            ]
        )


def accepted_text(session: Session, benchmark: Benchmark, version: str) -> str:
    if found := session.get(TermsText, (benchmark.id, printable(version))):
        return found.text
    raise NotFound("Nobody has accepted terms of this version.")


def _entries(benchmark: Benchmark, *columns: Any) -> Any:
    own = select(*columns).select_from(Submission).join(PhaseRecord)
    return own.where(PhaseRecord.benchmark_id == benchmark.id, ~Submission.by_organiser)
