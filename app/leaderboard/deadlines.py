"""Which entries came in time to be ranked."""

from sqlalchemy import ColumnElement, true

from ..benchmarks.model import Phase
from ..db.tables import Submission


def is_late(submission: Submission, phase: Phase) -> bool:
    return submission.after_reveal or phase.is_after_close(submission.submitted_at)


def on_time(phase: Phase) -> ColumnElement[bool]:
    """In SQL, the entries that are not late."""
    closes = phase.spec.closes
    return ~Submission.after_reveal & (Submission.submitted_at <= closes if closes else true())
