"""Every kind of task. A new one is added to `_Kinds`, and the contract's test then covers it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from .classification.task import Classification
from .contract import Task
from .custom.task import Custom
from .generation.task import Generation
from .keys import STORED
from .metric import Metric, listed_name, plugin_names
from .multi_answer.task import MultiAnswer
from .multi_label.task import MultiLabel
from .probability.task import Probability
from .program.task import Program
from .ranking.task import Ranking
from .regression.task import Regression
from .sequence.task import Sequence
from .spans.task import Spans
from .text.task import Text

_Kinds = (
    Classification
    | Regression
    | MultiAnswer
    | Text
    | Sequence
    | Spans
    | MultiLabel
    | Probability
    | Generation
    | Ranking
    | Custom
    | Program
)

KINDS: dict[str, type[Task]] = {
    get_args(each.model_fields["kind"].annotation)[0]: each for each in get_args(_Kinds)
}
BUILT_IN_METRICS = {name for kind in KINDS.values() for name in kind.built_in_metrics}


def kinds_with_key(key: str) -> list[str]:
    return [name for name, kind in KINDS.items() if key in kind.model_fields]


def refuse_mixed_directions(metrics: Iterable[Metric], average: str, advice: str) -> None:
    by_direction = {metric.higher_is_better: metric.name for metric in metrics}
    if len(by_direction) > 1:
        raise ValueError(
            f"{average} would average {by_direction[False]}, where lower is better, with "
            f"{by_direction[True]}, where higher is better. {advice}"
        )


def _without_idle_keys(keys: Any, info: ValidationInfo) -> Any:
    """Drop another kind's keys while they are empty, as `classes = []` is in a text task."""
    if not isinstance(keys, dict) or not (kind := KINDS.get(str(keys.get("kind")))):
        return keys
    foreign = [key for key in keys if key not in kind.model_fields and kinds_with_key(key)]
    idle = [key for key in foreign if not keys[key] or info.context == STORED]
    return {key: value for key, value in keys.items() if key not in idle}


def _check_rescale(low: float, high: float, metric: Metric) -> None:
    if abs(high - low) < 1e-9 or (high > low) != metric.higher_is_better:
        example = "[25, 100]" if metric.higher_is_better else "[4, 0]"
        raise ValueError(f"rescale gives a poor {metric.name} and then the best, as in {example}")
    if metric.scale == 100 and max(abs(low), abs(high)) <= 1:
        raise ValueError(
            f"{metric.name} is shown from 0 to 100, so write rescale = [{100 * low:g}, "
            f"{100 * high:g}]"
        )


def _with_usable_metrics(task: Task, info: ValidationInfo) -> Task:
    if info.context == STORED:
        return task
    for metric in task.measures:
        listed = listed_name(metric.name)
        if metric.fault and task.program:
            raise ValueError(f'{task.program} has no function "{metric.name}"')
        if metric.fault and f"{listed.partition('@')[0]}@k" in task.built_in_metrics:
            raise ValueError(f"{metric.name} needs a cut-off, as in {listed.partition('@')[0]}@10")
        kinds = [name for name, kind in KINDS.items() if listed in kind.built_in_metrics]
        if metric.fault and (not kinds or metric.name in task.plugin_metrics):
            known = ", ".join(sorted({*task.built_in_metrics, *plugin_names()}))
            is_installed = metric.name in plugin_names()
            advice = "" if is_installed or not known else f", or use one of {known}"
            own = ". For a metric of your own, name its file in program"
            raise ValueError(metric.fault + advice + ("" if is_installed else own))
        served = kinds if metric.fault else metric.kinds
        if served is not None and task.kind not in served:
            raise ValueError(f"{metric.name} is for {' or '.join(served)} tasks")
    advice = "Name the metrics of one direction in ranked_by"
    refuse_mixed_directions(task.ranking_measures, "the task's score", advice)
    if task.rescale:
        _check_rescale(*task.rescale, task.ranking_measures[0])
    return task


if TYPE_CHECKING:
    AnyTask = Task
    KindName = str
else:
    AnyTask = Annotated[
        _Kinds,
        Field(discriminator="kind"),
        BeforeValidator(_without_idle_keys),
        AfterValidator(_with_usable_metrics),
    ]
    KindName = Literal[tuple(KINDS)]
