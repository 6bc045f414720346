"""Scores the entries that wait for a scorer. Each ends as scored or failed, whatever is killed."""

import logging
import threading
from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from ... import audit, notices
from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark
from ...benchmarks.store import benchmark_of_phase, open_rows
from ...core.errors import Conflict, GradingFailed, Refusal, ScoringFailed, Stopping
from ...db.base import now
from ...db.engine import Database
from ...db.organiser_tables import Job
from ...db.tables import IS_WAITING, Submission
from ...db.text import printable
from ...leaderboard.queue import waiting_entries
from ...scorers.session import Run
from ...submissions.finals import give_up_place_if_taken
from ...submissions.predictions import packed_predictions, unpack_predictions
from ...submissions.rules.quota import give_slot_back
from ...vault.grades import Grades, grade_with_scorers
from ...vault.pending import new_scores, write_new_scores
from ...vault.preparing import prepare_tasks
from ...vault.scorers import record_runs, scorers_of
from ...workers.queues import DueJob
from ..entries.moderation import entry_to_organise
from ..version_tokens import basis_of
from .probes import is_left_to_others

MAX_STARTS = 3
NOTICE_AFTER = timedelta(minutes=1)

_log = logging.getLogger("goldboard")


def due_entries(session: Session) -> list[DueJob]:
    """List the waiting entries. Those of a benchmark that is being rescored wait for that."""
    waiting = waiting_entries(session)
    rescored = select(Job.benchmark_id).filter_by(state="running")
    paused = set(session.scalars(rescored)) if waiting else set()
    own = (each for each in waiting if each.benchmark_id not in paused)
    return [DueJob(each.id, f"team {each.team_id}", each.submitted_at) for each in own]


def score_entry(database: Database, entry_id: str, stopping: threading.Event) -> bool:
    """Score a waiting entry. One that is running is taken over, since its worker may have died."""
    with database.read() as session:
        if is_left_to_others(session):
            return False
    with database.write(changes_pages=False) as session:
        entry = session.scalar(select(Submission).where(Submission.id == entry_id, IS_WAITING))
        if entry is None:
            return False
        entry.state, entry.starts = "running", entry.starts + 1
    try:
        while not _grade_and_store(database, entry, stopping):
            pass  # its labels or its scorer changed meanwhile
    except Stopping:
        with database.write(changes_pages=False) as session:
            if own := _still_ours(session, entry):
                own.state, own.starts = "queued", own.starts - 1
    return True


def run_again(session: Session, actor: Caller, entry_id: str) -> None:
    """Put a failed entry back in the queue, with the time at which it first came."""
    entry, benchmark = entry_to_organise(session, actor, entry_id)
    if entry.state == "scored":
        raise Conflict("This entry has its scores. To score every entry again, rescore them.")
    if entry.state == "failed":
        give_up_place_if_taken(session, benchmark, entry)
        entry.state, entry.queued_at, entry.starts = "queued", now(), 0
        entry.failure, entry.is_log_released = None, False
        entry.after_reveal = benchmark.phase_by_id(entry.phase_id).is_revealed
        audit.record(session, actor, "run entry again", entry.name, benchmark, entry.id)


def release_log(session: Session, actor: Caller, entry_id: str) -> None:
    entry, benchmark = entry_to_organise(session, actor, entry_id)
    if entry.queued_at is None or entry.state in ("queued", "running"):
        raise Conflict("This entry has no log.")
    if not entry.is_log_released:
        entry.is_log_released = True
        audit.record(session, actor, "release log", entry.name, benchmark, entry.id)


def _grade_and_store(database: Database, entry: Submission, stopping: threading.Event) -> bool:
    with database.read() as session:
        if not _still_ours(session, entry):
            return True
        benchmark = benchmark_of_phase(session, entry.phase_id)
    runs: list[Run] = []
    outcome: Grades | str
    try:
        outcome = _grades(database, benchmark, entry, stopping, runs)
    except (Stopping, SQLAlchemyError):
        raise
    except GradingFailed:
        outcome = "A metric gave no finite score, or not the numbers that it must give."
    except Refusal as refusal:
        outcome = str(refusal)
    except Exception as error:  # whose text and frames may quote labels
        _log.error("Scoring the entry %s failed with %s.", entry.id, type(error).__name__)
        outcome = "Something went wrong on the server."
    with database.write() as session:
        if own := _still_ours(session, entry):
            present = benchmark_of_phase(session, entry.phase_id)
            if _basis(present, entry) != _basis(benchmark, entry):
                return False
            record_runs(session, present.id, own.id, runs, is_rescoring=False)
            _end(session, present, own, outcome)
    return True


def _grades(
    database: Database,
    benchmark: Benchmark,
    entry: Submission,
    stopping: threading.Event,
    runs: list[Run],
) -> Grades:
    if entry.starts > MAX_STARTS:
        raise ScoringFailed(f"The server stopped {MAX_STARTS} times while it scored this entry.")
    phase = benchmark.phase_by_id(entry.phase_id)
    with database.read() as session:
        packed = packed_predictions(session, [entry.id], phase.revisions)[entry.id]
        prepared = prepare_tasks(session, benchmark, phase)
        rows = open_rows(session, benchmark, phase)
        scorers = scorers_of(session, benchmark.id, map(benchmark.task, packed), stopping)
    if not packed:
        raise ScoringFailed("The tasks that it answers are no longer open.")
    try:
        return grade_with_scorers(
            scorers, prepared, rows, unpack_predictions(benchmark.spec, packed)
        )
    finally:
        runs += scorers.runs


def _end(session: Session, benchmark: Benchmark, entry: Submission, outcome: Grades | str) -> None:
    if isinstance(outcome, str):
        entry.state, entry.failure = "failed", printable(outcome)
        give_slot_back(session, entry)
    else:
        entry.state = "scored"
        write_new_scores(session, entry.id, new_scores(benchmark.spec, outcome))
    session.flush()
    behind = update(Submission).where(Submission.team_id == entry.team_id, IS_WAITING)
    session.connection().execute(behind.values(queued_at=now()))
    if now() - entry.submitted_at > NOTICE_AFTER:
        words = "not scored" if entry.failure else "scored"
        notices.of_entry(session, benchmark, entry, words, entry.failure or "")


def _still_ours(session: Session, entry: Submission) -> Submission | None:
    """Return the entry, unless it was deleted, or another worker has taken it up."""
    own = select(Submission).filter_by(id=entry.id, state="running", starts=entry.starts)
    return session.scalar(own)


def _basis(benchmark: Benchmark, entry: Submission) -> str:
    return basis_of(benchmark, [benchmark.phase_by_id(entry.phase_id)])
