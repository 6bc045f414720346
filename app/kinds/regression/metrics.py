"""Errors and correlations between two columns of numbers."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.rows import Positions
from ..metric import Metric, by_name, correlation, error
from ..tally import Values, Weights, ratio

_CELLS_IN_CACHE = 350_000


class NumberColumn:
    """Sorted once, however many resamples rank it."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values = values

    @cached_property
    def standardised(self) -> Values:
        if self.values.min() == self.values.max():
            return np.zeros_like(self.values)
        centred = self.values - self.values.mean()
        return np.asarray(centred / np.abs(centred).max())

    @cached_property
    def _ties(self) -> tuple[Positions, Positions, Positions]:
        """Return the rows in order, where in it each value starts, and each row's value."""
        order = np.argsort(self.values)
        ordered = self.values[order]
        is_first = np.concatenate([[True], ordered[1:] != ordered[:-1]])
        tie = np.empty(len(order), np.intp)
        tie[order] = np.cumsum(is_first) - 1
        return order, np.flatnonzero(np.append(is_first, True)), tie

    @cached_property
    def distinct(self) -> Values:
        order, edges, _ = self._ties
        return self.values[order[edges[:-1]]]

    @property
    def codes(self) -> Positions:
        """Return each row's place in `distinct`."""
        return self._ties[2]

    def balance(self, weights: NDArray[Any]) -> NDArray[Any]:
        """Return, by row and column of weights, the weight below its value less that above.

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
        """Return the ranks, from -1 to 1. Ties share their average."""
        return np.asarray(self.balance(np.ones((len(self.values), 1)))[:, 0] / len(self.values))

    def pull(self, others: Values) -> Values:
        """Return how one more draw of each row moves the mean of ranks times `others`."""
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

    @property
    def errors(self) -> Values:
        return np.asarray(self.predicted.values - self.gold.values)


def mse(pairs: NumberPairs) -> Values:
    return np.asarray(pairs.weights.mean(pairs.errors**2)[0])


def rmse(pairs: NumberPairs) -> Values:
    return np.sqrt(mse(pairs))


def rmsle(pairs: NumberPairs) -> Values:
    # Entries from before the task had this metric may hold negative numbers.
    errors = np.log1p(pairs.predicted.values.clip(min=0)) - np.log1p(pairs.gold.values)
    return np.sqrt(pairs.weights.mean(errors**2)).ravel()


def mae(pairs: NumberPairs) -> Values:
    return np.asarray(pairs.weights.mean(np.abs(pairs.errors))[0])


def mae_macro(pairs: NumberPairs) -> Values:
    by_value = pairs.gold.codes, np.arange(len(pairs.errors)), len(pairs.gold.distinct)
    rows = pairs.weights.count_by_key(*by_value)
    errors = pairs.weights.count_by_key(*by_value, np.abs(pairs.errors))
    return ratio(ratio(errors, rows).sum(axis=0), (rows > 0).sum(axis=0))


def r2(pairs: NumberPairs) -> Values:
    """Return R². Of constant labels it is 1 for no error and otherwise 0, as in scikit-learn."""
    centred = pairs.gold.values - pairs.gold.values.mean()
    variance = _variance(pairs.weights, *pairs.weights.mean(centred, centred**2))
    errors = mse(pairs)
    return np.where(variance > 0, 1 - ratio(errors, variance), errors == 0)


def krippendorff_alpha(pairs: NumberPairs) -> Values:
    """Return interval alpha, with the labels and the predictions as two coders."""
    x, y = (each.values - pairs.gold.values.mean() for each in (pairs.gold, pairs.predicted))
    variance = _variance(pairs.weights, *pairs.weights.mean((x + y) / 2, (x * x + y * y) / 2))
    values = 2 * pairs.weights.total(np.ones((1, len(x))))[0]
    return ratio(2 * variance - mse(pairs) * (values - 1) / values, 2 * variance)


def kendall(pairs: NumberPairs) -> Values:
    """Return Kendall's tau-b."""
    x, y, weights = pairs.gold, pairs.predicted, pairs.weights
    is_bundled = weights.bundles is not None
    drawn = np.ones((len(x.values), 1)) if is_bundled else weights.matrix
    step = max(1, _CELLS_IN_CACHE // len(drawn))
    sums = []
    for block in (drawn[:, start : start + step] for start in range(0, drawn.shape[1], step)):
        by_row = _concordance(x, y, block), _unlike(x, block), _unlike(y, block)
        sums.append([_column_dots(each, block) for each in by_row])
    if is_bundled:
        # Among this many rows, a further draw of a row adds its own pairs and little else.
        xy, xx, yy = weights.mean(*(2 * each[:, 0] - each.mean() for each in by_row))
        return _correlation(xy, xx.clip(min=0), yy.clip(min=0))
    return _correlation(*np.hstack(sums))


def _concordance(x: NumberColumn, y: NumberColumn, drawn: Values) -> Values:
    """Return each row's weight of the rows that x and y put on one side of it, less the rest.

    A pair is counted at the highest bit in which its places in x differ.
    """
    if len(x.distinct) > len(y.distinct):
        x, y = y, x
    concordance = np.zeros_like(drawn)
    for bit in range((len(x.distinct) - 1).bit_length()):
        groups, is_upper = x.codes >> (bit + 1), (x.codes >> bit & 1).astype(np.bool_)[:, None]
        by_group, by_y = NumberColumn(groups), NumberColumn(groups * len(y.distinct) + y.codes)
        of_lower, of_upper = (
            by_y.balance(half) - by_group.balance(half)
            for half in (drawn * ~is_upper, drawn * is_upper)
        )
        concordance += np.where(is_upper, of_lower, -of_upper)
    return concordance


def _unlike(column: NumberColumn, drawn: Values) -> Values:
    """Return, for each row, the weight of the rows with another value."""
    alike = Weights(drawn).count_by_key(column.codes, np.arange(len(drawn)), len(column.distinct))
    return np.asarray(drawn.sum(axis=0) - alike[column.codes], drawn.dtype)


def _variance(weights: Weights, mean: Values, mean_square: Values) -> Values:
    # A constant resample leaves rounding noise where its variance should be 0.
    noise = 64 * np.finfo(weights.matrix.dtype).eps
    return np.where(mean_square - mean**2 > noise * mean_square, mean_square - mean**2, 0)


def pearson(pairs: NumberPairs) -> Values:
    x, y = pairs.gold.standardised, pairs.predicted.standardised
    mean_x, mean_y, xx, yy, xy = pairs.weights.mean(x, y, x * x, y * y, x * y)
    variances = _variance(pairs.weights, mean_x, xx), _variance(pairs.weights, mean_y, yy)
    return _correlation(xy - mean_x * mean_y, *variances)


def spearman(pairs: NumberPairs) -> Values:
    """Return rho, ranking every resample anew: a row that is drawn twice ties with itself."""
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
    """Return the sums of the first rows in this order. np.cumsum is slow down a matrix."""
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


NUMBER_METRICS = by_name(
    correlation("pearson", "Pearson correlation", pearson),
    correlation("spearman", "Spearman correlation", spearman),
    error("rmse", "RMSE", rmse),
    error("mae", "MAE", mae),
    error("mse", "MSE", mse),
    error("rmsle", "RMSLE", rmsle),
    error("mae_macro", "Macro MAE", mae_macro),
    Metric("r2", "R²", r2, lowest=-math.inf),
    correlation("kendall", "Kendall's tau", kendall),
    Metric("krippendorff_alpha", "Krippendorff's alpha", krippendorff_alpha, lowest=-1),
)
