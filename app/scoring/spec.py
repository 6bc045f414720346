"""The benchmark file's keys and the rules between them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from .catalogue import Kind, Metric, find_metric

MAX_CLASSES = 30_000  # a class index is stored in 16 bits
ZONE_ADVICE = "needs a time zone, as in 2027-01-10T00:00:00Z or 2027-01-10T23:59:59-12:00"


def _class_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def _task_name(name: str) -> str:
    if name.casefold() == "overall":
        raise ValueError('"overall" names the overall score. Choose another name')
    return unicodedata.normalize("NFC", name)


def _not_a_number(moment: object) -> object:
    """Pydantic would read 2027 as that many seconds after 1970."""
    if re.fullmatch(r"[\d.]+", str(moment)):
        raise ValueError(ZONE_ADVICE)
    return moment


def _in_our_era(moment: datetime) -> datetime:
    """Near the calendar's ends, a date overflows when it changes zone."""
    if not 1970 <= moment.year < 9999:
        raise ValueError("must be between the years 1970 and 9998. For no limit, leave the key out")
    return moment


Slug = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=64)]
TaskName = Annotated[
    str, Field(pattern=r"^\w([\w .+-]*[\w+])?$", max_length=64), AfterValidator(_task_name)
]
ClassName = Annotated[
    str, Field(min_length=1, coerce_numbers_to_str=True), AfterValidator(_class_name)
]
Moment = Annotated[AwareDatetime, BeforeValidator(_not_a_number), AfterValidator(_in_our_era)]
WebAddress = Annotated[str, Field(pattern=r"^https?://[^\s]+$")]
Column = str | PositiveInt  # a header, or a position from 1 in a file without headers
EntryField = Literal["description", "model_url", "parameter_count"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Rules(Section):
    per_day: NonNegativeInt | None = None
    per_30_days: NonNegativeInt | None = None
    total: NonNegativeInt | None = None
    max_team_size: PositiveInt | None = None
    review: bool = False
    public_by_default: bool = False
    require: tuple[EntryField, ...] = ()


class PhaseSpec(Section):
    name: Slug
    opens: Moment | None = None
    closes: Moment | None = None
    late_entries: bool = False
    holdout_share: Annotated[float, Field(ge=0, lt=1)] = 0
    finals: PositiveInt = 1
    blind: bool = False
    rules: Rules = Rules()

    @model_validator(mode="after")
    def _opens_before_it_closes(self) -> Self:
        if self.opens and self.closes and self.closes <= self.opens:
            raise ValueError("closes must come after opens")
        return self


class Download(Section):
    """Where a task's files lie in the dataset's own download, and how they are laid out."""

    folder: str | None = None
    suffix: str = ""
    """What follows the split in a file's name: "_matched" for dev_matched.tsv."""
    label_column: Column | None = None
    ignore_columns: tuple[str, ...] = ()
    """Columns that look like the id or the label and are not."""
    other_text_columns: tuple[tuple[Column, ...], ...] = ()
    """What `text_columns` are called in the files that do not have them, each list in turn."""


class TaskSpec(Section):
    name: TaskName
    kind: Kind
    metrics: Annotated[tuple[str, ...], Field(min_length=1)]
    classes: Annotated[tuple[ClassName, ...], Field(max_length=MAX_CLASSES)] = ()
    positive: ClassName | None = None
    range: tuple[FiniteFloat, FiniteFloat] | None = None
    ids: Literal["column", "position"] = "column"
    pairs: bool = False
    """Ids 2k and 2k+1 belong together."""
    group: TaskName | None = None
    diagnostic: bool = False
    tags: tuple[str, ...] = ()

    title: str = ""
    description: str = ""
    data_url: WebAddress | None = None
    citation: str = ""

    format: Literal["tsv", "jsonl"] = "tsv"
    """What Goldboard writes for this task. It reads every format."""
    file_names: tuple[str, ...] = ()
    spellings: dict[ClassName, tuple[ClassName, ...]] = {}
    label_orders: dict[str, tuple[ClassName, ...]] = {}
    sizes: dict[str, PositiveInt] = {}
    download: Download = Download()

    text_columns: tuple[Column, ...] = ()
    candidate_columns: tuple[str, ...] = ()
    """What a baseline ranks: one text for each class, as in COPA, or a text task's answers."""
    trained_on: TaskName | None = None

    @model_validator(mode="before")
    @classmethod
    def _answers_are_right_or_wrong(cls, keys: object) -> object:
        if isinstance(keys, dict) and keys.get("kind") == "multi_answer" and "classes" not in keys:
            return {"classes": ["0", "1"], "positive": "1"} | keys
        return keys

    @model_validator(mode="after")
    def _keys_fit_the_kind(self) -> Self:
        if self.has_classes and len(self.classes) < 2:
            raise ValueError('needs two classes or more, as in classes = ["no", "yes"]')
        if not self.has_classes and self.classes:
            raise ValueError(f"a {self.kind} task has no classes")
        if self.kind == "multi_answer" and (len(self.classes) != 2 or self.ids == "position"):
            raise ValueError("a multi_answer task has two classes, and ids in a column")
        if (self.kind == "regression") != (self.range is not None):
            raise ValueError("a regression task, and no other, has a range, as in range = [0, 5]")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("range must go from the lowest value to the highest")
        if self.pairs and self.kind != "classification":
            raise ValueError("only a classification task can have pairs")
        if self.tags and not self.diagnostic:
            raise ValueError("tags need diagnostic = true: scores on small slices give labels away")
        return self

    @model_validator(mode="after")
    def _classes_are_declared(self) -> Self:
        others = [other for spellings in self.spellings.values() for other in spellings]
        _refuse_repeats("class", [*self.classes, *others])
        for name in (self.positive, *self.spellings):
            if name is not None and name not in self.classes:
                raise ValueError(f'"{name}" is not one of the classes: {", ".join(self.classes)}')
        for order, classes in self.label_orders.items():
            if sorted(classes) != sorted(self.classes):
                raise ValueError(f"label_orders.{order} must list every class once")
        return self

    @model_validator(mode="after")
    def _baseline_columns_fit(self) -> Self:
        if any(len(each) != len(self.text_columns) for each in self.download.other_text_columns):
            raise ValueError("each list in other_text_columns must be as long as text_columns")
        candidates = len(self.candidate_columns)
        has_one_each = self.kind == "classification" and candidates == len(self.classes)
        if candidates and self.kind != "text" and not has_one_each:
            raise ValueError(
                "candidate_columns are for a text task, or one for each class of a classification"
            )
        return self

    @model_validator(mode="after")
    def _metrics_fit(self) -> Self:
        _refuse_repeats("metric", self.metrics)
        for metric in self.measures:
            if self.kind not in metric.kinds:
                raise ValueError(f"{metric.name} is for {' or '.join(metric.kinds)} tasks")
            if metric.name in ("f1", "f1a") and self.positive is None:
                raise ValueError(f'{metric.name} needs a class, as in positive = "yes"')
            if metric.name == "gender_parity" and not self.pairs:
                raise ValueError("gender_parity needs pairs = true")
        _refuse_mixed_directions(self.measures, "the task's score")
        return self

    @property
    def has_twin_splits(self) -> bool:
        """Whether dev and test have the same ids, so that no check can tell their files apart."""
        return "dev" in self.sizes and self.sizes["dev"] == self.sizes.get("test")

    @property
    def has_classes(self) -> bool:
        return self.kind in ("classification", "multi_answer")

    @property
    def measures(self) -> list[Metric]:
        return [find_metric(name) for name in self.metrics]

    @property
    def higher_is_better(self) -> bool:
        return self.measures[0].higher_is_better

    @property
    def file_name(self) -> str:
        return f"{self.name}.{self.format}"


class BenchmarkSpec(Section):
    slug: Slug
    title: Annotated[str, Field(min_length=1, max_length=200)]
    description: str = ""
    decimals: Annotated[int, Field(ge=0, le=6)] = 1
    data_url: WebAddress | None = None
    citation: str = ""
    rules: Rules = Rules()
    phases: Annotated[tuple[PhaseSpec, ...], Field(min_length=1)] = (PhaseSpec(name="test"),)
    tasks: Annotated[tuple[TaskSpec, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _tasks_make_one_score(self) -> Self:
        _refuse_repeats("task", (task.name for task in self.tasks))
        _refuse_repeats("phase", (phase.name for phase in self.phases))
        if not self.counted_tasks:
            raise ValueError("needs a task that is not diagnostic")
        counted = [metric for task in self.counted_tasks for metric in task.measures]
        _refuse_mixed_directions(counted, "the overall score")
        for task in self.tasks:
            if task.trained_on and task.trained_on not in self.tasks_by_name:
                raise ValueError(f'{task.name} is trained_on "{task.trained_on}", which is no task')
        return self

    @property
    def tasks_by_name(self) -> dict[str, TaskSpec]:
        return {task.name: task for task in self.tasks}

    @property
    def counted_tasks(self) -> list[TaskSpec]:
        return [task for task in self.tasks if not task.diagnostic]

    @property
    def groups(self) -> dict[str, list[TaskSpec]]:
        """The equal parts of the overall score."""
        groups: dict[str, list[TaskSpec]] = {}
        for task in self.counted_tasks:
            groups.setdefault(task.group or task.name, []).append(task)
        return groups

    @property
    def higher_is_better(self) -> bool:
        return self.counted_tasks[0].higher_is_better

    @property
    def citations(self) -> dict[str, list[str]]:
        """Each distinct citation, with the names of what it is for."""
        cited = [(self.citation, self.title), *((task.citation, task.name) for task in self.tasks)]
        citations: dict[str, list[str]] = {}
        for citation, name in cited:
            if citation.strip():
                citations.setdefault(citation.strip(), []).append(name)
        return citations

    def rules_in(self, phase: PhaseSpec) -> Rules:
        return self.rules.model_copy(update=phase.rules.model_dump(exclude_unset=True))


def _refuse_repeats(noun: str, names: Iterable[str]) -> None:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f'the {noun} "{name}" appears twice (letter case does not count)')


def _refuse_mixed_directions(metrics: list[Metric], average: str) -> None:
    by_direction = {metric.higher_is_better: metric.name for metric in metrics}
    if len(by_direction) > 1:
        raise ValueError(
            f"{average} would average {by_direction[False]}, where lower is better, with "
            f"{by_direction[True]}, where higher is better. Use metrics of one direction, or put "
            "the others in a task with diagnostic = true"
        )
