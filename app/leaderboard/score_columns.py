"""The columns in which a CSV gives scores."""

from collections.abc import Sequence
from typing import NamedTuple

from ..db.tables import OVERALL
from ..scoring.results import Figure, Scores
from ..spec.benchmark import BenchmarkSpec

_ITS_OWN = None  # the one task of a row, where tasks are ranked apart


class Column(NamedTuple):
    header: str
    task: str | None
    metric: str | None = None
    end: str = "value"


def score_columns(spec: BenchmarkSpec, only_task: str | None = None) -> list[Column]:
    """Whatever is ranked comes with its interval."""
    columns = with_interval("overall", OVERALL) if spec.overall else []
    for task in [spec.task(only_task)] if only_task else spec.tasks:
        name = task.name
        columns += [Column(name, name)] if spec.overall else with_interval(name, name)
        columns += [Column(f"{name}/{metric}", name, metric) for metric in task.metrics]
    return columns


def columns_of_any_task(spec: BenchmarkSpec) -> list[Column]:
    """For the boards of several tasks, one below the other."""
    metrics = dict.fromkeys(metric for task in spec.counted_tasks for metric in task.metrics)
    return [*with_interval("score", _ITS_OWN), *(Column(each, _ITS_OWN, each) for each in metrics)]


def with_interval(header: str, task: str | None) -> list[Column]:
    ends = (Column(f"{header}_{end}", task, end=end) for end in ("low", "high"))
    return [Column(header, task), *ends]


def headers(columns: Sequence[Column], prefix: str = "") -> list[str]:
    return [prefix + column.header for column in columns]


def cells(columns: Sequence[Column], scores: Scores | None) -> list[float | None]:
    if scores is None:
        return [None] * len(columns)
    return [getattr(_figure(scores, task, metric), end, None) for _, task, metric, end in columns]


def _figure(scores: Scores, task: str | None, metric: str | None) -> Figure | None:
    if task == OVERALL:
        return scores.overall
    result = next(iter(scores.tasks.values()), None) if task is None else scores.tasks.get(task)
    if result is None:
        return None
    return result.metrics.get(metric) if metric else result.score
