"""A column of cells as numbers."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.cells import Cells, cell_text, unwrapped
from ..core.numerals import parse_number
from ..core.rows import as_numpy
from .tally import Values

_PLAIN_NUMBER = r"^-?[0-9]{1,99}(\.[0-9]{1,99})?([eE][+-]?[0-9]{1,2})?$"


def numbers_in(cells: Cells) -> tuple[Values, dict[int, str]]:
    """Return the numbers, NaN for none, and the cells that no program would write so."""
    is_plain = pc.match_substring_regex(cells.texts, _PLAIN_NUMBER)
    numbers = as_numpy(pc.if_else(is_plain, cells.texts, "nan").cast(pa.float64())).copy()
    rows = np.flatnonzero(np.isnan(numbers))
    texts = cells.take(rows).strings()
    numbers[rows] = list(map(number_in, texts))
    return numbers, dict(zip(rows.tolist(), texts, strict=True))


def number_of(value: object) -> float:
    """Return the number in a JSON value, or NaN where there is none."""
    if type(value) is float or type(value) is bool:
        return float(value)
    return math.nan if isinstance(value, list | dict) else number_in(cell_text(value))


def number_in(text: str) -> float:
    number = parse_number(text)
    if number is None and "," not in (item := unwrapped(text)):
        number = parse_number(item)
    return math.nan if number is None else number
