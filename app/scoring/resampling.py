"""Bootstrap resamples, as weights: how often each resample draws each cell."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .metrics import Values

RESAMPLES = 1000
BLOCK_CELLS = 4_000_000  # weights in memory at once: 16 MB
_DRAWN_TOGETHER = 32


class Resampler:
    """Always draws the same resamples, so sending a file twice shows no fresh noise."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._kept: Values | None = None

    def of_units(self, units: int) -> Iterator[Values]:
        """These weights do not depend on the predictions, so they are kept where they fit."""
        if self._kept is not None:
            yield self._kept
            return
        random = np.random.default_rng(self._seed)
        for size in _block_sizes(units):
            weights = np.empty((units, size), np.float32)
            # A few resamples at a time, so that their counts stay in the processor's cache.
            for columns in np.array_split(weights, math.ceil(size / _DRAWN_TOGETHER), axis=1):
                width = columns.shape[1]
                draws = random.integers(units, size=(units, width)) * width + np.arange(width)
                columns[:] = np.bincount(draws.ravel(), minlength=columns.size).reshape(
                    units, width
                )
            if size == RESAMPLES:
                self._kept = weights
            yield weights

    def of_cells(self, counts: NDArray[np.intp], classes: int) -> Iterator[Values]:
        """The same as drawing rows and counting their cells, at a cost that ignores the rows."""
        random = np.random.default_rng(self._seed)
        for size in _block_sizes(len(counts) + 3 * classes):
            yield random.multinomial(counts.sum(), counts / counts.sum(), size).T.astype(np.float64)


def _block_sizes(height: int) -> list[int]:
    step = max(1, BLOCK_CELLS // height)
    return [min(step, RESAMPLES - start) for start in range(0, RESAMPLES, step)]
