"""From task scores to the overall score."""

import math
from collections.abc import Mapping
from statistics import NormalDist

from ..spec.benchmark import BenchmarkSpec
from .results import Figure, TaskGrade

_Z_95 = NormalDist().inv_cdf(0.975)


def task_weights(spec: BenchmarkSpec) -> dict[str, float]:
    """Return each counted task's share of the overall score, or {} if there is no such score.

    The tasks of a group share its weight equally.
    """
    weights = spec.group_weights
    total = math.fsum(weights.values())
    return {
        task.name: weights[group] / total / len(tasks)
        for group, tasks in spec.groups.items()
        for task in tasks
        if spec.overall
    }


def overall_value(spec: BenchmarkSpec, scores: Mapping[str, float]) -> float | None:
    """Return the overall score, or None if a counted task has no score: missing is never 0."""
    weights = task_weights(spec)
    if not weights or not weights.keys() <= scores.keys():
        return None
    return math.fsum(weight * scores[name] for name, weight in weights.items())


def overall_figure(spec: BenchmarkSpec, grades: Mapping[str, TaskGrade]) -> Figure | None:
    value = overall_value(spec, {name: grade.result.score.value for name, grade in grades.items()})
    if value is None:
        return None
    weights = task_weights(spec)
    if len(weights) == 1:
        return grades[spec.counted_tasks[0].name].result.score
    if not spec.has_intervals():
        return Figure(value=value)
    # Tasks have separate rows, so their variances add.
    variance = sum(weight**2 * grades[name].variance for name, weight in weights.items())
    margin = _Z_95 * math.sqrt(variance)
    low, high = value - margin, value + margin
    if not any(each.is_plugin for task in spec.counted_tasks for each in task.score_measures):
        low, high = (low, min(high, 100)) if spec.higher_is_better else (max(low, 0), high)
    return Figure(value=value, low=min(low, value), high=max(high, value))
