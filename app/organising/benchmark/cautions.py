"""What a new benchmark file would do that its organiser must be asked about, or told of."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from ...benchmarks.model import Benchmark, Phase
from ...core.errors import Problem
from ...core.text import listed
from ...db.organiser_tables import Registration
from ...db.tables import PhaseRecord, Prediction, Submission
from ...leaderboard.deadlines import on_time
from ...spec.benchmark import BenchmarkSpec
from ...submissions.data_files import stored_files
from ...submissions.rules.registration import terms_version
from ..effects import lost_contests
from .hosting import IS_TRIAL, name_entries
from .renaming import Renaming

NOTICES = {
    "new_terms": "The terms have changed, so each entrant accepts them again before going on.",
    "must_register": "Those who have entered already must now register before their next upload.",
    "holds_labels": "A data file holds hidden labels, so it is now withheld. See Files.",
}


def has_entries(
    session: Session, phase: Phase, task: str | None = None, since: datetime | None = None
) -> bool:
    query = select(Submission.id).where(Submission.phase_id == phase.id).limit(1)
    if task:
        query = query.join(Prediction).where(Prediction.task == task)
    return bool(session.scalar(query.where(Submission.submitted_at >= since) if since else query))


def cautions(
    session: Session, before: Benchmark, after: Benchmark, renaming: Renaming
) -> Iterator[str]:
    if before.spec.listing == "draft" != after.spec.listing:
        yield from _about_missing_labels(after)
    for old_name, new_name in renaming.handovers():
        yield f'The labels and any entries of "{old_name}" would move to "{new_name}".'
    kept = {each.id: each for each in after.phases}
    for old in before.phases:
        new = kept.get(old.id)
        yield from _about_shelved_labels(session, old, new)
        for task in lost_contests(before, after, renaming.task_moves):
            if old.is_revealed and has_entries(session, old, task):
                where = f'{task} in "{old.name}"'
                yield f"The published final standings of {where} would be taken down."
        if new and has_entries(session, old):
            yield from _about_entries(session, before, after, old, new, renaming)
        if new and before.hides_labels_of(old) and not after.hides_labels_of(new):
            for file in stored_files(session, before):
                if old.name in (file.holds_labels_of or "").split():
                    yield f"The data file {file.name}, which holds labels, would be released."


def _about_missing_labels(benchmark: Benchmark) -> Iterator[str]:
    """Yield a caution if nobody could be ranked in the phase that visitors come to."""
    phase, counted = benchmark.phase(), benchmark.spec.counted_tasks
    missing = [task.name for task in counted if task.name not in phase.revisions]
    is_closed = len(missing) == len(counted)
    if missing and not phase.waits_for and (is_closed or benchmark.spec.overall):
        yield (
            f'The phase "{phase.name}" has no labels for {listed(missing)}. Others would see the '
            f"benchmark, but could {'not submit' if is_closed else 'get no overall score'} until "
            "you load them."
        )


def _about_shelved_labels(session: Session, old: Phase, new: Phase | None) -> Iterator[str]:
    kept = {each.id for each in new.history} if new else set()
    for task, revision in old.revisions.items():
        if revision.id in kept:
            continue
        answers = " and every entry's answers" if has_entries(session, old, task) else ""
        if answers or not old.spec.labels_from:
            yield (
                f'The labels of {task}{answers} in "{old.name}" would be set aside. They come back '
                "if you undo this. To rename a task or a phase instead, give it renamed_from."
            )


def _about_entries(
    session: Session,
    before: Benchmark,
    after: Benchmark,
    old: Phase,
    new: Phase,
    renaming: Renaming,
) -> Iterator[str]:
    pairs = [
        (was, task)
        for task in after.open_tasks(new)
        if (was := renaming.tasks[task.name].section)
        if (was.may_hold_out, was.shows_slices_at_once)
        != (task.may_hold_out, task.shows_slices_at_once)
        if has_entries(session, old, was.name)
    ]
    if not old.is_revealed:
        if old.spec.blind and not new.spec.blind:
            yield f'The blind scores of "{old.name}" would be shown at once.'
        if new.drawn_share < old.drawn_share:
            yield f'Held-out rows of "{old.name}" would become live at once.'
        if opened := [
            task.name
            for was, task in pairs
            if (was.tags or task.tags) and task.shows_slices_at_once > was.shows_slices_at_once
        ]:
            yield (
                f'The slices of {listed(opened)} in "{old.name}" would no longer wait for the '
                "reveal."
            )
    if new.spec.closes != old.spec.closes:
        own = (Submission.phase_id == old.id) & ~Submission.withdrawn & ~IS_TRIAL
        if late := name_entries(session, own & on_time(old) & ~on_time(new)):
            outcome = "unranked on the live board" if old.is_revealed else "no finals"
            yield f'The deadline of "{old.name}" would make these late, and so {outcome}: {late}.'
    if before.spec.overall != after.spec.overall:
        yield _about_contests(after.spec, old)
    for was, task in pairs:
        if was.may_hold_out != task.may_hold_out and (new if task.may_hold_out else old).holds_out:
            yield _about_held_out_rows(task.name, old, task.may_hold_out)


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
    """Warn where entrants must accept new terms or register. A further change can undo it."""
    registered = select(Registration.user_id).filter_by(benchmark_id=before.id).limit(1)
    registered = registered.where(Registration.registered_at.is_not(None))
    has_new_terms = terms_version(after) not in (None, terms_version(before.spec))
    if has_new_terms and session.scalar(registered):
        yield Problem("new_terms", None, None, NOTICES["new_terms"])
    if after.needs_registration and not before.spec.needs_registration:
        entries = select(Submission.id).join(PhaseRecord).filter_by(benchmark_id=before.id)
        if session.scalar(entries.where(~Submission.by_organiser).limit(1)):
            yield Problem("must_register", None, None, NOTICES["must_register"])
