"""Ids: their type and their order."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..kinds.cells import Cells
from ..kinds.rows import Ids, Positions, as_numpy
from ..numerals import LARGEST_INTEGER, parse_integer
from ..text import clean_all

NOT_AN_INTEGER = -LARGEST_INTEGER - 1
_DIGITS = re.compile(r"([0-9]+)")
_ROUNDED = re.compile(r"\d([.,]\d{1,14})?E\+(1[1-9]|[2-9]\d)|\d{15}0+(\.0)?", re.IGNORECASE)


def integer_ids(cells: Cells) -> Ids:
    """NOT_AN_INTEGER where a cell holds anything else."""
    # Arrow would also take 0x1F for a number.
    if not cells.texts.null_count and pc.all(pc.ascii_is_decimal(cells.texts)).as_py():
        with suppress(pa.ArrowInvalid):
            return as_numpy(cells.texts.cast(pa.int64()))
    numbers = map(parse_integer, cells.strings())
    return np.array([NOT_AN_INTEGER if each is None else each for each in numbers], np.int64)


def typed_ids(cells: Cells) -> Ids:
    """Integers, unless one is none, or ids such as 7 and 007 would become the same."""
    if None not in map(parse_integer, cells.sample):
        integers = integer_ids(cells)
        if (integers != NOT_AN_INTEGER).all():
            distinct = len(pc.unique(integers))
            spellings = (re.sub(r"\.0*$", "", text.strip()) for text in cells.strings())
            if distinct == len(integers) or distinct == len(set(spellings)):
                return integers
    return np.fromiter(clean_all(cells.strings()), object, len(cells))


def counts_rows(cells: Cells) -> bool:
    """From 0 or from 1, in order."""
    first = parse_integer(cells[0])
    if first not in (0, 1) or parse_integer(cells[len(cells) - 1]) != first + len(cells) - 1:
        return False
    return bool((np.diff(integer_ids(cells)) == 1).all())


def natural_order(ids: Ids) -> Positions:
    """Sorts q2 before q10."""
    if ids.dtype != object:
        return np.argsort(ids, kind="stable")
    keys = [(_DIGITS.sub(_sortable_digits, each), each) for each in ids]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def _sortable_digits(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"\x00{len(number):06}{number}"


def repeats(keys: Ids) -> tuple[Positions, Positions]:
    """The places whose key came earlier, and where each of those keys came first."""
    codes = as_numpy(pa.array(keys).dictionary_encode().indices)
    first = np.unique(codes, return_index=True)[1][codes]
    again = np.flatnonzero(first != np.arange(len(keys)))
    return again, first[again]


def rounding_hint(id_: str) -> str:
    if not _ROUNDED.fullmatch(id_.strip()):
        return ""
    return " A spreadsheet seems to have rounded the ids. Import that column as text."
