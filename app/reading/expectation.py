"""What the reader knows of a file before it opens it."""

import sys
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Self

from ..findings import Unreadable, past_limit
from ..kinds.cells import Cells
from ..kinds.column_names import LABEL_KEYS, PREDICTION_KEYS
from ..kinds.contract import Record, Task
from ..kinds.keys import Column
from ..kinds.parser import Parser
from ..kinds.rows import Rows
from ..settings import Limits
from ..spec.writing import first_lines
from ..text import clean, column_key
from .id_index import RowFinder, finder_for

MAX_UPLOADED_LABEL_ROWS = 5_000_000
_SPARE_ROWS = 10_000


class Expectation:
    """Of a sheet with these headers, such as a roster. It has no limits."""

    noun = "row"
    good_line = ""
    parser: Parser | None = None
    for_labels = is_limited = keeps_json = False
    has_ids = True
    max_rows = max_row_bytes = max_bytes = max_columns = sys.maxsize // 1024
    max_json_depth = 200
    values_per_row = 1
    row_counts: tuple[int, ...] = ()
    """How many rows a file without ids may have, where that is known."""
    lone_text: Column | None = None
    """The column of texts, where a file may hold nothing else."""

    def __init__(self, headers: Iterable[object]) -> None:
        self.header_keys = frozenset(map(column_key, headers))
        """Names that mark a line as the header."""
        self.wanted_keys = self.header_keys
        """Columns that are kept, however wide or sparse the table."""

    def within(self, limits: Limits | None) -> Self:
        """For a label file that was uploaded. Its rows may hold long texts."""
        if limits is None:
            return self
        limited = copy(self)
        limited.max_bytes, limited.max_columns = limits.max_inflated_bytes, limits.max_columns
        limited.max_rows = MAX_UPLOADED_LABEL_ROWS
        return limited

    @property
    def takes_any_text(self) -> bool:
        return self.parser is not None and self.parser.takes_any_text

    @property
    def is_verbatim(self) -> bool:
        return self.parser is not None and self.parser.is_verbatim

    @property
    def max_records(self) -> int:
        """Before a kind has gathered those of each row."""
        return self.max_rows

    def heads_answers(self, name: object) -> bool:
        return self.parser is not None and self.parser.heads_answers(str(name))

    def is_valid(self, text: str) -> bool:
        return self.parser is not None and self.parser.is_valid(text)

    def could_be_id(self, text: str) -> bool:
        return len(text.split()) == 1

    def are_ids(self, cells: Cells) -> bool:
        """Nearly all of them, and each a different one."""
        return True

    def flatten(self, record: Record) -> list[Record] | None:
        return None

    def too_many_rows(self, line: int | None = None) -> Unreadable:
        if not self.is_limited:
            message = f"An uploaded label file may have {self.max_rows:,} rows. Ask an admin."
            return Unreadable("too_large", message, line)
        message = (
            "The file has far more rows than its task has ids, so the rest was not read. "
            "Write one row for each id."
        )
        return Unreadable("unknown_ids", message, line)

    def row_too_long(self, line: int) -> Unreadable:
        what = "This row is longer than {}. Write one example on each line"
        return Unreadable("too_large", past_limit(what, "max_row_bytes", self.max_row_bytes), line)

    def too_many_columns(self, line: int | None) -> Unreadable:
        what = "This row has more than {} columns. Write only the id and the prediction"
        return Unreadable("too_large", past_limit(what, "max_columns", self.max_columns), line)


class TaskExpectation(Expectation):
    """Of a task's labels or, given limits, its predictions. Those may come with their rows."""

    parser: Parser

    def __init__(
        self,
        task: Task,
        label_order: str | None = None,
        limits: Limits | None = None,
        rows: Rows | None = None,
    ) -> None:
        self.task, self.label_order, self.for_labels = task, label_order, limits is None
        self.parser = task.parser(label_order, for_labels=self.for_labels)
        self.noun = "label" if self.for_labels else "prediction"
        self.has_ids = task.ids == "column"
        self.finder: RowFinder | None = finder_for(task, rows) if rows else None
        self.ignored_keys = set(map(column_key, task.download.ignore_columns))
        self.id_keys = [k for k in task.id_keys if k not in self.ignored_keys or limits]
        own = [task.id_column, task.label_column, *task.text_columns, *task.answer_keys]
        own += [task.download.label_column, *LABEL_KEYS] if self.for_labels else LABEL_KEYS[1:]
        own += task.label_keys
        own += [rows.id_name] if rows else []
        super().__init__([*task.id_keys, *PREDICTION_KEYS, *(n for n in own if isinstance(n, str))])
        self.group_keys = {key for keys in task.group_keys.values() for key in keys}
        others = ["usage", *task.tags, *task.candidate_columns, *self.group_keys]
        others += [str(name) for names in task.download.other_text_columns for name in names]
        others += [*task.context_columns, *(n for s in task.marked_spans for n in s.columns)]
        self.wanted_keys |= set(map(column_key, others))
        if limits:
            self.is_limited = True
            self.max_row_bytes, self.max_bytes = limits.max_row_bytes, limits.max_inflated_bytes
            self.max_json_depth, self.max_columns = limits.max_json_depth, limits.max_columns
        self.values_per_row, self.keeps_json = task.values_per_row, self.parser.keeps_json
        if rows:
            self.row_counts = len(rows.ids), int(rows.required.sum())
            # Enough to count another split, or a file written twice, and say so.
            self.max_rows = max([2 * len(rows.ids), *task.sizes.values()]) + _SPARE_ROWS

    @property
    def max_records(self) -> int:
        return self.max_rows * (self.values_per_row if self.task.takes_other_ids else 1)

    @cached_property
    def good_line(self) -> str:  # type: ignore[override]
        return f"A good line for {self.task.name} is {clean(first_lines(self.task, nested=True))}"

    def could_be_id(self, text: str) -> bool:
        return self.finder.has(text) if self.finder else super().could_be_id(text)

    def are_ids(self, cells: Cells) -> bool:
        return self.finder is None or self.finder.locate(cells).found > 0.9 * len(cells)

    def flatten(self, record: Record) -> list[Record] | None:
        return self.task.flatten(record, in_full=self.for_labels)
