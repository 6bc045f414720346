"""A benchmark's version token tells work in flight that what it read is out of date.

Its row is also the benchmark's lock, which is taken before the site's and never after it.
"""

import json
import secrets
from collections.abc import Mapping, Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..core.errors import ChangedMeanwhile
from ..db.tables import BenchmarkRecord
from ..spec.benchmark import BenchmarkSpec
from ..spec.file import version_of


def new_version_token() -> str:
    return secrets.token_hex(16)


def replace_version_token(session: Session, benchmark: Benchmark) -> None:
    unchanged = update(BenchmarkRecord).filter_by(version_token=benchmark.version_token)
    replacing = unchanged.values(version_token=new_version_token())
    if not session.connection().execute(replacing).rowcount:
        raise ChangedMeanwhile("Someone else changed this benchmark meanwhile. Try again.")
    session.get(BenchmarkRecord, benchmark.id)  # so that this write renews only its pages


def lock_benchmarks(session: Session, slug: str | None = None) -> None:
    """Lock one benchmark, or all of them.

    Call it before deleting entries, whose scores a rescore or a reveal may be writing.
    """
    query = select(BenchmarkRecord).order_by(BenchmarkRecord.id).with_for_update(key_share=True)
    session.execute(query.where(BenchmarkRecord.slug == slug) if slug else query).all()


def scoring_of(spec: BenchmarkSpec, new_names: Mapping[str, str] = {}) -> object:
    """Return what scores depend on, besides the labels and the phases."""
    parts = {task.name: part for part, tasks in spec.groups.items() for task in tasks}
    tasks = {
        new_names.get(task.name, task.name): (
            task.model_dump(include=set(task.scoring_keys)),
            len(spec.groups.get(parts.get(task.name, ""), ())),  # a group may be named for a task
        )
        for task in spec.tasks
    }
    return spec.decimals, spec.overall, tasks


def basis_of(benchmark: Benchmark, phases: Sequence[Phase], *more: object) -> str:
    """Digest what a preview rests on. Unlike the token, it outlasts a change of texts or rules."""
    labels = [(p.id, p.holdout_share, p.is_revealed, [r.id for r in p.history]) for p in phases]
    basis = [benchmark.id, scoring_of(benchmark.spec), [each for each in labels if each[-1]], *more]
    return version_of(json.dumps(basis, sort_keys=True, default=str))
