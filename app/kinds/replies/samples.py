"""Several answers for each row, and the metrics that need them."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from math import comb
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...core.rows import Answers, Mask, as_numpy
from ..lists import lengths_of
from ..metric import Metric, by_name
from ..tally import Tally, Values, Weights

Ballots = Sequence[Hashable | None]
"""For each answer, a key that equal answers share. None where a text has no answer."""


def flattened(predictions: Answers, samples: int) -> Answers:
    """Return this many answers of each row in turn. A row that has fewer repeats its own."""
    if not pa.types.is_list(predictions.type):
        rows = np.arange(len(predictions))
        return predictions if samples == 1 else predictions.take(rows.repeat(samples))
    places = np.arange(samples) % lengths_of(predictions)[:, None]
    return predictions.values.take((as_numpy(predictions.offsets)[:-1, None] + places).ravel())


class SampledRows:
    def __init__(self, is_right: Mask, samples: int, ballots: Callable[[], Ballots]) -> None:
        self._is_right, self._samples = is_right.reshape(-1, samples), samples
        self._ballots_on_demand, self._majorities = ballots, dict[int, Mask]()

    def tally(self, pooled: Callable[[Weights], Any], outputs: int = 0) -> Tally:
        """Return a tally of Sampled. `pooled` gives the kind's own evidence, of all the answers."""
        counts = np.ones(len(self._is_right), np.intp)
        return Tally(lambda each: Sampled(pooled(each), each, self), counts, outputs=outputs)

    def passes(self, k: int) -> Values:
        """Return the chance that k of each row's answers hold a right one."""
        n = self._samples
        by_count = np.array([1 - comb(n - right, k) / comb(n, k) for right in range(n + 1)])
        return np.asarray(by_count[self._is_right.sum(axis=1)])

    def majority_is_right(self, k: int) -> Mask:
        if k not in self._majorities:
            rows = zip(self._ballots, self._is_right, strict=True)
            self._majorities[k] = np.array([_wins(own[:k], right) for own, right in rows])
        return self._majorities[k]

    @cached_property
    def _ballots(self) -> list[Ballots]:
        flat = self._ballots_on_demand()
        return [flat[at : at + self._samples] for at in range(0, len(flat), self._samples)]


def _wins(ballots: Ballots, is_right: Mask) -> bool:
    """Tell whether the commonest answer is right. Of equals, most_common gives the earliest."""
    commonest = Counter(each for each in ballots if each is not None).most_common(1)
    return bool(commonest and is_right[ballots.index(commonest[0][0])])


class Sampled(NamedTuple):
    pooled: Any
    weights: Weights
    rows: SampledRows


def _pass_at(evidence: Sampled, k: int) -> Values:
    return np.asarray(evidence.weights.mean(evidence.rows.passes(k))[0])


def _majority_at(evidence: Sampled, k: int) -> Values:
    return np.asarray(evidence.weights.mean(evidence.rows.majority_is_right(k))[0])


SAMPLE_METRICS = by_name(
    Metric("pass@k", "Pass@{k}", _pass_at), Metric("maj@k", "Maj@{k}", _majority_at)
)
