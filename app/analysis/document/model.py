"""The parts of a report, before they are written in any format."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Link(NamedTuple):
    text: str
    url: str

    def __str__(self) -> str:
        return self.text


Cell = str | int | Decimal | Link | None


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    lines_above: Collection[int] = ()
    most_shown: int | None = None
    """How many rows the page and the LaTeX have. The CSV has them all."""
    prose: Collection[str] = ()
    """The headers of the columns whose text wraps."""

    @property
    def shown_rows(self) -> Sequence[Sequence[Cell]]:
        return self.rows[: self.most_shown]

    @property
    def shown_caption(self) -> str:
        shown, total = len(self.shown_rows), len(self.rows)
        return self.caption + f" The first {shown:,} of {total:,} rows." * (shown < total)

    @property
    def is_numeric(self) -> list[bool]:
        columns = zip(self.headers, *self.shown_rows, strict=True)
        return [not any(isinstance(cell, str | Link) for cell in own[1:]) for own in columns]


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    draw: Callable[[], "Figure"]
    headers: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    """Its numbers, where no table has them."""


@dataclass
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    exhibits: list[Table | Chart] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Why it lacks a part, or all."""
    is_secret: bool = False


class Chapter(NamedTuple):
    """The sections on one contest."""

    task: str | None
    prefix: str
    """Of its files' names."""
    sections: Sequence[Section]


def fixed(value: float | None, decimals: int) -> Decimal | None:
    return None if value is None else Decimal(f"{round(value, decimals) + 0.0:.{decimals}f}")


def percent(share: float | None, decimals: int = 1) -> Decimal | None:
    return None if share is None else fixed(100 * share, decimals)
