"""A board's scores over time."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import select

from ...core.rows import Mask, Positions
from ...db.tables import Submission
from ..standings import Board

MAX_RECORDS = 60
MAX_OTHERS = 140


@dataclass(frozen=True)
class Point:
    id: str
    name: str
    at: datetime
    value: float
    is_record: bool


def progress(board: Board) -> list[Point]:
    """Return the entries that set a record and an even sample of the others, oldest first."""
    if board.is_final:
        return []  # its rows may be private entries, whose dates are not public
    return list(points_along(board, np.flatnonzero(board.entries.ranked)).values())


def points_along(board: Board, order: Positions) -> dict[int, Point]:
    """Sample the entries that beat all before them in this order, and the rest, by position."""
    values = board.entries.values[order]
    is_record = np.diff(np.maximum.accumulate(values), prepend=-np.inf) > 0
    shown = np.union1d(_thinned(is_record, MAX_RECORDS), _thinned(~is_record, MAX_OTHERS))
    ids = board.entries.ids_at(order[shown])
    query = select(Submission.id, Submission.name, Submission.submitted_at)
    rows = board.session.execute(query.where(Submission.id.in_(ids)))
    details = {id: (name, at) for id, name, at in rows}
    sign = 1 if board.higher_is_better else -1
    return {
        int(order[at]): Point(id, *details[id], sign * float(values[at]), bool(is_record[at]))
        for id, at in zip(ids, shown, strict=True)
    }


def _thinned(among: Mask, most: int) -> Positions:
    places = np.flatnonzero(among)
    return places[np.linspace(0, len(places) - 1, min(most, len(places))).round().astype(np.intp)]
