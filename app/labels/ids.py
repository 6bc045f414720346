"""The type and the order of a label file's ids."""

import re

import numpy as np
import pyarrow.compute as pc

from ..core.cells import Cells
from ..core.id_indexes import NOT_AN_INTEGER, integer_ids
from ..core.numerals import parse_integer
from ..core.rows import Ids, Positions
from ..core.text import clean_all

_DIGITS = re.compile(r"([0-9]+)")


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


def natural_order(ids: Ids) -> Positions:
    """Return the order that sorts the ids, with q2 before q10."""
    if ids.dtype != object:
        return np.argsort(ids, kind="stable")
    keys = [(_DIGITS.sub(_sortable_digits, each), each) for each in ids]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def _sortable_digits(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"\x00{len(number):06}{number}"
