"""One task's predictions to its scores, intervals and slices."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from ..kinds.contract import Task
from ..kinds.metric import Metric
from ..kinds.rows import Answers, Ids, Labels, Mask, Positions
from ..kinds.tally import Tally, Values, Weights
from .resampling import Resampler
from .results import Figure, SliceResult, TaskGrade, TaskResult

INTERVAL_PERCENTILES = (2.5, 97.5)


class UndefinedScore(ArithmeticError):
    """A metric gave NaN or infinity, which can be neither stored nor ranked."""


class Grader:
    """A task's metrics, on these labels and under any weights."""

    def __init__(self, task: Task, gold: Answers, unit_of_row: Positions | None) -> None:
        self.task, self.gold, self.unit_of_row = task, gold, unit_of_row
        self.units = len(gold) if unit_of_row is None else int(unit_of_row.max()) + 1
        self.has_plugins = any(metric.is_plugin for metric in task.measures)
        self.tally = task.tallier(gold, unit_of_row)

    def weighs_units(self, tally: Tally) -> bool:
        """Otherwise `measure` takes weights of the tally's cells."""
        return self.has_plugins or tally.cells is None

    def measure(self, predicted: Answers, tally: Tally, weights: Weights) -> Values:
        """A row for each metric and a column for each resample."""
        of_cells = weights
        if self.has_plugins and tally.cells is not None:
            units = np.arange(self.units)
            of_cells = Weights(weights.count_by_key(tally.cells(), units, len(tally.counts)))
        evidence = tally.evidence(of_cells)
        return np.array(
            [
                metric.scale * self._call_plugin(metric, predicted, weights)
                if metric.is_plugin
                else metric.scale * metric.formula(evidence)
                for metric in self.task.measures
            ]
        )

    def values(self, predicted: Answers, tally: Tally) -> Values:
        counts = np.ones(self.units) if self.weighs_units(tally) else tally.counts
        values = self.measure(predicted, tally, Weights(counts[:, None].astype(np.float64)))[:, 0]
        if not np.isfinite(values).all():
            raise UndefinedScore
        return values

    def of_rows(self, rows: Positions) -> "Grader":
        units = None if self.unit_of_row is None else _numbered(self.unit_of_row[rows])
        return Grader(self.task, self.gold.take(rows), units)

    def doubled(self) -> "Grader":
        """For a paired test: every unit twice, for A's predictions followed by B's."""
        unit = self.unit_of_row
        units = None if unit is None else np.concatenate([unit, unit + self.units])
        return Grader(self.task, pa.concat_arrays([self.gold, self.gold]), units)

    def _call_plugin(self, metric: Metric, predicted: Answers, weights: Weights) -> Values:
        gold, sent = self.task.plain(self.gold), self.task.plain(predicted)
        values = []
        for column in range(weights.matrix.shape[1]):
            drawn = weights.of_resample(column)
            times = drawn if self.unit_of_row is None else drawn[self.unit_of_row]
            rows = np.repeat(np.arange(len(gold)), times)
            values.append(float(metric.formula(gold[rows], sent[rows])))
        return np.array(values)


class AnswerKey:
    """Some rows of one task's labels, prepared once to grade many predictions."""

    def __init__(self, task: Task, labels: Labels, selected: Mask, seed: int) -> None:
        self.task = task
        self._rows = None if selected.all() else np.flatnonzero(selected)
        units = task.units(labels.rows)
        unit_of_row = None if units is None else _numbered(units[selected])
        self.grader = Grader(task, self.select(labels.answers), unit_of_row)
        place = np.cumsum(selected) - 1
        slices = labels.slices.items() if task.shows_slices else ()
        self._slices = {
            name: np.sort(place[rows[selected[rows]]])
            for name, rows in slices
            if selected[rows].any()
        }
        self._resampler = Resampler(seed, self.grader.units)

    def select(self, answers: Answers) -> Answers:
        return answers if self._rows is None else answers.take(self._rows)

    def grade(self, predictions: Answers) -> TaskGrade:
        grader, predicted = self.grader, self.select(predictions)
        tally = grader.tally(predicted)
        values = grader.values(predicted, tally)
        draw = self._resampler.of_units if grader.weighs_units(tally) else self._resampler.of_cells
        resampled = np.hstack([grader.measure(predicted, tally, each) for each in draw(tally)])
        # The task's score is one more row below its metrics.
        values = np.append(values, values.mean())
        resampled = np.vstack([resampled, resampled.mean(axis=0)])
        resampled = resampled[:, np.isfinite(resampled[-1])]
        if resampled.size == 0:
            raise UndefinedScore
        lows, highs = np.percentile(resampled, INTERVAL_PERCENTILES, axis=1)
        # A skewed bootstrap can miss its own score; rank ranges need the score inside.
        *metrics, score = (
            Figure(value=value, low=min(low, value), high=max(high, value))
            for value, low, high in zip(values, lows, highs, strict=True)
        )
        result = TaskResult(
            score=score,
            metrics=dict(zip(self.task.metrics, metrics, strict=True)),
            slices=self._slice_results(predicted, tally),
            metric_versions={metric.name: metric.version for metric in self.task.measures},
        )
        return TaskGrade(result=result, variance=resampled[-1].var())

    def _slice_results(self, predicted: Answers, tally: Tally) -> dict[str, SliceResult]:
        if not self._slices:
            return {}
        if tally.cells is None or self.grader.has_plugins or self.grader.unit_of_row is not None:
            parts = zip(
                self._slice_graders, map(predicted.take, self._slices.values()), strict=True
            )
            values = np.array([grader.values(own, grader.tally(own)) for grader, own in parts])
        else:
            # A slice is one more way to weigh the cells, so all are measured at once.
            cells, size = tally.cells(), len(tally.counts)
            counts = [np.bincount(cells[rows], minlength=size) for rows in self._slices.values()]
            values = self.grader.measure(
                predicted, tally, Weights(np.array(counts, np.float64).T)
            ).T
        return {
            name: SliceResult(
                rows=len(rows),
                metrics={m: Figure(value=v) for m, v in zip(self.task.metrics, own, strict=True)},
            )
            for (name, rows), own in zip(self._slices.items(), values, strict=True)
        }

    @cached_property
    def _slice_graders(self) -> list[Grader]:
        return [self.grader.of_rows(rows) for rows in self._slices.values()]


def _numbered(units: Ids) -> Positions:
    return np.unique(units, return_inverse=True)[1]
