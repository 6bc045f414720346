"""A bundle's competition.yaml, of either version, in one shape."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from ...core.errors import Refusal
from ..dates import parse_moment

NAME = "competition.yaml"
_MAX_BYTES = 200_000


def _moment(value: Any) -> datetime:
    """Read a date as both platforms do: in UTC, and with the month first."""
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    text = re.sub(r"^(\d\d?)[-/](\d\d?)[-/](\d{4})", r"\3-\1-\2", str(value)[:100].strip())
    try:
        return parse_moment(re.sub(r"(?<=-)(\d)\b(?!:)", r"0\1", text))
    except Refusal as refusal:
        raise ValueError(str(refusal).removesuffix(".")) from None


def _also(*names: str, default: Any = None) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


Moment = Annotated[datetime, BeforeValidator(_moment)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        return {str(key): value for key, value in keys.items() if value not in (None, "")}

    @property
    def other_keys(self) -> set[str]:
        """Return the keys that have no place here, and that ask for something."""
        return {key for key, value in (self.model_extra or {}).items() if value}


class Data(_Part):
    """The files of a task or, in the first version, of a phase."""

    scoring_program: str | None = None
    reference_data: str | None = None
    ingestion_program: str | None = None
    input_data: str | None = None


class Task(Data):
    index: int
    name: str = ""
    description: str = ""
    key: str | None = None


class Phase(Data):
    name: str = _also("name", "label", default="")
    order: int = _also("phasenumber", "index", default=0)
    description: str = ""
    start: Moment | None = _also("start", "start_date")
    end: Moment | None = _also("end", "end_date")
    max_submissions: int | None = None
    max_submissions_per_day: int | None = None
    execution_time_limit: int | None = None
    leaderboard_management_mode: str = ""
    hide_output: bool = _also("hide_output", "hide_results", default=False)
    is_scoring_only: bool = True
    public_data: str | None = None
    starting_kit: str | None = None
    tasks: list[int] = []


class Column(_Part):
    key: str
    order: int = _also("index", "rank", default=1)
    sorting: str = _also("sorting", "sort", default="desc")
    precision: int = _also("precision", "numeric_format", default=2)
    computation: Any = _also("computation", "computed")
    hidden: bool = False


class Board(_Part):
    primary_index: int | None = None
    columns: list[Column] = []


class Page(_Part):
    title: str
    file: str


class Solution(_Part):
    tasks: list[int] = []
    path: str | None = None


class Manifest(_Part):
    version: float = 1
    title: str
    description: str = ""
    contact_email: str = ""
    terms: str | None = None
    end_date: Moment | None = None
    needs_approval: bool = False
    pages: list[Page] = []
    tasks: list[Task] = []
    phases: Annotated[list[Phase], Field(min_length=1)]
    leaderboards: list[Board] = []
    solutions: list[Solution] = []

    @model_validator(mode="before")
    @classmethod
    def _in_the_second_layout(cls, keys: Any) -> Any:
        keys = dict(keys)
        if str(keys.get("version")) in ("2", "2.0"):
            return keys | {"needs_approval": not keys.pop("registration_auto_approve", False)}
        pages = {str(title): file for title, file in (keys.pop("html", None) or {}).items()}
        columns = (keys.pop("leaderboard", None) or {}).get("columns") or {}
        return keys | {
            "needs_approval": bool(keys.pop("has_registration", False)),
            "terms": pages.pop("terms", None),
            "pages": [
                {"title": x[:1].upper() + x[1:], "file": pages[x]} for x in pages if pages[x]
            ],
            "phases": list((keys.get("phases") or {}).values()),
            "leaderboards": _boards_of(columns),
        }

    @model_validator(mode="after")
    def _with_tasks_and_ends(self) -> Self:
        self.phases.sort(key=lambda phase: phase.order)
        if self.version == 2:
            return self
        ends = [*(phase.start for phase in self.phases[1:]), self.end_date]
        for number, (phase, end) in enumerate(zip(self.phases, ends, strict=True)):
            own = phase.model_dump(include=set(Data.model_fields))
            self.tasks.append(Task(index=number, name="results", **own))
            phase.tasks, phase.end = [number], end
        return self

    @property
    def columns(self) -> list[Column]:
        """Return every board's columns, with the one that ranks first."""
        every = [
            x for board in self.leaderboards for x in sorted(board.columns, key=lambda x: x.order)
        ]
        primary = self.leaderboards[0].primary_index if every else None
        return sorted(every, key=lambda each: each.order != primary)


def read_manifest(content: bytes) -> Manifest:
    import yaml

    try:
        if len(content) > _MAX_BYTES:
            raise ValueError(f"it has over {_MAX_BYTES:,} bytes")
        return Manifest.model_validate(yaml.safe_load(content))
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{', '.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
    except (yaml.YAMLError, ValueError) as error:
        fault = " ".join(str(error).split())[:300]
    except (AttributeError, TypeError, RecursionError):
        fault = "it is laid out neither as CodaLab's nor as Codabench's"
    raise Refusal(f"{NAME} cannot be read: {fault.removeprefix(': ')}.")


def _boards_of(columns: dict[Any, Any]) -> list[dict[str, Any]]:
    """Return the first version's columns by board, the boards in the order of their ranks."""
    boards: dict[int, list[dict[str, Any]]] = {}
    for key, column in columns.items():
        rank = int(((column or {}).get("leaderboard") or {}).get("rank", 1))
        boards.setdefault(rank, []).append((column or {}) | {"key": key})
    return [{"columns": boards[rank]} for rank in sorted(boards)]
