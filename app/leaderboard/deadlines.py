"""Which entries came in time to be ranked. An official baseline has until the reveal."""

from sqlalchemy import ColumnElement, true

from ..benchmarks.model import Phase
from ..db.tables import Submission


def is_late(submission: Submission, phase: Phase) -> bool:
    missed_deadline = phase.is_after_close(submission.submitted_at) and not submission.is_baseline
    return submission.after_reveal or missed_deadline


def on_time(phase: Phase) -> ColumnElement[bool]:
    """Return the SQL condition that an entry is not late."""
    closes = phase.spec.closes
    met_deadline = Submission.submitted_at <= closes if closes else true()
    return ~Submission.after_reveal & (met_deadline | Submission.is_baseline)
