"""Entries that nobody stands behind. Or one person could leave a final in each of several teams."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from ..accounts.enrolments import carried_by
from ..benchmarks.model import Benchmark
from ..db.account_tables import Enrolment
from ..db.tables import Submission


def contending(benchmarks: Iterable[Benchmark]) -> ColumnElement[bool]:
    phases = (phase for each in benchmarks for phase in each.phases)
    open_ones = [phase.id for phase in phases if phase.has_finals and not phase.is_over()]
    return Submission.phase_id.in_(open_ones) & ~Submission.withdrawn


def withdraw_abandoned(session: Session, user_id: int, benchmark: Benchmark) -> None:
    """Withdraw the entries that this person carries from a team in which nobody goes on."""
    going_on = select(Enrolment.team_id).filter_by(benchmark_id=benchmark.id)
    own = carried_by([user_id]), contending([benchmark]), Submission.team_id.not_in(going_on)
    session.connection().execute(update(Submission).where(*own).values(withdrawn=True))
