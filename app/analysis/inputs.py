"""What a report is made from. It holds nothing that the report's readers may not see."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from ..core.rows import Answers
from ..kinds.contract import Task
from ..scoring.grading import PreparedLabels
from ..scoring.results import Scores
from ..spec.benchmark import BenchmarkSpec
from ..spec.fields import Value


class Details(NamedTuple):
    description: str
    url: str | None
    parameter_count: int | None
    fields: Mapping[str, Value]


@dataclass(frozen=True)
class System:
    key: str
    """It finds the predictions, and is never shown."""
    name: str
    scores: Scores
    """Those that decide the standings."""
    team: str | None = None
    is_baseline: bool = False
    withheld: str = ""
    """Why the public does not see its name or its team, where this reader does."""
    live: Scores | None = None
    """Its other scores, where held-out rows decide."""
    entries_sent: int | None = None
    details: Details | None = None
    page_url: str | None = None

    @property
    def owner(self) -> str:
        return self.team or self.key


class Sent(NamedTuple):
    day: date
    team: int
    value: float | None


@dataclass(frozen=True)
class Contest:
    """The systems that are ranked together, by the overall score or by one task's."""

    task: str | None
    systems: Sequence[System]
    """The best first, and those without the score last."""
    history: Sequence[Sent] | None = None
    """Every entry, the oldest first. Only a site knows it."""
    omitted: int = 0
    """How many further systems rank below these."""

    @classmethod
    def of(cls, spec: BenchmarkSpec, task: str | None, systems: Sequence[System]) -> "Contest":
        """Put the systems in order. Equals keep theirs."""
        sign = direction(spec.task(task) if task else spec)

        def order(system: System) -> tuple[bool, float]:
            figure = system.scores.figure(task)
            return figure is None, -sign * figure.value if figure else 0

        return cls(task, sorted(systems, key=order))


@dataclass(frozen=True)
class Sources:
    """Where the labels and the predictions come from, one system at a time."""

    parts: Mapping[str, Sequence[PreparedLabels]]
    """By task, the rows that the report may use. The first part decides the standings."""
    predictions: Callable[[str, Task], Answers]
    scorers: Callable[[Task], AbstractContextManager[object]]


@dataclass(frozen=True)
class Scope:
    """What a report covers, and how much it may tell."""

    title: str
    rows: str
    """Those that decide, as in "the held-out rows"."""
    no_held_out: str
    """Why live and held-out scores cannot be compared, if they cannot."""
    is_public: bool = False
    suspect_rows: int | None = None
    """How many it may list, if not all."""
    shows_labels: bool = True
    extra_decimals: int = 0


def direction(scored: Task | BenchmarkSpec) -> int:
    return 1 if scored.higher_is_better else -1
