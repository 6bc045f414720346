"""A benchmark's scorers as its organisers see them, and the upload of one."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from sqlalchemy.orm import Session

from ...access import benchmark_to_organise
from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark
from ...core.errors import Forbidden, NotFound, Refusal
from ...core.files import NamedFile
from ...core.settings import Limits
from ...db.engine import Database
from ...kinds.contract import Task
from ...reading.whole_files import contents_of, listing_of
from ...scorers.uploads import BenchmarkFiles, checked_scorer, without_versions
from ...spec.editing import with_value
from ...submissions.logs import shows_logs
from ...vault.scorers import find_run, last_runs, stored_scorer
from ...vault.tables import ScorerRun
from ..benchmark.saving import Saved, save
from .versions import staged

_RUNS_SHOWN = 20


class Scorer(NamedTuple):
    path: str
    version: str
    added_at: datetime | None
    tasks: list[Task]
    runs: Sequence[ScorerRun]


def scorers_in_force(session: Session, benchmark: Benchmark) -> list[Scorer]:
    found = []
    for path, each in benchmark.spec.scorers.items():
        stored = stored_scorer(session, benchmark.id, each.version)
        tasks = [task for task in benchmark.spec.tasks if task.program == path]
        runs = last_runs(session, benchmark.id, path, _RUNS_SHOWN)
        found.append(Scorer(path, each.version, stored.added_at if stored else None, tasks, runs))
    return found


def text_of_run(
    session: Session, actor: Caller, slug: str, run_id: int, part: Literal["log", "details"]
) -> str:
    benchmark = benchmark_to_organise(session, actor, slug)
    if not shows_logs(session, actor):
        raise Forbidden("A log may hold labels, so this site gives it only on its command line.")
    if (text := getattr(find_run(session, benchmark.id, run_id), part, None)) is None:
        raise NotFound("This run is gone: a later one has taken its place.")
    return str(text)


def upload_scorer(
    database: Database,
    limits: Limits,
    actor: Caller,
    slug: str,
    task_name: str,
    metrics: Sequence[str],
    files: Sequence[NamedFile],
) -> Saved:
    """Take a new version of a task's scorer or, where it has none, a file of metrics for it."""
    if not files:
        raise Refusal("No file was sent. Choose the scorer.")

    def edited(_: Session, benchmark: Benchmark) -> str:
        task, source = benchmark.task(task_name), without_versions(benchmark.source)
        path = task.program or PurePosixPath(files[0].name).name
        at = benchmark.spec.tasks.index(task)
        source = with_value(source, ["tasks", at, "program"], path)
        if metrics and tuple(metrics) != task.metrics:
            source = with_value(source, ["tasks", at, "metrics"], list(metrics))
            source = with_value(source, ["tasks", at, "ranked_by"], None)
        scorer = checked_scorer(path, contents_of(listing_of(files, limits)))
        return staged(database, actor, slug, BenchmarkFiles(source, {path: scorer}))

    return save(database, actor, slug, edited)
