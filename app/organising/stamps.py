"""A benchmark's stamp tells work in flight that what it read is out of date.

Its row is also the benchmark's lock, which is taken before the site's and never after it.
"""

import json
import secrets

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.tables import BenchmarkRecord
from ..errors import ChangedMeanwhile
from ..spec.benchmark import BenchmarkSpec
from ..spec.file import version_of


def new_stamp() -> str:
    return secrets.token_hex(16)


def replace_stamp(session: Session, benchmark: Benchmark) -> None:
    unchanged = update(BenchmarkRecord).where(BenchmarkRecord.stamp == benchmark.stamp)
    if not session.connection().execute(unchanged.values(stamp=new_stamp())).rowcount:
        raise ChangedMeanwhile("Someone else changed this benchmark meanwhile. Try again.")


def lock_benchmarks(session: Session, slug: str | None = None) -> None:
    """Before entries are deleted, whose scores a rescore or a reveal may be writing."""
    query = select(BenchmarkRecord.id).order_by(BenchmarkRecord.id).with_for_update(key_share=True)
    session.execute(query.where(BenchmarkRecord.slug == slug) if slug else query).all()


def scoring_of(spec: BenchmarkSpec) -> object:
    """What scores depend on, besides labels and the phases."""
    return (
        spec.decimals,
        spec.overall,
        {task.name: task.model_dump(include=set(task.scoring_keys)) for task in spec.tasks},
    )


def basis_of(benchmark: Benchmark, file: object, *phases: Phase) -> str:
    """Differs once a preview is out of date, though not for every change, as the stamp does."""
    labels = [
        (each.name, each.spec.holdout_share, each.is_revealed, [r.id for r in each.history])
        for each in phases
    ]
    return version_of(json.dumps([benchmark.id, file, labels], sort_keys=True, default=str))
