"""Metrics of the order in which scores put the rows of a class and the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.rows import Mask, Positions
from .tally import Values, Weights, ratio

_THRESHOLDS_IN_A_RESAMPLE = 128
_MOST_UNBUNDLED_ROWS = 4000

Area = Callable[[Values, Values], Values]
"""Of the counts of positive and of negative rows in each band of scores, the lowest first."""


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    is_positive: Mask
    scores: Values

    def area(self, formula: Area, weights: Weights) -> Values:
        """Return the area, or NaN where a resample lacks the rows that it needs."""
        if weights.bundles is None:
            return formula(*self._count(self._bands, weights))
        # Among this many rows, coarse bands show how far a resample moves the exact area.
        every_row = Weights(np.ones((len(self.scores), 1)))
        exact, coarse, resampled = (
            formula(*self._count(*each))
            for each in (
                (self._bands, every_row),
                (self._coarse_bands, every_row),
                (self._coarse_bands, weights),
            )
        )
        return np.asarray((resampled - coarse + exact).clip(0, 1))

    @cached_property
    def _thresholds(self) -> Values:
        return np.unique(self.scores[self.is_positive])

    @cached_property
    def _bands(self) -> Positions:
        return self._bands_by(self._thresholds)

    @cached_property
    def _coarse_bands(self) -> Positions:
        if len(self._thresholds) <= _THRESHOLDS_IN_A_RESAMPLE:
            return self._bands
        shares = np.linspace(0, 1, _THRESHOLDS_IN_A_RESAMPLE)
        own, others = self.scores[self.is_positive], self.scores
        edges = [np.quantile(each, shares, method="lower") for each in (own, others)]
        return self._bands_by(np.unique(edges))

    def _bands_by(self, thresholds: Values) -> Positions:
        """Return one band for each threshold, and one for each gap."""
        below = np.searchsorted(thresholds, self.scores)
        return np.asarray(2 * below + (np.append(thresholds, np.inf)[below] == self.scores))

    def _count(self, bands: Positions, weights: Weights) -> list[Values]:
        size = int(bands.max()) + 1
        keys = bands + size * ~self.is_positive
        return np.split(weights.count_by_key(keys, np.arange(len(keys)), 2 * size), 2)


def bands_in_a_resample(rows: int) -> int:
    """Estimate the bands of scores in a resample, for a tally's `outputs`."""
    return min(rows, _MOST_UNBUNDLED_ROWS)


def roc_area(positives: Values, negatives: Values) -> Values:
    below = np.cumsum(negatives, axis=0) - negatives / 2
    pairs = positives.sum(axis=0) * negatives.sum(axis=0)
    return np.where(pairs > 0, ratio(np.einsum("br,br->r", positives, below), pairs), np.nan)


def precision_area(positives: Values, negatives: Values) -> Values:
    found, flagged = (np.cumsum(each[::-1], axis=0) for each in (positives, positives + negatives))
    area = np.einsum("br,br->r", positives[::-1], ratio(found, flagged))
    return np.where(found[-1] > 0, ratio(area, found[-1]), np.nan)


def mean_area(curves: Sequence[Curve], formula: Area, weights: Weights) -> Values:
    """Return the mean area over the classes that have one, or else what chance gets."""
    total, defined = np.zeros((2, weights.matrix.shape[1]))
    for curve in curves:
        areas = curve.area(formula, weights)
        total += np.nan_to_num(areas)
        defined += np.isfinite(areas)
    return np.where(defined > 0, ratio(total, defined), 0.5 if formula is roc_area else 0)
