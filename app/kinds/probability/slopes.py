"""How much each row adds to a score, for the metrics whose paired test needs nothing more.

Swapping A's and B's predictions on some rows changes the difference of such scores by a sum over
those rows. ROC AUC sums over pairs of rows, and each pair's share of the difference changes sign
when both rows are swapped, so it has no term in the product of the two swaps.

The rows here are A's and then B's, with the same labels twice.
"""

from collections.abc import Sequence

import numpy as np

from ..curves import Curve
from ..tally import Values


def roc_slopes(curves: Sequence[Curve]) -> Values:
    """Return the slopes of the mean area, over the classes for which it is defined."""
    defined = [each for each in curves if each.is_positive.any() and not each.is_positive.all()]
    total = sum(map(_roc_slopes, defined), np.zeros(len(curves[0].scores)))
    return np.asarray(total / max(len(defined), 1))


def _roc_slopes(curve: Curve) -> Values:
    positives, negatives = curve.scores[curve.is_positive], curve.scores[~curve.is_positive]
    slopes = np.empty(len(curve.scores))
    slopes[curve.is_positive] = _count_below(negatives, positives)
    slopes[~curve.is_positive] = len(positives) - _count_below(positives, negatives)
    # Each side has a quarter of the pairs, and a row meets each side's other rows half the time.
    return slopes * 2 / (len(positives) * len(negatives))


def _count_below(others: Values, scores: Values) -> Values:
    """Count the others below each score. One that ties counts half."""
    ordered = np.sort(others)
    below, up_to = np.searchsorted(ordered, scores), np.searchsorted(ordered, scores, "right")
    return np.asarray((below + up_to) / 2)
