"""Bootstrap resamples, as weights: how often each resample draws each cell."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.rows import Positions
from ..kinds.tally import Tally, Weights

RESAMPLES = 1000
MOST_DRAWS = 4000
"""In one resample. More units are dealt at random into this many bundles, which are drawn whole."""
BLOCK_CELLS = 4_000_000  # values in memory at once
_DRAWN_TOGETHER = 32


class Resampler:
    """A source of resamples, always the same, so sending a file twice shows no fresh noise."""

    def __init__(self, seed: int, units: int) -> None:
        self._seed, self._units = seed, units

    def of_units(self, tally: Tally, units: Positions | None = None) -> Iterator[Weights]:
        """Yield the units' weights in the resamples, a block at a time.

        For a slice's `units`, yield their part of each resample that draws any of them.
        """
        counts, bundles = self._unit_draws
        if units is not None and bundles is not None and len(units) > MOST_DRAWS:
            bundles = bundles[units]
        elif units is not None:
            counts, bundles = counts[units if bundles is None else bundles[units]], None
            counts = counts[:, counts.any(axis=0)]
        for block in _blocks(max(len(counts), 3 * tally.outputs)):
            if block.start < counts.shape[1]:
                yield Weights(counts[:, block.start : block.stop].astype(np.float32), bundles)

    def of_cells(self, tally: Tally) -> Iterator[Weights]:
        """Yield the cells' weights in the resamples, a block at a time.

        This equals drawing units and counting their cells, at a cost that ignores the units.
        """
        random, units = np.random.default_rng(self._seed), tally.counts.sum()
        for block in _blocks(len(tally.counts) + 3 * tally.outputs):
            drawn = random.multinomial(units, tally.counts / units, len(block))
            yield Weights(drawn.T.astype(np.float64))

    @cached_property
    def _unit_draws(self) -> tuple[NDArray[np.uint8], Positions | None]:
        """Return how often each resample draws each unit or bundle, and any bundle of each unit.

        The draws do not depend on the predictions.
        """
        random = np.random.default_rng(self._seed)
        height = min(self._units, MOST_DRAWS)
        counts = np.empty((height, RESAMPLES), np.uint8)
        # A few resamples at a time, so that their counts stay in the processor's cache.
        for columns in np.array_split(counts, math.ceil(RESAMPLES / _DRAWN_TOGETHER), axis=1):
            width = columns.shape[1]
            draws = random.integers(height, size=(height, width)) * width + np.arange(width)
            columns[:] = np.bincount(draws.ravel(), minlength=columns.size).reshape(height, width)
        return counts, random.permutation(self._units) % height if height < self._units else None


def _blocks(height: int) -> list[range]:
    step = max(1, BLOCK_CELLS // height)
    return [range(RESAMPLES)[start : start + step] for start in range(0, RESAMPLES, step)]
