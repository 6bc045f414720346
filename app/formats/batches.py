"""Rows in bulk: the one shape that tables, JSON and Parquet all take."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from operator import contains, itemgetter
from typing import Any

from ..scoring.spec import Column
from .cells import ABSENT, column_key

SAMPLE_ROWS = 50


@dataclass(frozen=True)
class TableBatch:
    lines: Sequence[int]
    rows: list[list[str]]
    names: list[Column]
    """Positions from 1 where there is no header."""
    header_line: int

    def column(self, name: Column, most: int | None = None) -> list[Any]:
        place = name - 1 if isinstance(name, int) else self.names.index(name)
        return [row[place] for row in self.rows[:most]]


@dataclass(frozen=True)
class ObjectBatch:
    lines: Sequence[int]
    rows: list[dict[str, Any]]

    @cached_property
    def names(self) -> list[Column]:
        return list(dict.fromkeys(chain.from_iterable(self.rows)))

    def column(self, name: Column, most: int | None = None) -> list[Any]:
        key = str(name)
        try:
            return list(map(itemgetter(key), self.rows[:most]))
        except KeyError:
            return [row.get(key, ABSENT) for row in self.rows[:most]]

    def all_have(self, name: str) -> bool:
        return all(map(contains, self.rows, repeat(name)))


Batch = TableBatch | ObjectBatch


def find_column(batch: Batch, *wanted: Column) -> Column | None:
    """The first of these columns that the batch has, whatever its case and separators."""
    by_key = {column_key(name): name for name in reversed(batch.names) if isinstance(name, str)}
    for name in wanted:
        if isinstance(name, int):
            if isinstance(batch, TableBatch) and name <= len(batch.names):
                return name
        elif column_key(name) in by_key:
            return by_key[column_key(name)]
    return None
