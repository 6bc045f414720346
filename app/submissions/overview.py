"""A benchmark as an entrant needs it: tasks, metrics, phases, rules and the quota left."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark, Phase, PhaseState
from ..db.base import now
from ..kinds.contract import Task
from ..kinds.registry import KindName
from ..spec.benchmark import Rules
from .quota import Quota, quota_of

_WHERE_THE_KIND_HAS_NONE: dict[str, Any] = {"classes": [], "spellings": {}, "range": None}


class MetricOverview(BaseModel):
    name: str
    title: str
    scale: float
    higher_is_better: bool
    version: str


class TaskOverview(BaseModel):
    name: str
    title: str
    description: str
    kind: KindName
    group: str | None
    diagnostic: bool
    classes: list[str]
    spellings: dict[str, list[str]] = Field(description="Other names that a class may go by.")
    range: tuple[float, float] | None
    ids: str
    metrics: list[MetricOverview]
    file_name: str
    file_names: list[str] = Field(description="Other names that a file for this task may have.")
    data_url: str | None
    open: bool = Field(description="False until the organiser has loaded its labels.")
    rows: int | None
    split: str | None
    labels_revision: int | None


class PhaseOverview(BaseModel):
    name: str
    state: PhaseState
    opens: datetime | None
    closes: datetime | None
    revealed_at: datetime | None
    split: str | None
    late_entries: bool
    holds_out: bool
    holdout_share: float
    finals: int
    blind: bool
    rules: Rules


class BenchmarkOverview(BaseModel):
    """Row counts, `split`, `rules` and `quota` are those of `phase`."""

    slug: str
    title: str
    description: str
    decimals: int
    data_url: str | None
    higher_is_better: bool
    closed: str | None = Field(description="Why it takes no entries and has no board, if so.")
    phase: str
    split: str | None
    rules: Rules
    quota: Quota | None = Field(description="Null without a token.")
    tasks: list[TaskOverview]
    phases: list[PhaseOverview]


def overview(
    session: Session, caller: Caller | None, benchmark: Benchmark, phase: Phase
) -> BenchmarkOverview:
    spec = benchmark.spec
    return BenchmarkOverview(
        **spec.model_dump(include={"slug", "title", "description", "decimals", "data_url"}),
        higher_is_better=spec.higher_is_better,
        closed=spec.closed_reason,
        phase=phase.name,
        split=phase.split,
        rules=phase.rules,
        quota=caller and quota_of(session, caller, phase, now()),
        tasks=[_task(task, phase) for task in spec.tasks],
        phases=[_phase(each) for each in benchmark.phases],
    )


def _task(task: Task, phase: Phase) -> TaskOverview:
    revision = phase.revisions.get(task.name)
    keys = task.model_dump(include=TaskOverview.model_fields.keys() - {"metrics"})
    return TaskOverview(
        **_WHERE_THE_KIND_HAS_NONE | keys,
        metrics=[MetricOverview.model_validate(m, from_attributes=True) for m in task.measures],
        file_name=task.file_name,
        open=revision is not None,
        rows=revision.row_count if revision else None,
        split=revision.split if revision else None,
        labels_revision=revision.number if revision else None,
    )


def _phase(phase: Phase) -> PhaseOverview:
    return PhaseOverview(
        **phase.spec.model_dump(exclude={"rules"}),
        state=phase.state(),
        revealed_at=phase.revealed_at,
        split=phase.split,
        holds_out=phase.holds_out,
        rules=phase.rules,
    )
