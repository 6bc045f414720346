"""A task's metrics, for one set of predictions and under any weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.rows import Answers, Ids, Positions
from ..kinds.contract import Task
from ..kinds.metric import Metric
from ..kinds.tally import Tally, Values, Weights


class UndefinedScore(ArithmeticError):
    """A metric gave NaN or infinity, which can be neither stored nor ranked."""


class Grader:
    """Some labels, prepared once for many predictions."""

    def __init__(
        self, task: Task, gold: Answers, units: Ids | None, strata: Sequence[Positions] = ()
    ) -> None:
        """Prepare the labels. With `strata`, each metric is its mean over these sets of rows."""
        self.task, self.gold, self.metrics = task, gold, task.measures
        self.unit_of_row = None if units is None else np.unique(units, return_inverse=True)[1]
        self.units = len(gold) if self.unit_of_row is None else int(self.unit_of_row.max()) + 1
        self.has_plugins = any(metric.is_plugin for metric in self.metrics)
        self.ranking = [task.metrics.index(name) for name in task.ranking_metrics]
        """The places among `metrics` of those whose mean is the score."""
        self.strata = [(rows, self.of_rows(rows)) for rows in strata]

    @cached_property
    def tally(self) -> Callable[[Answers], Tally]:
        return self.task.scorer(self.gold, self.unit_of_row)

    def measured(self, predicted: Answers) -> "Measured":
        statistics = {
            metric.name: self._statistics(metric, predicted)
            for metric in self.metrics
            if metric.statistics
        }
        whole = Measured(self, predicted, self.tally(predicted), statistics)
        return Averaged.of(whole) if self.strata else whole

    def of_rows(self, rows: Positions) -> "Grader":
        units = None if self.unit_of_row is None else self.unit_of_row[rows]
        return Grader(self.task, self.gold.take(rows), units)

    def doubled(self) -> "Grader":
        """Return a grader for a paired test of the score: every unit twice, for A and then B."""
        task = self.task.model_copy(update={"metrics": self.task.ranking_metrics})
        unit = self.unit_of_row
        units = None if unit is None else np.concatenate([unit, unit + self.units])
        strata = [np.concatenate([rows, rows + len(self.gold)]) for rows, _ in self.strata]
        return Grader(task, pa.concat_arrays([self.gold, self.gold]), units, strata)

    def _statistics(self, metric: Metric, predicted: Answers) -> Values:
        assert metric.statistics is not None
        rows = metric.statistics(self.task.to_python(self.gold), self.task.to_python(predicted))
        statistics = np.array(list(rows), np.float64)
        if len(statistics) != len(predicted) or statistics.ndim > 2:
            raise ValueError("row_statistics must give some numbers for each row")
        return statistics.reshape(len(predicted), -1)


@dataclass(frozen=True, eq=False, repr=False)
class Measured:
    grader: Grader
    predicted: Answers
    tally: Tally
    statistics: dict[str, Values]
    """Of the plug-ins that give them, by row."""

    @property
    def weighs_units(self) -> bool:
        """Tell whether `under` takes weights of units, and not of the tally's cells."""
        return self.grader.has_plugins or self.tally.cells is None

    def under(self, weights: Weights) -> Values:
        """Return the values under these weights: a row for each metric, a column per resample."""
        evidence = self.tally.evidence(self.by_cell(weights) if self.weighs_units else weights)
        return np.array(
            [
                metric.scale * self._call_plugin(metric, weights)
                if metric.is_plugin
                else metric.scale * metric.formula(evidence)
                for metric in self.grader.metrics
            ]
        )

    def by_cell(self, of_units: Weights) -> Weights:
        if self.tally.cells is None:
            return of_units
        units, size = np.arange(self.grader.units), len(self.tally.counts)
        return Weights(of_units.count_by_key(self.tally.cells(), units, size))

    def values(self) -> Values:
        counts = np.ones(self.grader.units) if self.weighs_units else self.tally.counts
        values = self.under(Weights(counts[:, None].astype(np.float64)))[:, 0]
        if not np.isfinite(values).all():
            raise UndefinedScore
        return values

    def of_rows(self, rows: Positions, grader: Grader) -> "Measured":
        """Return what is measured on these rows alone. `grader` has their labels."""
        predicted = self.predicted.take(rows)
        tally = self.tally.of_rows(rows) if self.tally.of_rows else grader.tally(predicted)
        statistics = {name: each[rows] for name, each in self.statistics.items()}
        return Measured(grader, predicted, tally, statistics)

    def _call_plugin(self, metric: Metric, weights: Weights) -> Values:
        unit = self.grader.unit_of_row
        if metric.statistics:
            facts = self.statistics[metric.name].T
            if unit is not None:
                facts = np.array([np.bincount(unit, each) for each in facts])
            with np.errstate(all="ignore"):  # a resample may lack what the formula divides by
                return np.array([float(metric.formula(each)) for each in weights.total(facts).T])
        gold, sent = self._plain
        values = []
        for column in range(weights.matrix.shape[1]):
            drawn = weights.of_resample(column)
            rows = np.repeat(np.arange(len(gold)), drawn if unit is None else drawn[unit])
            values.append(float(metric.formula(gold[rows], sent[rows])))
        return np.array(values)

    @cached_property
    def _plain(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.grader.task.to_python(self.grader.gold), self.grader.task.to_python(
            self.predicted
        )


@dataclass(frozen=True, eq=False, repr=False)
class Averaged(Measured):
    """A measurement that averages each metric over the strata that a resample draws from."""

    parts: list[tuple[Positions, Measured]]
    """Each stratum's units, and what is measured on them."""

    @classmethod
    def of(cls, whole: Measured) -> "Averaged":
        unit = whole.grader.unit_of_row
        parts = [
            (rows if unit is None else np.unique(unit[rows]), whole.of_rows(rows, grader))
            for rows, grader in whole.grader.strata
        ]
        return cls(whole.grader, whole.predicted, whole.tally, whole.statistics, parts)

    @property
    def weighs_units(self) -> bool:
        return True

    def under(self, weights: Weights) -> Values:
        total = np.zeros((len(self.grader.metrics), weights.matrix.shape[1]))
        strata = np.zeros(weights.matrix.shape[1])
        for units, part in self.parts:
            rows, bundles = units if weights.bundles is None else weights.bundles[units], None
            if weights.bundles is not None:
                rows, bundles = np.unique(rows, return_inverse=True)
            matrix = weights.matrix[rows]
            if (is_drawn := matrix.any(axis=0)).any():
                own = Weights(matrix[:, is_drawn], bundles)
                total[:, is_drawn] += part.under(own if part.weighs_units else part.by_cell(own))
                strata += is_drawn
        return np.asarray(total / strata)
