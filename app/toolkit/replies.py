"""The parts of the API's replies that the toolkit uses. A newer site may send more."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

from ..errors import Problem
from ..scoring.results import Scores


class Task(BaseModel):
    """Any other key may be one of its kind's."""

    model_config = ConfigDict(extra="allow")

    name: str
    kind: str
    diagnostic: bool = False
    ids: str = "column"
    file_name: str
    file_names: tuple[str, ...] = ()
    open: bool


class Quota(BaseModel):
    remaining: int | None
    next_slot_at: datetime | None = None


class Benchmark(BaseModel):
    slug: str
    title: str
    decimals: int
    closed: str | None = None
    phase: str
    split: str | None
    quota: Quota | None
    tasks: list[Task]


class CheckReport(BaseModel):
    tasks: list[str]
    warnings: list[Problem]


class Entry(Scores):
    model_config = ConfigDict(extra="allow")

    id: str | None
    benchmark: str
    phase: str
    name: str | None
    team: str | None
    visibility: str
    submitted_at: datetime | None
    page_url: str | None
    late: bool = False
    hidden: bool = False
    withdrawn: bool = False
    final: bool | None = None
    holdout: Scores | None = None
    warnings: tuple[Problem, ...] = ()


class Row(Entry):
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

    def ranked_scores(self, row: Row) -> Scores:
        """Diagnostic tasks hold no rows out, so theirs stay live."""
        if self.standings != "final" or row.holdout is None:
            return row
        return row.holdout.model_copy(update={"tasks": row.tasks | row.holdout.tasks})


class Failure(BaseModel):
    detail: str
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
