"""One task's predictions to its scores, intervals and slices."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from . import tallies
from .catalogue import Metric
from .metrics import Values, sum_by_key
from .resampling import Resampler
from .results import Figure, SliceResult, TaskGrade, TaskResult
from .rows import Answers, Labels, Mask, Positions, Rows
from .spec import TaskSpec
from .text import Tokens, tokenise

INTERVAL_PERCENTILES = (2.5, 97.5)


class UndefinedScore(ArithmeticError):
    """A metric gave NaN or infinity, which can be neither stored nor ranked."""


class AnswerKey:
    """Some rows of one task's labels, prepared once to grade many predictions."""

    def __init__(self, task: TaskSpec, labels: Labels, selected: Mask, seed: int) -> None:
        self.task = task
        self._labels = labels
        self._selected = selected
        self._rows = slice(None) if selected.all() else np.flatnonzero(selected)
        self._gold = labels.answers[self._rows]
        self._resampler = Resampler(seed)
        self._has_plugins = any(metric.is_plugin for metric in task.measures)
        keys = tallies.units_of(task, labels.rows)
        self.unit_of_row: Positions | None = (
            None if keys is None else np.unique(keys[self._rows], return_inverse=True)[1]
        )

    def grade(self, predictions: Answers) -> TaskGrade:
        predicted = predictions[self._rows]
        tally = self.tally(predictions)
        values = self._point_values(predicted, tally)
        blocks = [self.measure(predicted, tally, weights) for weights in self._resamples(tally)]
        # The task's score is one more row below its metrics.
        values = np.append(values, values.mean())
        resampled = np.hstack(blocks)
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
            slices={name: key._as_slice(predictions) for name, key in self._slices.items()},
            metric_versions={metric.name: metric.version for metric in self.task.measures},
        )
        return TaskGrade(result=result, variance=resampled[-1].var())

    def tally(self, predictions: Answers) -> tallies.Tally:
        predicted = predictions[self._rows]
        if self.task.kind == "regression":
            return tallies.tally_numbers(self._gold, predicted)
        if self.task.kind == "text":
            return tallies.tally_texts(self._gold_tokens, predicted)
        if self.unit_of_row is None:
            return tallies.tally_classes(self.task, self._gold, predicted)
        return tallies.tally_grouped(self.task, self._gold, predicted, self.unit_of_row)

    def measure(self, predicted: Answers, tally: tallies.Tally, weights: Values) -> Values:
        """A row for each metric and a column for each column of weights.

        The weights are of the tally's cells, or of units where the task has a plug-in metric.
        """
        cell_weights = weights
        if self._has_plugins:
            cell_weights = sum_by_key(tally.cells(), weights, len(tally.counts))
        evidence = tally.evidence(cell_weights)
        return np.array(
            [
                metric.scale * self._call_plugin(metric, predicted, weights)
                if metric.is_plugin
                else metric.scale * metric.formula(evidence)
                for metric in self.task.measures
            ]
        )

    def side_by_side(self, a: Answers, b: Answers) -> tuple["AnswerKey", Answers]:
        """For a paired test: a key with each unit twice, and A's predictions followed by B's."""
        unit = np.arange(len(self._gold)) if self.unit_of_row is None else self.unit_of_row
        units = np.concatenate([unit, unit + unit.max() + 1])
        rows = Rows(ids=2 * units, questions=None if self.unit_of_row is None else units)
        labels = Labels(rows, np.concatenate([self._gold, self._gold]))
        key = AnswerKey(self.task, labels, rows.scored, seed=0)
        return key, np.concatenate([a[self._rows], b[self._rows]])

    def _point_values(self, predicted: Answers, tally: tallies.Tally) -> Values:
        counts = np.ones(tally.counts.sum()) if self._has_plugins else tally.counts
        values = self.measure(predicted, tally, counts[:, None].astype(np.float64))[:, 0]
        if not np.isfinite(values).all():
            raise UndefinedScore
        return values

    def _resamples(self, tally: tallies.Tally) -> Iterator[Values]:
        if self._has_plugins or self.unit_of_row is not None or self.task.kind == "regression":
            return self._resampler.of_units(int(tally.counts.sum()))
        return self._resampler.of_cells(tally.counts, len(self.task.classes))

    def _call_plugin(self, metric: Metric, predicted: Answers, weights: Values) -> Values:
        gold = self._gold
        if self.task.has_classes:
            names = np.array(self.task.classes)
            gold, predicted = names[gold], names[predicted]
        row_weights = weights if self.unit_of_row is None else weights[self.unit_of_row]
        every_row = np.arange(len(gold))
        samples = (np.repeat(every_row, column.astype(np.intp)) for column in row_weights.T)
        return np.array([float(metric.formula(gold[rows], predicted[rows])) for rows in samples])

    def _as_slice(self, predictions: Answers) -> SliceResult:
        values = self._point_values(predictions[self._rows], self.tally(predictions))
        figures = zip(self.task.metrics, values, strict=True)
        return SliceResult(
            rows=len(self._gold), metrics={name: Figure(value=value) for name, value in figures}
        )

    @cached_property
    def _gold_tokens(self) -> list[tuple[Tokens, ...]]:
        return [tuple({tokenise(answer) for answer in answers}) for answers in self._gold]

    @cached_property
    def _slices(self) -> dict[str, "AnswerKey"]:
        keys = {}
        for name, positions in self._labels.slices.items() if self.task.diagnostic else ():
            tagged = np.zeros_like(self._selected)
            tagged[positions] = self._selected[positions]
            if tagged.any():
                keys[name] = AnswerKey(self.task, self._labels, tagged, seed=0)
        return keys
