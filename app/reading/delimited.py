"""Delimited text, or plain lines, to a table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..findings import Findings, Unreadable, past_limit
from ..kinds.cells import SAMPLE_ROWS, Cells, likely_cause
from ..kinds.keys import Column
from ..kinds.rows import Mask, Positions, as_numpy
from ..kinds.table import Table
from ..settings import MIB
from ..text import column_key
from .expectation import Expectation
from .layout import LONE, Layout, find_layout, layout_of_bare_texts

_JUDGED_BYTES = 100_000  # of a line
_OUTER_COLUMNS = 30  # of a wider table, those that are kept at each end
_MOST_MISSING_CELLS = 50
_COST_OF_MENDING = 16  # spaces or quotes, in times that of reading
_CONTENT = re.compile(rb"[^ \t\n,;]")
_BLANKS = b" \t\v\f,;\xc2\xe2\xe3"  # the last three start Unicode's other spaces


class _Rows(NamedTuple):
    even: pa.Table
    ragged: list[csv.InvalidRow]


def read_delimited(
    data: bytes,
    extension: str,
    expected: Expectation,
    findings: Findings,
    known: Layout | None = None,
) -> Table:
    first_lines = list(islice(_lines_with_content(data), SAMPLE_ROWS))
    layout = known or Layout(LONE, 1, None, 0)
    if first_lines and not known:
        texts = [text for _, _, text in first_lines]
        layout = layout_of_bare_texts(texts, extension, expected) or find_layout(texts, expected)
    if layout.width > expected.max_columns:
        raise expected.too_many_columns(first_lines[max(layout.skipped - 1, 0)][0])
    read = partial(_read, data, first_lines, extension, expected)
    # Answers such as "12 km" start with numbers too, and only all of them can tell.
    is_doubtful = layout.delimiter == " " and layout.header is None and expected.takes_any_text
    if is_doubtful and not known and not expected.are_ids(read(layout, Findings("")).columns[0]):
        layout = Layout(LONE, 1, None, 0)
    return read(layout, findings)


def _read(
    data: bytes,
    first_lines: list[tuple[int, int, str]],
    extension: str,
    expected: Expectation,
    layout: Layout,
    findings: Findings,
) -> Table:
    header_line, start, _ = first_lines[layout.skipped - 1] if layout.skipped else (0, 0, "")
    if layout.delimiter == " " and len(data) > expected.max_bytes // _COST_OF_MENDING:
        raise _too_much_to_mend("Part the columns by tabs, not by spaces", expected)
    names: list[Column] = list(layout.header or range(1, layout.width + 1))
    kept = [
        place
        for place, name in enumerate(names)
        if min(place, len(names) - 1 - place) < _OUTER_COLUMNS
        or column_key(name) in expected.wanted_keys
    ][: 4 * _OUTER_COLUMNS]
    if layout.header and len(kept) < len(names):
        kept = sorted(
            {*kept, *(at for at, name in enumerate(names) if expected.heads_answers(name))}
        )
    is_csv = layout.delimiter in ",;" or (layout.width == 1 and extension == ".csv")
    # Plain lines are answers as they stand. A header or .csv says that a program quoted them.
    is_plain = expected.takes_any_text and layout.width == 1 and not (layout.header or is_csv)
    body, delimiter = _with_one_delimiter(data[start:], layout)
    line_count = int(sum(map(np.count_nonzero, _are_line_ends(body)))) + (body[-1:] not in b"\n")
    splitter = _Splitter(delimiter, layout.width, kept, expected, header_line)
    table = None if is_plain else splitter.regular(body, is_csv, line_count)
    lines = np.arange(header_line + 1, header_line + line_count + 1)
    if table is None:
        body = _with_blank_rows_empty(body, layout.width, expected.takes_any_text and not is_csv)
        rows = splitter.split(body, is_quoted=False) if is_plain else splitter.read(body, is_csv)
        table, lines = splitter.evened(rows, body, lines, findings)
    columns = [Cells(_whole(column)) for column in table.columns]
    return Table([names[at] for at in kept], columns, lines, header_line, header_line + line_count)


def _are_line_ends(body: bytes) -> Iterator[Mask]:
    """A MiB at a time, so that no mask is as large as the file."""
    octets = np.frombuffer(body, np.uint8)
    return (octets[at : at + MIB] == ord("\n") for at in range(0, len(body), MIB))


def _whole(column: pa.ChunkedArray) -> pa.StringArray:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _lines_with_content(data: bytes) -> Iterator[tuple[int, int, str]]:
    """Each one's number, where it ends, and its text."""
    number = end = 0
    while found := _CONTENT.search(data, end):
        start = data.rfind(b"\n", 0, found.start()) + 1
        number += data.count(b"\n", end, start) + 1
        end = data.find(b"\n", start) + 1 or len(data)
        line = data[start:end]
        if line.strip(b' \t\n,;"') or line.strip() == b'""':
            text = line[:_JUDGED_BYTES].rstrip(b"\n").decode(errors="ignore")
            if not text.isspace():
                yield number, end, text


def _may_be_blank(texts: pa.StringArray) -> bool:
    """By their first bytes alone, which costs a tenth of a search for blank rows."""
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    if (edges[1:] == edges[:-1]).any():
        return True
    firsts = np.frombuffer(data, np.uint8).take(edges[:-1]).tobytes()
    return any(blank in firsts for blank in _BLANKS)


def _with_blank_rows_empty(body: bytes, width: int, keeps_marks: bool) -> bytes:
    blank = r"[\t\v\f\pZ]" if width == 1 and keeps_marks else r"[,;\t\v\f\pZ]"
    # "" is an empty cell, and """" is a quote.
    pattern = rf'(?m)^(?:(?:(?:"")?{blank})+(?:"")?|"")$' if width > 1 else rf"(?m)^{blank}+$"
    text = _as_array(body, pa.string())
    if not pc.match_substring_regex(text, pattern)[0].as_py():
        return body
    return bytes(pc.replace_substring_regex(text, pattern, "")[0].as_buffer())


def _too_much_to_mend(advice: str, expected: Expectation) -> Unreadable:
    what = f"{advice}, in a file this large. It may take a {_COST_OF_MENDING}th of {{}}"
    return Unreadable("too_large", past_limit(what, "max_inflated_bytes", expected.max_bytes))


def _with_one_delimiter(body: bytes, layout: Layout) -> tuple[bytes, str]:
    """Columns may be parted by runs of spaces."""
    if layout.delimiter == " " and layout.width == 2:
        return re.sub(rb"(?m)^ *+(\S++) ++", rb"\1\t", body), "\t"
    if layout.delimiter == " ":
        return re.sub(rb"(?m)^ | $", b"", re.sub(rb"  +", b" ", body)), " "
    return body.replace(LONE.encode(), b" ") if layout.width == 1 else body, layout.delimiter


class _Splitter:
    def __init__(
        self, delimiter: str, width: int, kept: list[int], expected: Expectation, header_line: int
    ) -> None:
        self._delimiter, self._width, self._kept = delimiter, width, list(map(str, kept))
        self._expected, self._header_line = expected, header_line

    def regular(self, body: bytes, is_csv: bool, line_count: int) -> pa.Table | None:
        """Most files: a full row on every line, and no quote that could be read in two ways."""
        is_quoted = b'"' in body
        # Without a space there is no padding, and no prose whose quotes are its own.
        if (is_quoted and (not is_csv or b" " in body)) or line_count > self._expected.max_records:
            return None
        with suppress(pa.ArrowInvalid):
            table = self._parse(body, is_quoted)
            if 0 < len(table) == line_count and not any(map(_may_be_blank, table[0].chunks)):
                return table
        return None

    def read(self, body: bytes, is_csv: bool) -> _Rows:
        """CSV is quoted. Other tables may be, as R's are, or not, as GLUE's are."""
        if b'"' not in body:
            return self.split(body, is_quoted=False)
        if self._expected.is_verbatim and not is_csv:
            return self.split(body, is_quoted=self._was_quoted(body))
        cell = rf'"(?:[^"]|"")*"| *(?:[^" {self._delimiter}\n][^{self._delimiter}\n]*)?'
        cells = rf"\A(?:(?:{cell})[{self._delimiter}\n])*(?:{cell})\z"
        is_sound = pc.match_substring_regex(_as_array(body, pa.binary()), cells)[0].as_py()
        if not is_sound and body.count(b'"') > self._expected.max_bytes // _COST_OF_MENDING:
            raise _too_much_to_mend("Quote whole cells only", self._expected)
        quoted = self.split(body if is_sound else self._requoted(body, is_csv), is_quoted=True)
        return quoted if is_csv else max(quoted, self.split(body, is_quoted=False), key=_fit)

    def _was_quoted(self, body: bytes) -> bool:
        """A program that quotes leaves no quote outside a quoted cell, and has a cause for one."""
        ends, text = f"[{self._delimiter}\n]", _as_array(body, pa.binary())
        cell = rf'"(?:[^"]|"")*"|[^"{self._delimiter}\n]*'
        if not pc.match_substring_regex(text, rf"\A(?:(?:{cell}){ends})*(?:{cell})\z")[0].as_py():
            return False
        has_cause = pc.match_substring_regex(text, rf'(?:\A|{ends})"[^"]*(?:""|{ends})')[0].as_py()
        # R quotes every text, whatever it holds.
        return bool(has_cause or body.count(b'"\n') >= body.rstrip().count(b"\n") > 1)

    def _requoted(self, body: bytes, is_csv: bool) -> bytes:
        """Without spaces around quoted cells, and with "Al" Y as the text that it is."""

        def requoted(cell: re.Match[bytes]) -> bytes:
            if cell[1]:
                return cell[1]
            if is_csv and cell[0].count(b'"') == 1:
                line = self._header_line + body.count(b"\n", 0, cell.start()) + 1
                message = (
                    'A quote opens here and never closes. Close it, and write one in it as "".'
                )
                raise Unreadable("bad_row", message, line)
            return b'"' + cell[0].replace(b'"', b'""') + b'"'

        inside = rf"[^{self._delimiter}\n]"
        cells = rf'(?<!{inside})(?: *+("(?:[^"]++|"")*+") *(?!{inside})| *+"{inside}*+)'
        return re.sub(cells.encode(), requoted, body)

    def split(self, body: bytes, *, is_quoted: bool) -> _Rows:
        ragged: list[csv.InvalidRow] = []

        def set_aside(row: csv.InvalidRow) -> str:
            ragged.append(row)
            is_too_wide = row.actual_columns > self._expected.max_columns
            return "error" if is_too_wide or len(ragged) > self._expected.max_records else "skip"

        try:
            return _Rows(self._parse(body, is_quoted, set_aside), ragged)
        except pa.ArrowInvalid:
            if ragged and ragged[-1].actual_columns > self._expected.max_columns:
                at = body.find(ragged[-1].text[:_JUDGED_BYTES].encode())
                line = self._header_line + body.count(b"\n", 0, max(at, 0)) + 1
                raise self._expected.too_many_columns(line) from None
            if len(ragged) <= self._expected.max_records:
                raise self._expected.row_too_long(self._header_line + 1) from None
            raise self._expected.too_many_rows() from None

    def _parse(self, body: bytes, is_quoted: bool, on_ragged: Any = None) -> pa.Table:
        row_bytes = max(self._expected.max_row_bytes, MIB)
        return csv.read_csv(
            pa.BufferReader(body or b"\n"),
            csv.ReadOptions(
                column_names=list(map(str, range(self._width))),
                block_size=min(4 * row_bytes, 256 * MIB),
                use_threads=False,
            ),
            csv.ParseOptions(
                delimiter=self._delimiter,
                quote_char='"' if is_quoted else False,
                newlines_in_values=is_quoted,
                invalid_row_handler=on_ragged,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(self._kept, pa.string()),
                include_columns=self._kept,
                check_utf8=False,
            ),
        )

    def evened(
        self, rows: _Rows, body: bytes, lines: Positions, findings: Findings
    ) -> tuple[pa.Table, Positions]:
        """With each row's line. Editors trim a line's last empty cells; spreadsheets add some."""
        table, ragged = rows
        if len(table) == len(lines):
            return table, lines
        is_even = np.ones(len(table) + len(ragged), np.bool_)
        is_even[[row.number - 1 for row in ragged]] = False
        lines = self._lines(rows, is_even, body)
        mended = {}
        for row in ragged:
            spare = row.actual_columns - self._width
            text, *surplus = row.text.rsplit(self._delimiter, max(spare, 0))
            if "".join(surplus).strip(' "') or -spare > _MOST_MISSING_CELLS:
                advice = (
                    likely_cause(row.text) or " Put quotes around a cell that holds the delimiter."
                )
                sizes = f"{row.actual_columns:,} cells, and the table has {self._width:,} columns"
                findings.problems.add(
                    "bad_row", lines[row.number - 1], f"This row has {sizes}.{advice}"
                )
            else:
                mended[row.number - 1] = text + self._delimiter * -spare or '""'
        more = self.read("\n".join(mended.values()).encode(), is_csv=False).even
        if len(more) != len(mended):
            message = "The rows differ in their number of cells. Save the table again as CSV."
            raise Unreadable("bad_row", message, lines[min(mended)])
        places = np.concatenate([np.flatnonzero(is_even), np.array(list(mended), np.intp)])
        order = np.argsort(places, kind="stable")
        return pa.concat_tables([table, more]).take(order), lines[places[order]]

    def _lines(self, rows: _Rows, is_even: Any, body: bytes) -> Positions:
        """Arrow numbers rows. Those skip empty lines, and a quoted cell may span several."""
        ends = np.concatenate(
            [
                *(np.flatnonzero(m) + at * MIB for at, m in enumerate(_are_line_ends(body))),
                [len(body)],
            ]
        )
        filled = np.flatnonzero(np.diff(ends, prepend=-1) > 1) + self._header_line + 1
        if len(filled) == len(is_even):
            return filled
        spans = np.ones(len(is_even), np.intp)
        spans[is_even] += sum(
            as_numpy(pc.count_substring_regex(c, r"\n+")) for c in rows.even.columns
        )
        spans[~is_even] += np.array(
            [len(re.findall("\n+", row.text)) for row in rows.ragged], np.intp
        )
        return np.asarray(filled[(np.cumsum(spans) - spans).clip(max=len(filled) - 1)])


def _fit(rows: _Rows) -> tuple[int, int]:
    return len(rows.even), -len(rows.ragged)


def _as_array(data: bytes, as_type: pa.DataType) -> pa.Array:
    """For Arrow's patterns, which take linear time and let other threads run."""
    offsets = pa.py_buffer(np.array([0, len(data)], np.int32))
    return pa.Array.from_buffers(as_type, 1, [None, offsets, pa.py_buffer(data)])
