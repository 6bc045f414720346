"""Ranks and rank ranges from released values. Here higher is always better."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ranks = NDArray[np.intp]


def ranks(values: Floats) -> Ranks:
    """Rank the values, highest first. Equal values share a rank: 1, 2, 2, 4."""
    return 1 + _count_above(values, values)


def rank_ranges(lows: Floats, highs: Floats) -> tuple[Ranks, Ranks]:
    """Return each entry's best and worst rank.

    The best is 1 + the entries wholly above; the worst is 1 + the others not wholly below.
    """
    wholly_below = np.searchsorted(np.sort(highs), lows, side="left")
    return 1 + _count_above(lows, highs), len(lows) - wholly_below


def _count_above(values: Floats, thresholds: Floats) -> Ranks:
    return len(values) - np.searchsorted(np.sort(values), thresholds, side="right")
