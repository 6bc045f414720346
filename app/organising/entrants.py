"""Who has entered a benchmark, and organisers' decisions about them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from .. import audit, notices
from ..access import benchmark_to_organise
from ..accounts.callers import Caller
from ..accounts.users import user_named
from ..benchmarks.model import Benchmark
from ..db.account_tables import Enrolment
from ..db.organiser_tables import Acceptance, Registration, TermsText
from ..db.tables import PhaseRecord, Submission, Team, User
from ..db.text import printable
from ..errors import NotFound
from ..submissions.registration import RegistrationState, address_questions, state_of, terms_version
from ..tables import csv_line
from ..text import quoted
from .moderation import checked_reason


class AcceptedTerms(BaseModel):
    version: str = Field(description="A digest of the text.")
    at: datetime


class Entrant(BaseModel):
    name: str
    team: str
    state: RegistrationState
    approved: bool | None = Field(description="Null until an organiser decides.")
    reason: str | None
    registered_at: datetime | None = Field(description="Null if they entered without having to.")
    answers: dict[str, str]
    email_verified: bool = Field(description="The answer to `email` is their verified address.")
    accepted_terms: list[AcceptedTerms] = Field(description="Oldest first.")
    entries: int = Field(description="Their team's.")


def entrants_of(
    session: Session, benchmark: Benchmark, user_id: int | None = None
) -> list[Entrant]:
    """Those who registered, and the members of teams with entries. Who waits comes first."""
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
    rows = session.execute(query.where(User.id == user_id) if user_id else query)
    version = terms_version(benchmark.spec)
    entrants = (
        Entrant(
            name=name,
            team=team,
            state=state_of(benchmark.spec, found, any(a.version == version for a in accepted[id])),
            approved=found and found.approved,
            reason=found and found.reason,
            registered_at=found and found.registered_at,
            answers=(found.answers if found else {}) | _address_answers(benchmark, found, email),
            email_verified=bool(_address_answers(benchmark, found, email)),
            accepted_terms=accepted[id],
            entries=entries.get(team_id, 0),
        )
        for id, name, email, team_id, team, found in rows
    )
    return sorted(entrants, key=lambda each: each.state != "pending")


def _address_answers(
    benchmark: Benchmark, found: Registration | None, address: str | None
) -> dict[str, str]:
    """Only for someone who was asked for it, and answered."""
    asked = address_questions(benchmark.spec)
    return {each: address for each in asked if address and found and each in found.answers}


def decide_on_entrant(
    session: Session, actor: Caller, slug: str, name: str, approved: bool, reason: str = ""
) -> Entrant:
    benchmark, user = benchmark_to_organise(session, actor, slug), user_named(session, name)
    if user is None or not entrants_of(session, benchmark, user.id):
        raise NotFound(f"Nobody called {quoted(name)} has registered for {benchmark.spec.title}.")
    key = {"benchmark_id": benchmark.id, "user_id": user.id}
    found = session.get(Registration, key) or Registration(**key, answers={})
    reason = "" if approved else checked_reason(reason)
    if (found.approved, found.reason or "") != (approved, reason):
        found.approved, found.reason = approved, reason or None
        session.add(found)
        detail = f"{user.name}: {reason}" if reason else user.name
        action = "approve entrant" if approved else "reject entrant"
        audit.record(session, actor, action, detail, benchmark)
        notices.of_registration(session, benchmark, user.id, approved, reason)
    session.flush()
    return entrants_of(session, benchmark, user.id)[0]


def entrants_csv(session: Session, benchmark: Benchmark) -> Iterator[str]:
    """With the terms that each accepted last, and the answers to questions since removed."""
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
