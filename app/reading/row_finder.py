"""Which row an id in a prediction file points to."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from ..core.cells import Cells
from ..core.id_indexes import NOT_AN_INTEGER, NOWHERE, IntegerIndex, TextIndex, integer_ids
from ..core.numerals import parse_integer
from ..core.rows import Positions, Rows
from ..core.text import column_key
from ..kinds.column_names import USUAL_ID_KEYS
from ..kinds.contract import Task


class Located(NamedTuple):
    places: Positions
    """NOWHERE for an id that the task does not have."""
    found: int
    """How many different rows they point to."""
    as_row_numbers: Positions | None = None
    """The other reading, where the same cells are also the label file's row numbers."""


class RowFinder:
    """A task's ids, and the other numberings that stand for them."""

    def __init__(self, rows: Rows, is_sparse: bool) -> None:
        self._count, self._is_sparse = len(rows.ids), is_sparse and rows.ids.dtype != object
        self._id_key = None if rows.id_name is None else column_key(rows.id_name)
        self._required = int(rows.required.sum())
        own = rows.ids if rows.guessed_ids is None else rows.guessed_ids
        self._index = TextIndex(own) if own.dtype == object else IntegerIndex(own)
        self._as_written = pa.array(own).cast(pa.string())
        numbers = rows.row_numbers if rows.guessed_ids is None else rows.ids
        if self._is_sparse and numbers is None and not self._index.is_consecutive:
            numbers = np.arange(self._count)
        self._by_number = None if numbers is None else IntegerIndex(numbers)
        self.in_order: Positions | None = None
        """The rows that a file without ids answers, where the order says that."""
        self.is_reordered = rows.is_reordered or (
            rows.row_numbers is not None and bool((np.diff(rows.row_numbers) < 0).any())
        )
        if not self.is_reordered and (numbers is not None or self._index.is_consecutive):
            self.in_order = np.arange(self._count)
        self._file_order = None if numbers is None else np.argsort(numbers)

    def is_own_name(self, name: object) -> bool:
        """Tell whether this is the unusual name of the label file's ids."""
        return self._by_number is not None and column_key(name) == self._id_key not in USUAL_ID_KEYS

    def are_in_file_order(self, places: Positions) -> bool:
        return self._file_order is not None and np.array_equal(places, self._file_order)

    def fits(self, count: int) -> bool:
        """Tell whether this many rows could be the task's, with or without the dropped ones."""
        return count in (self._count, self._required)

    def has(self, text: str) -> bool:
        if self._is_sparse:
            return parse_integer(text) is not None
        return self._index.has(text) or bool(self._by_number and self._by_number.has(text))

    def locate(self, cells: Cells) -> Located:
        if cells.texts.equals(self._as_written):  # as most files have them
            own = Located(np.arange(self._count), self._count)
        else:
            own = self._counted(self._index.locate(cells))
        if self._by_number is not None and parse_integer(cells[0]) is not None:
            other = self._counted(self._by_number.locate(cells))
            if other.found == own.found > 0 and not np.array_equal(other.places, own.places):
                return own._replace(as_row_numbers=other.places)
            return other if other.found > own.found else own
        # With most ids known, one that is not is a slip, and ranking would shift the rest.
        if self._is_sparse and self._index.is_consecutive and 2 * own.found < len(cells):
            distinct, ranks = np.unique(integer_ids(cells), return_inverse=True)
            if len(distinct) == len(cells) == self._count and distinct[0] != NOT_AN_INTEGER:
                return self._counted(ranks)
        return own

    def _counted(self, places: Positions) -> Located:
        is_found = np.zeros(self._count + 1, np.bool_)
        is_found[places] = True
        return Located(places, int(np.count_nonzero(is_found[:NOWHERE])))


_finders: WeakKeyDictionary[Rows, dict[bool, RowFinder]] = WeakKeyDictionary()


def finder_for(task: Task, rows: Rows) -> RowFinder:
    """Return the rows' finder, which is kept for as long as they are."""
    known, is_sparse = _finders.setdefault(rows, {}), rows.split in task.download.sparse_ids
    if is_sparse not in known:
        known[is_sparse] = RowFinder(rows, is_sparse)
    return known[is_sparse]
