"""Delimited text to a table. pyarrow reads the bytes as they came."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...core.cells import SAMPLE_ROWS, Cells, likely_cause
from ...core.findings import Findings, Unreadable, past_limit
from ...core.rows import Mask, Positions, as_numpy, matching
from ...core.settings import MIB
from ...core.table import Column, Table
from ...core.text import column_key
from ...kinds.lists import lengths_of, lines_of
from ..expectation import Expectation
from .layout import LONE, Layout, cells_of, find_layout, layout_of_bare_texts

_JUDGED_BYTES = 100_000  # of a line
_OUTER_COLUMNS = 30  # of a wider table, those that are kept at each end
_MOST_MISSING_CELLS = 50
_COST_OF_SPACES = 16  # between columns, in times that of tabs
_CONTENT = re.compile(rb"[^ \t\n,;]")
_BLANKS = b" \t\v\f,;\xc2\xe2\xe3"  # the last three start Unicode's other spaces
_QUOTED = r'"(?:[^"]|"")*"'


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
    header_line, start, header = first_lines[layout.skipped - 1] if layout.skipped else (0, 0, "")
    names: list[Column] = list(layout.header or range(1, layout.width + 1))
    kept = [
        place
        for place, name in enumerate(names)
        if min(place, len(names) - 1 - place) < _OUTER_COLUMNS
        or column_key(name) in expected.wanted_keys
        or (layout.header and expected.heads_answers(name))
    ]
    is_csv = layout.delimiter in ",;" or (layout.width == 1 and extension == ".csv")
    body = _Body(data[start:], layout, kept, expected, header_line)
    if layout.delimiter == " " and not header.startswith('"'):
        table, lines = body.by_spaces(findings)
    else:
        # Plain lines are answers as they stand. A header or .csv says that a program quoted them.
        is_plain = expected.takes_any_text and layout.width == 1 and not (layout.header or is_csv)
        table, lines = body.by_delimiter(is_csv, is_plain, findings)
    columns = [
        Cells(each.chunk(0) if each.num_chunks == 1 else each.combine_chunks())
        for each in table.columns
    ]
    last_line = header_line + len(body.line_numbers)
    return Table([names[at] for at in kept], columns, lines, header_line, last_line)


def _lines_with_content(data: bytes) -> Iterator[tuple[int, int, str]]:
    """Yield each such line's number, where it ends, and its text."""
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


class _Body:
    """The lines below a table's header."""

    def __init__(
        self, data: bytes, layout: Layout, kept: list[int], expected: Expectation, header_line: int
    ) -> None:
        self._data, self._delimiter, self._width = data, layout.delimiter, layout.width
        self._kept, self._expected, self._header_line = kept, expected, header_line
        count = sum(map(np.count_nonzero, self._line_ends())) + (data[-1:] not in b"\n")
        self.line_numbers = np.arange(header_line + 1, header_line + count + 1)

    def by_spaces(self, findings: Findings) -> tuple[pa.Table, Positions]:
        """Split at runs of spaces. The second of two columns keeps its own."""
        if len(self._data) > self._expected.max_bytes // _COST_OF_SPACES:
            what = (
                f"Part the columns by tabs. With spaces they may take a {_COST_OF_SPACES}th of {{}}"
            )
            message = past_limit(what, "max_inflated_bytes", self._expected.max_bytes)
            raise Unreadable("too_large", message)
        texts = pc.ascii_ltrim_whitespace(lines_of(self._data))
        texts = texts if self._width == 2 else pc.ascii_rtrim_whitespace(texts)
        rows = pc.ascii_split_whitespace(texts, max_splits=self._width - (self._width == 2))
        is_wide, is_filled = lengths_of(rows) > self._width, ~matching(texts, r"^[,;\s\pZ]*$")
        for row in np.flatnonzero(is_wide):
            text = texts[row].as_py()
            self._report(text, len(text.split()), self.line_numbers[row], findings)
        rows = rows.filter(is_filled & ~is_wide)
        rows = pc.list_slice(rows, 0, self._width, return_fixed_size_list=True)
        columns = {str(at): pc.list_element(rows, at).fill_null("") for at in self._kept}
        return pa.table(columns), np.flatnonzero(is_filled & ~is_wide) + self._header_line + 1

    def by_delimiter(
        self, is_csv: bool, is_plain: bool, findings: Findings
    ) -> tuple[pa.Table, Positions]:
        """Read quoted cells where all quotes are well formed, and otherwise cell by cell."""
        may_quote = b'"' in self._data and not is_plain and (is_csv or self._shows_quoting())
        ends = f"{self._delimiter}\n"
        cell = f'{_QUOTED} *|(?:[^"{ends}][^{ends}]*)?'
        is_quoted = may_quote and self._has(rf"\A(?:(?:{cell})[{ends}])*(?:{cell})\z")
        rows = self._split(is_quoted)
        if is_quoted and not is_csv and not self._expected.is_verbatim:
            # As in GLUE, a quote that opens one cell may close in another by chance.
            bare = self._split(is_quoted=False)
            if len(bare.even) > len(rows.even) and len(bare.ragged) <= len(rows.ragged):
                rows, is_quoted = bare, False
        table, lines = self._evened(rows, may_quote, findings)
        if may_quote and not is_quoted and is_csv:
            self._refuse_open_quotes(table, lines)
        is_padded = is_quoted and b" " in self._data and self._has(rf'(?:\A|[{ends}]) +"')
        if is_padded or (may_quote and not is_quoted):
            pattern = f"^ {'+' if is_quoted else '*'}{_QUOTED} *$"
            table = pa.table({n: _unquoted(table[n], pattern) for n in table.column_names})
        if any(map(_may_be_blank, table[0].chunks)):
            is_text = self._width == 1 and (
                is_quoted or (self._expected.takes_any_text and not is_csv)
            )
            marks = "" if is_text else ",;"
            # The only empty cell of a lone column is "", since pyarrow skips empty lines.
            blank = rf"^[{marks}\s\v\pZ]{'+' if self._width == 1 else '*'}$"
            others = [matching(column, r"^[\s\v\pZ]*$") for column in table.columns[1:]]
            is_kept = ~np.logical_and.reduce([matching(table[0], blank), *others])
            table, lines = table.filter(is_kept), lines[is_kept]
        return table, lines

    def _has(self, pattern: str) -> bool:
        """Search with Arrow's patterns, which take linear time and let other threads run."""
        offsets = pa.py_buffer(np.array([0, len(self._data)], np.int32))
        whole = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(self._data)])
        return bool(matching(whole, pattern)[0])

    def _shows_quoting(self) -> bool:
        """Tell a program's quotes from a generated text's own, where every character counts."""
        if not self._expected.is_verbatim:
            return True
        ends, lines = f"[{self._delimiter}\n]", self._data.rstrip().count(b"\n")
        needed = rf'(?:\A|{ends})"[^"]*(?:""|{ends})'
        cell = rf'{_QUOTED}|[^"{self._delimiter}\n]*'
        # R quotes every text, whatever it holds.
        is_everywhere = max(map(self._data.count, (b'"\n', b'\n"'))) >= lines > 1
        return is_everywhere or (
            self._has(needed) and self._has(rf"\A(?:(?:{cell}){ends})*(?:{cell})\z")
        )

    def _split(self, is_quoted: bool) -> _Rows:
        expected, kept = self._expected, list(map(str, self._kept))
        ragged: list[csv.InvalidRow] = []

        def set_aside(row: csv.InvalidRow) -> str:
            ragged.append(row)
            is_too_wide = row.actual_columns > expected.max_columns
            return "error" if is_too_wide or len(ragged) > expected.max_records else "skip"

        try:
            table = csv.read_csv(
                pa.BufferReader(self._data or b"\n"),
                csv.ReadOptions(
                    column_names=list(map(str, range(self._width))),
                    block_size=min(4 * max(expected.max_row_bytes, MIB), 256 * MIB),
                    use_threads=False,
                ),
                csv.ParseOptions(
                    delimiter=self._delimiter,
                    quote_char='"' if is_quoted else False,
                    newlines_in_values=is_quoted,
                    invalid_row_handler=set_aside,
                ),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(kept, pa.string()),
                    include_columns=kept,
                    check_utf8=False,
                    null_values=list(expected.missing_values),
                    strings_can_be_null=bool(expected.missing_values),
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid:
            if ragged and ragged[-1].actual_columns > expected.max_columns:
                at = self._data.find(ragged[-1].text[:_JUDGED_BYTES].encode())
                line = self._header_line + self._data.count(b"\n", 0, max(at, 0)) + 1
                raise expected.too_many_columns(line) from None
            if len(ragged) <= expected.max_records:
                raise expected.row_too_long(self._header_line + 1) from None
            raise expected.too_many_rows() from None
        if expected.missing_values:
            table = pa.table({name: table[name].fill_null("") for name in kept})
        return _Rows(table, ragged)

    def _evened(
        self, rows: _Rows, may_quote: bool, findings: Findings
    ) -> tuple[pa.Table, Positions]:
        """Return every row with its line. Editors trim empty last cells; spreadsheets add some."""
        table, ragged = rows
        if len(table) == len(self.line_numbers):
            return table, self.line_numbers
        is_even = np.ones(len(table) + len(ragged), np.bool_)
        is_even[[row.number - 1 for row in ragged]] = False
        lines, others = self._lines(rows, is_even), {}
        for row in ragged:
            own = row.text.split(self._delimiter)
            own = cells_of(row.text, self._delimiter) if may_quote and '"' in row.text else own
            if "".join(own[self._width :]).strip() or self._width - len(own) > _MOST_MISSING_CELLS:
                self._report(row.text, len(own), lines[row.number - 1], findings)
            else:
                others[row.number - 1] = own + [""] * (self._width - len(own))
        more = {str(at): [own[at] for own in others.values()] for at in self._kept}
        places = np.concatenate([np.flatnonzero(is_even), np.array(list(others), np.intp)])
        order = np.argsort(places, kind="stable")
        whole = pa.concat_tables([table, pa.table(more, schema=table.schema)])
        return whole.take(order), lines[places[order]]

    def _report(self, text: str, cells: int, line: int, findings: Findings) -> None:
        advice = likely_cause(text) or " Put quotes around a cell that holds the delimiter."
        sizes = f"{cells:,} cells, and the table has {self._width:,} columns"
        findings.problems.add("bad_row", line, f"This row has {sizes}.{advice}")

    def _refuse_open_quotes(self, table: pa.Table, lines: Positions) -> None:
        is_open = np.logical_or.reduce([matching(each, '^ *"[^"]*$') for each in table.columns])
        if is_open.any():
            message = 'A quote opens here and never closes. Close it, and write one in it as "".'
            raise Unreadable("bad_row", message, lines[is_open.argmax()])

    def _line_ends(self) -> Iterator[Mask]:
        """Yield a MiB at a time, so that no mask is as large as the file."""
        octets = np.frombuffer(self._data, np.uint8)
        return (octets[at : at + MIB] == ord("\n") for at in range(0, len(octets), MIB))

    def _lines(self, rows: _Rows, is_even: Mask) -> Positions:
        """Return each row's line. Rows skip empty lines, and a quoted cell may span several."""
        ends = [np.flatnonzero(each) + at * MIB for at, each in enumerate(self._line_ends())]
        sizes = np.diff(np.concatenate([*ends, [len(self._data)]]), prepend=-1)
        filled = np.flatnonzero(sizes > 1) + self._header_line + 1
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


def _unquoted(texts: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    inner = pc.utf8_slice_codeunits(pc.utf8_trim(texts, " "), 1, -1)
    return pc.if_else(matching(texts, pattern), pc.replace_substring(inner, '""', '"'), texts)


def _may_be_blank(texts: pa.StringArray) -> bool:
    """Tell whether any text may be blank, by its first byte alone.

    This costs a tenth of a search for blank rows.
    """
    if not len(texts):
        return False
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    if (edges[1:] == edges[:-1]).any():
        return True
    firsts = np.frombuffer(data, np.uint8).take(edges[:-1]).tobytes()
    return any(blank in firsts for blank in _BLANKS)
