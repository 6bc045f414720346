"""Which systems differ, and how firm their ranks are. Here higher is always better.

Scores have a row for each system, the best first, and a column for each shared resample.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.rows import Mask, Positions
from ..scoring.comparison import SIGNIFICANCE_LEVEL
from ..scoring.grading import INTERVAL_PERCENTILES
from .similarity import Counts

Floats = NDArray[np.float64]

_TIE = 1e-9  # relative: scores this close are equal but for rounding


@dataclass(frozen=True, repr=False)
class Significance:
    p_values: Floats
    """For each two systems, two-sided and corrected for the number of pairs."""
    beats: Mask
    clusters: Positions
    """Each system's, from 1."""
    rank_counts: Counts
    """For each system and rank, in how many resamples it takes that rank."""
    rank_lows: Positions
    rank_highs: Positions


def significance(
    ranks: Positions, scores: Floats, resampled: Floats, differing: Counts
) -> Significance:
    """Compare all pairs. `differing` counts the rows on which two systems' errors differ."""
    p_values = _corrected(_p_values(scores, resampled, differing))
    beats = (p_values < SIGNIFICANCE_LEVEL) & (scores[:, None] > scores)
    drawn = np.column_stack([ranks_of(each) for each in resampled.T])
    counts = np.array([np.bincount(each - 1, minlength=len(scores)) for each in drawn])
    low, high = np.percentile(drawn, INTERVAL_PERCENTILES, axis=1, method="inverted_cdf")
    ends = np.minimum(low, ranks), np.maximum(high, ranks)
    return Significance(p_values, beats, _clusters(beats & (ranks[:, None] < ranks)), counts, *ends)


def ranks_of(scores: Floats) -> Positions:
    """Rank as a board does: equal scores share the better rank."""
    limits = scores + _TIE * np.abs(scores)
    return 1 + len(scores) - np.searchsorted(np.sort(scores), limits, side="right")


def mean_ranks_of(scores: Floats) -> Floats:
    """Rank so that equal scores share the mean of their ranks."""
    return (ranks_of(scores) + len(scores) + 1 - ranks_of(-scores)) / 2


def _p_values(scores: Floats, resampled: Floats, differing: Counts) -> Floats:
    """Set each difference against its spread over the resamples.

    A thousand resamples cannot show the far tail that thousands of pairs call for, so it is taken
    as normal. Where few rows differ that would overstate: k rows give at most the root of k, less
    the continuity correction of McNemar's test.
    """
    from scipy.special import ndtr  # slow to import

    covariance = np.atleast_2d(np.cov(resampled))
    own = np.diag(covariance)
    spread = np.sqrt((own[:, None] + own - 2 * covariance).clip(min=np.finfo(float).tiny))
    gaps = np.abs(scores[:, None] - scores)
    gaps[gaps <= _TIE * np.abs(scores).max()] = 0
    root = np.sqrt(differing.clip(min=1))
    return np.asarray(2 * ndtr(-(np.minimum(gaps / spread, root) - 1 / root).clip(min=0)))


def _corrected(p_values: Floats) -> Floats:
    """Apply Holm's correction over all pairs."""
    a, b = np.triu_indices(len(p_values), 1)
    order = np.argsort(p_values[a, b], kind="stable")
    a, b = a[order], b[order]
    corrected = np.ones_like(p_values)
    scaled = p_values[a, b] * np.arange(len(a), 0, -1)
    corrected[a, b] = corrected[b, a] = np.maximum.accumulate(scaled).clip(max=1)
    return corrected


def _clusters(beats: Mask) -> Positions:
    """Start a new cluster wherever all above beat all below."""
    places = np.arange(len(beats))
    last_unbeaten = np.where(beats, 0, places).max(axis=1)
    is_last = np.maximum.accumulate(last_unbeaten) == places
    return np.asarray(1 + np.cumsum(is_last) - is_last)
