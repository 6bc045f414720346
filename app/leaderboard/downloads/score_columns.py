"""The columns in which a CSV gives scores."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...db.tables import OVERALL, Part
from ...kinds.contract import Task
from ...scoring.results import Scores
from ...spec.benchmark import BenchmarkSpec

_ITS_OWN = None  # the one task of a row, where tasks are ranked apart


class Column(NamedTuple):
    header: str
    task: str | None
    metric: str | None = None
    end: str = "value"
    slice_name: str | None = None
    part: Part | None = "live"
    """None stands for the scores that decide, which `Entry.deciding` gives."""

    @property
    def path(self) -> tuple[str, ...]:
        """Return the keys that lead to the number in a task's stored result, or in its slices."""
        figure = ("metrics", self.metric) if self.metric else ("score",)
        return *filter(None, [self.slice_name]), *figure, self.end


def score_columns(spec: BenchmarkSpec, only_task: str | None = None) -> list[Column]:
    """Return a download's score columns. Whatever is ranked comes with its interval."""
    columns = with_interval("overall", OVERALL) if spec.overall else []
    for task in [spec.task(only_task)] if only_task else spec.tasks:
        name = task.name
        columns += [Column(name, name)] if spec.overall else with_interval(name, name)
        columns += [Column(f"{name}/{metric}", name, metric) for metric in task.metrics]
    return columns


def columns_of_any_task(spec: BenchmarkSpec) -> list[Column]:
    """Return score columns that suit the boards of several tasks, one below the other."""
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


def of_part(columns: Iterable[Column], part: Part | None, prefix: str = "") -> list[Column]:
    return [each._replace(header=prefix + each.header, part=part) for each in columns]


def headers(columns: Sequence[Column], prefix: str = "") -> list[str]:
    return [prefix + column.header for column in columns]


def cells(columns: Sequence[Column], scores: Scores) -> Iterator[float | None]:
    """Yield one entry's cells, in columns that `score_columns` has made."""
    for column in columns:
        figure = scores.figure(column.task or None)
        if figure and column.task and column.metric:
            figure = scores.tasks[column.task].metrics.get(column.metric)
        yield getattr(figure, column.end, None)
