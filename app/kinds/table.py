"""Columns with line numbers: the one shape that every format takes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from ..text import column_key, quoted
from .cells import Cells
from .keys import Column
from .rows import Positions

GATHERED = "(answers)"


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
        """The first of these columns that it has, whatever its case and separators."""
        for name in wanted:
            if isinstance(name, int) and self.last_line and name <= len(self.names):
                return self.names[name - 1]
            if isinstance(name, str) and column_key(name) in self.by_key:
                return self.by_key[column_key(name)][0]
        return None

    def take(self, rows: Positions) -> "Table":
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows])

    def with_answers(self, answers: Cells, in_place_of: Collection[Column | None]) -> "Table":
        kept = [at for at, name in enumerate(self.names) if name not in in_place_of]
        names = [*(self.names[at] for at in kept), GATHERED]
        columns = [*(self.columns[at] for at in kept), answers]
        return replace(self, names=names, columns=columns, answers=GATHERED)


def column_label(name: Column) -> str:
    return (
        f"column {name}"
        if isinstance(name, int)
        else quoted(name)
        if name
        else "the unnamed column"
    )
