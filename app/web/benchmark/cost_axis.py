"""The axis of a cost. Costs often span several powers of ten, and then it is logarithmic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .charts import Scale, scale_of

_LOGARITHMIC_FROM_RATIO = 100
_MOST_STEPS = 5
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K"))


@dataclass(frozen=True)
class CostAxis:
    scale: Scale
    """Of the costs, or of their logarithms."""
    is_logarithmic: bool = False
    starts_at_zero: bool = False
    """Zero has no logarithm, so it gets the first tick to itself."""

    def x(self, cost: float) -> str:
        if not self.is_logarithmic:
            return self.scale.x(cost)
        return self.scale.x(math.log10(cost) if cost else self.scale.low)

    @property
    def ticks(self) -> list[tuple[str, str]]:
        """Return each tick's place and text."""
        scale = self.scale
        count = round((scale.high - scale.low) / scale.step)
        costs = [(round(scale.low / scale.step) + at) * scale.step for at in range(count + 1)]
        if self.is_logarithmic:
            costs = [10.0 ** (scale.low + at * scale.step) for at in range(count + 1)]
            costs[0] = 0 if self.starts_at_zero else costs[0]
        return [(self.x(cost), _short(cost)) for cost in costs]


def cost_axis(costs: Sequence[float]) -> CostAxis:
    positive = [cost for cost in costs if cost > 0]
    if min(costs) < 0 or not positive or max(positive) < _LOGARITHMIC_FROM_RATIO * min(positive):
        return CostAxis(scale_of([0, *costs] if any(costs) else [0, 1]))
    low, high = math.floor(math.log10(min(positive))), math.ceil(math.log10(max(positive)))
    has_zero = len(positive) < len(costs)
    step = math.ceil((high - low) / (_MOST_STEPS - has_zero))
    high = low + step * math.ceil((high - low) / step)
    return CostAxis(Scale(low - step * has_zero, high, step), True, has_zero)


def _short(cost: float) -> str:
    size, suffix = next((each for each in _SUFFIXES if each[0] <= abs(cost) < 1e15), (1, ""))
    return f"{cost / size:z.3g}{suffix}".replace("e+", "e").replace("-", "−")
