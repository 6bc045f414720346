"""Lines of text without a header are answers as they stand, unless they are wrapped alike."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.cells import Cells
from ...core.findings import Unreadable
from ...core.id_indexes import NOT_AN_INTEGER, integer_ids
from ...core.rows import matching
from ...core.table import Table
from ...core.text import quoted
from ...kinds.lists import lines_of
from ..expectation import Expectation
from .layout import one_column_or_two

_NEARLY_ALL = 0.9  # an empty output may lack the wrapping
_SOME = 0.25  # short words stay whole
_CUE = r"^[\d:.,]+ --> [\d:.,]+"
# A pattern, the share of lines that must have it, and what it shows.
_WRAPPINGS = [
    (r"\S.*\t.*\S|\s(\|+|[=-]+>|\[SEP\])\s", _NEARLY_ALL, "has columns, parted by tabs or a mark"),
    (r"^\s*<[\w|][^<>]*>|<[/|][^<>]*>\s*$", _NEARLY_ALL, "has markup, as in XML or SGML"),
    (r"""^\s*[\[(]+\s*[{'"].*[}'"](,[\s\d.e-]*)?\s*[\])]+\s*$""", _NEARLY_ALL, "is a printed list"),
    (r"""^\s*\{\s*['"].*\}\s*$""", _NEARLY_ALL, "is a printed object"),
    (r"""^(".*"|'.*'),?$""", _NEARLY_ALL, "is in quotes"),
]
_SCORE, _MARK = r"(-\d+|\b0)\.\d\d+", r"\[[A-Z]{3}\]"
_DECODERS_WRAPPINGS = [
    (rf"^\s*({_MARK}|__\w+__|▁)|({_MARK}|<\w+>)\s*$", _NEARLY_ALL, "has a tokenizer's marks"),
    (r"\pL@@ \pL", _SOME, "has words in a tokenizer's pieces"),
    (
        rf"^\W?{_SCORE}\W+\pL|\pL.*[\s,;|(\[]{_SCORE}[)\]]?\s*$",
        _NEARLY_ALL,
        "may have a score",
    ),
]
_CODE = r"[^\s,;|]*(?:[\d_]|\.wav|\.flac)[^\s,;|]*?"
_IDS = {
    rf"^\s*(?P<id>{_CODE})[.:)]?(?:[\s,;|]+\S|[\s,;|:]*$)": "starts with what could be an id",
    r"\S\s*[,;](?P<id>\d+)\s*$": "ends in what could be an id",
    r"\S\s+[(\[](?P<id>[^\s()]+)(?: -?[\d.]+)?[)\]]\s*$": "ends in an id in brackets",
}
_PREFIX = r"[^\W\d][\w ]{0,30}:(?= |$)"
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

    def holds_throughout(pattern: str, share: float = 1) -> bool:
        return all(matching(each, pattern).mean() >= share for each in (lines[:100], lines))

    if holds_throughout(_TRN) and len(lines) == len(table):
        texts, ids = map(Cells, pc.extract_regex(lines, _TRN).flatten())
        if _are_ids(ids):
            return replace(table, names=["id", "prediction"], columns=[ids, texts])
    if matching(lines[:5], _CUE).any():
        message = "These are subtitles. Write each example's text on one line, without its times."
        raise Unreadable("wrapped_lines", message, table.lines[0])
    wrappings = _WRAPPINGS + _DECODERS_WRAPPINGS * expected.is_verbatim
    if expected.is_verbatim and (prefix := re.match(_PREFIX, lines[0].as_py())):
        alike = "^" + re.sub(r"\d+", r"\\d+", prefix[0])
        wrappings.insert(0, (alike, 1, "starts with the same words and a colon"))
    found = next((what for x, share, what in wrappings if holds_throughout(x, share)), None)
    # A comma or a point between digits is a part of a number, and a lone word has no id.
    are_whole = holds_throughout(r"^[\d.,]*$") or holds_throughout(r"^\s*[^\s,;|]*\s*$", 0.5)
    for pattern, what in () if found or are_whole else _IDS.items():
        if holds_throughout(pattern) and _are_ids(Cells(pc.extract_regex(lines, pattern).field(0))):
            found = what
    if expected.is_verbatim and not found:
        _refuse_csv_quotes(lines)
    if found:
        message = (
            f"Line after line {found}, as in {quoted(lines[0].as_py())}. Write the texts alone "
            f"or, if all of each line is the text, add the header {expected.noun} above them."
        )
        raise Unreadable("wrapped_lines", message, table.lines[0])
    return table


def refuse_a_printed_frame(start: list[str]) -> None:
    """Refuse what pandas' to_string() writes: a header and texts, all padded to one width."""
    if len(start) > 2 and len(set(map(len, start))) == 1 and re.match(r"  +\w+( +\w+)*$", start[0]):
        message = "This is a printed table, whose texts are padded or cut short. Use to_csv()."
        raise Unreadable("wrapped_lines", message)


def _refuse_csv_quotes(lines: pa.StringArray) -> None:
    """Refuse lines of which just those are in quotes that a writer of CSV or TSV would quote."""
    for needs, shows in (('[,"]', ',|""'), ('"', '""')):
        quotable = lines.filter(matching(lines, needs))
        if len(quotable) > 1 and matching(quotable, rf'^"([^"]|"")*({shows})([^"]|"")*"$').all():
            message = (
                f"Some lines are quoted as in CSV, as in {quoted(quotable[0].as_py())}. Write the "
                "texts alone, or end the file's name in .csv."
            )
            raise Unreadable("wrapped_lines", message)


def _with_sure_ids(table: Table, text: bytes, expected: Expectation) -> Table:
    """Refuse lines such as "1,000" and "1 May", which are also answers as they stand."""
    lines = lines_of(text).take(table.lines - 1)
    is_prose = matching(lines, r"^\s*\d+(?:[,;]? |,\d)").all()
    if not is_prose or not expected.are_ids(table.columns[0]):
        if is_prose and not matching(lines, r"^\s*\d+[,;]").any():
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
