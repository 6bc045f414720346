"""Who did what, to which benchmark, entry or team."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select, true
from sqlalchemy.orm import Session

from .accounts.callers import Caller
from .benchmarks.model import Benchmark
from .db.tables import AuditEvent, Submission


class Event(NamedTuple):
    at: datetime
    actor: str
    action: str
    detail: str
    slug: str | None
    benchmark_id: int | None
    """None once the benchmark is removed."""
    submission_id: str | None
    submission_name: str | None
    """None once the entry is deleted."""

    @property
    def in_words(self) -> str:
        return ", ".join(filter(None, (self.submission_id or self.slug, self.detail)))


def record(
    session: Session,
    actor: Caller,
    action: str,
    detail: str = "",
    benchmark: Benchmark | None = None,
    submission_id: str | None = None,
    team_id: int | None = None,
) -> None:
    event = AuditEvent(actor=actor.name, action=action, detail=detail)
    event.submission_id, event.team_id = submission_id, team_id
    if benchmark:
        event.benchmark_id, event.slug = benchmark.id, benchmark.slug
    session.add(event)


def events(session: Session, rows: slice, benchmark: Benchmark | None = None) -> Sequence[Event]:
    """Return these rows of the audit trail, newest first."""
    columns = (getattr(AuditEvent, name) for name in Event._fields[:-1])
    query = (
        select(*columns, Submission.name)
        .outerjoin(Submission, Submission.id == AuditEvent.submission_id)
        .where(_about(benchmark))
        .order_by(AuditEvent.id.desc())
    )
    return [Event._make(row) for row in session.execute(query.slice(rows.start, rows.stop))]


def latest_of_team(session: Session, team_id: int, count: int) -> Sequence[AuditEvent]:
    query = select(AuditEvent).filter_by(team_id=team_id).order_by(AuditEvent.id.desc())
    return session.scalars(query.limit(count)).all()


def count_events(session: Session, benchmark: Benchmark | None = None) -> int:
    return session.scalars(select(func.count(AuditEvent.id)).where(_about(benchmark))).one()


def _about(benchmark: Benchmark | None) -> ColumnElement[bool]:
    return AuditEvent.benchmark_id == benchmark.id if benchmark else true()
