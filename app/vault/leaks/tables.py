"""The tables that a text may be. No one task settles the doubts, so each reading is tried."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.cells import Cells
from ...core.findings import Findings
from ...core.rows import Labels, matching
from ...core.table import Column, Table
from ...kinds.column_names import LABEL_KEYS
from ...kinds.contract import Task
from ...kinds.lists import as_lists, lines_of
from ...kinds.nested_json import Record, nested_rows
from ...reading.expectation import Expectation
from ...reading.formats.any_file import table_of
from .budget import EXCERPT_BYTES
from .excerpts import JSON, MOST_JSON_VALUES

_TOKEN_COLUMNS = 3  # from the end


class TableReader(Expectation):
    """A reader that knows all the tasks' column names, so that a text is parsed only once."""

    max_rows, max_columns = MOST_JSON_VALUES, 20_000
    max_row_bytes, max_bytes = EXCERPT_BYTES // 8, 16 * EXCERPT_BYTES

    def __init__(self, hidden: Sequence[tuple[Task, Labels]]) -> None:
        names: list[Column | None] = [*LABEL_KEYS, "split", "target"]
        for task, labels in hidden:
            names += [
                *task.conventions.id_column_names,
                *task.conventions.label_names,
                task.id_column,
                task.label_column,
            ]
            names.append(labels.rows.id_name)
        super().__init__(name for name in names if isinstance(name, str))
        self._parsers = [task.parser(None, for_labels=True) for task, _ in hidden]
        self._tasks = list({type(task): task for task, _ in hidden}.values())
        self._has_tokens = any(labels.rows.lengths is not None for _, labels in hidden)

    def heads_answers(self, name: object) -> bool:
        return any(parser.heads_answers(str(name)) for parser in self._parsers)

    def flatten(self, record: Record) -> list[Record] | None:
        for task in self._tasks:
            if (rows := nested_rows(task, record, in_full=False)) is not None:
                return rows
        return None

    def tables(self, text: bytes, name: str) -> Iterator[tuple[Table, Sequence[int]]]:
        """Yield each table that the text may be, with the places of the tasks that it may fit."""
        everyone, table = range(len(self._parsers)), self._table(text, name)
        if table:
            yield table, everyone
        is_document = bool(table and not table.last_line)
        for position, parser in enumerate(self._parsers):
            # A kind has its own layouts, and answers that are spread over columns or rows.
            with suppress(Exception):
                own = None if is_document else parser.read_text(text, Findings(""))
                if own is not None:
                    yield own if own.answers else parser.gather(own, Findings("")), [position]
            with suppress(Exception):
                if table and (gathered := parser.gather(table, Findings(""))) is not table:
                    yield gathered, [position]
        if is_document:
            return
        lines = pc.utf8_trim_whitespace(lines_of(text.rstrip()))
        yield _of_columns([lines]), everyone
        if b" " in text[:100] or b"|" in text[:100]:  # which the reader takes for no delimiter
            first = pc.extract_regex(lines, r"^(?P<id>[^\s|]*)[\s|]*(?P<rest>.*)").flatten()
            last = pc.extract_regex(lines, r"(?P<last>[^\s|]*)$").flatten()
            yield _of_columns([*first, *last]), everyone
        if self._has_tokens and b"\n\n" in text.translate(None, b" \t"):
            yield _sentences(lines), everyone

    def _table(self, text: bytes, name: str) -> Table | None:
        extension = ".json" if JSON.match(text) and ".json" in name else ".csv"
        with suppress(Exception):
            return table_of(text, extension, self, Findings(""))
        with suppress(Exception):  # it may have been cut inside a quoted cell
            if text.count(b'"') % 2 and extension == ".csv":
                return table_of(text + b'"\n', extension, self, Findings(""))
        return None


def _sentences(lines: pa.StringArray) -> Table:
    """Read tokens in columns, even with tags that no task knows by those names."""
    is_gap = matching(lines, "^(-DOCSTART-|$)")
    tokens = np.flatnonzero(~is_gap)
    lengths = np.unique(np.cumsum(is_gap)[tokens], return_counts=True)[1]
    patterns = (rf"(?P<tag>\S+)(?:\s+\S+){{{after}}}$" for after in range(_TOKEN_COLUMNS))
    tags = (pc.extract_regex(lines.take(tokens), each).flatten()[0] for each in patterns)
    lists = (as_lists(each.fill_null("_"), lengths) for each in tags)
    return _of_columns([pc.binary_join(each, " ") for each in lists])


def _of_columns(columns: Sequence[pa.StringArray]) -> Table:
    names: list[Column] = list(range(1, len(columns) + 1))
    return Table(names, list(map(Cells, columns)), np.arange(len(columns[0])))
