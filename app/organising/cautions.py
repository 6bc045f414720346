"""What a new benchmark file would do to a phase's entries, and could not undo."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.organiser_tables import Registration
from ..db.tables import PhaseRecord, Submission
from ..errors import Problem
from ..spec.benchmark import BenchmarkSpec
from ..submissions.registration import terms_version
from ..text import listed
from .labels import is_answered

NOTICES = {
    "new_terms": "The terms have changed, so each entrant accepts them again before going on.",
    "must_register": "Those who have entered already must now register before their next upload.",
}


def cautions_about_entries(
    session: Session, before: BenchmarkSpec, after: BenchmarkSpec, old: Phase, new: Phase
) -> Iterator[str]:
    if not old.is_revealed:
        yield from _about_secrets(session, before, after, old, new)
    if before.overall != after.overall:
        yield _about_contests(after, old)
    for name in new.revisions:
        may = after.tasks_by_name[name].may_hold_out
        has_changed = may != before.tasks_by_name[name].may_hold_out
        if has_changed and (new if may else old).holds_out and is_answered(session, old, name):
            yield _about_held_out_rows(name, old, may)


def _about_secrets(
    session: Session, before: BenchmarkSpec, after: BenchmarkSpec, old: Phase, new: Phase
) -> Iterator[str]:
    if old.spec.blind and not new.spec.blind:
        yield f'The blind scores of "{old.name}" would be shown at once.'
    if new.spec.holdout_share < old.spec.holdout_share:
        yield f'Held-out rows of "{old.name}" would become live at once.'
    pairs = ((before.tasks_by_name[name], after.tasks_by_name[name]) for name in new.revisions)
    opened = [
        task.name
        for was, task in pairs
        if (was.tags or task.tags) and task.shows_slices_at_once and not was.shows_slices_at_once
        if is_answered(session, old, task.name)
    ]
    if opened:
        yield f'The slices of {listed(opened)} in "{old.name}" would no longer wait for the reveal.'


def _about_contests(spec: BenchmarkSpec, phase: Phase) -> str:
    if spec.overall:
        return (
            f'The tasks of "{phase.name}" would share one quota and one set of finals. Every '
            "entry so far would count against both, and only one that answers every task would "
            "be ranked."
        )
    return (
        f'Each task of "{phase.name}" would have its own quota, finals and standings. Every entry '
        "so far would count on each task that it answers."
    )


def _about_held_out_rows(task: str, phase: Phase, may_hold_out: bool) -> str:
    where = f'{task} in "{phase.name}"'
    if may_hold_out:
        return f"{where} would hold out rows on which entrants have had scores already."
    if phase.is_revealed:
        return f"{where} would leave the published final standings."
    return (
        f"The held-out rows of {where} would become live at once: a diagnostic task "
        "is scored on all its rows, and its entries' scores would show them."
    )


def notices_about_entrants(
    session: Session, before: Benchmark, after: BenchmarkSpec
) -> Iterator[Problem]:
    """What an organiser may not expect, though a further change can undo it."""
    registered = select(Registration.user_id).filter_by(benchmark_id=before.id).limit(1)
    has_new_terms = terms_version(after) not in (None, terms_version(before.spec))
    if has_new_terms and session.scalar(registered):
        yield Problem("new_terms", None, None, NOTICES["new_terms"])
    if after.needs_registration and not before.spec.needs_registration:
        entries = select(Submission.id).join(PhaseRecord).filter_by(benchmark_id=before.id)
        if session.scalar(entries.where(~Submission.by_organiser).limit(1)):
            yield Problem("must_register", None, None, NOTICES["must_register"])
