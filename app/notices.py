"""What people are told by mail, if they have an address and want it. No notice holds a score."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from .benchmarks.model import Benchmark, Phase
from .core.text import listed
from .db.account_tables import Enrolment
from .db.organiser_tables import Organiser, Registration
from .db.tables import Submission, User
from .mail.outbox import Letter, Recipient, post, sends_mail


def of_team(session: Session, user_ids: Collection[int], team: str, sentence: str) -> None:
    _notify(session, User.id.in_(user_ids), f"Your team {team}", sentence, "/account")


def of_registration(
    session: Session, benchmark: Benchmark, user_id: int, approved: bool, reason: str
) -> None:
    title, outcome = benchmark.spec.title, "approved" if approved else "rejected"
    text = _with_reason(f"The organisers of {title} have {outcome} you as an entrant.", reason)
    subject = f"{title}: your registration is {outcome}"
    _notify(session, User.id == user_id, subject, text, f"/benchmarks/{benchmark.slug}/register")


def of_strangers(session: Session, benchmark: Benchmark, text: str) -> None:
    """Tell the benchmark's organisers or, where it has none, the admins."""
    organisers = select(Organiser.user_id).filter_by(benchmark_id=benchmark.id)
    who = User.id.in_(organisers) | (User.is_admin & ~organisers.exists())
    subject = f"{benchmark.spec.title}: entrants to approve"
    _notify(session, who, subject, text, f"/organise/{benchmark.slug}/entrants")


def of_entry(
    session: Session, benchmark: Benchmark, entry: Submission, outcome: str, reason: str
) -> None:
    team = User.id.in_(_enrolled(benchmark).where(Enrolment.team_id == entry.team_id))
    title = benchmark.spec.title
    text = _with_reason(f'Your entry "{entry.name}" in {title} is {outcome}.', reason)
    _notify(session, team, f"{title}: your entry is {outcome}", text, f"/submissions/{entry.id}")


def of_label_fix(
    session: Session, benchmark: Benchmark, phases: Collection[Phase], tasks: list[str], note: str
) -> None:
    """Tell the teams with entries that labels were corrected.

    Everyone gets the same words: even that a score has moved may be blind or held out.
    """
    title = benchmark.spec.title
    text = (
        f"The organisers of {title} have corrected the labels of {listed(tasks)}. The entries "
        "have been scored again, and you need not send anything."
    )
    text += f"\n\nTheir note: {note}" if note else ""
    path = f"/benchmarks/{benchmark.slug}/about"
    _notify(session, _with_entries(benchmark, phases), f"{title}: corrected labels", text, path)


def of_reveal(session: Session, benchmark: Benchmark, phase: Phase) -> None:
    title = benchmark.spec.title
    text = f'The final standings of {title}, phase "{phase.name}", are out.'
    path = f"/benchmarks/{benchmark.slug}?phase={phase.name}"
    _notify(session, _with_entries(benchmark, [phase]), f"{title}: the final standings", text, path)


def of_announcement(session: Session, benchmark: Benchmark, text: str, in_short: str) -> None:
    known = select(Registration.user_id).filter_by(benchmark_id=benchmark.id)
    registered = known.where(Registration.registered_at.is_not(None))
    rejected = known.where(Registration.approved.is_(False))
    entrants = (User.id.in_(registered) | User.id.in_(_enrolled(benchmark))) & ~User.id.in_(
        rejected
    )
    subject, path = f"{benchmark.spec.title}: {in_short}", f"/benchmarks/{benchmark.slug}"
    _notify(session, entrants, subject, text, f"{path}/announcements")


def _enrolled(benchmark: Benchmark) -> Select[int]:
    return select(Enrolment.user_id).filter_by(benchmark_id=benchmark.id)


def _with_entries(benchmark: Benchmark, phases: Collection[Phase]) -> ColumnElement[bool]:
    teams = select(Submission.team_id).where(Submission.phase_id.in_([each.id for each in phases]))
    return User.id.in_(_enrolled(benchmark).where(Enrolment.team_id.in_(teams)))


def _with_reason(text: str, reason: str) -> str:
    return f"{text}\n\nThe reason: {reason}" if reason else text


def _notify(session: Session, who: ColumnElement[bool], subject: str, text: str, path: str) -> None:
    if not sends_mail(session):
        return
    willing = User.email.is_not(None), User.wants_notices, ~User.disabled
    people = session.execute(select(User.id, User.email).where(who, *willing))
    letter = Letter(subject, text, path, "unsubscribe")
    post(session, ((Recipient(id, str(address)), letter) for id, address in people))
