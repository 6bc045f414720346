"""Changes that a team makes to its entry."""

import hashlib
from collections.abc import Sequence

from sqlalchemy.orm import Session

from .. import audit
from ..accounts.callers import Caller, current
from ..benchmarks.model import Benchmark
from ..core.errors import Conflict, Forbidden, PhaseClosed
from ..db.tables import Submission
from ..leaderboard.deadlines import is_late
from ..leaderboard.entries import find_submission
from ..leaderboard.views import Entry
from ..leaderboard.visibility import Viewer, visibility_of
from ..spec.fields import FieldSpec, values_of
from .details import EntryEdit
from .fields import with_changes
from .finals import choose_final, give_up_place_if_taken
from .rules.publishing import publication_state

_SHOWN = ("name", "description", "model_url", "parameter_count", "anonymous")
_CLEARABLE = ("model_url", "parameter_count")


def edit_entry(session: Session, caller: Caller, submission_id: str, edit: EntryEdit) -> None:
    caller = current(session, caller)
    submission, benchmark, phase = find_submission(session, Viewer(caller, ""), submission_id)
    if not visibility_of(caller, submission, phase).inside:
        raise Forbidden("Only its team can change an entry.")
    if edit.withdrawn is not None and edit.withdrawn != submission.withdrawn:
        _set_withdrawn(session, benchmark, submission, edit.withdrawn)
    if edit.final is not None:
        choose_final(session, benchmark, submission, edit.final)

    fields = benchmark.spec.fields
    before = details_stamp(submission, fields)
    submission.fields = with_changes(fields, submission.fields, edit.fields)
    for field in edit.model_fields_set.intersection(_SHOWN):
        if (value := getattr(edit, field)) is not None or field in _CLEARABLE:
            setattr(submission, field, value)
    was_public = submission.visibility != "private"
    public = was_public if edit.public is None else edit.public
    if edit.public and submission.withdrawn:
        raise Conflict("A withdrawn entry cannot be public. Restore it first.")
    if public != was_public or details_stamp(submission, fields) != before:
        submission.visibility = publication_state(
            phase.rules, fields, submission, submission.fields, public
        )
        if public and not submission.hidden:
            submission.reason = None

    if caller.entered.get(benchmark.id) != submission.team_id:
        names = ", ".join(sorted(edit.model_fields_set))
        audit.record(session, caller, "edit entry", names, benchmark, submission.id)


def details_stamp(entry: Submission | Entry, fields: Sequence[FieldSpec]) -> str:
    """Return a digest of what a reviewer reads, so that nobody approves a text they did not see."""
    shown = [*(getattr(entry, name) for name in _SHOWN), *values_of(fields, entry.fields).items()]
    return hashlib.sha256(repr(shown).encode()).hexdigest()


def _set_withdrawn(
    session: Session, benchmark: Benchmark, submission: Submission, withdrawn: bool
) -> None:
    phase = benchmark.phase_by_id(submission.phase_id)
    if phase.is_over() and not is_late(submission, phase):
        raise PhaseClosed(
            f'The phase "{phase.name}" has closed, so its entries stand. '
            "You can still make this one private."
        )
    if not withdrawn:
        give_up_place_if_taken(session, benchmark, submission)
    submission.withdrawn = withdrawn
