"""Lines of text without a header are answers as they stand, unless all are wrapped alike."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ...core.cells import Cells
from ...core.findings import Unreadable
from ...core.table import Table
from ...core.text import quoted
from ...kinds.lists import lines_of
from ..expectation import Expectation
from ..ids import NOT_AN_INTEGER, integer_ids
from .layout import one_column_or_two

_WRAPPINGS = {
    r"\S.*\t.*\S|\s(\|+|[=-]+>|\[SEP\])\s": "has columns, parted by tabs or by a mark",
    r"^\s*<[\w|][^<>]*>|<[/|][^<>]*>\s*$": "has markup, as in XML or SGML",
    r"""^\s*[\[(]+\s*[{'"].*[}'"],?\s*[\])]+\s*$""": "is a printed list",
    r"""^\s*\{\s*['"].*\}\s*$""": "is a printed object",
    r"""^(".*"|'.*')$""": "is in quotes",
}
_CODE = r"[^\s,;|]*(?:[\d_]|\.wav|\.flac)[^\s,;|]*?"
_IDS = {
    rf"^\s*(?P<id>{_CODE})[.:)]?[\s,;|]+\S": "starts with what could be an id",
    r"\S\s*[,;](?P<id>\d+)\s*$": "ends in what could be an id",
    r"\S\s+[(\[](?P<id>[^\s()]+)(?: -?[\d.]+)?[)\]]\s*$": "ends in an id in brackets",
}
_TRN = r"^\s*(?P<text>.*?)\s*\((?P<id>[^\s()]*[\d_][^\s()]*)\)\s*$"  # sclite's


def one_reading(table: Table, text: bytes, expected: Expectation) -> Table:
    """Return a table of texts that has no header, if its lines can mean only one thing."""
    if table.has_header or len(table) < 2:
        return table
    if len(table.names) > 1:
        return _with_sure_ids(table, text, expected)
    lines = table.columns[0].texts.filter(~table.columns[0].among(""))
    if len(lines) < 2:
        return table

    def holds_throughout(pattern: str) -> bool:
        parts = (lines[:1], lines)
        return all(pc.all(pc.match_substring_regex(each, pattern)).as_py() for each in parts)

    if holds_throughout(_TRN) and len(lines) == len(table):
        texts, ids = map(Cells, pc.extract_regex(lines, _TRN).flatten())
        if _are_ids(ids):
            return replace(table, names=["id", "prediction"], columns=[ids, texts])
    found = next((what for pattern, what in _WRAPPINGS.items() if holds_throughout(pattern)), None)
    # A comma or a point between digits is a part of a number.
    for pattern, what in () if found or holds_throughout(r"^[\d.,]*$") else _IDS.items():
        if holds_throughout(pattern) and _are_ids(Cells(pc.extract_regex(lines, pattern).field(0))):
            found = what
    prefix = re.match(r"\w+: ", lines[0].as_py()) if expected.is_verbatim else None
    if prefix and pc.all(pc.starts_with(lines, prefix[0])).as_py():
        found = "starts with the same word and a colon"
    if found:
        message = (
            f"Every line {found}, as in {quoted(lines[0].as_py())}. Write the texts alone or, if "
            f"all of each line is the text, add the header {expected.noun} above them."
        )
        raise Unreadable("wrapped_lines", message, table.lines[0])
    return table


def _with_sure_ids(table: Table, text: bytes, expected: Expectation) -> Table:
    """Refuse lines such as "1,000" and "1 May", which are also answers as they stand."""
    lines = lines_of(text).take(table.lines - 1)
    is_prose = pc.all(pc.match_substring_regex(lines, r"^\s*\d+(?:[,;]? |,\d)")).as_py()
    if not is_prose or not expected.are_ids(table.columns[0]):
        if is_prose and not pc.any(pc.match_substring_regex(lines, r"^\s*\d+[,;]")).as_py():
            return one_reading(replace(table, names=[1], columns=[Cells(lines)]), text, expected)
        return table
    if expected.fits_in_order(len(table)):
        raise one_column_or_two(lines[0].as_py(), expected)
    return table


def _are_ids(cells: Cells) -> bool:
    """Tell distinct codes, or a run of integers in any order, from amounts and years."""
    if len(cells.texts.unique()) < len(cells):
        return False
    numbers = integer_ids(cells)
    if (numbers != NOT_AN_INTEGER).all():
        return bool(np.ptp(numbers) == len(numbers) - 1)
    return not any(re.fullmatch(r"[$€£+-]?[\d.,:/]+(%|st|nd|rd|th|s)?", x) for x in cells.sample)
