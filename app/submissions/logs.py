"""Who may read what a scorer printed for an entry."""

from sqlalchemy.orm import Session

from ..access import oversees
from ..accounts.callers import COMMAND_LINE, Caller
from ..db.engine import settings_of
from ..leaderboard.entries import entries_by_id, find_submission
from ..leaderboard.views import Entry
from ..leaderboard.visibility import Viewer
from ..vault.scorers import runs_of_entry


def shows_logs(session: Session, caller: Caller | None) -> bool:
    """Tell whether logs leave the site this way. One that takes no label uploads gives none out."""
    return caller is COMMAND_LINE or settings_of(session).label_uploads == "on"


def entry_with_log(session: Session, viewer: Viewer, entry_id: str) -> Entry:
    """Return the entry, with the log for its organisers and, once it is released, for its team."""
    submission, benchmark, _ = find_submission(session, viewer, entry_id)
    [entry] = entries_by_id(session, viewer, benchmark, [submission.id], with_slices=True)
    if not (entry.editable and shows_logs(session, viewer.caller)):
        return entry
    runs = runs_of_entry(session, submission.id) if submission.queued_at else []
    if not (submission.is_log_released or oversees(viewer.caller, benchmark.id)):
        withheld = {task.program for task in benchmark.spec.tasks if not task.show_errors}
        shown = benchmark.spec.scorers.keys() - withheld
        runs = [run for run in runs if run.failure and run.program in shown]
    entry.log = "\n".join(run.log for run in runs) if runs else None
    return entry
