"""A benchmark as an entrant needs it: tasks, metrics, phases, rules and the quota left."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..accounts.enrolments import team_for
from ..benchmarks.model import Benchmark, Phase, PhaseState
from ..db.base import now
from ..kinds.contract import Task
from ..kinds.keys import TaskConfig
from ..kinds.registry import KindName
from ..spec.benchmark import Listing, PageSpec, Rules
from ..spec.fields import FieldSpec
from .rules.quota import Quota, quota_of
from .rules.registration import OwnRegistration, registration_of, terms_version

_WHERE_THE_KIND_HAS_NONE: dict[str, Any] = {"classes": [], "spellings": {}, "range": None}


class MetricOverview(BaseModel):
    name: str
    title: str
    scale: float
    higher_is_better: bool
    version: str
    decimals: int
    signature: str


class TaskOverview(BaseModel):
    """Any other field is a key of the task's kind, as in the benchmark file."""

    model_config = ConfigDict(extra="allow")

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
    ranked_by: list[str] = Field(description="The metrics whose mean is the task's score.")
    higher_is_better: bool
    decimals: int = Field(description="Of the task's score.")
    weight: float | None = Field(
        description="Its group's in the overall score, if it counts there."
    )
    tags: list[str] = Field(description="The columns of its labels that give slices.")
    slices_before_reveal: bool
    average_over: str | None = Field(description="The tag over whose slices metrics are averaged.")
    rescale: tuple[float, float] | None = Field(description="The means that score 0 and 100.")
    label_column: str | int | None = Field(description="Its column, in a file for several tasks.")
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
    holdout_share: float = Field(description="The share in force, which may be the default.")
    public_labels: bool
    finals: int
    blind: bool
    labels_from: str | None
    rules: Rules


class BenchmarkOverview(BaseModel):
    """Row counts, `split`, `rules` and `quota` are those of `phase`."""

    slug: str
    title: str
    description: str
    decimals: int = Field(description="The file's. A task or a metric may have others.")
    overall: bool = Field(description="If not, each task has its own quota, finals and standings.")
    overall_decimals: int | None
    data_url: str | None
    listing: Listing
    contact: str
    terms: str = Field(description="Markdown. Entrants accept them when they register.")
    terms_version: str | None
    pages: list[PageSpec]
    fields: list[FieldSpec] = Field(description="What an upload may state, as `fields.NAME`.")
    needs_registration: bool
    registration: OwnRegistration | None = Field(description="Null without a token.")
    higher_is_better: bool = Field(description="Of the overall score. Each task has its own.")
    closed: str | None = Field(description="Why it takes no entries and has no board, if so.")
    phase: str
    split: str | None
    rules: Rules
    team: str | None = Field(description="The one that your upload would go to.")
    quota: Quota | None = Field(description="Null without a token.")
    tasks: list[TaskOverview]
    phases: list[PhaseOverview]


def overview(
    session: Session,
    caller: Caller | None,
    benchmark: Benchmark,
    phase: Phase,
    team: str | None = None,
) -> BenchmarkOverview:
    spec = benchmark.spec
    return BenchmarkOverview(
        **spec.model_dump(
            include={"slug", "title", "description", "decimals", "overall", "data_url"}
        ),
        **spec.model_dump(include={"listing", "contact", "terms", "pages"}),
        fields=list(spec.fields),
        terms_version=terms_version(spec),
        needs_registration=spec.needs_registration,
        registration=caller and registration_of(session, caller, benchmark),
        overall_decimals=benchmark.decimals_of() if spec.overall else None,
        higher_is_better=spec.higher_is_better,
        closed=spec.closed_reason,
        phase=phase.name,
        split=phase.split,
        rules=phase.rules,
        team=caller and team_for(session, caller, benchmark.id, team).name,
        quota=caller and quota_of(session, caller, benchmark, phase, now(), team),
        tasks=[_task(benchmark, task, phase) for task in spec.tasks],
        phases=[_phase(each) for each in benchmark.phases],
    )


def _task(benchmark: Benchmark, task: Task, phase: Phase) -> TaskOverview:
    spec, revision = benchmark.spec, phase.revisions.get(task.name)
    kinds_own = type(task).model_fields.keys() - TaskConfig.model_fields.keys()
    keys = task.model_dump(mode="json", include=TaskOverview.model_fields.keys() | kinds_own)
    keys |= {key: keys.get(key) or empty for key, empty in _WHERE_THE_KIND_HAS_NONE.items()}
    has_weight = spec.overall and task.is_counted
    keys |= {
        "metrics": _metrics(benchmark, task),
        "ranked_by": task.ranking_metrics,
        "higher_is_better": task.higher_is_better,
        "decimals": benchmark.decimals_of(task.name),
        "weight": spec.group_weights[task.group or task.name] if has_weight else None,
        "slices_before_reveal": task.shows_slices_at_once,
        "file_name": task.file_name,
        "file_names": task.aliases,
        "open": revision is not None,
        "rows": revision.row_count if revision else None,
        "split": revision.split if revision else None,
        "labels_revision": revision.number if revision else None,
    }
    return TaskOverview.model_validate(keys)


def _metrics(benchmark: Benchmark, task: Task) -> list[MetricOverview]:
    measures = task.measures
    signatures = benchmark.signatures(task.name, {each.name: each.version for each in measures})
    return [
        MetricOverview(
            name=each.name,
            title=each.title,
            scale=each.scale,
            higher_is_better=each.higher_is_better,
            version=each.version,
            decimals=benchmark.decimals_of(task.name, each.name),
            signature=signatures[each.name],
        )
        for each in measures
    ]


def _phase(phase: Phase) -> PhaseOverview:
    return PhaseOverview(
        **phase.spec.model_dump(exclude={"rules", "holdout_share", "public_labels"}),
        holdout_share=phase.drawn_share,
        public_labels=phase.has_public_labels,
        state=phase.state(),
        revealed_at=phase.revealed_at,
        split=phase.split,
        holds_out=phase.holds_out,
        rules=phase.rules,
    )
