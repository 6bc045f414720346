"""Tallies of classes, and the metrics of their confusion matrix."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .metric import Metric, by_name, correlation
from .rows import Positions
from .tally import Tally, Values, Weights, ratio

_DENSE_CONFUSION_CELLS = 2**15
_FEW_CODES = 9

Indexes = NDArray[Any]


@dataclass(frozen=True, repr=False)
class ClassCounts:
    """A confusion matrix's diagonal and margins: linear in the classes, where it is quadratic."""

    hits: Values
    gold: Values
    predicted: Values
    squared_distance: Values
    """Summed over rows, between the positions of the gold and the predicted class."""
    positive: int | None
    units_all_right: Values | None = None
    units_unanimous: Values | None = None

    @property
    def rows(self) -> Values:
        return np.asarray(self.gold.sum(axis=0))


def tally_rows(classes: int, positive: int | None, gold: Indexes, predicted: Indexes) -> Tally:
    is_dense = classes**2 <= _DENSE_CONFUSION_CELLS
    codes = gold.astype(np.int16 if is_dense else np.int64, copy=False) * classes + predicted
    if is_dense:
        every_count = _count_codes(codes, classes**2)
        present = np.flatnonzero(every_count)
        counts = every_count[present]
    else:
        present, counts = np.unique(codes, return_counts=True)
    cells = np.arange(len(present))
    evidence = _counter(classes, positive, present // classes, present % classes, cells)
    return Tally(evidence, counts, lambda: np.searchsorted(present, codes), classes)


def tally_units(
    classes: int, positive: int | None, gold: Indexes, predicted: Indexes, unit: Positions
) -> Tally:
    """`unit` numbers each row's question or pair from 0."""
    sizes = np.bincount(unit)
    one_prediction = np.empty(len(sizes), predicted.dtype)
    one_prediction[unit] = predicted
    all_right = np.bincount(unit, gold == predicted) == sizes
    unanimous = np.bincount(unit, predicted == one_prediction[unit]) == sizes
    count = _counter(classes, positive, gold, predicted, unit)

    def evidence(weights: Weights) -> ClassCounts:
        right, agreed = weights.mean(all_right, unanimous)
        return replace(count(weights), units_all_right=right, units_unanimous=agreed)

    return Tally(evidence, np.ones(len(sizes), np.intp), outputs=classes)


def _counter(
    classes: int, positive: int | None, gold: Indexes, predicted: Indexes, cells: Positions
) -> Callable[[Weights], ClassCounts]:
    """Each pair of a gold and a predicted class lies in one of `cells`."""
    is_hit = gold == predicted
    keys = np.concatenate([gold[is_hit], gold.astype(np.intp) + classes, predicted])
    keys[-len(predicted) :] += 2 * classes
    cells_of_keys = np.concatenate([cells[is_hit], cells, cells])
    distances = np.bincount(cells, (gold.astype(np.float64) - predicted) ** 2)

    def count(weights: Weights) -> ClassCounts:
        hits, of_gold, of_predicted = np.split(
            weights.count_by_key(keys, cells_of_keys, 3 * classes), 3
        )
        return ClassCounts(hits, of_gold, of_predicted, weights.total(distances[None])[0], positive)

    return count


def _count_codes(codes: Indexes, size: int) -> Positions:
    # bincount first widens every code to 64 bits, which costs more than a few comparisons.
    if size <= _FEW_CODES:
        return np.array([np.count_nonzero(codes == code) for code in range(size)])
    return np.bincount(codes)


def accuracy(counts: ClassCounts) -> Values:
    return ratio(counts.hits.sum(axis=0), counts.rows)


def balanced_accuracy(counts: ClassCounts) -> Values:
    """Mean recall over the classes that occur in the labels."""
    return ratio(ratio(counts.hits, counts.gold).sum(axis=0), (counts.gold > 0).sum(axis=0))


def f1(counts: ClassCounts) -> Values:
    return np.asarray(_f1_by_class(counts)[counts.positive])


def f1_macro(counts: ClassCounts) -> Values:
    return np.asarray(_f1_by_class(counts).mean(axis=0))


def f1_weighted(counts: ClassCounts) -> Values:
    return ratio((_f1_by_class(counts) * counts.gold).sum(axis=0), counts.rows)


def mcc(counts: ClassCounts) -> Values:
    gold_spread = counts.rows**2 - (counts.gold**2).sum(axis=0)
    predicted_spread = counts.rows**2 - (counts.predicted**2).sum(axis=0)
    covariance = counts.hits.sum(axis=0) * counts.rows - _chance_hits(counts)
    return ratio(covariance, np.sqrt(gold_spread * predicted_spread))


def kappa(counts: ClassCounts) -> Values:
    chance = _chance_hits(counts)
    return ratio(counts.hits.sum(axis=0) * counts.rows - chance, counts.rows**2 - chance)


def kappa_quadratic(counts: ClassCounts) -> Values:
    """Classes are ordered as they are declared."""
    position = np.arange(len(counts.gold), dtype=np.float64)
    squares = position**2 @ (counts.gold + counts.predicted) * counts.rows
    by_chance = squares - 2 * (position @ counts.gold) * (position @ counts.predicted)
    return ratio(by_chance - counts.squared_distance * counts.rows, by_chance)


def _f1_by_class(counts: ClassCounts) -> Values:
    return ratio(2 * counts.hits, counts.gold + counts.predicted)


def _chance_hits(counts: ClassCounts) -> Values:
    return np.asarray((counts.gold * counts.predicted).sum(axis=0))


CLASS_METRICS = by_name(
    Metric("accuracy", "Accuracy", accuracy),
    Metric("balanced_accuracy", "Balanced accuracy", balanced_accuracy),
    Metric("f1", "F1", f1, options=("positive",)),
    Metric("f1_macro", "Macro F1", f1_macro),
    Metric("f1_weighted", "Weighted F1", f1_weighted),
    correlation("mcc", "Matthews correlation", mcc),
    Metric("kappa", "Cohen's kappa", kappa, lowest=-1),
    Metric("kappa_quadratic", "Quadratic kappa", kappa_quadratic, lowest=-1),
)
