"""The columns in which a CSV gives scores."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...db.tables import OVERALL
from ...kinds.contract import Task
from ...scoring.results import Scores
from ...spec.benchmark import BenchmarkSpec

_ITS_OWN = None  # the one task of a row, where tasks are ranked apart

PlainScores = dict[str, dict[str, Any]]
"""Each task's result as it is stored. The overall score is there as one more task."""


class Column(NamedTuple):
    header: str
    task: str | None
    metric: str | None = None
    end: str = "value"
    slice_name: str | None = None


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


def columns_of_slices(task: Task, names: Iterable[str]) -> list[Column]:
    ends = {"value": ""} | ({"low": "_low", "high": "_high"} if task.has_slice_intervals else {})
    return [
        Column(f"{task.name}/{name}/{metric}{suffix}", task.name, metric, end, name)
        for name in names
        for metric in task.metrics
        for end, suffix in ends.items()
    ]


def with_interval(header: str, task: str | None) -> list[Column]:
    ends = (Column(f"{header}_{end}", task, end=end) for end in ("low", "high"))
    return [Column(header, task), *ends]


def headers(columns: Sequence[Column], prefix: str = "") -> list[str]:
    return [prefix + column.header for column in columns]


def plain(scores: Scores | None) -> PlainScores:
    if scores is None:
        return {}
    found = scores.model_dump(include={"overall", "tasks"})
    return {**found["tasks"], **({OVERALL: {"score": found["overall"]}} if scores.overall else {})}


def cells(columns: Sequence[Column], scores: PlainScores) -> list[float | None]:
    values: list[float | None] = []
    for _, task, metric, end, slice_name in columns:
        try:
            result = scores[next(iter(scores), OVERALL) if task is None else task]
            result = result["slices"][slice_name] if slice_name else result
            values.append((result["metrics"][metric] if metric else result["score"])[end])
        except KeyError:
            values.append(None)
    return values
