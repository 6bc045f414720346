"""Carries out a change's job. It changes nothing until its last transaction."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from ..accounts.callers import find_caller
from ..benchmarks.store import benchmark_by_id
from ..core.errors import ChangedMeanwhile, Conflict, Refusal
from ..db.base import now
from ..db.engine import Database
from ..db.organiser_tables import Job
from ..db.text import printable
from ..vault.labels import drop_staged_labels, staged_labels
from ..workers.queues import DueJob
from .benchmark.editing import merged_text
from .benchmark.updates import BenchmarkUpdate
from .changes import Change, apply_change
from .jobs import LIFETIME
from .labels.loading import LabelLoad

MAX_STARTS = 5

_PROGRESS_SECONDS = 1
_MOST_PLANS = 5
_PREVIEWED_AGAIN = "The benchmark changed after the first preview, so here is another."
_HAS_WORK = Job.state.in_(("previewing", "running"))

_log = logging.getLogger("goldboard")


def due_changes(session: Session) -> list[DueJob]:
    query = select(Job.id, Job.benchmark_id, Job.created_at).where(_HAS_WORK | _has_lapsed())
    rows = session.execute(query.order_by(Job.created_at))
    return [DueJob(id, f"benchmark {benchmark}", since) for id, benchmark, since in rows]


def run_change(database: Database, job_id: str, stopping: threading.Event) -> None:
    """Preview or apply the job's change, or delete the job if it has lapsed."""
    with database.write(changes_pages=False) as session:
        session.execute(delete(Job).where(Job.id == job_id, _has_lapsed()))
        if job := session.scalar(select(Job).where(Job.id == job_id, _HAS_WORK)):
            job.starts += 1
    if job:
        _Run(database, job, stopping).run()


def _has_lapsed() -> ColumnElement[bool]:
    return (Job.state != "running") & (Job.created_at < now() - LIFETIME)


class _Interrupted(Exception):
    """The job was cancelled or taken over, or the process is stopping."""


class _Run:
    def __init__(self, database: Database, job: Job, stopping: threading.Event) -> None:
        self._database, self._job, self._stopping = database, job, stopping
        self._progress = {"done": 0, "total": 0}
        self._next_report = 0.0

    def run(self) -> None:
        try:
            if self._job.starts > MAX_STARTS:
                raise Conflict(f"The server stopped {MAX_STARTS} times while it ran.")
            for _ in range(_MOST_PLANS - 1):
                with suppress(ChangedMeanwhile):
                    return self._carry_out()
            self._carry_out()
        except _Interrupted:
            with self._database.write(changes_pages=False) as session:
                self._write(session, starts=self._job.starts - 1)
        except Refusal as refusal:
            self._fail(str(refusal))
        except SQLAlchemyError:
            raise
        except Exception as error:  # whose text and frames may quote labels
            _log.error("Job %s failed with %s.", self._job.id, type(error).__name__)
            self._fail("Something went wrong on the server.")
        return None

    def _write(self, session: Session, **values: Any) -> bool:
        """Update the job's row, and tell whether it is still this run's.

        A worker that was taken for dead finds another count of starts, and so applies nothing.
        """
        own = update(Job).filter_by(id=self._job.id, state=self._job.state, starts=self._job.starts)
        return bool(session.connection().execute(own.values(**self._progress, **values)).rowcount)

    def _report(self, done: int, total: int) -> None:
        self._progress = {"done": done, "total": total}
        if self._stopping.is_set():
            raise _Interrupted
        if time.monotonic() > self._next_report:
            with suppress(SQLAlchemyError), self._database.write(changes_pages=False) as session:
                if not self._write(session):
                    raise _Interrupted
            self._next_report = time.monotonic() + _PROGRESS_SECONDS

    def _carry_out(self) -> None:
        job, change = self._job, self._plan(self._job)
        end, is_as_seen = partial(self._end, change), change.basis == job.basis
        if change.changes_nothing:
            with self._database.write(changes_pages=False) as session:
                end(session)
        elif job.state == "running" and is_as_seen:
            apply_change(change, self._report, also=end)
        elif job.state == "running" and not job.preview:
            raise Conflict("Someone changed the benchmark meanwhile. Look at it, and start again.")
        else:
            lines = [_PREVIEWED_AGAIN] * (job.state == "running") + change.preview(self._report)
            with self._database.write(changes_pages=False) as session:
                self._write(session, state="needs_confirmation", preview=lines, basis=change.basis)

    def _plan(self, job: Job) -> Change:
        with self._database.read() as session:
            if not session.get(Job, job.id):
                raise _Interrupted
            if (actor := find_caller(session, job.user_id)) is None:
                raise Conflict("The account that asked for it was blocked or deleted.")
            benchmark = benchmark_by_id(session, job.benchmark_id)
            labels = staged_labels(session, job.id, benchmark.spec)
        if job.phase is None:
            source = job.source and merged_text(str(job.base_source), job.source, benchmark.source)
            change = BenchmarkUpdate(self._database, actor, benchmark.slug, source)
            if change.benchmark.source != benchmark.source:
                raise ChangedMeanwhile("Others are changing this benchmark just now. Try again.")
            return change
        phase = benchmark.phase(job.phase)
        return LabelLoad(
            self._database, actor, benchmark, phase, labels, job.note, were_stored=True
        )

    def _end(self, change: Change, session: Session) -> None:
        if not self._write(session, state="done", warnings=list(map(asdict, change.warnings))):
            raise _Interrupted
        drop_staged_labels(session, self._job.id)

    def _fail(self, reason: str) -> None:
        with self._database.write(changes_pages=False) as session:
            if self._write(session, state="failed", failure=printable(reason)):
                drop_staged_labels(session, self._job.id)
