"""A board's scores against a cost, and the entries that are the best at theirs."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from ...core.errors import Refusal
from ...db.tables import Submission
from ...spec.fields import FieldSpec
from ..field_columns import PARAMETER_COUNT, field_by_key
from ..standings import Board
from .progress import MAX_OTHERS, MAX_RECORDS, thinned


@dataclass(frozen=True)
class CostPoint:
    id: str
    name: str
    cost: float
    value: float
    is_on_frontier: bool


@dataclass(frozen=True)
class Frontier:
    field: FieldSpec
    points: list[CostPoint]
    """The cheapest first. Of a large board, an even sample of the frontier and one of the rest."""
    total: int
    """How many entries have both a score and a cost."""


def plotted_field(board: Board) -> FieldSpec | None:
    """Return the number that the view asks to plot, or else the benchmark's first."""
    fields, asked = board.benchmark.spec.fields, board.view.plot
    if asked is None:
        return next((each for each in fields if each.type == "number"), None)
    field = PARAMETER_COUNT if asked == PARAMETER_COUNT.key else field_by_key(fields, asked)
    if field.type != "number":
        raise Refusal(f"Only a number can be plotted, and {field.mention} is none.")
    return field


def frontier(board: Board, field: FieldSpec) -> Frontier:
    """Find the entries that no other beats or equals at the same cost or less."""
    entries, costs, order = board.entries, board.column(field).keys, board.contenders()
    order = order[~np.isnan(costs[order])]
    order = order[np.argsort(costs[order], kind="stable")]  # at one cost, the best stays first
    is_best = np.diff(np.maximum.accumulate(entries.values[order]), prepend=-np.inf) > 0
    places = np.arange(len(order))
    shown = sorted(thinned(places[is_best], MAX_RECORDS) + thinned(places[~is_best], MAX_OTHERS))
    ids = entries.ids_at(order[shown])
    query = select(Submission.id, Submission.name).where(Submission.id.in_(ids))
    names = dict(board.session.execute(query).all())
    sign = 1 if board.higher_is_better else -1
    points = [
        CostPoint(id, names[id], float(costs[at]), sign * float(entries.values[at]), bool(best))
        for id, at, best in zip(ids, order[shown], is_best[shown], strict=True)
    ]
    return Frontier(field, points, len(order))
