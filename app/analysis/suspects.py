"""Rows on which the strong systems agree with each other, and not with the label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.rows import Positions
from .fingerprints import RIGHT, Codes

FEWEST_VOTERS, MOST_VOTERS = 3, 25
ERROR_FACTOR = 1.5
"""A strong system makes at most this many times the errors of the third best."""


class Suspects(NamedTuple):
    """The rows whose labels may be wrong, the likeliest first."""

    rows: Positions
    speakers: Positions
    """For each row, the best of the systems that give the consensus."""
    support: Positions
    """How many strong systems give it."""
    likelihood: NDArray[np.float64]
    """It orders the rows, across tasks too."""


def strong_systems(votes: Codes, best_first: Sequence[int]) -> list[int]:
    errors = [np.count_nonzero(votes[each]) for each in best_first]
    most = ERROR_FACTOR * max(errors[:FEWEST_VOTERS], default=0)
    return [each for each, own in zip(best_first, errors, strict=True) if own <= most][:MOST_VOTERS]


def suspect_rows(votes: Codes, strong: Sequence[int]) -> Suspects:
    """Return the rows on which most strong systems give one and the same wrong answer."""
    cast = votes[list(strong)]
    rows = np.flatnonzero(np.count_nonzero(cast, axis=0) > len(strong) / 2)
    cast = cast[:, rows]
    agreeing = np.array([((cast == own) & (own != RIGHT)).sum(axis=0) for own in cast])
    speakers, support = np.array(strong)[agreeing.argmax(axis=0)], agreeing.max(axis=0)
    consensus = votes[speakers, rows]

    def lead(systems: Sequence[int]) -> NDArray[np.float64]:
        total = np.zeros(len(rows))
        for own in (votes[each, rows] for each in systems):
            total += 1.0 * (own == consensus) - (own == RIGHT)
        return total / len(systems)

    # Ties go to what the weaker systems agree with too, and to what is not the usual mistake.
    commonness = np.bincount(consensus)[consensus] / max(len(rows), 1)
    likelihood = lead(strong) + (lead(range(len(votes))) - commonness) / (4 * MOST_VOTERS)
    order = np.argsort(-likelihood, kind="stable")
    order = order[support[order] > len(strong) / 2]
    return Suspects(rows[order], speakers[order], support[order], likelihood[order])


def right_for_all_and_none(votes: Codes) -> tuple[int, int]:
    wrong = np.zeros(votes.shape[1], np.int32)
    for own in votes:
        wrong += own != RIGHT
    return int(np.count_nonzero(wrong == 0)), int(np.count_nonzero(wrong == len(votes)))
