"""Organisers' decisions about entries."""

from typing import Literal

from sqlalchemy.orm import Session

from ... import audit, notices
from ...access import oversees, require_organiser
from ...accounts.callers import Caller, current
from ...benchmarks.model import Benchmark
from ...benchmarks.store import benchmark_of_phase
from ...core.errors import Conflict, InvalidFields, NotFound
from ...core.text import clean
from ...db.tables import Submission
from ...db.text import is_invisible, one_line, printable
from ...submissions.editing import details_stamp
from ...submissions.finals import give_up_place_if_taken

MAX_REASON_LENGTH = 500

Decision = Literal["approve", "reject", "hide", "unhide"]

_OUTCOMES = {
    "approve": "approved",
    "reject": "rejected",
    "hide": "hidden",
    "unhide": "no longer hidden",
}


def entry_to_organise(
    session: Session, actor: Caller, submission_id: str
) -> tuple[Submission, Benchmark]:
    """Return an entry, private or not, and its benchmark. Others are not told that it exists."""
    if submission := session.get(Submission, printable(submission_id)):
        benchmark = benchmark_of_phase(session, submission.phase_id)
        if oversees(current(session, actor), benchmark.id):
            require_organiser(session, actor, benchmark)
            return submission, benchmark
    raise NotFound(f'There is no entry "{printable(submission_id)}".')


def checked_reason(typed: str, *, is_required: bool = False) -> str:
    if len(typed) > MAX_REASON_LENGTH:
        raise InvalidFields([f"A reason takes at most {MAX_REASON_LENGTH} characters."])
    reason = "" if is_invisible(typed) else one_line(printable(clean(typed)))
    if is_required and not reason:
        raise InvalidFields(["Give a reason, so that the team knows what to do."])
    return reason


def moderate(
    session: Session,
    actor: Caller,
    submission_id: str,
    decision: Decision,
    reason: str = "",
    seen_stamp: str | None = None,
) -> None:
    """Hide, unhide, approve or reject an entry. Its team sees why it is hidden or rejected."""
    submission, benchmark = entry_to_organise(session, actor, submission_id)
    reason = checked_reason(reason) if decision in ("hide", "reject") else ""
    if decision in ("hide", "unhide"):
        if (submission.hidden, submission.reason or "") == (decision == "hide", reason):
            return
        if decision == "unhide" and submission.hidden:
            give_up_place_if_taken(session, benchmark, submission)
        submission.hidden = decision == "hide"
    elif submission.visibility != "pending" or submission.withdrawn:
        raise Conflict("This entry is not waiting for review.")
    elif seen_stamp not in (None, details_stamp(submission, benchmark.spec.fields)):
        raise Conflict("The team has edited this entry since you read it. Read it again.")
    else:
        submission.visibility = "public" if decision == "approve" else "private"
    if decision in ("hide", "unhide") or not submission.hidden:
        submission.reason = reason or None
    audit.record(session, actor, f"{decision} entry", reason, benchmark, submission.id)
    notices.of_entry(session, benchmark, submission, _OUTCOMES[decision], reason)
