"""How a benchmark is going, for its organisers."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..db.base import now
from ..db.organiser_tables import RefusedUploads
from ..db.tables import PhaseRecord, Submission
from ..submissions.rules.strangers import share_warning
from .people.entrants import entrants_of

_MOST_BARS = 60
_LEAST_DAYS = 14
_REASONS_SHOWN = 8


class Period(NamedTuple):
    first_day: date
    entries: int


class RefusalReason(NamedTuple):
    code: str
    uploads: int
    senders: int
    last_at: datetime
    last_message: str


@dataclass(frozen=True)
class Dashboard:
    entrants: int
    waiting_entrants: int
    teams: int
    entries: int
    """Without the organisers' own, like the other counts."""
    share_warnings: list[str]
    periods: list[Period]
    days_in_period: int
    refusals: list[RefusalReason]


def dashboard(session: Session, benchmark: Benchmark) -> Dashboard:
    own = PhaseRecord.benchmark_id == benchmark.id, ~Submission.by_organiser
    columns = select(Submission.submitted_at, Submission.team_id).join(PhaseRecord).where(*own)
    entries = session.execute(columns).all()
    people = entrants_of(session, benchmark)
    waiting = [each for each in people if each.state == "pending"]
    is_over = all(phase.is_over() for phase in benchmark.phases)
    periods, days_in_period = _periods([at.date() for at, _ in entries], is_over)
    warnings = (share_warning(session, phase, now()) for phase in benchmark.phases)
    return Dashboard(
        entrants=sum(e.state != "rejected" for e in people) - sum(not e.entries for e in waiting),
        waiting_entrants=len(waiting),
        teams=len({team for _, team in entries}),
        entries=len(entries),
        share_warnings=[words for words in warnings if words],
        periods=periods,
        days_in_period=days_in_period,
        refusals=_commonest_refusals(session, benchmark),
    )


def _periods(days: list[date], is_over: bool) -> tuple[list[Period], int]:
    """Count the dates by period, and return the periods and their length in days.

    A period is a day in UTC or, over a longer time, whole weeks. They end today while the task
    runs.
    """
    if not days:
        return [], 1
    last = max(days) if is_over else max(*days, now().date())
    span = max((last - min(days)).days + 1, _LEAST_DAYS)
    width = 1 if span <= _MOST_BARS else 7 * -(-span // (7 * _MOST_BARS))
    counts = Counter((last - day).days // width for day in days)
    back = reversed(range(-(-span // width)))
    return [Period(last - timedelta((n + 1) * width - 1), counts[n]) for n in back], width


def _commonest_refusals(session: Session, benchmark: Benchmark) -> list[RefusalReason]:
    """Return the commonest reasons for refusing uploads.

    The number of senders counts first, so that one script in a loop does not set the order.
    """
    own = RefusedUploads.benchmark_id == benchmark.id
    uploads, senders = func.sum(RefusedUploads.count), func.count()
    totals = select(RefusedUploads.code, uploads, senders).where(own).group_by(RefusedUploads.code)
    order = senders.desc(), uploads.desc(), RefusedUploads.code
    latest = select(RefusedUploads.last_at, RefusedUploads.last_message).where(own)
    latest = latest.order_by(RefusedUploads.last_at.desc()).limit(1)
    return [
        RefusalReason(*row, *session.execute(latest.where(RefusedUploads.code == row.code)).one())
        for row in session.execute(totals.order_by(*order).limit(_REASONS_SHOWN)).all()
    ]
