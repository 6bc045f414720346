"""Changes that rescore entries are kept as jobs, so that they outlive a request and a restart."""

import secrets
import time
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from .. import audit
from ..access import benchmark_to_organise, require_organiser
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark
from ..core.errors import Conflict, NotFound
from ..core.text import counted
from ..db.base import now
from ..db.organiser_tables import Job
from ..db.text import printable
from ..vault.labels import stage_labels, staged_labels
from .benchmark.updates import BenchmarkUpdate
from .changes import Change, apply_change
from .labels.loading import LabelLoad

LIFETIME = timedelta(days=1)
MAX_OPEN_JOBS = 10
UNCONFIRMED = ("previewing", "needs_confirmation")
OPEN = (*UNCONFIRMED, "running")


def start_change(change: Change, *, is_confirmed: bool) -> str | None:
    """Apply a change that needs no confirmation. Any other becomes a job, whose id is returned."""
    if not change.needs_confirmation:
        apply_change(change)
        return None
    benchmark = change.benchmark
    job = Job(
        id=secrets.token_hex(8),
        benchmark_id=benchmark.id,
        user_id=change.actor.user_id,
        title=change.title,
        note="",
        basis=change.basis,
        state="running" if is_confirmed else "previewing",
        preview=[] if is_confirmed else change.outline,
    )
    if isinstance(change, LabelLoad):
        job.phase, job.note = change.phase.name, change.note
    elif isinstance(change, BenchmarkUpdate) and not change.only_rescores:
        job.source, job.base_source = change.source, benchmark.source
    loads = change.new if isinstance(change, LabelLoad) else []
    tasks = {each.task.name for each in loads}
    with change.database.write(changes_pages=False) as session:
        require_organiser(session, change.actor, benchmark)
        others = open_jobs(session, benchmark)
        for other in () if is_confirmed else others:
            if other.state in UNCONFIRMED and _content_of(other) == _content_of(job):
                staged = staged_labels(session, other.id, benchmark.spec)
                is_same = (staged[each.task.name].is_same(each.labels) for each in loads)
                if staged.keys() == tasks and all(is_same):
                    return other.id  # a second click
        if len(others) >= MAX_OPEN_JOBS:
            raise Conflict("Too many changes are under way. Let them finish, or cancel some.")
        session.add(job)
        session.flush()
        for load in loads:
            stage_labels(session, job.id, load.task, load.labels)
        if not is_confirmed:
            _record_preview(session, change)
    return job.id


def quick_preview(change: Change, seconds: float) -> list[str]:
    """Preview for a caller who waits. After this time, only published finals are still graded."""
    ends_at = time.monotonic() + seconds

    def progress(_: int, total: int) -> None:
        if time.monotonic() > ends_at:
            raise TimeoutError(f"{counted(total, 'entry', 'entries')} would be rescored.")

    with change.database.write(changes_pages=False) as session:
        _record_preview(session, change)
    if change.needs_scorers:  # which may outlast the request, or need a worker's sandbox
        how = "Organise previews how their scores and any final standings would change."
        return [*change.outline, f"The scorers would run on the entries again. {how}"]
    try:
        return change.preview(progress)
    except TimeoutError as summary:
        return [*change.preview(finals_only=True), str(summary)]


def open_jobs(session: Session, benchmark: Benchmark) -> Sequence[Job]:
    query = select(Job).where(Job.benchmark_id == benchmark.id, Job.state.in_(OPEN))
    return session.scalars(query.order_by(Job.created_at)).all()


def find_job(session: Session, actor: Caller, slug: str, job_id: str) -> Job:
    benchmark = benchmark_to_organise(session, actor, slug)
    job = session.get(Job, printable(job_id))
    if job is None or job.benchmark_id != benchmark.id:
        raise NotFound("This change was cancelled, or is over a day old.")
    return job


def confirm_job(session: Session, actor: Caller, slug: str, job_id: str) -> None:
    """Let a previewed job run. A second call does nothing."""
    job = find_job(session, actor, slug, job_id)
    if job.state == "previewing":
        raise Conflict("Its preview is not ready yet.")
    if job.state == "needs_confirmation":
        job.state, job.user_id, job.created_at = "running", actor.user_id, now()
        job.done, job.starts = 0, 0


def cancel_job(session: Session, actor: Caller, slug: str, job_id: str) -> None:
    job = find_job(session, actor, slug, job_id)
    if job.state == "done":
        raise Conflict("This change is made already. To undo it, make another.")
    session.delete(job)


def _content_of(job: Job) -> tuple[object, ...]:
    return job.user_id, job.title, job.basis, job.source, job.note


def _record_preview(session: Session, change: Change) -> None:
    """Record a label load's preview, since it says how far a file is from the gold labels."""
    if isinstance(change, LabelLoad):
        detail = f"{change.phase.name}: {', '.join(load.task.name for load in change.fixes)}"
        audit.record(session, change.actor, "preview labels", detail, change.benchmark)
