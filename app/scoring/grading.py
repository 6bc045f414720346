"""One task's predictions to its scores, intervals and slices."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from statistics import fmean

import numpy as np
import pyarrow as pa

from ..core.errors import InvalidFiles, Problem
from ..core.file_trees import files_in
from ..core.rows import Answers, Ids, Labels, Mask, Positions
from ..kinds.contract import Task
from ..kinds.own_scorers import running_scorers
from ..kinds.tally import Values, Weights
from .measuring import Grader, Measured, UndefinedScore
from .resampling import Resampler
from .results import Figure, SliceResult, TaskGrade, TaskResult

INTERVAL_PERCENTILES = (2.5, 97.5)


class PreparedLabels:
    """Some rows of one task's labels, prepared once to grade many predictions."""

    def __init__(self, task: Task, labels: Labels, selected: Mask, seed: int) -> None:
        self.task = task
        self._every_id = labels.rows.ids
        self._rows = None if selected.all() else np.flatnonzero(selected)
        units = task.units(labels.rows)
        place = np.cumsum(selected) - 1
        self._slices = {
            name: np.sort(place[rows[selected[rows]]])
            for name, rows in labels.slices.items()
            if task.has_slice(name) and selected[rows].any()
        }
        strata = tuple(self._slices[name] for name in task.averaged_slices(self._slices))
        self.grader = Grader(
            task, self.select(labels.answers), None if units is None else units[selected], strata
        )
        self._resampler = Resampler(seed, self.grader.units)

    @property
    def ids(self) -> Ids:
        return self._every_id if self._rows is None else self._every_id[self._rows]

    def select(self, answers: Answers) -> Answers:
        return answers if self._rows is None else answers.take(self._rows)

    def taken(self, predictions: Answers) -> Answers:
        """Return what is scored of the predictions for these rows."""
        return self.task.taken(self.select(predictions))

    def grade(self, predictions: Answers) -> TaskGrade:
        if not self.task.has_rows:
            return self._by_program(predictions)
        measured = self.grader.measured(self.taken(predictions))
        values, resampled = measured.values(), self._resampled(measured)
        # The task's score is one more row below its metrics.
        score_of, ranking = self.task.score_of, self.grader.ranking
        values = np.append(values, score_of(values[ranking].mean()))
        resampled = np.vstack([resampled, score_of(resampled[ranking].mean(axis=0))])
        if resampled.size == 0:
            raise UndefinedScore
        *metrics, score = _figures(values, resampled)
        result = TaskResult(
            score=score,
            metrics=dict(zip(self.task.metrics, metrics, strict=True)),
            slices={
                name: SliceResult(
                    rows=len(self._slices[name]),
                    metrics=dict(zip(self.task.metrics, figures, strict=True)),
                )
                for name, figures in zip(self._slices, self._of_slices(measured), strict=True)
                if figures
            },
            metric_versions={metric.name: metric.version for metric in self.grader.metrics},
        )
        return TaskGrade(result=result, variance=resampled[-1].var())

    def shared_resamples(self, taken: Answers) -> Values:
        """Return the task's score, and then its score on resamples that all predictions share."""
        measured = self.grader.measured(taken)
        draws = self._resampler.of_units(measured.tally)
        resampled = [
            measured.under(x if measured.weighs_units else measured.by_cell(x)) for x in draws
        ]
        values = np.column_stack([measured.values(), *resampled])
        return np.asarray(self.task.score_of(values[self.grader.ranking].mean(axis=0)))

    def _by_program(self, upload: Answers) -> TaskGrade:
        reference = files_in(self.grader.gold)
        scores = running_scorers.get().run_program(self.task, reference, files_in(upload))
        mean = fmean(scores[name] for name in self.task.ranking_metrics)
        result = TaskResult(
            score=Figure(value=self.task.score_of(mean)),
            metrics={name: Figure(value=value) for name, value in scores.items()},
            metric_versions={name: self.task.metric(name).version for name in scores},
        )
        return TaskGrade(result=result, variance=0)

    def _resampled(self, measured: Measured, rows: Positions | None = None) -> Values:
        """Return the metrics on the resamples of all the rows, or of a slice's.

        Resamples in which a metric is undefined are left out.
        """
        if measured.weighs_units:
            unit = self.grader.unit_of_row
            units = rows if rows is None or unit is None else np.unique(unit[rows])
            draws = self._resampler.of_units(measured.tally, units)
        else:
            draws = self._resampler.of_cells(measured.tally)
        resampled = np.hstack([measured.under(each) for each in draws])
        return resampled[:, np.isfinite(resampled).all(axis=0)]

    def _of_slices(self, measured: Measured) -> Iterable[list[Figure]]:
        slices, tally = self._slices.values(), measured.tally
        is_by_cell = not measured.weighs_units and self.grader.unit_of_row is None
        if slices and tally.cells and is_by_cell and not self.task.has_slice_intervals:
            # A slice is one more way to weigh the cells, so all are measured at once.
            cells, size = tally.cells(), len(tally.counts)
            counts = np.array([np.bincount(cells[rows], minlength=size) for rows in slices], float)
            return map(_figures, measured.under(Weights(counts.T)).T)
        parts = map(measured.of_rows, slices, self._slice_graders)
        return map(self._of_slice, parts, slices)

    def _of_slice(self, part: Measured, rows: Positions) -> list[Figure]:
        try:
            values = part.values()
        except UndefinedScore:
            return []  # a plug-in may have no value on so few rows
        resampled = self._resampled(part, rows) if self.task.has_slice_intervals else None
        return _figures(values, resampled)

    @cached_property
    def _slice_graders(self) -> list[Grader]:
        return [self.grader.of_rows(rows) for rows in self._slices.values()]


def refuse_gold(
    prepared: Mapping[str, Iterable[PreparedLabels]],
    predictions: Mapping[str, Answers],
    if_perfect: Mapping[str, Problem],
) -> None:
    """Refuse the files in which the column or file that was read is the gold, beside another."""
    problems = [
        problem
        for task, problem in if_perfect.items()
        if all(_is_gold(each.taken(predictions[task]), each.grader.gold) for each in prepared[task])
    ]
    if problems:
        raise InvalidFiles(problems)


def _is_gold(answers: Answers, gold: Answers) -> bool:
    """Tell whether the answers equal the gold. A text's label is a list of the accepted ones."""
    is_listed = gold.type == pa.list_(answers.type)
    return bool(answers.equals(gold.flatten() if is_listed else gold))


def _figures(values: Values, resampled: Values | None = None) -> list[Figure]:
    if resampled is None or resampled.size == 0:
        return [Figure(value=value) for value in values.tolist()]
    lows, highs = np.percentile(resampled, INTERVAL_PERCENTILES, axis=1).tolist()
    # A skewed bootstrap can miss its own score; rank ranges need the score inside.
    return [
        Figure(value=value, low=min(low, value), high=max(high, value))
        for value, low, high in zip(values.tolist(), lows, highs, strict=True)
    ]
