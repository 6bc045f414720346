"""What the cells of a column show, where they may be ids."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.cells import Cells
from ..core.id_indexes import integer_ids
from ..core.numerals import parse_integer
from ..core.rows import Ids, Positions, as_numpy

_WRAPPED = (
    r"""(?i)["'](?:\w*_|[a-z]{0,2})(?:id|idx|index)["']: ?["']?(?P<id>[^"',{}]+)""",
    r"^\D{1,20}(?P<id>\d+)\D{0,3}$",
)
_ROUNDED = re.compile(r"\d([.,]\d{1,14})?E\+(1[1-9]|[2-9]\d)|\d{15}0+(\.0)?", re.IGNORECASE)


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
