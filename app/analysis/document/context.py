"""What the sections on one contest share: its findings, and how systems and scores are written."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ...core.text import listed
from ..contests import Findings
from ..inputs import Scope, System
from .model import Cell, Link, fixed

MOST_IN_A_FIGURE = 30


class Context:
    def __init__(self, findings: Findings, scope: Scope) -> None:
        self.findings, self.scope, self.spec = findings, scope, findings.spec
        self.task, self.main = findings.contest.task, findings.main
        self.has_teams = any(each.team for each in findings.contest.systems)
        self._labels = _labels_of(findings.contest.systems)
        self.file_names = file_names(each.task.name for each in findings.tasks)

    @property
    def score_title(self) -> str:
        if len(self.findings.weights) > 1:
            return "Overall score"
        metrics = self.spec.task(next(iter(self.findings.weights))).score_measures
        return metrics[0].title if len(metrics) == 1 else "Score"

    @property
    def is_higher_better(self) -> bool:
        return (self.spec.task(self.task) if self.task else self.spec).higher_is_better

    @property
    def of_the_first(self) -> str:
        """Return what a figure's caption adds where it cannot show every system."""
        return f" The first {MOST_IN_A_FIGURE} systems." * (
            len(self.main.systems) > MOST_IN_A_FIGURE
        )

    @property
    def figure_labels(self) -> list[str]:
        return [self.label(each) for each in self.main.systems[:MOST_IN_A_FIGURE]]

    @property
    def name_headers(self) -> list[str]:
        return ["System", "Team"] if self.has_teams else ["System"]

    def score(self, value: float | None, task: str | None = None) -> Decimal | None:
        return fixed(value, self.spec.decimals_of(task or self.task) + self.scope.extra_decimals)

    def label(self, system: System) -> str:
        """Return a name that tells the system from the others without a column of teams."""
        return self._labels[system.key]

    def labels(self, systems: Iterable[System]) -> str:
        return listed(map(self.label, systems), most=6)

    def names(self, system: System) -> list[Cell]:
        name = _marked(system)
        cell = Link(name, system.page_url) if system.page_url else name
        return [cell, system.team] if self.has_teams else [cell]


def _labels_of(systems: Sequence[System]) -> dict[str, str]:
    """Add the team to a name that is used twice and, where that is too, the row."""
    names, pairs = Counter(x.name for x in systems), Counter((x.name, x.team) for x in systems)
    return {
        x.key: _marked(
            x, x.team if names[x.name] > 1 else None, f"row {at}" * (pairs[x.name, x.team] > 1)
        )
        for at, x in enumerate(systems, start=1)
    }


def _marked(system: System, *more: str | None) -> str:
    marks = list(filter(None, [*more, "baseline" * system.is_baseline, system.withheld]))
    return system.name + f" ({', '.join(marks)})" * bool(marks)


def file_names(tasks: Iterable[str]) -> dict[str, str]:
    """Return, for each task, a part of a file's name that LaTeX and any file system take."""
    names: dict[str, str] = {}
    for at, task in enumerate(tasks, start=1):
        name = "-".join(re.findall("[a-z0-9]+", unicodedata.normalize("NFKD", task).lower()))
        names[task] = name if name and name not in names.values() else f"{name}_{at}"
    return names


def by_reason(what: str, reasons: Sequence[tuple[str, str]]) -> list[str]:
    """Say once for all the tasks that share a reason that a part is left out."""
    tasks: dict[str, list[str]] = {}
    for task, reason in reasons:
        tasks.setdefault(reason, []).append(task)
    return [f"{what} of {listed(own)}. {reason}." for reason, own in tasks.items() if reason]
