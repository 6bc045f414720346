"""A hosted benchmark and its phases, as of one transaction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Literal

from ..core.errors import NotFound, Unavailable
from ..db.base import now
from ..db.tables import OVERALL
from ..kinds.contract import Task
from ..spec.benchmark import BenchmarkSpec, PhaseSpec, Rules

PhaseState = Literal["upcoming", "open", "closed", "revealed"]

_ALWAYS = datetime.min.replace(tzinfo=UTC)
_NEVER = datetime.max.replace(tzinfo=UTC)


def contests_of(spec: BenchmarkSpec) -> list[str]:
    """Return what has finals and standings of its own, as `Score.task` names it."""
    return [OVERALL] if spec.overall else [task.name for task in spec.counted_tasks]


@dataclass(frozen=True)
class LabelRevision:
    id: str
    task: str
    number: int
    split: str
    row_count: int
    has_usage: bool
    note: str
    created_at: datetime
    draw_name: str
    """The task's first name, which seeds the held-out rows and the resamples after a rename too."""
    repeats: Sequence[str] = ()
    """The ids of other phases' revisions that had much the same labels when this one came."""


@dataclass(frozen=True)
class StoredPhase:
    """What the database knows of a phase, beside the file."""

    id: int
    revealed_at: datetime | None = None
    kept_share: float | None = None
    history: tuple[LabelRevision, ...] = ()

    def with_tasks(self, names: Mapping[str, str]) -> "StoredPhase":
        """Keep the revisions of these tasks alone, each under the name that it is mapped to."""
        kept = (replace(each, task=names[each.task]) for each in self.history if each.task in names)
        return replace(self, history=tuple(kept))


@dataclass(frozen=True)
class Phase:
    id: int
    benchmark_id: int
    spec: PhaseSpec
    rules: Rules
    """Those in force, with the default limits."""
    revealed_at: datetime | None
    history: tuple[LabelRevision, ...]
    """Oldest first."""
    diagnostics: frozenset[str]
    shares_since: datetime | None
    """When the phase of its `labels_from` was revealed."""
    holdout_share: float
    """The share in force, for the tasks whose labels have no usage column."""
    has_public_labels: bool
    is_practice: bool

    @property
    def waits_for(self) -> str | None:
        """Return the name of the phase whose reveal opens this one, if it still waits."""
        return None if self.shares_since else self.spec.labels_from

    @property
    def opens_at(self) -> datetime:
        if self.waits_for:
            return _NEVER
        return max(self.spec.opens or _ALWAYS, self.shares_since or _ALWAYS)

    @property
    def name(self) -> str:
        return self.spec.name

    @cached_property
    def revisions(self) -> dict[str, LabelRevision]:
        """Return the labels in force, by task. A task without any is not open yet."""
        return {revision.task: revision for revision in self.history}

    @property
    def split(self) -> str | None:
        """Name the split that the board is scored on, or several where its tasks differ."""
        splits = {
            each.split for each in self.revisions.values() if each.task not in self.diagnostics
        }
        return " and ".join(sorted(splits)) or None

    @property
    def is_revealed(self) -> bool:
        return self.revealed_at is not None

    @cached_property
    def holds_out(self) -> bool:
        by_file = any(revision.has_usage for revision in self.revisions.values())
        return by_file or self.holdout_share > 0

    @property
    def scores_every_row(self) -> bool:
        """Tell whether the phase takes another's labels and holds out no share.

        A usage column is then ignored, since it served the phase that the labels come from.
        """
        return self.spec.labels_from is not None and not self.holdout_share

    @property
    def drawn_share(self) -> float:
        """Return the share that is drawn at random, which is none if usage columns decide all."""
        counted = [each for each in self.revisions.values() if each.task not in self.diagnostics]
        return 0 if counted and all(each.has_usage for each in counted) else self.holdout_share

    @property
    def has_finals(self) -> bool:
        return self.holds_out or self.spec.blind or self.spec.closes is not None

    def loads(self) -> list[list[LabelRevision]]:
        """Return the history, newest first, with its revisions grouped by load and number."""
        loads: dict[tuple[datetime, int], list[LabelRevision]] = {}
        for revision in self.history:
            loads.setdefault((revision.created_at, revision.number), []).append(revision)
        return [loads[key] for key in sorted(loads, reverse=True)]

    def state(self, at: datetime | None = None) -> PhaseState:
        at = at or now()
        if self.is_revealed:
            return "revealed"
        if self.is_after_close(at):
            return "closed"
        return "upcoming" if at < self.opens_at else "open"

    def is_over(self, at: datetime | None = None) -> bool:
        return self.state(at) in ("closed", "revealed")

    def is_after_close(self, at: datetime) -> bool:
        return self.spec.closes is not None and at > self.spec.closes


@dataclass(frozen=True)
class Benchmark:
    id: int
    spec: BenchmarkSpec
    source: str
    version_token: str
    phases: tuple[Phase, ...]
    stored_phases: Mapping[str, StoredPhase]

    @property
    def slug(self) -> str:
        return self.spec.slug

    def phase(self, name: str | None = None, at: datetime | None = None) -> Phase:
        """Return the named phase, or else the one that opened last or will open first."""
        if name is None:
            return self.latest_phases(at)[0]
        named = {each.spec.renamed_from: each for each in self.phases}
        if phase := (named | {each.name: each for each in self.phases}).get(name):
            return phase
        names = ", ".join(phase.name for phase in self.phases)
        raise NotFound(f'{self.spec.title} has no phase "{name}". Its phases are: {names}.')

    def latest_phases(self, at: datetime | None = None) -> list[Phase]:
        """Return the phases that have opened, the last first, or else the first to open."""
        by_opening = sorted(self.phases, key=lambda phase: phase.opens_at)
        return [each for each in by_opening[::-1] if each.state(at) != "upcoming"] or by_opening[:1]

    def phase_by_id(self, phase_id: int) -> Phase:
        return next(phase for phase in self.phases if phase.id == phase_id)

    def sharers_of(self, phase: Phase) -> list[Phase]:
        """Return the later phases that are scored on this phase's labels."""
        return [each for each in self.phases if each.spec.labels_from == phase.name]

    def hides_labels_of(self, phase: Phase) -> bool:
        scored = phase, *self.sharers_of(phase)
        is_over = all(each.is_revealed or each.has_public_labels for each in scored)
        return not (is_over or phase.has_public_labels)

    def task(self, name: str) -> Task:
        return self.tasks_by_name.get(name) or self.spec.task(name)

    @cached_property
    def tasks_by_name(self) -> Mapping[str, Task]:
        return self.spec.tasks_by_name

    @cached_property
    def closed_reason(self) -> str | None:
        """Return the file's reason, which is remembered since each task's board asks for it."""
        return self.spec.closed_reason

    @cached_property
    def contests(self) -> list[str]:
        return contests_of(self.spec)

    @property
    def has_many_boards(self) -> bool:
        """Tell whether there are several boards, so that it opens with each task's leader."""
        return len(self.contests) > 1

    @cached_property
    def decimals_of(self) -> Callable[..., int]:
        """Return the file's `decimals_of` with a cache, since a board asks for every cell."""
        return cache(self.spec.decimals_of)

    def signatures(self, task: str, versions: Mapping[str, str]) -> dict[str, str]:
        key = task, *versions.items()
        if key not in self._signatures:
            self._signatures[key] = self.tasks_by_name[task].signatures(versions)
        return self._signatures[key]

    @cached_property
    def _signatures(self) -> dict[object, dict[str, str]]:
        return {}

    def require_not_closed(self) -> None:
        """Refuse if a metric is missing: nothing can be scored, nor ranked either way."""
        if reason := self.closed_reason:
            raise Unavailable(reason)

    def higher_is_better(self, task: str | None) -> bool:
        """Tell whether higher is better for a task's score, or else for the overall score."""
        return (self.task(task) if task else self.spec).higher_is_better

    def has_intervals(self, task: str | None) -> bool:
        return self.task(task).has_rows if task else self.spec.has_intervals()

    def open_tasks(self, phase: Phase) -> list[Task]:
        return [task for task in self.spec.tasks if task.name in phase.revisions]

    def tasks_with_withheld_slices(self, phase: Phase) -> list[str]:
        tasks = [] if phase.is_revealed else self.spec.tasks
        return [task.name for task in tasks if task.tags and not task.shows_slices_at_once]

    def not_open_notice(self, phase: Phase) -> str | None:
        # Ranked apart, a task that has labels elsewhere may be meant for those phases alone.
        is_apart = bool(phase.revisions) and not self.spec.overall
        loaded = {
            name for each in (self.phases if is_apart else [phase]) for name in each.revisions
        }
        closed = [task for task in self.spec.tasks if task.name not in loaded]
        if phase.waits_for:
            return f'This phase opens once the final standings of "{phase.waits_for}" are out.'
        if not closed:
            return None
        notice = f"Not open yet, for want of labels: {', '.join(task.name for task in closed)}."
        if self.spec.overall and (counted := [task.name for task in closed if task.is_counted]):
            which = counted[0] if len(counted) == 1 else f"{len(counted)} of these"
            which = "them" if len(counted) == len(closed) > 1 else which
            notice += f" Nobody can have an overall score without {which}."
        return notice

    def tasks_with_twin_splits(self, phase: Phase) -> list[str]:
        """Name the tasks scored on a dev split that has the same ids as their test split."""
        on_dev = (
            each for each in self.open_tasks(phase) if phase.revisions[each.name].split == "dev"
        )
        return [each.name for each in on_dev if each.has_twin_splits]

    def next_change(self) -> datetime | None:
        """Return when a phase next opens or closes, which changes pages without any write."""
        dates = (date for phase in self.phases for date in (phase.spec.opens, phase.spec.closes))
        return min((date for date in dates if date and date >= now()), default=None)
