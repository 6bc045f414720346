"""The scores of several runs of one system: their mean and standard deviation."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from pydantic import BaseModel

from ..core.errors import InvalidFiles, Problem
from ..core.text import listed
from ..reading.predictions import Reading
from .in_memory import Data
from .offline import OwnLabels


class Spread(BaseModel):
    mean: float
    sd: float | None
    """Of a sample, so divided by n - 1. None for one run."""
    values: list[float]

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        sd = statistics.stdev(values) if len(values) > 1 else None
        return cls(mean=statistics.fmean(values), sd=sd, values=list(values))


class TaskSpread(BaseModel):
    score: Spread
    metrics: dict[str, Spread]


class Runs(BaseModel):
    runs: list[str]
    overall: Spread | None
    """Only if every run has one."""
    tasks: dict[str, TaskSpread]
    warnings: list[Problem]


def score_runs(gold: OwnLabels, runs: Mapping[str, Data], label_order: str | None) -> Runs:
    readings, warnings = read_runs(gold, runs, label_order)
    scores = list(map(gold.score, readings.values()))
    tasks = {}
    for task in gold.spec.tasks:
        if not (results := [each.tasks[task.name] for each in scores if task.name in each.tasks]):
            continue
        metrics = {m: Spread.of([each.metrics[m].value for each in results]) for m in task.metrics}
        score = Spread.of([each.score.value for each in results])
        tasks[task.name] = TaskSpread(score=score, metrics=metrics)
        if lacking := [name for name, own in readings.items() if task.name not in own.predictions]:
            message = f"The mean of {task.name} is without {listed(lacking)}, where it is missing."
            warnings.append(Problem("missing_tasks", None, None, message))
    for (a, first), (b, second) in combinations(readings.items(), 2):
        if first.predictions == second.predictions:
            message = f"{a} and {b} have the same predictions. Is one run there twice?"
            warnings.append(Problem("same_runs", None, None, message))
    overall = [each.overall.value for each in scores if each.overall]
    whole = Spread.of(overall) if len(overall) == len(scores) else None
    return Runs(runs=list(runs), overall=whole, tasks=tasks, warnings=gold.warnings + warnings)


def read_runs(
    gold: OwnLabels, runs: Mapping[str, Data], label_order: str | None
) -> tuple[dict[str, Reading], list[Problem]]:
    """Return the readings, and each warning once, with its runs unless all have it."""
    readings = {name: _read(gold, name, each, label_order) for name, each in runs.items()}
    runs_of: dict[Problem, list[str]] = {}
    for name, reading in readings.items():
        for warning in reading.warnings:
            runs_of.setdefault(warning, []).append(name)
    return readings, [
        each
        if len(own) >= len(readings)
        else replace(each, message=f"{each.message} (In {listed(own)}.)")
        for each, own in runs_of.items()
    ]


def _read(gold: OwnLabels, name: str, run: Data, label_order: str | None) -> Reading:
    """Read one run, and name it in any problem, since all runs' files have the same names."""
    try:
        return gold.read(run, label_order)
    except InvalidFiles as refusal:
        first = Problem("bad_run", name, None, "This run cannot be scored:")
        raise InvalidFiles([first, *refusal.problems], refusal.warnings) from None
