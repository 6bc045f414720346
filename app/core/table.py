"""Columns with line numbers: the one shape that every format takes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import PositiveInt

from .cells import Cells
from .findings import Unreadable
from .rows import Positions
from .text import column_key, quoted

Column = str | PositiveInt  # a header, or a position from 1

GATHERED = "(answers)"
SENTENCE_IDS = "sent_id"  # from the comments of a CoNLL file


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    names: list[Column]
    """Positions from 1 where there is no header."""
    columns: list[Cells]
    lines: Positions
    header_line: int = 0
    last_line: int = 0
    """Of delimited text, counting blank lines. 0 for any other format."""
    is_one_object: bool = False
    is_in_id_order: bool = False
    """The file says so, and has no ids."""
    answers: Column | None = None
    """Their column, where the task's kind has found or made it."""
    sources: tuple[Column, ...] = ()
    """The file's columns from which the kind has made them."""
    is_own_layout: bool = False
    """Its rows were told apart by the kind's own rules. Going by their order is then usual."""

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, name: Column) -> Cells:
        return self.columns[self.names.index(name) if name in self.names else int(name) - 1]

    @property
    def has_header(self) -> bool:
        return not self.names or isinstance(self.names[0], str)

    @cached_property
    def by_key(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for name in self.names if self.has_header else ():
            found.setdefault(column_key(name), []).append(name)
        return found

    def find(self, *wanted: Column | None) -> Column | None:
        """Return the first of these columns that it has, whatever its case and separators."""
        for name in wanted:
            if isinstance(name, int) and self.last_line and name <= len(self.names):
                return self.names[name - 1]
            if isinstance(name, str) and column_key(name) in self.by_key:
                return self.by_key[column_key(name)][0]
        return None

    def named(self, wanted: Iterable[Column | None]) -> list[Column]:
        """Return those of these columns that the table has. Two of one name are refused."""
        found = list(dict.fromkeys(n for n in map(self.find, wanted) if n is not None))
        for name in found:
            if len(self.by_key.get(column_key(name), [])) > 1:
                message = f"Two columns are named {quoted(name)}. Keep one."
                raise Unreadable("ambiguous_column", message)
        return found

    def take(self, rows: Positions) -> "Table":
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows])

    def without(self, names: Collection[Column | None]) -> "Table":
        kept = [at for at, name in enumerate(self.names) if name not in names]
        if len(kept) == len(self.names):
            return self
        columns = [self.columns[at] for at in kept]
        return replace(self, names=[self.names[at] for at in kept], columns=columns)

    def with_answers(self, answers: Cells, in_place_of: Sequence[Column | None]) -> "Table":
        rest, sources = self.without(in_place_of), tuple(filter(None, in_place_of))
        names, columns = [*rest.names, GATHERED], [*rest.columns, answers]
        return replace(self, names=names, columns=columns, answers=GATHERED, sources=sources)


def column_label(name: Column) -> str:
    if isinstance(name, int):
        return f"column {name}"
    return {"": "the unnamed column", GATHERED: "the classes' columns"}.get(name) or quoted(name)


def equally_fit(names: Sequence[Column], noun: str) -> Unreadable:
    """Return the refusal of two columns that could both hold each row's `noun`."""
    first, second = map(column_label, names[:2])
    advice = f"Name the right one {noun}" + (", and remove the other" if noun == "id" else "")
    if isinstance(names[0], int):
        advice = f"Add a header that names the right one {noun}"
    return Unreadable(
        "ambiguous_column", f"Both {first} and {second} could be the {noun}s. {advice}."
    )
