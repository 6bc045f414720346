"""Errors and correlations between two columns of numbers."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .rows import Positions
from .tally import Values, Weights, ratio

_CELLS_IN_CACHE = 350_000


class NumberColumn:
    """Sorted once, however many resamples rank it."""

    def __init__(self, values: Values) -> None:
        self.values = values

    @cached_property
    def standardised(self) -> Values:
        if self.values.min() == self.values.max():
            return np.zeros_like(self.values)
        centred = self.values - self.values.mean()
        return np.asarray(centred / np.abs(centred).max())

    @cached_property
    def _ties(self) -> tuple[Positions, Positions, Positions]:
        """The rows in order, where in that order each value starts, and each row's value."""
        order = np.argsort(self.values)
        ordered = self.values[order]
        is_first = np.concatenate([[True], ordered[1:] != ordered[:-1]])
        tie = np.empty(len(order), np.intp)
        tie[order] = np.cumsum(is_first) - 1
        return order, np.flatnonzero(np.append(is_first, True)), tie

    def balance(self, weights: NDArray[Any]) -> NDArray[Any]:
        """For each row and each column of weights, the weight below its value less that above.

        With counts for weights, this is twice the row's distance from the mean rank.
        """
        order, edges, tie = self._ties
        before = _running_totals(weights, order)
        balances = before[edges[1:]]
        balances += before[edges[:-1]]
        balances -= before[len(order)]
        return np.asarray(balances[tie])

    @cached_property
    def ranks(self) -> Values:
        """From -1 to 1. Ties share their average."""
        return np.asarray(self.balance(np.ones((len(self.values), 1)))[:, 0] / len(self.values))

    def pull(self, others: Values) -> Values:
        """How a further draw of each row moves the mean of ranks times `others`, by the ranks."""
        pulls = -self.balance(others[:, None])[:, 0] / len(others)
        return np.asarray(pulls - pulls.mean())

    @cached_property
    def rank_variances(self) -> Values:
        return self.ranks**2 + 2 * self.pull(self.ranks)


@dataclass(frozen=True, repr=False)
class NumberPairs:
    gold: NumberColumn
    predicted: NumberColumn
    weights: Weights


def rmse(pairs: NumberPairs) -> Values:
    return np.sqrt(pairs.weights.mean((pairs.predicted.values - pairs.gold.values) ** 2)).ravel()


def mae(pairs: NumberPairs) -> Values:
    return np.asarray(pairs.weights.mean(np.abs(pairs.predicted.values - pairs.gold.values))[0])


def pearson(pairs: NumberPairs) -> Values:
    x, y = pairs.gold.standardised, pairs.predicted.standardised
    mean_x, mean_y, xx, yy, xy = pairs.weights.mean(x, y, x * x, y * y, x * y)
    # A constant resample leaves rounding noise where its variance should be 0.
    noise = 64 * np.finfo(pairs.weights.matrix.dtype).eps
    variance_x = np.where(xx - mean_x**2 > noise * xx, xx - mean_x**2, 0)
    variance_y = np.where(yy - mean_y**2 > noise * yy, yy - mean_y**2, 0)
    return _correlation(xy - mean_x * mean_y, variance_x, variance_y)


def spearman(pairs: NumberPairs) -> Values:
    """Every resample is ranked anew: a row that is drawn twice ties with itself."""
    gold, predicted, drawn = pairs.gold, pairs.predicted, pairs.weights.matrix
    if pairs.weights.bundles is not None:
        # Among this many rows, a resample moves each rank so little that the moves add up.
        products = gold.ranks * predicted.ranks
        products += gold.pull(predicted.ranks) + predicted.pull(gold.ranks)
        variances = gold.rank_variances, predicted.rank_variances
        xy, xx, yy = pairs.weights.mean(products, *variances)
        return _correlation(xy, xx.clip(min=0), yy.clip(min=0))
    step = max(1, _CELLS_IN_CACHE // len(drawn))
    blocks = (drawn[:, start : start + step] for start in range(0, drawn.shape[1], step))
    return np.concatenate([_ranked_anew(gold, predicted, block) for block in blocks])


def _ranked_anew(gold: NumberColumn, predicted: NumberColumn, drawn: Values) -> Values:
    # Moving these numbers takes most of the time, so they are as narrow as their sums allow.
    counts = drawn.astype(np.min_scalar_type(-2 * int(drawn.sum(axis=0).max()) - 1))
    x, y = (column.balance(counts).astype(drawn.dtype) for column in (gold, predicted))
    weighted = x * drawn
    xx, xy = _column_dots(weighted, x), _column_dots(weighted, y)
    return _correlation(xy, xx, _column_dots(np.multiply(y, drawn, out=weighted), y))


def _correlation(xy: Values, xx: Values, yy: Values) -> Values:
    return np.clip(ratio(xy, np.sqrt(xx * yy)), -1, 1)


def _running_totals(weights: NDArray[Any], order: Positions) -> NDArray[Any]:
    """Row i is the sum of the first i rows in this order. np.cumsum is slow down a matrix."""
    if weights.shape[1] == 1:
        return np.append(0, np.cumsum(weights[:, 0][order]))[:, None]
    side = math.isqrt(len(order)) + 1
    totals = np.zeros((side * side, weights.shape[1]), weights.dtype)
    np.take(weights, order, axis=0, out=totals[1 : len(order) + 1], mode="clip")
    blocks = totals.reshape(side, side, -1)
    for row in range(1, side):
        blocks[:, row] += blocks[:, row - 1]
    blocks[1:] += np.cumsum(blocks[:-1, -1], axis=0)[:, None]
    return totals


def _column_dots(left: Values, right: Values) -> Values:
    return np.asarray(np.einsum("ir,ir->r", left, right), np.float64)
