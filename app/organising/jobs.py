"""Changes that rescore entries are kept as jobs, so that they outlive a request and a restart."""

import secrets
import time
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from .. import audit
from ..access import benchmark_to_organise, require_organiser
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark
from ..db.base import now
from ..db.engine import Database
from ..db.organiser_tables import Job
from ..db.text import printable
from ..errors import Conflict, NotFound
from ..text import counted, listed
from ..vault.labels import stage_labels
from .labels import LabelLoad
from .updates import BenchmarkUpdate

Change = LabelLoad | BenchmarkUpdate

LIFETIME = timedelta(days=1)
MAX_OPEN_JOBS = 10
UNCONFIRMED = ("previewing", "needs_confirmation")
OPEN = (*UNCONFIRMED, "running")


def add_job(database: Database, actor: Caller, change: Change, *, is_confirmed: bool) -> str:
    """It takes the place of one that the same person left unconfirmed."""
    benchmark = change.benchmark
    job = Job(
        id=secrets.token_hex(8),
        benchmark_id=benchmark.id,
        user_id=actor.user_id,
        title=_title(change),
        note="",
        basis=change.basis,
        state="running" if is_confirmed else "previewing",
        preview=change.outline,
    )
    with database.write(changes_pages=False) as session:
        require_organiser(session, actor, benchmark)
        own = Job.benchmark_id == benchmark.id, Job.user_id == actor.user_id
        session.execute(delete(Job).where(*own, Job.state.in_(UNCONFIRMED)))
        if len(open_jobs(session, benchmark)) >= MAX_OPEN_JOBS:
            raise Conflict("Too many changes are under way. Let them finish, or cancel some.")
        session.add(job)
        if isinstance(change, BenchmarkUpdate):
            job.source = None if change.only_rescores else change.source
        else:
            job.phase, job.note = change.phase.name, change.note
            session.flush()
            for load in change.new:
                stage_labels(session, job.id, load.task, load.labels)
        if not is_confirmed:
            _record_preview(session, actor, change)
    return job.id


def quick_preview(database: Database, actor: Caller, change: Change, seconds: float) -> list[str]:
    """For a caller who waits. If the rescoring takes longer, it tells only how many there are."""
    ends_at = time.monotonic() + seconds

    def progress(_: int, total: int) -> None:
        if time.monotonic() > ends_at:
            raise TimeoutError(f"{counted(total, 'entry', 'entries')} would be rescored.")

    with database.write(changes_pages=False) as session:
        _record_preview(session, actor, change)
    try:
        return change.preview(progress)
    except TimeoutError as summary:
        return [*change.outline, str(summary)]


def open_jobs(session: Session, benchmark: Benchmark) -> Sequence[Job]:
    query = select(Job).where(Job.benchmark_id == benchmark.id, Job.state.in_(OPEN))
    return session.scalars(query.order_by(Job.created_at)).all()


def find_job(session: Session, actor: Caller, slug: str, job_id: str) -> Job:
    benchmark = benchmark_to_organise(session, actor, slug)
    job = session.get(Job, printable(job_id))
    if job is None or job.benchmark_id != benchmark.id:
        raise NotFound("This change was cancelled or replaced by another, or is over a day old.")
    return job


def confirm_job(session: Session, actor: Caller, slug: str, job_id: str) -> None:
    """A second time, it does nothing."""
    job = find_job(session, actor, slug, job_id)
    if job.state == "previewing":
        raise Conflict("Its preview is not ready yet.")
    if job.state == "needs_confirmation":
        job.state, job.user_id, job.created_at = "running", actor.user_id, now()
        job.done, job.starts, job.held_until = 0, 0, None


def cancel_job(session: Session, actor: Caller, slug: str, job_id: str) -> None:
    job = find_job(session, actor, slug, job_id)
    if job.state == "done":
        raise Conflict("This change is made already. To undo it, make another.")
    session.delete(job)


def _title(change: Change) -> str:
    if isinstance(change, LabelLoad):
        tasks = listed(load.task.name for load in change.new)
        return f'New labels for {tasks} in "{change.phase.name}"'
    return "A rescore of every entry" if change.only_rescores else "A change to the benchmark"


def _record_preview(session: Session, actor: Caller, change: Change) -> None:
    """A preview says how far a file is from the gold labels, so each one leaves a trace."""
    if isinstance(change, LabelLoad):
        detail = f"{change.phase.name}: {', '.join(load.task.name for load in change.fixes)}"
        audit.record(session, actor, "preview labels", detail, change.benchmark)
