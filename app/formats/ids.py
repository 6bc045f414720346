"""Ids: their type and order in a label file, and where a prediction's id points."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from ..scoring.rows import Ids, Positions
from ..text import clean_all
from .cells import cell_text, cell_texts
from .numbers import LARGEST_INTEGER, parse_integer

NOWHERE = -1
NOT_AN_INTEGER = -LARGEST_INTEGER - 1
_DIGITS = re.compile(r"([0-9]+)")


def integer_ids(cells: list[Any]) -> Ids:
    """NOT_AN_INTEGER where a cell holds anything else."""
    if set(map(type, cells)) == {int}:
        with suppress(OverflowError):
            return np.fromiter(cells, np.int64, len(cells))
    texts = cell_texts(cells)
    joined = "".join(texts)
    if joined.isascii() and joined.isdigit() and all(texts) and max(map(len, texts)) < 19:
        return np.fromiter(map(int, texts), np.int64, len(texts))
    numbers = map(parse_integer, texts)
    return np.array([NOT_AN_INTEGER if each is None else each for each in numbers], np.int64)


def text_ids(cells: list[Any]) -> Ids:
    return np.fromiter(clean_all(cell_texts(cells)), object, len(cells))


def typed_ids(cells: list[Any]) -> Ids:
    """Integers, unless one is none, or ids such as 7 and 007 would become the same."""
    integers = integer_ids(cells)
    if (integers == NOT_AN_INTEGER).any():
        return text_ids(cells)
    if (distinct := len(np.unique(integers))) < len(integers):
        spellings = {re.sub(r"\.0*$", "", text) for text in text_ids(cells)}
        if len(spellings) > distinct:
            return text_ids(cells)
    return integers


def natural_order(ids: Ids) -> Positions:
    """Sorts q2 before q10."""
    if ids.dtype != object:
        return np.argsort(ids, kind="stable")
    keys = [(_DIGITS.sub(_sortable_digits, each), each) for each in ids]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def _sortable_digits(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"\x00{len(number):06}{number}"


class IdIndex:
    def __init__(self, ids: Ids) -> None:
        self.ids = ids
        self.is_integer = ids.dtype != object
        self.is_consecutive = self.is_integer and int(ids[-1]) - int(ids[0]) == len(ids) - 1

    @cached_property
    def _places(self) -> dict[str, int]:
        return {each: place for place, each in enumerate(self.ids)}

    def parse(self, cells: list[Any]) -> Ids:
        return integer_ids(cells) if self.is_integer else text_ids(cells)

    def locate(self, ids: Ids) -> Positions:
        """NOWHERE for an id that the task does not have."""
        if not self.is_integer:
            return np.array([self._places.get(each, NOWHERE) for each in ids], np.intp)
        if self.is_consecutive:
            return np.where(
                (ids >= self.ids[0]) & (ids <= self.ids[-1]), ids - self.ids[0], NOWHERE
            )
        places = np.searchsorted(self.ids, ids).clip(max=len(self.ids) - 1)
        return np.where(self.ids[places] == ids, places, NOWHERE)

    def has(self, cell: Any) -> bool:
        return bool(self.locate(self.parse([cell_text(cell)]))[0] != NOWHERE)


def repeats(keys: Ids) -> tuple[Positions, Positions]:
    """The places whose key came earlier, and where each of those keys came first."""
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    again = np.flatnonzero(first[which] != np.arange(len(keys)))
    return again, first[which[again]]
