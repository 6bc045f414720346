"""Runs jobs in a server process. A job is held for seconds at a time, so that if its process
dies, another starts it again. It changes nothing until its last transaction."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from ..accounts.callers import find_caller
from ..benchmarks.store import benchmark_by_id
from ..db.base import now
from ..db.engine import Database
from ..db.organiser_tables import Job
from ..db.tables import User
from ..db.text import printable
from ..errors import ChangedMeanwhile, Conflict, Refusal
from ..vault.labels import drop_staged_labels, staged_labels
from .jobs import LIFETIME, Change
from .labels import LabelLoad
from .updates import BenchmarkUpdate

PARALLEL_JOBS = 3
MAX_STARTS = 5

_HELD_FOR = timedelta(seconds=10)
_BUSY_SECONDS, _IDLE_SECONDS = 1, 5
_MOST_PLANS = 5

_log = logging.getLogger("goldboard")


class _Interrupted(Exception):
    """The job was cancelled or taken over, or the server is stopping."""


@dataclass
class _Run:
    job: Job
    done: int = 0
    total: int = 0
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def is_ours(self) -> ColumnElement[bool]:
        job = self.job
        return (Job.id == job.id) & (Job.state == job.state) & (Job.starts == job.starts)

    def progress(self, done: int, total: int) -> None:
        if self.stop.is_set():
            raise _Interrupted
        self.done, self.total = done, total
        time.sleep(0.001)  # or requests would wait for the interpreter again and again

    def write(self, session: Session, **values: Any) -> bool:
        """Returns whether the job is still this run's."""
        statement = update(Job).where(self.is_ours).values(done=self.done, total=self.total)
        return bool(session.connection().execute(statement.values(**values)).rowcount)


class JobRunner:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._runs: dict[threading.Thread, _Run] = {}
        self._wake, self._is_stopping = threading.Event(), False
        self._supervisor = threading.Thread(target=self._supervise, name="jobs", daemon=True)

    def start(self) -> None:
        self._supervisor.start()

    def wake(self) -> None:
        self._wake.set()

    def stop(self, seconds: float = 2) -> None:
        """Gives its jobs back, so that the next process takes them up at once."""
        self._is_stopping = True
        self.wake()
        self._supervisor.join(seconds)
        for thread, run in list(self._runs.items()):
            run.stop.set()
            thread.join(seconds)

    def _supervise(self) -> None:
        while not self._is_stopping:
            self._wake.clear()
            self._runs = {thread: run for thread, run in self._runs.items() if thread.is_alive()}
            with suppress(SQLAlchemyError, Refusal):  # requests report a database that is away
                self._renew()
                self._take_up()
            self._wake.wait(_BUSY_SECONDS if self._runs else _IDLE_SECONDS)

    def _renew(self) -> None:
        for run in self._runs.values():
            with self._database.write(changes_pages=False) as session:
                if not run.write(session, held_until=now() + _HELD_FOR):
                    run.stop.set()

    def _take_up(self) -> None:
        is_free = Job.state.in_(("previewing", "running")) & (
            Job.held_until.is_(None) | (Job.held_until < now())
        )
        is_old = (Job.state != "running") & (Job.created_at < now() - LIFETIME)
        room = PARALLEL_JOBS - len(self._runs)
        with self._database.read() as session:
            if not (room and session.scalar(select(Job.id).where(is_free | is_old).limit(1))):
                return
        with self._database.write(changes_pages=False) as session:
            session.execute(delete(Job).where(is_old))
            jobs = session.scalars(select(Job).where(is_free).order_by(Job.created_at)).all()[:room]
            for job in jobs:
                job.starts, job.held_until = job.starts + 1, now() + _HELD_FOR
        for run in map(_Run, jobs):
            thread = threading.Thread(target=self._run, args=(run,), name="job", daemon=True)
            self._runs[thread] = run
            thread.start()

    def _run(self, run: _Run) -> None:
        with suppress(SQLAlchemyError):  # it starts again once it is no longer held
            try:
                if run.job.starts > MAX_STARTS:
                    raise Conflict(f"The server stopped {MAX_STARTS} times while it ran.")
                for _ in range(_MOST_PLANS - 1):
                    with suppress(ChangedMeanwhile):
                        return self._carry_out(run)
                self._carry_out(run)
            except _Interrupted:
                with self._database.write(changes_pages=False) as session:
                    run.write(session, held_until=None, starts=run.job.starts - 1)
            except Refusal as refusal:
                self._fail(run, str(refusal))
            except SQLAlchemyError:
                raise
            except Exception as error:  # whose text and frames may quote labels
                _log.error("Job %s failed with %s.", run.job.id, type(error).__name__)
                self._fail(run, "Something went wrong on the server.")
        return None

    def _carry_out(self, run: _Run) -> None:
        change, end = self._plan(run.job), partial(self._end, run)
        if change.changes_nothing:
            with self._database.write(changes_pages=False) as session:
                end(session)
        elif change.basis != run.job.basis:
            raise Conflict("Someone changed the benchmark meanwhile. Look at it, and start again.")
        elif run.job.state == "running":
            change.commit(run.progress, also=end)
        else:
            preview = change.preview(run.progress)
            with self._database.write(changes_pages=False) as session:
                run.write(session, state="needs_confirmation", preview=preview)

    def _plan(self, job: Job) -> Change:
        with self._database.read() as session:
            if not session.get(Job, job.id):
                raise _Interrupted
            if (actor := find_caller(session, User.id == job.user_id)) is None:
                raise Conflict("The account that asked for it was blocked or deleted.")
            benchmark = benchmark_by_id(session, job.benchmark_id)
            labels = staged_labels(session, job.id, benchmark.spec)
        if job.phase is None:
            return BenchmarkUpdate(self._database, actor, benchmark.slug, job.source)
        phase = benchmark.phase(job.phase)
        return LabelLoad(
            self._database, actor, benchmark, phase, labels, job.note, were_stored=True
        )

    def _end(self, run: _Run, session: Session) -> None:
        if not run.write(session, state="done"):
            raise _Interrupted
        drop_staged_labels(session, run.job.id)

    def _fail(self, run: _Run, reason: str) -> None:
        with self._database.write(changes_pages=False) as session:
            if run.write(session, state="failed", failure=printable(reason)):
                drop_staged_labels(session, run.job.id)
