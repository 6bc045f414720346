"""Tallies of classes, and the metrics of their confusion matrix."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.rows import Mask, Positions
from ..metric import Metric, by_name, correlation
from ..tally import Tally, Values, Weights, ratio

_DENSE_CONFUSION_CELLS = 2**15
_FEW_CODES = 9

Indexes = NDArray[Any]
Pools = tuple[list[int], ...]


class Classes(NamedTuple):
    is_scored: Mask
    """For each class, whether it is in the averages."""
    positive: int | None
    pools: Pools = ()
    """If there are any, the averages are over these lists of classes, and not `is_scored`."""


@dataclass(frozen=True, repr=False)
class ClassCounts:
    """A confusion matrix's diagonal and margins: linear in the classes, where it is quadratic."""

    hits: Values
    gold: Values
    predicted: Values
    squared_distance: Values
    """Summed over rows, between the positions of the gold and the predicted class."""
    classes: Classes
    units_all_right: Values | None = None
    units_unanimous: Values | None = None

    @property
    def rows(self) -> Values:
        return np.asarray(self.gold.sum(axis=0))

    @property
    def scored(self) -> "ClassCounts":
        """Return the counts of each class or pool that is in the averages."""
        if not (pools := self.classes.pools):
            return self._of(self.classes.is_scored)
        own, starts = self._of(np.concatenate(pools)), np.cumsum([0, *map(len, pools[:-1])])
        hits, gold, predicted = (
            np.add.reduceat(each, starts) for each in (own.hits, own.gold, own.predicted)
        )
        return replace(self, hits=hits, gold=gold, predicted=predicted)

    @property
    def of_positive(self) -> "ClassCounts":
        """Return the positive class's counts or, without one, the scored classes'."""
        return self.scored if self.classes.positive is None else self._of([self.classes.positive])

    def _of(self, at: Any) -> "ClassCounts":
        return replace(self, hits=self.hits[at], gold=self.gold[at], predicted=self.predicted[at])


def tally_rows(known: Classes, gold: Indexes, predicted: Indexes) -> Tally:
    classes = len(known.is_scored)
    is_dense = classes**2 <= _DENSE_CONFUSION_CELLS
    codes = gold.astype(np.int16 if is_dense else np.int64, copy=False) * classes + predicted
    if is_dense:
        every_count = _count_codes(codes, classes**2)
        present = np.flatnonzero(every_count)
        counts = every_count[present]
    else:
        present, counts = np.unique(codes, return_counts=True)
    cells = np.arange(len(present))
    evidence = class_counter(known, present // classes, present % classes, cells)
    return Tally(evidence, counts, lambda: np.searchsorted(present, codes), classes)


def tally_units(known: Classes, gold: Indexes, predicted: Indexes, unit: Positions) -> Tally:
    """Tally rows that `unit` groups into questions or pairs, numbered from 0."""
    sizes = np.bincount(unit)
    one_prediction = np.empty(len(sizes), predicted.dtype)
    one_prediction[unit] = predicted
    all_right = np.bincount(unit, gold == predicted) == sizes
    unanimous = np.bincount(unit, predicted == one_prediction[unit]) == sizes
    count = class_counter(known, gold, predicted, unit)

    def evidence(weights: Weights) -> ClassCounts:
        right, agreed = weights.mean(all_right, unanimous)
        return replace(count(weights), units_all_right=right, units_unanimous=agreed)

    return Tally(evidence, np.ones(len(sizes), np.intp), outputs=len(known.is_scored))


def class_counter(
    known: Classes, gold: Indexes, predicted: Indexes, cells: Positions
) -> Callable[[Weights], ClassCounts]:
    """Return what counts the classes. Each gold and predicted pair lies in one of `cells`."""
    classes, is_hit = len(known.is_scored), gold == predicted
    keys = np.concatenate([gold[is_hit], gold.astype(np.intp) + classes, predicted])
    keys[-len(predicted) :] += 2 * classes
    cells_of_keys = np.concatenate([cells[is_hit], cells, cells])
    distances = np.bincount(cells, (gold.astype(np.float64) - predicted) ** 2)

    def count(weights: Weights) -> ClassCounts:
        hits, of_gold, of_predicted = np.split(
            weights.count_by_key(keys, cells_of_keys, 3 * classes), 3
        )
        return ClassCounts(hits, of_gold, of_predicted, weights.total(distances[None])[0], known)

    return count


def _count_codes(codes: Indexes, size: int) -> Positions:
    # bincount first widens every code to 64 bits, which costs more than a few comparisons.
    if size <= _FEW_CODES:
        return np.array([np.count_nonzero(codes == code) for code in range(size)])
    return np.bincount(codes)


def accuracy(counts: ClassCounts) -> Values:
    return ratio(counts.hits.sum(axis=0), counts.rows)


def balanced_accuracy(counts: ClassCounts) -> Values:
    """Return mean recall over the classes that occur in the labels."""
    own = counts.scored
    return ratio(ratio(own.hits, own.gold).sum(axis=0), (own.gold > 0).sum(axis=0))


def precision(counts: ClassCounts) -> Values:
    own = counts.of_positive
    return ratio(own.hits.sum(axis=0), own.predicted.sum(axis=0))


def recall(counts: ClassCounts) -> Values:
    own = counts.of_positive
    return ratio(own.hits.sum(axis=0), own.rows)


def precision_macro(counts: ClassCounts) -> Values:
    return np.asarray(ratio(counts.scored.hits, counts.scored.predicted).mean(axis=0))


def recall_macro(counts: ClassCounts) -> Values:
    return np.asarray(ratio(counts.scored.hits, counts.scored.gold).mean(axis=0))


def f1_micro(counts: ClassCounts) -> Values:
    own = counts.scored
    return ratio(2 * own.hits.sum(axis=0), own.rows + own.predicted.sum(axis=0))


def f1(counts: ClassCounts) -> Values:
    return np.asarray(_f1_by_class(counts)[counts.classes.positive])


def f1_macro(counts: ClassCounts) -> Values:
    return np.asarray(_f1_by_class(counts.scored).mean(axis=0))


def f1_weighted(counts: ClassCounts) -> Values:
    own = counts.scored
    return ratio((_f1_by_class(own) * own.gold).sum(axis=0), own.rows)


def mcc(counts: ClassCounts) -> Values:
    gold_spread = counts.rows**2 - (counts.gold**2).sum(axis=0)
    predicted_spread = counts.rows**2 - (counts.predicted**2).sum(axis=0)
    covariance = counts.hits.sum(axis=0) * counts.rows - _chance_hits(counts)
    return ratio(covariance, np.sqrt(gold_spread * predicted_spread))


def kappa(counts: ClassCounts) -> Values:
    chance = _chance_hits(counts)
    return ratio(counts.hits.sum(axis=0) * counts.rows - chance, counts.rows**2 - chance)


def kappa_quadratic(counts: ClassCounts) -> Values:
    """Return kappa with quadratic weights, over the classes in their declared order."""
    position = np.arange(len(counts.gold), dtype=np.float64)
    squares = position**2 @ (counts.gold + counts.predicted) * counts.rows
    by_chance = squares - 2 * (position @ counts.gold) * (position @ counts.predicted)
    return ratio(by_chance - counts.squared_distance * counts.rows, by_chance)


def krippendorff_alpha(counts: ClassCounts) -> Values:
    """Return nominal alpha, with the labels and the predictions as two coders."""
    values = 2 * counts.rows
    unlike_pairs = values**2 - ((counts.gold + counts.predicted) ** 2).sum(axis=0)
    misses = counts.rows - counts.hits.sum(axis=0)
    return ratio(unlike_pairs - 2 * misses * (values - 1), unlike_pairs)


def _f1_by_class(counts: ClassCounts) -> Values:
    return ratio(2 * counts.hits, counts.gold + counts.predicted)


def _chance_hits(counts: ClassCounts) -> Values:
    return np.asarray((counts.gold * counts.predicted).sum(axis=0))


SCORED = ("scored_classes",)
_POOLED = (*SCORED, "pooled_classes")
CLASS_METRICS = by_name(
    Metric("accuracy", "Accuracy", accuracy),
    Metric("balanced_accuracy", "Balanced accuracy", balanced_accuracy, options=_POOLED),
    Metric("f1", "F1", f1, options=("positive",)),
    Metric("f1_macro", "Macro F1", f1_macro, options=_POOLED),
    Metric("f1_weighted", "Weighted F1", f1_weighted, options=_POOLED),
    correlation("mcc", "Matthews correlation", mcc),
    Metric("kappa", "Cohen's kappa", kappa, lowest=-1),
    Metric("kappa_quadratic", "Quadratic kappa", kappa_quadratic, lowest=-1),
    Metric("precision", "Precision", precision, options=("positive", *_POOLED)),
    Metric("recall", "Recall", recall, options=("positive", *_POOLED)),
    Metric("precision_macro", "Macro precision", precision_macro, options=_POOLED),
    Metric("recall_macro", "Macro recall", recall_macro, options=_POOLED),
    Metric("f1_micro", "Micro F1", f1_micro, options=_POOLED),
    Metric("krippendorff_alpha", "Krippendorff's alpha", krippendorff_alpha, lowest=-1),
)
