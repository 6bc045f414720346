"""From a contest's systems to its report, for a site and offline alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from ..core.table_writing import latex_text
from ..spec.benchmark import BenchmarkSpec
from .contests import Findings
from .document import writing
from .document.breakdown import breakdown
from .document.context import Context, file_names
from .document.methods import methods
from .document.model import Chapter
from .document.participation import participation
from .document.scrutiny import similar_entries, similar_of, suspect_labels
from .document.standings import live_against_held_out, stability, standings
from .inputs import Contest, Scope, Sources

PAGE, SUMMARY = "report.html", "report.json"


class RankedSystem(BaseModel):
    name: str
    team: str | None
    baseline: bool
    task: str | None
    """What ranks it, if not the overall score."""
    score: float | None = None
    rank: int | None = None
    cluster: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    mean_rank: float | None = None


class Summary(BaseModel):
    systems: list[RankedSystem]
    suspect_rows: list[dict[str, Any]]
    similar: list[dict[str, Any]]
    left_out: list[str]


@dataclass(frozen=True, repr=False)
class Report:
    scope: Scope
    chapters: Sequence[Chapter]
    methods: str
    summary: Summary
    cluster_starts: dict[str, list[int]]
    """By task, and under "" for the overall score, the rank at which each cluster begins."""

    def files(self) -> dict[str, bytes]:
        files = writing.exhibit_files(self.chapters)
        files["methods.tex"] = f"{latex_text(self.methods)}\n".encode()
        files[SUMMARY] = to_json(self.summary, indent=2)
        return files | {PAGE: writing.page_html(files, report=self).encode()}

    def body(self, folder: str) -> str:
        return writing.body_html(folder, report=self)


def make_report(
    spec: BenchmarkSpec, contests: Sequence[Contest], sources: Sources, scope: Scope
) -> Report:
    every = [Findings(spec, each, sources, is_public=scope.is_public) for each in contests]
    found = (row for each in every for task in each.tasks for row in task.suspects)
    suspects = sorted(found, key=lambda row: -row.likelihood)[: scope.suspect_rows]
    prefixes = file_names(each.task for each in contests if each.task) if len(every) > 1 else {}
    chapters = []
    for findings in every:
        context, task = Context(findings, scope), findings.contest.task
        sections = [x(context) for x in (standings, stability, live_against_held_out, breakdown)]
        if not scope.is_public:
            own = [row for row in suspects if task in (None, row.task)]
            sections += [suspect_labels(context, own), similar_entries(context)]
        prefix = f"{prefixes[task]}--" if task in prefixes else ""
        chapters.append(Chapter(task, prefix, [*sections, participation(context)]))
    summary = Summary(
        systems=[system for each in every for system in _ranked_systems(each)],
        suspect_rows=[{"task": x.task, "id": x.id, "consensus": x.consensus} for x in suspects],
        similar=[
            {"systems": [x.a.name, x.b.name], "task": x.task}
            | ({"teams": [x.a.team, x.b.team]} if x.a.team else {})
            for each in every
            for x in similar_of(each)
        ],
        left_out=[
            f"{section.title}{f' of {each.task}' * bool(each.prefix)}: {reason}"
            for each in chapters
            for section in each.sections
            for reason in section.left_out
        ],
    )
    starts = {
        task or "": standing.cluster_starts
        for each in every
        for task, standing in each.standings.items()
    }
    return Report(scope, chapters, methods(every, scope), summary, starts)


def _ranked_systems(findings: Findings) -> list[RankedSystem]:
    main, test, task = findings.main, findings.main.test, findings.contest.task
    systems = [
        RankedSystem(name=each.name, team=each.team, baseline=each.is_baseline, task=task)
        for each in findings.contest.systems
    ]
    for at, each in enumerate(systems[: len(main.systems)]):
        each.score, each.rank = main.figures[at].value, int(main.ranks[at])
        each.mean_rank = round(float(findings.mean_ranks[at]), 4)
        if test:
            each.cluster = int(test.clusters[at])
            each.rank_low, each.rank_high = int(test.rank_lows[at]), int(test.rank_highs[at])
    return systems
