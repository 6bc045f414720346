"""Registering for a benchmark: its terms, its questions and an organiser's approval."""

import re
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from ...access import benchmark_to_see, oversees
from ...accounts.callers import Caller, current
from ...accounts.enrolments import enrol, entrants_of_teams, team_for
from ...benchmarks.model import Benchmark
from ...core.errors import Conflict, Forbidden, InvalidFields, NotApproved, NotRegistered
from ...core.text import folded, quoted
from ...db.base import now
from ...db.organiser_tables import Acceptance, Registration, TermsText
from ...db.tables import User
from ...db.text import is_invisible, one_line
from ...spec.benchmark import BenchmarkSpec
from ...spec.file import version_of

MAX_ANSWER_LENGTH = 500

RegistrationState = Literal["not_registered", "terms_changed", "pending", "approved", "rejected"]

_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s.]+")
_REGISTRATION = select(Registration).filter_by(
    benchmark_id=bindparam("benchmark"), user_id=bindparam("user")
)


class OwnRegistration(BaseModel):
    state: RegistrationState = Field(description="Only an approved entrant gets files or submits.")
    answers: dict[str, str] = {}
    reason: str | None = Field(default=None, description="Why it was rejected.")


def terms_version(spec: BenchmarkSpec) -> str | None:
    """Return the terms' version, if there are terms. Spacing and line breaks do not change it."""
    return version_of(" ".join(spec.terms.split())) if spec.terms.strip() else None


def address_questions(spec: BenchmarkSpec) -> list[str]:
    return [each for each in spec.rules.ask if folded(each) == "email"]


def has_room(session: Session, benchmark: Benchmark, team_id: int, user_id: int) -> bool:
    size = len(entrants_of_teams(session, [team_id], benchmark.id, user_id))
    limits = (phase.rules.max_team_size for phase in benchmark.phases if not phase.is_over())
    return all(size <= limit for limit in limits if limit)


def asks_for_team(spec: BenchmarkSpec) -> bool:
    """Tell whether the rules ask for "team". If so, that field is an answer like any other."""
    return "team" in map(folded, spec.rules.ask)


def state_of(spec: BenchmarkSpec, found: Registration | None, accepts: bool) -> RegistrationState:
    """Return a user's registration state. `accepts` says if they accepted the present terms."""
    if found is not None and found.approved is False:
        return "rejected"
    if not spec.needs_registration:
        return "approved"
    if found is None or found.registered_at is None:
        return "not_registered"
    if terms_version(spec) and not accepts:
        return "terms_changed"
    is_admitted = found.approved or found.needed_no_approval
    return "pending" if spec.rules.approve_entrants and not is_admitted else "approved"


def registration_of(session: Session, caller: Caller, benchmark: Benchmark) -> OwnRegistration:
    key, version = (benchmark.id, caller.user_id), terms_version(benchmark.spec)
    found = session.scalar(_REGISTRATION, {"benchmark": benchmark.id, "user": caller.user_id})
    accepts = bool(found and version and session.get(Acceptance, (*key, version)))
    return OwnRegistration(
        state=state_of(benchmark.spec, found, accepts),
        answers=found.answers if found else {},
        reason=found.reason if found else None,
    )


def require_entrant(session: Session, caller: Caller, benchmark: Benchmark) -> None:
    if oversees(caller, benchmark.id):
        return
    own, title = registration_of(session, caller, benchmark), benchmark.spec.title
    where = f"on its page (/benchmarks/{benchmark.slug}/register)"
    match own.state:
        case "not_registered":
            raise NotRegistered(f"Register for {title} first, {where}.")
        case "terms_changed":
            raise NotRegistered(f"{title} has new terms. Accept them first, {where}.")
        case "pending":
            raise NotApproved(f"Your registration for {title} waits for an organiser's approval.")
        case "rejected":
            reason = f": {own.reason}" if own.reason else "."
            raise NotApproved(f"The organisers of {title} have not admitted you{reason}")


def register(
    session: Session, caller: Caller, slug: str, fields: Mapping[str, str]
) -> OwnRegistration:
    """Register the caller, or change the answers sent again. An organiser's decision stands."""
    caller = current(session, caller)
    benchmark = benchmark_to_see(session, caller, slug)
    spec, given = benchmark.spec, {folded(name[:300]): value for name, value in fields.items()}
    key = {"benchmark_id": benchmark.id, "user_id": caller.user_id}
    found = session.get(Registration, key) or Registration(**key, answers={})
    if address := session.get_one(User, caller.user_id).email:
        given["email"] = address
    answers, faults = _answers(spec, found.answers, given)
    if given.get("team", "").strip() and not asks_for_team(spec):
        try:
            team = team_for(session, caller, benchmark.id, given["team"])
            is_new = team.id != caller.entered.get(benchmark.id)
            if is_new and not has_room(session, benchmark, team.id, caller.user_id):
                raise Conflict(
                    f"with you, {quoted(team.name)} would be larger than the rules allow."
                )
            enrol(session, caller.user_id, benchmark.id, team.id)
        except (Conflict, Forbidden) as refusal:
            faults.append(f"team: {refusal}")
    version = terms_version(spec)
    if version and not session.get(Acceptance, key | {"version": version}):
        if given.get("terms_version", version) != version:
            raise Conflict("The terms have changed since you read them. Read them again.")
        if folded(given.get("accept_terms", "")) not in ("true", "1", "yes", "on"):
            faults.insert(0, "accept_terms: accept the terms to register (accept_terms=true).")
        session.merge(TermsText(benchmark_id=benchmark.id, version=version, text=spec.terms))
        session.add(Acceptance(**key, version=version))
    if faults:
        raise InvalidFields(faults)
    found.answers = found.answers | answers
    if found.registered_at is None:
        found.registered_at, found.needed_no_approval = now(), not spec.rules.approve_entrants
    session.add(found)
    session.flush()
    return registration_of(session, caller, benchmark)


def _answers(
    spec: BenchmarkSpec, earlier: Mapping[str, str], given: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    answers, faults = {}, []
    for question in spec.rules.ask:
        try:
            typed = given.get(folded(question), earlier.get(question, ""))
            answers[question] = _checked_answer(typed, question in address_questions(spec))
        except ValueError as error:
            faults.append(f"{quoted(question)} {error}.")
    return answers, faults


def _checked_answer(typed: str, is_address: bool) -> str:
    if len(typed) > MAX_ANSWER_LENGTH:
        raise ValueError(f"takes at most {MAX_ANSWER_LENGTH} characters")
    if is_invisible(answer := one_line(typed)):
        raise ValueError("needs an answer")
    if is_address and not _ADDRESS.fullmatch(answer):
        raise ValueError("needs an address such as name@example.org")
    return answer
