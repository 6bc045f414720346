"""Results reported elsewhere, shown beside the entries."""

import re
from statistics import fmean

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..db.tables import ReferenceRecord
from ..scoring.results import Figure, TaskResult
from .views import Reference

_HUMAN = re.compile(r"\bhumans?\b", re.IGNORECASE)


def references_of(
    session: Session, benchmark: Benchmark, task: str | None = None
) -> list[Reference]:
    """Return the references, best first. With a task, return only those that report it."""
    query = select(ReferenceRecord).where(ReferenceRecord.benchmark_id == benchmark.id)
    references = [_reference(benchmark, record) for record in session.scalars(query)]
    sign = -1 if benchmark.higher_is_better(task) else 1

    def order(reference: Reference) -> tuple[bool, float, str]:
        figure = reference.figure(task)
        return figure is None, sign * figure.value if figure else 0, reference.name

    return sorted((each for each in references if not task or task in each.tasks), key=order)


def human_baseline(references: list[Reference]) -> Reference | None:
    return next((each for each in references if each.is_human_baseline), None)


def _reference(benchmark: Benchmark, record: ReferenceRecord) -> Reference:
    tasks = {}
    for task in benchmark.spec.tasks:
        values = record.values.get(task.name, {})
        # A later change to the task's metrics can leave a reported result incomplete.
        if all(metric in values for metric in task.ranking_metrics):
            score = Figure(
                value=task.score_of(fmean(values[each] for each in task.ranking_metrics))
            )
            tasks[task.name] = TaskResult(
                score=score.rounded(benchmark.decimals_of(task.name)),
                metrics={
                    name: Figure(value=values[name]) for name in task.metrics if name in values
                },
            )
    overall = record.overall if benchmark.spec.overall else None
    return Reference(
        name=record.name,
        source=record.source,
        date=record.reported_on,
        is_human_baseline=bool(_HUMAN.search(record.name)),
        overall=None if overall is None else Figure(value=overall),
        tasks=tasks,
    )
