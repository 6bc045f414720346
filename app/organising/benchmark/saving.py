"""Saves an editor's work on a benchmark file, though others may be saving too."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy.orm import Session

from ...access import benchmark_to_organise
from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark
from ...core.errors import ChangedMeanwhile
from ...db.engine import Database
from ...spec.file import require_editable_size
from ..jobs import start_change
from .updates import BenchmarkUpdate

_TRIES = 5


class Saved(NamedTuple):
    job_id: str | None
    """Of a change that waits for its confirmation."""
    change: BenchmarkUpdate


def save(
    database: Database, actor: Caller, slug: str, edited: Callable[[Session, Benchmark], str]
) -> Saved:
    """Start the change to the file that `edited` makes from the current one."""
    for _ in range(_TRIES):
        with database.read() as session:
            benchmark = benchmark_to_organise(session, actor, slug)
            source = edited(session, benchmark)
        if len(source) > len(benchmark.source):
            require_editable_size(source)
        change = BenchmarkUpdate(database, actor, slug, source)
        if change.benchmark.source == benchmark.source:
            with suppress(ChangedMeanwhile):
                return Saved(start_change(change, is_confirmed=False), change)
    raise ChangedMeanwhile("Others are changing this benchmark just now. Try again.")
