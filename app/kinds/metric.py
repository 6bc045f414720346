"""What a metric is, and those that installed packages add."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any

ENTRY_POINT_GROUP = "goldboard.metrics"


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    formula: Callable[..., Any]
    """Of a tally's evidence; for a plug-in, of the labels and the predictions themselves."""
    higher_is_better: bool = True
    scale: float = 100
    version: str = "1"
    """Raised whenever the formula's results change. Every stored score records it."""
    is_correlation: bool = False
    is_agreement: bool = False
    """Measured against chance, so that it can be negative, as a correlation can."""
    is_plugin: bool = False
    kinds: tuple[str, ...] | None = None
    """Those that a plug-in serves, if not all."""
    fault: str | None = None
    """Why a plug-in cannot be used. Nothing but its name is then known."""

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest score that there can be, on the board's scale."""
        if self.is_plugin:
            return -math.inf, math.inf
        if not self.higher_is_better:
            return 0, math.inf
        return -self.scale if self.is_correlation or self.is_agreement else 0, self.scale


def by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


def plugin_names() -> set[str]:
    return entry_points(group=ENTRY_POINT_GROUP).names


@cache
def plugin(name: str) -> Metric:
    if name not in plugin_names():
        return _faulty(name, f'no metric is called "{name}". Install the package that adds it')
    try:
        function = entry_points(group=ENTRY_POINT_GROUP)[name].load()
    except Exception as error:
        return _faulty(name, f'the plug-in metric "{name}" does not load: {error!r}')
    if not callable(function):
        return _faulty(name, f'the plug-in metric "{name}" must be a function of (gold, predicted)')
    higher_is_better = bool(getattr(function, "higher_is_better", True))
    return Metric(
        name=name,
        title=str(getattr(function, "title", name)),
        formula=function,
        higher_is_better=higher_is_better,
        scale=float(getattr(function, "scale", 100 if higher_is_better else 1)),
        version=str(getattr(function, "version", "1")),
        is_plugin=True,
        kinds=tuple(function.kinds) if hasattr(function, "kinds") else None,
    )


def _faulty(name: str, fault: str) -> Metric:
    def formula(*_: Any) -> float:
        raise LookupError(fault)

    return Metric(name, name, formula, version="", is_plugin=True, fault=fault)
