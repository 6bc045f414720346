"""Is A better than B? A paired permutation test, and a paired bootstrap of the difference.

Both work on units, so a question's answers or a pair's rows change sides together.
"""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from ..core.errors import Refusal
from ..core.rows import Answers, Positions, differ
from ..kinds.tally import Values, Weights
from ..spec.benchmark import BenchmarkSpec
from .grading import INTERVAL_PERCENTILES, PreparedLabels
from .overall import task_weights
from .resampling import RESAMPLES
from .results import Figure

PERMUTATIONS = 9999
BLOCK_CELLS = 500_000  # weights in memory at once: 4 MB, of which a metric makes several copies
_TIE = 1e-9  # relative to the scores: differences this close are equal but for rounding

SIGNIFICANCE_LEVEL = 0.05


class Difference(BaseModel):
    a: float
    b: float
    difference: Figure
    """A minus B."""
    p_value: float
    """Two-sided."""

    def better_side(self, higher_is_better: bool) -> Literal["A", "B"] | None:
        """Return the better side, or None unless the difference is significant."""
        # With rounded scores the difference can be 0 where p is small. The interval has its side.
        figure = self.difference
        lead = figure.value or (figure.low or 0) + (figure.high or 0)
        if not lead or self.p_value >= SIGNIFICANCE_LEVEL:
            return None
        return "A" if (lead > 0) == higher_is_better else "B"

    def rounded(self, decimals: int) -> "Difference":
        a, b = (Figure(value=each).rounded(decimals).value for each in (self.a, self.b))
        difference = self.difference.rounded(decimals)
        return Difference(a=a, b=b, difference=difference, p_value=self.p_value)


class Comparison(BaseModel):
    overall: Difference | None
    """None unless both sides have every counted task."""
    tasks: dict[str, Difference]

    def rounded(self, spec: BenchmarkSpec) -> "Comparison":
        return Comparison(
            overall=self.overall and self.overall.rounded(spec.decimals_of()),
            tasks={name: each.rounded(spec.decimals_of(name)) for name, each in self.tasks.items()},
        )


@dataclass(frozen=True, repr=False)
class _Draws:
    a: float
    b: float
    permuted: Values
    is_exact: bool
    """Whether `permuted` holds every possible permutation, and not a sample."""
    resampled: Values

    def summary(self) -> Difference:
        value = self.a - self.b
        permuted = self.permuted[np.isfinite(self.permuted)]
        resampled = self.resampled[np.isfinite(self.resampled)]
        if not math.isfinite(value) or not len(resampled):
            raise Refusal("A metric gives no finite score for these predictions.")
        tie = _TIE * max(abs(self.a), abs(self.b))
        as_large = np.count_nonzero(np.abs(permuted) >= abs(value) - tie)
        # The observed order counts as one more draw, so a sampled p is never 0.
        observed = 0 if self.is_exact else 1
        low, high = np.percentile(resampled, INTERVAL_PERCENTILES)
        return Difference(
            a=self.a,
            b=self.b,
            difference=Figure(value=value, low=min(low, value), high=max(high, value)),
            p_value=(as_large + observed) / (len(permuted) + observed),
        )


def compare(
    spec: BenchmarkSpec,
    prepared: Mapping[str, PreparedLabels],
    a: Mapping[str, Answers],
    b: Mapping[str, Answers],
    permutations: int = PERMUTATIONS,
) -> Comparison:
    """Compare A and B on the tasks that both answer. The same input gives the same result."""
    draws = {
        name: _Pairing(prepared[name], a[name], b[name]).draw(permutations)
        for name in spec.tasks_by_name
        if name in prepared and name in a and name in b and spec.has_intervals(name)
    }
    if not draws and prepared.keys() & a.keys() & b.keys():
        raise Refusal("A paired test needs rows, and a scoring program takes whole files.")
    if not draws:
        raise Refusal("A and B have no task in common, so there is nothing to compare.")
    weights = task_weights(spec)
    overall = None
    if weights and weights.keys() <= draws.keys():
        parts = [(weight, draws[name]) for name, weight in weights.items()]
        overall = _combined(parts, permutations).summary()
    return Comparison(overall=overall, tasks={name: each.summary() for name, each in draws.items()})


def _combined(parts: Sequence[tuple[float, _Draws]], permutations: int) -> _Draws:
    """Combine the tasks' draws into those of the overall score.

    Tasks have separate rows, so they are permuted and resampled independently.
    """
    outcomes = math.prod(len(each.permuted) for _, each in parts)
    is_exact = all(each.is_exact for _, each in parts) and outcomes <= permutations
    if is_exact:
        permuted = reduce(np.add.outer, (weight * each.permuted for weight, each in parts)).ravel()
    else:
        random = np.random.default_rng(0)
        permuted = np.zeros(permutations)
        for weight, each in parts:
            drawn = random.choice(each.permuted, permutations) if each.is_exact else each.permuted
            permuted += weight * drawn
    return _Draws(
        math.fsum(weight * each.a for weight, each in parts),
        math.fsum(weight * each.b for weight, each in parts),
        permuted,
        is_exact,
        np.sum([weight * each.resampled for weight, each in parts], axis=0),
    )


class _Pairing:
    """A's and B's predictions in one tally. Units with the same two cells form a *group*."""

    def __init__(self, labels: PreparedLabels, a: Answers, b: Answers) -> None:
        a, b = labels.taken(a), labels.taken(b)
        self._both = both = labels.grader.doubled().measured(pa.concat_arrays([a, b]))
        cells = np.arange(both.grader.units)
        if both.tally.cells is not None and not both.weighs_units:
            cells = both.tally.cells()
        self._cell_count = int(cells.max()) + 1
        of_a, of_b = np.split(cells, 2)
        differs = differ(a, b)
        if labels.grader.unit_of_row is not None:
            differs = np.bincount(labels.grader.unit_of_row, differs) > 0
        # Some tallies give every unit a cell of its own, even where the predictions agree.
        of_b = np.where(differs, of_b, of_a)
        groups, self._counts = np.unique(of_a * self._cell_count + of_b, return_counts=True)
        self._of_a, self._of_b = np.divmod(groups, self._cell_count)
        self._cells_of_a, self._cells_of_b = map(self._by_cell, (self._of_a, self._of_b))
        self._random = np.random.default_rng(zlib.crc32(labels.task.name.encode()))

    def draw(self, permutations: int) -> _Draws:
        weights = self._counts[:, None].astype(np.float64)
        a, b = self._cells_of_a @ weights, self._cells_of_b @ weights
        score_a, score_b = (float(self._score(each)[0]) for each in (a, b))
        differing = np.flatnonzero(self._of_a != self._of_b)
        counts = self._counts[differing]
        is_exact = int(counts.sum()) < permutations.bit_length()
        groups = np.repeat(differing, counts) if is_exact else differing
        moves = self._by_cell(self._of_b[groups]) - self._by_cell(self._of_a[groups])
        slopes = self._slopes(a)
        effects = None if slopes is None else 2 * (moves.T @ slopes)

        def permuted(draws: range) -> Values:
            if is_exact:
                swapped = (np.array(draws) >> np.arange(len(groups))[:, None]) & 1
            elif counts.max() == 1:  # the binomial's own draws, many times as fast
                swapped = self._random.random((len(groups), len(draws))) > 0.5
            else:
                swapped = self._random.binomial(counts[:, None], 0.5, (len(groups), len(draws)))
            if effects is not None:
                return np.asarray(score_a - score_b + effects @ swapped.astype(np.float64))
            moved = moves @ swapped.astype(np.float64)
            return self._score(a + moved) - self._score(b - moved)

        def resampled(draws: range) -> Values:
            units = self._counts.sum()
            drawn = self._random.multinomial(units, self._counts / units, len(draws))
            weights = drawn.T.astype(np.float64, order="C")
            return self._score(self._cells_of_a @ weights) - self._score(self._cells_of_b @ weights)

        return _Draws(
            score_a,
            score_b,
            self._in_blocks(permuted, 2 ** int(counts.sum()) if is_exact else permutations),
            is_exact,
            self._in_blocks(resampled, RESAMPLES),
        )

    def _by_cell(self, cells: Positions) -> Any:
        """Return the sparse matrix that sums, by cell, the weights of groups in these cells."""
        from scipy.sparse import csr_array  # slow to import

        places = cells, np.arange(len(cells))
        return csr_array((np.ones(len(cells)), places), (self._cell_count, len(cells)))

    def _slopes(self, cell_weights: Values) -> Values | None:
        """Return each cell's effect on the difference, if every metric can tell it."""
        metrics, task = self._both.grader.metrics, self._both.grader.task
        if task.average_over or not all(metric.slopes for metric in metrics):
            return None
        evidence = self._both.tally.evidence(Weights(cell_weights))
        slopes = [metric.scale * metric.slopes(evidence) for metric in metrics if metric.slopes]
        return np.asarray(task.score_of(np.mean(slopes, axis=0)) - task.score_of(0))

    def _score(self, cell_weights: Values) -> Values:
        mean = self._both.under(Weights(cell_weights)).mean(axis=0)
        return np.asarray(self._both.grader.task.score_of(mean))

    def _in_blocks(self, differences: Callable[[range], Values], total: int) -> Values:
        height = self._cell_count + len(self._counts) + self._both.tally.outputs
        step = max(1, BLOCK_CELLS // height)
        blocks = (range(total)[start : start + step] for start in range(0, total, step))
        return np.concatenate([differences(block) for block in blocks])
