"""The benchmark file's keys and the rules between them. A task's keys are its kind's."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from ..core.errors import NotFound, Problem
from ..core.text import clean, folded, listed, quoted
from ..kinds.classes.keys import ClassKeys, takes_label_order
from ..kinds.contract import Task
from ..kinds.keys import Decimals, ScorerVersion, Section, TaskConfig, WebAddress, refuse_repeats
from ..kinds.registry import AnyTask, refuse_mixed_directions
from ..kinds.sequence.tags import ALL_TAGS
from .fields import MAX_FIELDS, FieldSpec, Slug, check_names
from .prose import check_texts

ZONE_ADVICE = "needs a time zone, as in 2027-01-10T00:00:00Z or 2027-01-10T23:59:59-12:00"
MAX_QUESTIONS, MAX_PAGES = 20, 20
MAX_PHASES, MAX_TASKS = 50, 1000

_REGISTRATION_FIELDS = ("accept_terms", "terms_version", "team")


def _not_a_number(moment: object) -> object:
    """Refuse a number as a date: pydantic would read 2027 as that many seconds after 1970."""
    if re.fullmatch(r"[\d.]+", str(moment)):
        raise ValueError(ZONE_ADVICE)
    return moment


def _in_our_era(moment: datetime) -> datetime:
    """Refuse a date near the calendar's ends, where it overflows when it changes zone."""
    if not 1970 <= moment.year < 9999:
        raise ValueError("must be between the years 1970 and 9998. For no limit, leave the key out")
    return moment


Moment = Annotated[AwareDatetime, BeforeValidator(_not_a_number), AfterValidator(_in_our_era)]
ZoneName = Annotated[str, Field(max_length=64)]
Keys = TypeVar("Keys", bound=TaskConfig)
EntryField = Literal["description", "model_url", "parameter_count"]
Listing = Literal["public", "unlisted", "draft"]
Question = Annotated[str, Field(pattern=r"\w", max_length=200), AfterValidator(clean)]


class Rules(Section):
    per_day: NonNegativeInt | None = None
    per_30_days: NonNegativeInt | None = None
    total: NonNegativeInt | None = None
    strangers_per_30_days: NonNegativeInt | None = None
    unlimited: bool = False
    max_team_size: PositiveInt | None = None
    review: bool = False
    public_by_default: bool = False
    require: tuple[EntryField, ...] = ()
    approve_entrants: bool = False
    ask: Annotated[tuple[Question, ...], Field(max_length=MAX_QUESTIONS)] = ()

    def check(self) -> None:
        refuse_repeats("question", self.ask)
        if taken := [each for each in self.ask if each.casefold() in _REGISTRATION_FIELDS]:
            raise ValueError(f'ask has "{taken[0]}", which registration uses itself. Reword it')


class PageSpec(Section):
    title: Annotated[str, Field(pattern=r"\w", max_length=60)]
    text: str = ""

    @property
    def name(self) -> str:
        """Return the page's name in its address."""
        return "-".join(re.findall(r"\w+", folded(self.title)))


class PhaseSpec(Section):
    name: Slug
    renamed_from: Slug | None = None
    opens: Moment | None = None
    closes: Moment | None = None
    opens_zone: ZoneName | None = None
    closes_zone: ZoneName | None = None
    """The place in whose time the settings form shows the date. The date's own offset decides."""
    late_entries: bool = False
    holdout_share: Annotated[float, Field(ge=0, lt=1)] | None = None
    public_labels: bool = False
    finals: PositiveInt = 1
    blind: bool = False
    labels_from: Slug | None = None
    rules: Rules = Rules()

    def check(self) -> None:
        if self.opens and self.closes and self.closes <= self.opens:
            raise ValueError("closes must come after opens")
        for key in sorted(self.rules.model_fields_set & {"approve_entrants", "ask"}):
            raise ValueError(f"{key} belongs under [rules]: entrants register once for all phases")


class BenchmarkSpec(Section):
    slug: Slug
    title: Annotated[str, Field(min_length=1, max_length=200)]
    description: str = ""
    decimals: Decimals = 1
    overall: bool = True
    """If not, each task is a contest of its own."""
    data_url: WebAddress | None = None
    citation: str = ""
    listing: Listing = "public"
    terms: str = ""
    contact: Annotated[str, Field(max_length=200)] = ""
    pages: Annotated[tuple[PageSpec, ...], Field(max_length=MAX_PAGES)] = ()
    fields: Annotated[tuple[FieldSpec, ...], Field(max_length=MAX_FIELDS)] = ()
    guess_ids: bool = True
    """Whether a label file's ids may be found under a name that no key gives."""
    rules: Rules = Rules()
    phases: Annotated[tuple[PhaseSpec, ...], Field(min_length=1)] = (PhaseSpec(name="test"),)
    tasks: Annotated[tuple[AnyTask, ...], Field(min_length=1)]
    scorers: dict[str, ScorerVersion] = Field(default_factory=dict)
    """By path. The site writes these, so that a new version is a change to the file."""

    @model_validator(mode="before")
    @classmethod
    def _give_tasks_their_scorers(cls, keys: Any) -> Any:
        def with_version(task: Any) -> Any:
            if not isinstance(task, dict) or not task.keys() & {"program", "program_version"}:
                return task
            path = "/".join(PurePosixPath(str(task.get("program")).replace("\\", "/")).parts)
            return task | {"program_version": scorers.get(path)}

        tasks, scorers = keys.get("tasks"), keys.get("scorers")
        scorers = scorers if isinstance(scorers, dict) else {}
        return keys | {"tasks": list(map(with_version, tasks))} if isinstance(tasks, list) else keys

    def check(self) -> None:
        # Not in the fields' types, which would also refuse a file that is stored already.
        for key, most in (("phases", MAX_PHASES), ("tasks", MAX_TASKS)):
            if (count := len(getattr(self, key))) > most:
                raise ValueError(
                    f"has {count:,} {key}, and the limit is {most:,}. Make several benchmarks of it"
                )
        pages = ((f"the page {quoted(page.title)}", page.text) for page in self.pages)
        check_texts([("description", self.description), ("terms", self.terms), *pages])
        refuse_repeats("task", (task.name for task in self.tasks))
        refuse_repeats("phase", (phase.name for phase in self.phases))
        refuse_repeats("page", (page.name for page in self.pages))
        check_names(self.fields)
        for at, phase in enumerate(self.phases):
            lenders = [each.name for each in self.phases[:at] if not each.labels_from]
            if phase.labels_from and phase.labels_from not in lenders:
                raise ValueError(
                    f'the phase "{phase.name}" has labels_from "{phase.labels_from}". '
                    "Name a phase above it that has labels of its own"
                )
            if phase.holdout_share and not self.may_hold_out:
                raise ValueError(
                    f'the phase "{phase.name}" has a holdout_share, but a scoring program takes '
                    "whole files. Add a later phase with other reference files instead"
                )
        if not self.counted_tasks:
            raise ValueError("needs a task that is not diagnostic")
        counted = [metric for task in self.counted_tasks for metric in task.score_measures]
        advice = "Rank each task alone with overall = false, or give some diagnostic = true"
        refuse_mixed_directions(counted if self.overall else [], "the overall score", advice)
        for group, tasks in self.groups.items():
            if len({task.weight for task in tasks} - {None}) > 1:
                raise ValueError(f"the tasks of the group {group} share one weight. Give it once")
        by_name = self.tasks_by_name
        for task in self.tasks:
            if task.trained_on and task.trained_on not in by_name:
                raise ValueError(f'{task.name} is trained_on "{task.trained_on}", which is no task')
            other = by_name.get(task.ids_from or "")
            if task.ids_from and (other is None or other.ids_from):
                raise ValueError(
                    f'{task.name} has ids_from "{task.ids_from}". Name a task with ids of its own'
                )

    @property
    def needs_registration(self) -> bool:
        return bool(self.terms.strip() or self.rules.approve_entrants or self.rules.ask)

    @property
    def tasks_by_name(self) -> dict[str, Task]:
        return {task.name: task for task in self.tasks}

    def task(self, name: str) -> Task:
        return task_named(self.title, self.tasks, name)

    @property
    def counted_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.is_counted]

    @property
    def may_hold_out(self) -> bool:
        return all(task.may_hold_out for task in self.counted_tasks)

    def has_intervals(self, task: str | None = None) -> bool:
        """Tell whether a task's score, or else the overall score, has an interval."""
        tasks = [self.tasks_by_name[task]] if task else self.counted_tasks
        return all(each.has_rows for each in tasks)

    @property
    def groups(self) -> dict[str, list[Task]]:
        """Return the counted tasks by group. The groups are the parts of the overall score."""
        groups: dict[str, list[Task]] = {}
        for task in self.counted_tasks:
            groups.setdefault(task.group or task.name, []).append(task)
        return groups

    @property
    def group_weights(self) -> dict[str, float]:
        return {
            group: next((task.weight for task in tasks if task.weight), 1)
            for group, tasks in self.groups.items()
        }

    @property
    def higher_is_better(self) -> bool:
        """Tell whether a higher overall score is better."""
        return self.counted_tasks[0].higher_is_better

    def decimals_of(self, task: str | None = None, metric: str | None = None) -> int:
        """Return the decimals of a task's metric, of a task's score or of the overall score."""
        tasks = self.counted_tasks if task is None else [self.tasks_by_name[task]]
        own = tasks[0].decimals if len(tasks) == 1 else None
        fewest = (
            each.fewest_decimals.get(name, each.metric(name).fewest_decimals)
            for each in tasks
            for name in ([metric] if metric else () if each.rescale else each.ranking_metrics)
        )
        return max([self.decimals if own is None else own, *fewest])

    @property
    def citations(self) -> dict[str, list[str]]:
        """Return each distinct citation, with the names of what it is for."""
        cited = [(self.citation, self.title), *((task.citation, task.name) for task in self.tasks)]
        citations: dict[str, list[str]] = {}
        for citation, name in cited:
            if citation.strip():
                citations.setdefault(citation.strip(), []).append(name)
        return citations

    def rules_in(self, phase: PhaseSpec) -> Rules:
        """Return the rules that the file states for a phase, without the default limits."""
        return self.rules.model_copy(update=phase.rules.model_dump(exclude_unset=True))

    @property
    def closed_reason(self) -> str | None:
        """Say why nothing can be scored or ranked. Only a stored benchmark can have a reason."""
        for task in self.tasks:
            for metric in task.measures:
                if metric.fault:
                    return (
                        f"{self.title} is closed: {task.name} needs the plug-in metric "
                        f'"{metric.name}", which is missing or does not load. Install the package '
                        "that adds it and restart the site, or change the metric with "
                        "`goldboard benchmark update`."
                    )
        return None

    @property
    def has_classes(self) -> bool:
        return any(task.describe().choices for task in self.tasks)

    @property
    def label_order_names(self) -> list[str]:
        return sorted(
            {
                name
                for task in self.tasks
                if isinstance(task, ClassKeys)
                for name in task.label_orders
            }
        )

    def label_order_problems(self, label_order: str | None) -> list[Problem]:
        order = (label_order or "").strip()
        if not order or any(takes_label_order(task, order) for task in self.tasks):
            return []
        names = self.label_order_names
        advice = "No task has classes, so leave it out"
        if classes := next(filter(None, (task.describe().choices for task in self.tasks)), None):
            own = f"all of one task's classes in order, as in {clean(','.join(classes[:12]))}"
            if not any(takes_label_order(task, ",".join(classes)) for task in self.tasks):
                own = f"all of one task's tags in order, with O, as in {ALL_TAGS}"
            advice = f"Use {listed(names, 'or')}, or list {own}" if names else f"List {own}"
        message = f"label_order {quoted(label_order)} fits no task. {advice}."
        return [Problem("bad_label_order", None, None, message)]


def task_named(title: str, tasks: Sequence[Keys], name: str) -> Keys:
    named = [(task.name, task) for task in tasks] + [(task.renamed_from, task) for task in tasks]
    for own, task in named:
        if own and folded(own) == folded(name):
            return task
    names = ", ".join(task.name for task in tasks)
    raise NotFound(f"{title} has no task {quoted(name)}. Its tasks are: {names}.")
