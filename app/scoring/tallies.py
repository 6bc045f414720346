"""Predictions set against labels, reduced to what the metrics need.

A *unit* is what a resample draws: a row, a pair, or a question with its answers. Units that no
metric can tell apart share a *cell*. Every metric is a function of how often each cell is drawn,
so one formula gives the score (the true counts) and all its resamples.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .metrics import ClassCounts, NumberPairs, TextOverlap, Values, sum_by_key
from .rows import Answers, Positions, Rows
from .spec import TaskSpec
from .text import Overlap, Tokens, best_overlap

DENSE_CONFUSION_CELLS = 2**15
_FEW_CODES = 9


@dataclass(frozen=True, repr=False)
class Tally:
    counts: NDArray[np.intp]
    """Units in each cell."""
    evidence: Callable[[Values], ClassCounts | NumberPairs | TextOverlap]
    """From weights, a row for each cell and a column for each resample, to a metric's input."""
    cells: Callable[[], Positions]
    """The cell of each unit. Worked out on demand: only a paired test needs it."""


def units_of(task: TaskSpec, rows: Rows) -> NDArray[Any] | None:
    """A key that the rows of one question or pair share. None where every row stands alone."""
    return np.asarray(rows.ids // 2) if task.pairs else rows.questions


def tally_classes(task: TaskSpec, gold: Answers, predicted: Answers) -> Tally:
    codes = _confusion_codes(task, gold, predicted)
    if len(task.classes) ** 2 <= DENSE_CONFUSION_CELLS:
        every_count = _count_codes(codes, len(task.classes) ** 2)
        present = np.flatnonzero(every_count)
        counts = every_count[present]
    else:
        present, counts = np.unique(codes, return_counts=True)
    return Tally(
        counts,
        lambda weights: _class_counts(task, present, weights),
        lambda: np.searchsorted(present, codes),
    )


def tally_grouped(task: TaskSpec, gold: Answers, predicted: Answers, unit: Positions) -> Tally:
    """`unit` numbers each row's question or pair from 0."""
    present, code = np.unique(_confusion_codes(task, gold, predicted), return_inverse=True)
    sizes = np.bincount(unit)
    units = len(sizes)
    confusions = np.bincount(code * units + unit, minlength=len(present) * units)
    one_prediction = np.empty(units, predicted.dtype)
    one_prediction[unit] = predicted
    all_right = np.bincount(unit, gold == predicted) == sizes
    unanimous = np.bincount(unit, predicted == one_prediction[unit]) == sizes
    facts = np.vstack([confusions.reshape(-1, units), all_right, unanimous, np.ones(units)])

    def evidence(weights: Values) -> ClassCounts:
        sums = (facts.astype(weights.dtype) @ weights).astype(np.float64)
        return _class_counts(task, present, sums[:-3], sums[-3] / sums[-1], sums[-2] / sums[-1])

    return _one_cell_each(units, evidence)


def tally_numbers(gold: Answers, predicted: Answers) -> Tally:
    return _one_cell_each(len(gold), lambda weights: NumberPairs(gold, predicted, weights))


def tally_texts(gold: Sequence[Sequence[Tokens]], predicted: Answers) -> Tally:
    cell_by_overlap: dict[Overlap, int] = {}
    overlaps = map(best_overlap, predicted.tolist(), gold)
    cells = np.array([cell_by_overlap.setdefault(each, len(cell_by_overlap)) for each in overlaps])
    facts = np.array(list(cell_by_overlap), np.float64).T
    return Tally(
        np.bincount(cells),
        lambda weights: TextOverlap(*(facts @ weights / weights.sum(axis=0))),
        lambda: cells,
    )


def _one_cell_each(units: int, evidence: Callable[[Values], ClassCounts | NumberPairs]) -> Tally:
    return Tally(np.ones(units, np.intp), evidence, lambda: np.arange(units))


def _count_codes(codes: NDArray[Any], size: int) -> NDArray[np.intp]:
    # bincount first widens every code to 64 bits, which costs more than a few comparisons.
    if size <= _FEW_CODES:
        return np.array([np.count_nonzero(codes == code) for code in range(size)])
    return np.bincount(codes)


def _confusion_codes(task: TaskSpec, gold: Answers, predicted: Answers) -> NDArray[Any]:
    classes = len(task.classes)
    wide_enough = np.int16 if classes**2 <= DENSE_CONFUSION_CELLS else np.int64
    return np.asarray(gold.astype(wide_enough, copy=False) * classes + predicted)


def _class_counts(
    task: TaskSpec,
    codes: NDArray[Any],
    weights: Values,
    all_right: Values | None = None,
    unanimous: Values | None = None,
) -> ClassCounts:
    classes = len(task.classes)
    gold, predicted = np.divmod(codes.astype(np.int64), classes)
    weights = weights.astype(np.float64, copy=False)
    is_hit = gold == predicted
    return ClassCounts(
        hits=sum_by_key(gold[is_hit], weights[is_hit], classes),
        gold=sum_by_key(gold, weights, classes),
        predicted=sum_by_key(predicted, weights, classes),
        squared_distance=(gold - predicted) ** 2 @ weights,
        positive=None if task.positive is None else task.classes.index(task.positive),
        units_all_right=all_right,
        units_unanimous=unanimous,
    )
