"""Pairs of systems that share far more of their errors than systems of their skill do."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.rows import Mask, Positions
from .fingerprints import Codes

Counts = NDArray[np.int64]

FACTOR = 3
"""A pair is flagged if it differs on this many times fewer rows than expected."""
_CHANCE = 0.01  # that any honest pair of a task comes this close
_NEIGHBOURS = 6
_USUAL_SHARE = 0.4  # of a model's errors that another seed avoids, where no others can tell
_SHARE_OF_A_COPY = 0.05
_BLOCK_CELLS = 4_000_000


class SimilarPair(NamedTuple):
    a: int
    b: int
    shared: float
    """The share of their errors that both make, with the same answer."""
    usual: float
    """That of systems of their skill."""


def shared_errors(errors: Codes) -> Counts:
    """Count, for each two systems, the rows on which they give the same wrong answer."""
    shared = np.zeros((len(errors), len(errors)), np.int64)
    step = max(1, _BLOCK_CELLS // len(errors))
    for start in range(0, errors.shape[1], step):
        left = _without_lone_answers(errors[:, start : start + step])
        while (left := left[:, left.any(axis=0)]).size:  # each round takes one answer of every row
            gives_it = left == left.max(axis=0)
            marks = gives_it.astype(np.float32)
            shared += (marks @ marks.T).astype(np.int64)
            left = left * ~gives_it
    np.fill_diagonal(shared, [np.count_nonzero(each) for each in errors])
    return shared


def _without_lone_answers(errors: Codes) -> Codes:
    """Drop the wrong answers that only one system gives, which in free text are nearly all."""
    by_row = errors.T[np.count_nonzero(errors, axis=0) > 1]
    order = np.argsort(by_row, axis=1, kind="stable")
    ordered = np.take_along_axis(by_row, order, axis=1)
    is_repeat = np.pad(ordered[:, 1:] == ordered[:, :-1], ((0, 0), (1, 1)))
    np.put_along_axis(by_row, order, ordered * (is_repeat[:, 1:] | is_repeat[:, :-1]), axis=1)
    return np.asarray(by_row.T)


def unshared_errors(shared: Counts) -> Counts:
    """Count, for each two systems, the errors that only one of them makes."""
    own = np.diag(shared)
    return own[:, None] + own - 2 * shared


def similar_pairs(shared: Counts, variety: Counts, owners: Positions) -> list[SimilarPair]:
    """Return the pairs of different owners that look like copies, the most alike first."""
    from scipy.special import pdtr  # slow to import

    are_rivals = owners[:, None] != owners
    own, unshared = np.diag(shared), unshared_errors(shared)
    both, usual = own[:, None] + own, _usual_unshared(shared, are_rivals)
    # Systems that nearly always give one answer cannot differ by much.
    expected = np.minimum(np.minimum.outer(usual, usual) * both, variety[:, None] + variety)
    a, b = np.nonzero(np.triu(are_rivals & (unshared * FACTOR <= expected)))
    is_unlikely = pdtr(unshared[a, b], expected[a, b]) * are_rivals.sum() / 2 < _CHANCE
    pairs = [
        SimilarPair(*pair, 1 - unshared[pair] / both[pair], 1 - expected[pair] / both[pair])
        for pair in zip(a[is_unlikely].tolist(), b[is_unlikely].tolist(), strict=True)
    ]
    return sorted(pairs, key=lambda pair: -pair.shared)


def _usual_unshared(shared: Counts, are_rivals: Mask) -> NDArray[np.float64]:
    """Return the share of each system's errors that its rivals of like skill avoid.

    Hard rows, which many get wrong, thus raise the bar for everyone.
    """
    own = np.diag(shared)
    avoided = 1 - shared / np.sqrt(np.outer(own, own)).clip(min=1)
    usual = np.full(len(own), _USUAL_SHARE)
    for at in range(len(own)):
        # The closest may be the very copy that is looked for, and there may be several.
        others = np.flatnonzero(are_rivals[at])
        others = others[np.argsort(avoided[at, others], kind="stable")][1:]
        others = others[avoided[at, others] > _SHARE_OF_A_COPY]
        if len(others):
            nearest = others[np.argsort(abs(own[others] - own[at]), kind="stable")[:_NEIGHBOURS]]
            of_fewer = 1 - shared[at, nearest] / np.minimum(own[nearest], own[at]).clip(min=1)
            usual[at] = np.median((of_fewer + avoided[at, nearest]) / 2)
    return usual
