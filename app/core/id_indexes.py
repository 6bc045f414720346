"""Indexes that find the places of many ids at once."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import Cells
from .numerals import LARGEST_INTEGER, parse_integer
from .rows import Ids, Positions, as_numpy
from .text import clean, clean_all

NOT_AN_INTEGER = -LARGEST_INTEGER - 1
NOWHERE = -1
_ROWS_IN_CACHE = 8192
_ODD_AND_RANDOM = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def integer_ids(cells: Cells) -> Ids:
    """Return the cells as integers, with NOT_AN_INTEGER where one holds anything else."""
    # Arrow would also take 0x1F for a number.
    if not cells.texts.null_count and pc.all(pc.ascii_is_decimal(cells.texts)).as_py():
        with suppress(pa.ArrowInvalid):
            return as_numpy(cells.texts.cast(pa.int64()))
    numbers = map(parse_integer, cells.strings())
    return np.array([NOT_AN_INTEGER if each is None else each for each in numbers], np.int64)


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
