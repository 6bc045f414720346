"""Every metric by name: the built-in ones, and those that installed packages add."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal, get_args

from . import metrics

ENTRY_POINT_GROUP = "goldboard.metrics"

Kind = Literal["classification", "regression", "multi_answer", "text"]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    kinds: tuple[Kind, ...]
    formula: Callable[..., Any]
    """Of a tally's evidence; for a plug-in, of the labels and the predictions themselves."""
    higher_is_better: bool = True
    scale: float = 100
    version: str = "1"
    """Raised whenever the formula's results change. Every stored score records it."""
    is_plugin: bool = False


_CLASSES: tuple[Kind, ...] = ("classification", "multi_answer")
_NUMBERS: tuple[Kind, ...] = ("regression",)

BUILT_IN = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "Accuracy", _CLASSES, metrics.accuracy),
        Metric("balanced_accuracy", "Balanced accuracy", _CLASSES, metrics.balanced_accuracy),
        Metric("f1", "F1", _CLASSES, metrics.f1),
        Metric("f1_macro", "Macro F1", _CLASSES, metrics.f1_macro),
        Metric("f1_weighted", "Weighted F1", _CLASSES, metrics.f1_weighted),
        Metric("mcc", "Matthews correlation", _CLASSES, metrics.mcc),
        Metric("kappa", "Cohen's kappa", _CLASSES, metrics.kappa),
        Metric("kappa_quadratic", "Quadratic kappa", _CLASSES, metrics.kappa_quadratic),
        Metric("gender_parity", "Gender parity", ("classification",), metrics.gender_parity),
        Metric("f1a", "F1 over answers", ("multi_answer",), metrics.f1),
        Metric("em", "Exact match", ("multi_answer", "text"), metrics.exact_match),
        Metric("token_f1", "Token F1", ("text",), metrics.token_f1),
        Metric("pearson", "Pearson correlation", _NUMBERS, metrics.pearson),
        Metric("spearman", "Spearman correlation", _NUMBERS, metrics.spearman),
        Metric("rmse", "RMSE", _NUMBERS, metrics.rmse, higher_is_better=False, scale=1),
        Metric("mae", "MAE", _NUMBERS, metrics.mae, higher_is_better=False, scale=1),
    )
}


def find_metric(name: str) -> Metric:
    return BUILT_IN.get(name) or _load_plugin(name)


@cache
def _load_plugin(name: str) -> Metric:
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        known = ", ".join(sorted({*BUILT_IN, *installed.names}))
        raise ValueError(
            f'no metric is called "{name}". Install the package that adds it, or use one of {known}'
        )
    try:
        function = installed[name].load()
    except Exception as error:
        raise ValueError(f'the plug-in metric "{name}" does not load: {error!r}') from error
    if not callable(function):
        raise ValueError(f'the plug-in metric "{name}" must be a function of (gold, predicted)')
    higher_is_better = bool(getattr(function, "higher_is_better", True))
    return Metric(
        name=name,
        title=str(getattr(function, "title", name)),
        kinds=tuple(getattr(function, "kinds", get_args(Kind))),
        formula=function,
        higher_is_better=higher_is_better,
        scale=float(getattr(function, "scale", 100 if higher_is_better else 1)),
        version=str(getattr(function, "version", "1")),
        is_plugin=True,
    )
