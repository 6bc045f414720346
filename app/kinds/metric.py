"""What a metric is, and those that installed packages add."""

import difflib
import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.metadata import entry_points
from typing import Any

ENTRY_POINT_GROUP = "goldboard.metrics"
UNSCALED_DECIMALS = 3  # as fine as one decimal of a percentage

PLUGIN_ATTRIBUTES = (
    *("title", "higher_is_better", "scale", "version", "kinds"),
    *("row_statistics", "check_prediction"),
)
_CUT_OFF = re.compile(r"(\w+)@([1-9][0-9]{0,5})")


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    formula: Callable[..., Any]
    """Of a tally's evidence; for a plug-in, of its summed statistics or of the answers."""
    higher_is_better: bool = True
    scale: float = 100
    version: str = "1"
    """Raised whenever the formula's results change. Every stored score records it."""
    options: tuple[str, ...] = ()
    """The task's keys that change its value."""
    fewest_decimals: int = 0
    lowest: float = 0
    """Before scaling. Correlations, and agreements beyond chance, can be negative."""
    is_correlation: bool = False
    is_slow: bool = False
    """Whether it may outlast a request."""
    slopes: Callable[..., Any] | None = None
    """From a tally's evidence to each row's effect on a paired difference, where that is a sum."""
    is_plugin: bool = False
    statistics: Callable[..., Any] | None = None
    """A plug-in's, from the labels and the predictions to some numbers for each row."""
    check: Callable[[Any], object] | None = None
    """A plug-in's, which raises ValueError for a prediction that it cannot score."""
    kinds: tuple[str, ...] | None = None
    """Those that a plug-in serves, if not all."""
    program: str | None = None
    """The path of the organiser's scorer that computes it."""
    fault: str | None = None
    """Why a plug-in cannot be used. Nothing but its name is then known."""

    @property
    def bounds(self) -> tuple[float, float]:
        """Return the lowest and the highest possible score, on the board's scale."""
        if self.is_plugin:
            return -math.inf, math.inf
        return self.lowest * self.scale, self.scale if self.higher_is_better else math.inf


def correlation(name: str, title: str, formula: Callable[..., Any]) -> Metric:
    return Metric(name, title, formula, lowest=-1, is_correlation=True)


def error(name: str, title: str, formula: Callable[..., Any]) -> Metric:
    """Return a metric of which lower is better, in its own unit."""
    return Metric(
        name, title, formula, higher_is_better=False, scale=1, fewest_decimals=UNSCALED_DECIMALS
    )


def by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


def listed_name(name: str) -> str:
    """Return the name under which a metric is listed: ndcg@k for ndcg@10."""
    return _CUT_OFF.sub(r"\1@k", name) if _CUT_OFF.fullmatch(name) else name


def find_metric(built_in: Mapping[str, Metric], name: str) -> Metric:
    metric = built_in.get(listed_name(name))
    if metric is None or name.endswith("@k"):
        return plugin(name)
    if cut := _CUT_OFF.fullmatch(name):
        formula = partial(metric.formula, k=int(cut[2]))
        return replace(metric, name=name, title=metric.title.format(k=cut[2]), formula=formula)
    return metric


@cache
def plugin_names() -> set[str]:
    return entry_points(group=ENTRY_POINT_GROUP).names


@cache
def plugin(name: str) -> Metric:
    if name not in plugin_names():
        return _faulty(name, f'no metric is called "{name}". Install the package that adds it')
    try:
        function = entry_points(group=ENTRY_POINT_GROUP)[name].load()
    except Exception as failure:
        return _faulty(name, f'the plug-in metric "{name}" does not load: {failure!r}')
    if not callable(function):
        return _faulty(name, f'the plug-in metric "{name}" must be a function of (gold, predicted)')
    if fault := misspelt_attribute(dir(function)):
        return _faulty(name, f'the plug-in metric "{name}" has {fault}')
    return from_function(name, function)


def from_function(name: str, function: Any) -> Metric:
    """Return the metric that a function and its attributes describe."""
    higher_is_better = bool(getattr(function, "higher_is_better", True))
    scale = float(getattr(function, "scale", 100 if higher_is_better else 1))
    statistics = getattr(function, "row_statistics", None)
    return Metric(
        name=name,
        title=str(getattr(function, "title", name)),
        formula=function,
        higher_is_better=higher_is_better,
        scale=scale,
        version=str(getattr(function, "version", "1")),
        fewest_decimals=UNSCALED_DECIMALS if statistics and scale == 1 else 0,
        is_plugin=True,
        statistics=statistics,
        check=getattr(function, "check_prediction", None),
        kinds=tuple(function.kinds) if hasattr(function, "kinds") else None,
    )


def misspelt_attribute(attributes: Collection[str]) -> str | None:
    """Name an attribute that is nearly a known one. A callable may have others of its own."""
    for name in sorted(set(attributes) - set(PLUGIN_ATTRIBUTES)):
        close = difflib.get_close_matches(name.lower(), PLUGIN_ATTRIBUTES, 1, 0.7)
        if close and not name.startswith("_") and close[0] not in attributes:
            return f'the unknown attribute "{name}". Did you mean "{close[0]}"?'
    return None


def _faulty(name: str, fault: str) -> Metric:
    def formula(*_: Any) -> float:
        raise LookupError(fault)

    return Metric(name, name, formula, version="", is_plugin=True, fault=fault)
