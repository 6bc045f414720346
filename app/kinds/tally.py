"""Predictions set against labels, reduced to what the metrics need.

A *unit* is what a resample draws: a row, a pair, or a question with its answers. Units that no
metric can tell apart share a *cell*. Every metric is a function of how often each cell is drawn,
so one formula gives the score (the true counts) and all its resamples. The last axis of every
array is the resample.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.rows import Positions

Values = NDArray[np.floating[Any]]

_FEW_KEYS = 32  # up to here a dense matrix product beats a sparse one


@dataclass(frozen=True, eq=False, repr=False)
class Weights:
    """How often each resample draws each cell."""

    matrix: Values
    """A column for each resample, and a row for each cell or each bundle."""
    bundles: Positions | None = None
    """Where cells are drawn in bundles, the row of `matrix` for each cell."""

    def total(self, facts: NDArray[Any]) -> Values:
        """Return each resample's sums of some facts, which have a column for each cell."""
        if self.bundles is not None:
            facts = np.array([np.bincount(self.bundles, each, len(self.matrix)) for each in facts])
        return np.asarray(facts.astype(self.matrix.dtype) @ self.matrix, np.float64)

    def mean(self, *facts: NDArray[Any]) -> Values:
        sums = self.total(np.stack([*facts, np.ones(len(facts[0]))]))
        return np.asarray(sums[:-1] / sums[-1])

    def count_by_key(
        self, keys: NDArray[Any], cells: Positions, size: int, amounts: Values | None = None
    ) -> Values:
        """Count the items of each key below `size` that a resample draws. Each lies in a cell.

        With `amounts`, each item counts that much.
        """
        height = len(self.matrix)
        rows = cells if self.bundles is None else self.bundles[cells]
        if size <= _FEW_KEYS:
            flat = np.bincount(keys.astype(np.intp) * height + rows, amounts, size * height)
            counts = flat.reshape(size, height).astype(self.matrix.dtype)
        else:
            from scipy.sparse import csr_array  # slow to import, and few tasks need it

            each = np.ones(len(keys)) if amounts is None else amounts
            counts = csr_array((each.astype(self.matrix.dtype), (keys, rows)), (size, height))
        return np.asarray(counts @ self.matrix, np.float64)

    def of_resample(self, column: int) -> Positions:
        drawn = self.matrix[:, column].astype(np.intp)
        return drawn if self.bundles is None else drawn[self.bundles]


@dataclass(frozen=True, eq=False, repr=False)
class Tally:
    evidence: Callable[[Weights], Any]
    """What the kind's formulas take."""
    counts: Positions
    """Units in each cell."""
    cells: Callable[[], Positions] | None = None
    """The cell of each unit, worked out on demand. None where every unit has its own."""
    outputs: int = 0
    """Values that the evidence holds for each resample, where they may be many."""
    of_rows: Callable[[Positions], "Tally"] | None = None
    """The tally of some rows, where that is much cheaper than making it anew."""


Sums = dict[str, Values]
"""Named statistics, each summed over the units that a resample draws. "units" counts those."""


def tally_sums(statistics: Mapping[str, NDArray[Any]], units: int) -> Tally:
    """Return a tally of Sums, from statistics whose last axis is the unit."""
    every = {**statistics, "units": np.ones(units)}

    def sums(weights: Weights) -> Sums:
        facts = [each.reshape(-1, units) for each in every.values()]
        totals = np.split(weights.total(np.vstack(facts)), np.cumsum(list(map(len, facts))))
        return {
            name: total.reshape(*each.shape[:-1], -1)
            for (name, each), total in zip(every.items(), totals, strict=False)
        }

    def of_rows(rows: Positions) -> Tally:
        return tally_sums({name: each[..., rows] for name, each in statistics.items()}, len(rows))

    return Tally(sums, np.ones(units, np.intp), of_rows=of_rows)


def mean_of(statistic: str) -> Callable[[Sums], Values]:
    return lambda sums: ratio(sums[statistic], sums["units"])


def ratio(numerator: Values, denominator: NDArray[Any]) -> Values:
    """Divide, and return 0 where the ratio is undefined."""
    quotient = np.zeros(np.broadcast(numerator, denominator).shape)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient
