"""Admins' decisions about entries."""

from typing import Literal

from sqlalchemy.orm import Session

from ..benchmarks.store import benchmark_of_phase
from ..db import audit
from ..db.tables import Submission
from ..db.text import printable
from ..errors import Conflict, NotFound
from ..submissions.editing import details_stamp
from ..submissions.finals import give_up_place_if_taken

Decision = Literal["approve", "reject", "hide", "unhide"]


def any_submission(session: Session, submission_id: str) -> Submission:
    """Private or not, so for admins only."""
    submission = session.get(Submission, printable(submission_id))
    if submission is None:
        raise NotFound(f'There is no entry "{printable(submission_id)}".')
    return submission


def moderate(
    session: Session,
    submission_id: str,
    decision: Decision,
    actor: str = audit.COMMAND_LINE,
    seen_stamp: str | None = None,
) -> None:
    submission = any_submission(session, submission_id)
    if decision in ("hide", "unhide"):
        if decision == "unhide" and submission.hidden:
            benchmark = benchmark_of_phase(session, submission.phase_id)
            give_up_place_if_taken(session, benchmark, submission)
        submission.hidden = decision == "hide"
    elif submission.visibility != "pending" or submission.withdrawn:
        raise Conflict("This entry is not waiting for review.")
    elif seen_stamp not in (None, details_stamp(submission)):
        raise Conflict("The team has edited this entry since you read it. Read it again.")
    else:
        submission.visibility = "public" if decision == "approve" else "private"
    audit.record(session, f"{decision} entry", submission.id, actor)
