"""Organisers' scorers and what they print, which may both hold labels."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ..core.file_trees import Files, as_one_answer, files_in
from ..db.base import now
from ..db.engine import settings_of
from ..db.packing import pack, unpack
from ..db.text import printable
from ..kinds.contract import Task
from ..scorers.session import Functions, Run, ScorerSession
from ..spec.benchmark import BenchmarkSpec
from .tables import ScorerRun, StoredScorer

_SPARE_VERSIONS = 20  # for changes that wait, and stale tabs


class NewScorer(NamedTuple):
    version: str
    functions: Functions
    files: Files


def pack_files(files: Files) -> bytes:
    return pack({"files": as_one_answer(files)})


def unpack_files(packed: bytes) -> Files:
    return files_in(unpack(packed)["files"])


def store_scorers(
    session: Session, benchmark_id: int, spec: BenchmarkSpec, scorers: Iterable[NewScorer]
) -> None:
    """Keep these versions, and drop old ones that `spec` does not have in force."""
    for version, functions, files in scorers:
        facts = {"functions": functions, "packed": pack_files(files), "added_at": now()}
        session.merge(StoredScorer(benchmark_id=benchmark_id, version=version, **facts))
    in_force = [each.version for each in spec.scorers.values()]
    others = StoredScorer.benchmark_id == benchmark_id, StoredScorer.version.not_in(in_force)
    newest = select(StoredScorer.version).where(*others).order_by(StoredScorer.added_at.desc())
    if old := session.scalars(newest.offset(_SPARE_VERSIONS)).all():
        session.execute(delete(StoredScorer).where(*others, StoredScorer.version.in_(old)))


def stored_scorer(session: Session, benchmark_id: int, version: str) -> StoredScorer | None:
    return session.get(StoredScorer, (benchmark_id, printable(version)))


def files_of(session: Session, benchmark_id: int, task: Task) -> Files:
    if (own := task.program_version) is None:
        return {}
    return unpack_files(session.get_one(StoredScorer, (benchmark_id, own.version)).packed)


def scorers_of(
    session: Session,
    benchmark_id: int,
    tasks: Iterable[Task],
    stopping: threading.Event | None = None,
) -> ScorerSession:
    """Return the tasks' scorers, to be entered for one upload after `session` has ended."""
    one_for_each = {task.program: task for task in tasks if task.program}
    files = {path: files_of(session, benchmark_id, task) for path, task in one_for_each.items()}
    return ScorerSession(files, settings_of(session), stopping)


def record_runs(
    session: Session, benchmark_id: int, entry_id: str, runs: Sequence[Run], *, is_rescoring: bool
) -> None:
    """Keep these runs in place of the entry's earlier ones of the same purpose."""
    own = {"benchmark_id": benchmark_id, "submission_id": entry_id, "is_rescoring": is_rescoring}
    session.execute(delete(ScorerRun).filter_by(**own))
    for run in runs:
        texts = {"details": run.details and printable(run.details), "log": printable(run.log)}
        session.add(ScorerRun(**own, **asdict(run) | texts, has_details=bool(run.details)))


def last_runs(session: Session, benchmark_id: int, program: str, count: int) -> Sequence[ScorerRun]:
    own = select(ScorerRun).filter_by(benchmark_id=benchmark_id, program=program)
    return session.scalars(own.order_by(ScorerRun.id.desc()).limit(count)).all()


def runs_of_entry(session: Session, entry_id: str) -> Sequence[ScorerRun]:
    own = select(ScorerRun).filter_by(submission_id=entry_id, is_rescoring=False)
    return session.scalars(own.order_by(ScorerRun.id)).all()


def find_run(session: Session, benchmark_id: int, run_id: int) -> ScorerRun | None:
    return session.scalar(select(ScorerRun).filter_by(benchmark_id=benchmark_id, id=run_id))
