"""A board's scores against a cost, and the entries that are the best at theirs."""

from dataclasses import dataclass

import numpy as np

from ...core.errors import Refusal
from ...spec.fields import FieldSpec
from ..field_columns import PARAMETER_COUNT, field_by_key
from ..standings import Board
from .progress import points_along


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
    costs, order = board.column(field).keys, board.contenders()
    order = order[~np.isnan(costs[order])]
    order = order[np.argsort(costs[order], kind="stable")]  # at one cost, the best stays first
    points = [
        CostPoint(each.id, each.name, float(costs[at]), each.value, each.is_record)
        for at, each in points_along(board, order).items()
    ]
    return Frontier(field, points, len(order))
