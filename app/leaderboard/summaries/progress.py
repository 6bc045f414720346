"""A board's scores over time."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import select

from ...core.rows import Positions
from ...db.tables import Submission
from ..standings import Board

MAX_RECORDS = 60
MAX_OTHERS = 140


@dataclass(frozen=True)
class Point:
    name: str
    at: datetime
    value: float
    is_record: bool


def progress(board: Board) -> list[Point]:
    """The entries that set a record and an even sample of the others, oldest first."""
    if board.is_final:
        return []  # its rows may be private entries, whose dates are not public
    entries = board.entries
    ranked = np.flatnonzero(entries.ranked)
    best_so_far = np.maximum.accumulate(entries.values[ranked])
    is_record = np.diff(best_so_far, prepend=-np.inf) > 0
    records = set(thinned(ranked[is_record], MAX_RECORDS))
    shown = sorted(records.union(thinned(ranked[~is_record], MAX_OTHERS)))
    query = select(Submission.id, Submission.name, Submission.submitted_at)
    ids = entries.ids_at(np.array(shown, np.intp))
    rows = board.session.execute(query.where(Submission.id.in_(ids)))
    details = {each: (name, at) for each, name, at in rows}
    sign = 1 if board.higher_is_better else -1
    return [
        Point(*details[each], sign * float(entries.values[at]), at in records)
        for each, at in zip(ids, shown, strict=True)
    ]


def thinned(positions: Positions, most: int) -> list[int]:
    kept = np.linspace(0, len(positions) - 1, min(most, len(positions))).round().astype(np.intp)
    return [int(at) for at in positions[kept]]
