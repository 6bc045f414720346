"""The parts of the API's replies that the toolkit uses. A newer site may send more."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from ..core.errors import Problem
from ..core.read_as import ReadAs
from ..scoring.results import Scores


class Metric(BaseModel):
    name: str
    decimals: int | None = None


class Task(BaseModel):
    """A task as a site describes it. Any other key may be one of its kind's."""

    model_config = ConfigDict(extra="allow")

    name: str
    kind: str
    diagnostic: bool = False
    ids: str = "column"
    file_name: str
    file_names: tuple[str, ...] = ()
    open: bool
    metrics: tuple[Metric, ...] = ()
    ranked_by: tuple[str, ...] | None = None
    decimals: int | None = None


class Quota(BaseModel):
    remaining: int | None
    next_slot_at: datetime | None = None
    tasks: dict[str, "Quota"] = {}


class Benchmark(BaseModel):
    slug: str
    title: str
    decimals: int
    overall: bool = True
    overall_decimals: int | None = None
    closed: str | None = None
    phase: str
    split: str | None
    quota: Quota | None
    tasks: list[Task]

    def decimals_of(self, task: str | None = None, metric: str | None = None) -> int:
        """Return a score's decimals. An older site has one number for everything."""
        own = None if task else self.overall_decimals
        for each in (each for each in self.tasks if each.name == task):
            own = next((m.decimals for m in each.metrics if m.name == metric), each.decimals)
        return self.decimals if own is None else own


class CheckReport(BaseModel):
    tasks: list[str]
    warnings: list[Problem]
    read_as: dict[str, ReadAs] = {}


class EntryFile(BaseModel):
    name: str
    size: int
    sha256: str


class Entry(Scores):
    model_config = ConfigDict(extra="allow")

    id: str | None
    benchmark: str
    phase: str
    name: str | None
    team: str | None
    visibility: str
    state: str = "scored"
    place_in_queue: int | None = None
    failure: str | None = None
    log: str | None = None
    submitted_at: datetime | None
    page_url: str | None
    fields: dict[str, int | float | str] = Field(default_factory=dict)
    late: bool = False
    anonymous: bool = False
    baseline: bool = False
    hidden: bool = False
    withdrawn: bool = False
    final: bool | None = None
    final_tasks: tuple[str, ...] = ()
    answered: tuple[str, ...] = ()
    holdout: Scores | None = None
    warnings: tuple[Problem, ...] = ()
    editable: bool = False
    files: tuple[EntryFile, ...] = ()
    read_as: dict[str, ReadAs] = Field(default_factory=dict)

    @property
    def deciding(self) -> Scores:
        """Return the held-out scores, once there are any. Diagnostics stay live."""
        if self.holdout is None:
            return self
        return Scores(overall=self.holdout.overall, tasks=self.tasks | self.holdout.tasks)


class Row(Entry):
    task: str | None = None
    rank: int | None
    rank_range: tuple[int, int] | None


class Reference(Scores):
    name: str


class Standings(BaseModel):
    model_config = ConfigDict(extra="allow")

    total: int
    rows: list[Row]
    references: list[Reference]
    phase: str
    standings: str
    task: str | None
    split: str | None
    scores_withheld: bool
    totals: dict[str, int] = {}

    def ranked_scores(self, row: Row) -> Scores:
        return row.deciding if self.standings == "final" else row


class Failure(BaseModel):
    detail: str
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
