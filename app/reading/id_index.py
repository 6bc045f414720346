"""Which row an id in a prediction file points to."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.cells import Cells
from ..core.numerals import parse_integer
from ..core.rows import Ids, Positions, Rows, as_numpy
from ..core.text import clean, clean_all, column_key
from ..kinds.column_names import USUAL_ID_KEYS
from ..kinds.contract import Task
from .ids import NOT_AN_INTEGER, integer_ids

NOWHERE = -1
_ROWS_IN_CACHE = 8192
_ODD_AND_RANDOM = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


class IntegerIndex:
    def __init__(self, ids: Ids) -> None:
        self._order = np.argsort(ids, kind="stable")
        self._sorted = ids[self._order]
        self.is_consecutive = bool((np.diff(ids) == 1).all())

    def locate(self, cells: Cells) -> Positions:
        return self._places(integer_ids(cells))

    def has(self, text: str) -> bool:
        number = parse_integer(text)
        return number is not None and self._places(np.array([number]))[0] != NOWHERE

    def _places(self, ids: Ids) -> Positions:
        own = self._sorted
        if self.is_consecutive and len(ids) and own[0] <= ids.min() and ids.max() <= own[-1]:
            return np.asarray(ids - own[0])
        if self.is_consecutive:
            return np.where((ids >= own[0]) & (ids <= own[-1]), ids - own[0], NOWHERE)
        places = np.searchsorted(own, ids).clip(max=len(own) - 1)
        return np.where(own[places] == ids, self._order[places], NOWHERE)


class TextIndex:
    """A hash table that is built once. Arrow's join would build its own for every upload."""

    is_consecutive = False

    def __init__(self, ids: Ids) -> None:
        self._ids = pa.array(ids, pa.string())
        self._has_long_ids = pc.max(pc.binary_length(self._ids)).as_py() > 16
        self._slots = np.zeros(4 << len(ids).bit_length(), np.int32)
        slots, places = self._slots_of(self._ids), np.arange(len(ids))
        self._slots[slots] = places
        self._displaced = np.append(np.flatnonzero(self._slots[slots] != places), NOWHERE)
        self._displaced_ids = self._ids.take(self._displaced[:-1])

    def locate(self, cells: Cells) -> Positions:
        places = self._exactly(cells.texts.fill_null(""))
        if len(unknown := np.flatnonzero(places == NOWHERE)):
            cleaned = clean_all(cells.take(unknown).strings())
            places[unknown] = self._exactly(pa.array(cleaned, pa.string()))
        return places

    def has(self, text: str) -> bool:
        sought = pa.array([clean(text)])
        holder = self._ids[self._slots[self._slots_of(sought)[0]]]
        return bool(holder == sought[0] or self._displaced_ids.index(sought[0]).as_py() >= 0)

    def _exactly(self, texts: pa.StringArray) -> Positions:
        holders = self._slots.take(self._slots_of(texts))
        is_other = pc.not_equal(pc.take(self._ids, holders, boundscheck=False), texts)
        places, others = holders.astype(np.intp), np.flatnonzero(as_numpy(is_other))
        found = pc.index_in(texts.take(others), self._displaced_ids).fill_null(-1)
        places[others] = self._displaced[as_numpy(found)]
        return places

    def _slots_of(self, texts: pa.StringArray) -> Positions:
        """Hash each text by its first, its middle and its last eight bytes."""
        _, offsets, data = texts.buffers()
        edges = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
        words = np.ndarray(len(data) + 1, "<u8", b"".join([data, bytes(8)]), strides=(1,))
        slots = np.empty(len(texts), np.intp)
        for first in range(0, len(texts), _ROWS_IN_CACHE):
            own = edges[first : first + _ROWS_IN_CACHE + 1].astype(np.intp)
            starts, lengths = own[:-1], np.diff(own)
            kept, spare = _FIRST_BYTES.take(lengths, mode="clip"), np.maximum(lengths - 8, 0)
            hashes = lengths.astype(np.uint64)
            middle = [starts + (spare >> 1)] if self._has_long_ids else []
            for at in (starts, *middle, starts + spare):
                hashes ^= (words[at] & kept) ^ (hashes >> 32)
                hashes *= _ODD_AND_RANDOM
            slots[first : first + _ROWS_IN_CACHE] = hashes >> (65 - len(self._slots).bit_length())
        return slots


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
