"""What a page shows and its JSON twin returns. Nothing withheld from the viewer is in these."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..core.errors import Problem
from ..core.read_as import ReadAs
from ..db.tables import EntryState, PublicationState
from ..scoring.results import Scores
from ..spec.benchmark import BenchmarkSpec
from ..spec.fields import PREFIX, Value

MAX_PAGE_ROWS = 1000

# A form sends its empty fields too.
Name = Annotated[str | None, BeforeValidator(lambda text: text or None)]


def _is_none(value: object) -> bool:
    return value is None


def score_name(spec: BenchmarkSpec, task: str | None = None) -> str:
    """Name the score that ranks a board. Only one that sums several tasks up is "Overall"."""
    return "Overall" if spec.overall and not task and len(spec.counted_tasks) > 1 else "Score"


class BoardView(BaseModel):
    """Which part of a leaderboard to show. Its extras are the filters, `fields.NAME=VALUE`."""

    model_config = ConfigDict(extra="allow")

    phase: Name = Field(default=None, description="By default, the phase that opened last.")
    task: Name = Field(
        default=None,
        description="Rank by this task, not the overall score. Where tasks are ranked apart, "
        "without it you get the board of each in turn, and `limit` and `offset` apply to each.",
    )
    standings: Literal["live", "final"] | None = Field(
        default=None, description="By default live, and final after the reveal."
    )
    entries: Literal["best", "all"] = Field(default="best", description="Of each team.")
    sort: Name = Field(
        default=None,
        description="Order the rows by this task, or from the least by `fields.NAME`; ranks stay.",
    )
    plot: Name = Field(
        default=None,
        description="On the page, plot the score against `fields.NAME` or `parameter_count`.",
    )
    reverse: bool = Field(default=False, description="The worst first; ranks stay.")
    q: str = Field(default="", max_length=200, description="Search names of entries and teams.")
    open: Name = Field(default=None, description="Fill `others` in the row of this entry.")
    as_shown: bool = Field(
        default=False,
        description="As the page's links give it: `overall` and the tasks hold the deciding "
        "scores, `q` and `sort` also find entries that are not their team's best, and every row "
        "comes unless `limit` or `offset` is given.",
    )
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_ROWS)
    offset: int = Field(default=0, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _without_unknown_names(cls, asked: dict[str, object]) -> dict[str, object]:
        """Drop what changes nothing, since a view is also the key of its cached page."""
        view = {name: value for name, value in asked.items() if name in cls.model_fields}
        for name, value in asked.items():
            last = value[-1] if isinstance(value, list) and value else value
            view |= {name: last} if name.startswith(PREFIX) and last else {}
        return view

    @property
    def filters(self) -> dict[str, str]:
        return self.model_extra or {}

    @property
    def sort_task(self) -> str | None:
        """Return the task that orders the rows, unless a field does."""
        return None if (self.sort or "").startswith(PREFIX) else self.sort


class EntryFile(BaseModel):
    name: str
    size: int = Field(description="In bytes.")
    sha256: str


class Entry(Scores):
    """A submission. `id`, `name` and the date are null on a private entry's final standing."""

    id: str | None = None
    benchmark: str
    phase: str
    name: str | None = None
    team: str | None = None
    visibility: PublicationState = "private"
    state: EntryState = Field(
        default="scored", description="Only an entry for an organiser's scorer waits, or fails."
    )
    place_in_queue: int | None = Field(
        default=None, exclude_if=_is_none, description="From 1, while it is queued."
    )
    failure: str | None = Field(
        default=None, exclude_if=_is_none, description="Why it failed. It has spent no slot."
    )
    log: str | None = Field(
        default=None,
        exclude_if=_is_none,
        description="What its scorer printed. For organisers, unless they release it.",
    )
    submitted_at: dt.datetime | None = None
    page_url: str | None = None
    description: str = ""
    model_url: str | None = None
    parameter_count: int | None = None
    fields: dict[str, Value] = Field(
        default_factory=dict, description="What its team states for the benchmark's fields."
    )
    anonymous: bool = False
    late: bool = False
    baseline: bool = Field(default=False, description="The organisers' official baseline.")
    hidden: bool = False
    reason: str | None = Field(
        default=None, description="Why an organiser hid or rejected it. Null to outsiders."
    )
    withdrawn: bool = False
    final: bool | None = Field(default=None, description="Chosen as a final. Null to outsiders.")
    final_tasks: list[str] = Field(
        default_factory=list,
        description="Where tasks are ranked apart, those for which `final` holds.",
    )
    answered: list[str] = Field(
        default_factory=list, description="The tasks that it answers. Known in a blind phase too."
    )
    editable: bool = False
    holdout: Scores | None = None
    warnings: list[Problem] = Field(default_factory=list)
    files: list[EntryFile] = Field(
        default_factory=list,
        exclude_if=lambda files: not files,
        description="As they were uploaded. Only for its team and organisers, and not on a board.",
    )
    read_as: dict[str, ReadAs] = Field(
        default_factory=dict,
        exclude_if=lambda tasks: not tasks,
        description="By task, how its file was understood. For the same people as `files`.",
    )
    is_partial: bool = Field(default=False, exclude=True)
    """Known in a blind phase too."""

    @property
    def is_waiting(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def deciding(self) -> Scores:
        """Return the scores that rank it in the final standings.

        Diagnostics hold no rows out, and stay live.
        """
        if self.holdout is None:
            return self
        return Scores(overall=self.holdout.overall, tasks=self.tasks | self.holdout.tasks)


class Row(Entry):
    """Where tasks are ranked apart, it tells only of the task whose board it is on."""

    task: str | None = Field(default=None, description="What it is ranked by, if a task.")
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    rank_change: int | None = Field(
        default=None, description="In final standings, places gained on the live rows' ranking."
    )
    other_entries: int = Field(default=0, description="How many more the team has on this board.")
    others: list[Entry] = Field(default_factory=list)
    is_extra: bool = Field(default=False, exclude=True)
    """Not its team's row, but found by a search or a sort."""


class Reference(Scores):
    """A result reported elsewhere. It was not scored here and takes no rank."""

    name: str
    source: str
    date: dt.date | None = None
    is_human_baseline: bool


class Standings(BaseModel):
    total: int
    rows: list[Row]
    references: list[Reference]
    phase: str
    standings: Literal["live", "final"]
    task: str | None
    split: str | None
    scores_withheld: bool
    totals: dict[str, int] = Field(
        default_factory=dict, description="Each task's share of `total`, where several are given."
    )
