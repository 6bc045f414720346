"""Ids: their type and their order."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.cells import Cells
from ..core.numerals import LARGEST_INTEGER, parse_integer
from ..core.rows import Ids, Positions, as_numpy
from ..core.text import clean_all

NOT_AN_INTEGER = -LARGEST_INTEGER - 1
_WRAPPED = (
    r"""(?i)["'](?:\w*_|[a-z]{0,2})(?:id|idx|index)["']: ?["']?(?P<id>[^"',{}]+)""",
    r"^\D{1,20}(?P<id>\d+)\D{0,3}$",
)
_DIGITS = re.compile(r"([0-9]+)")
_ROUNDED = re.compile(r"\d([.,]\d{1,14})?E\+(1[1-9]|[2-9]\d)|\d{15}0+(\.0)?", re.IGNORECASE)


def integer_ids(cells: Cells) -> Ids:
    """Return the cells as integers, with NOT_AN_INTEGER where one holds anything else."""
    # Arrow would also take 0x1F for a number.
    if not cells.texts.null_count and pc.all(pc.ascii_is_decimal(cells.texts)).as_py():
        with suppress(pa.ArrowInvalid):
            return as_numpy(cells.texts.cast(pa.int64()))
    numbers = map(parse_integer, cells.strings())
    return np.array([NOT_AN_INTEGER if each is None else each for each in numbers], np.int64)


def typed_ids(cells: Cells) -> Ids:
    """Return integers, or texts if one is none or if ids such as 7 and 007 would merge."""
    if None not in map(parse_integer, cells.sample):
        integers = integer_ids(cells)
        if (integers != NOT_AN_INTEGER).all():
            distinct = len(pc.unique(integers))
            spellings = (re.sub(r"\.0*$", "", text.strip()) for text in cells.strings())
            if distinct == len(integers) or distinct == len(set(spellings)):
                return integers
    return np.fromiter(clean_all(cells.strings()), object, len(cells))


def counts_rows(cells: Cells) -> bool:
    """Tell whether the cells count the rows in order, from 0 or from 1."""
    first = parse_integer(cells[0])
    if first not in (0, 1) or parse_integer(cells[len(cells) - 1]) != first + len(cells) - 1:
        return False
    return bool((np.diff(integer_ids(cells)) == 1).all())


def numbers_rows(cells: Cells) -> bool:
    """Tell whether the cells count the rows, bare or in one wording, as test_0 and test_1 do."""
    if counts_rows(cells):
        return True
    wordings = pc.replace_substring_regex(cells.texts, r"\d+", "#")
    if len(wordings.unique()) > 1 or (wordings[0].as_py() or "").count("#") != 1:
        return False
    return counts_rows(Cells(pc.replace_substring_regex(cells.texts, r"\D", "")))


def wrapped_ids(cells: Cells) -> Cells | None:
    """Return the value under an id's key, or the only number, if every cell has one."""
    for pattern in _WRAPPED:
        if pc.extract_regex(cells.texts[:1], pattern).null_count == 0:
            found = pc.extract_regex(cells.texts, pattern)
            return None if found.null_count else Cells(found.field(0))
    return None


def natural_order(ids: Ids) -> Positions:
    """Return the order that sorts the ids, with q2 before q10."""
    if ids.dtype != object:
        return np.argsort(ids, kind="stable")
    keys = [(_DIGITS.sub(_sortable_digits, each), each) for each in ids]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def _sortable_digits(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"\x00{len(number):06}{number}"


def repeats(keys: Ids) -> tuple[Positions, Positions]:
    """Return the places whose key came earlier, and where each of those keys came first."""
    codes = as_numpy(pa.array(keys).dictionary_encode().indices)
    first = np.unique(codes, return_index=True)[1][codes]
    again = np.flatnonzero(first != np.arange(len(keys)))
    return again, first[again]


def rounding_hint(id_: str) -> str:
    if not _ROUNDED.fullmatch(id_.strip()):
        return ""
    return " A spreadsheet seems to have rounded the ids. Import that column as text."
