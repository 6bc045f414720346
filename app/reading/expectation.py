"""What the reader knows of a file before it opens it."""

import sys
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Self

from ..core.cells import Cells
from ..core.findings import Unreadable, past_limit
from ..core.rows import Rows
from ..core.settings import Limits
from ..core.table import Column
from ..core.text import clean, column_key, listed
from ..kinds.column_names import LABEL_KEYS, PREDICTION_KEYS
from ..kinds.contract import Task
from ..kinds.nested_json import Record, nested_rows
from ..kinds.parser import Parser
from ..kinds.replies.keys import ReplyKeys
from ..spec.writing import first_lines
from .row_finder import RowFinder, finder_for

MAX_UPLOADED_LABEL_ROWS = 5_000_000
_SPARE_ROWS = 10_000


class Expectation:
    """What a reader expects of a sheet with these headers, such as a roster. It has no limits."""

    noun = "row"
    good_line = ""
    parser: Parser | None = None
    for_labels = is_limited = keeps_json = scores_free_text = False
    takes_any_text = is_verbatim = False
    takes_replies = False
    """If so, a tool's log gives what the model wrote, and not what the tool took from it."""
    samples = 1
    """How many answers each row has."""
    may_lack_answers = False
    """Set for a file of which only the inputs are read."""
    has_ids = True
    missing_values: tuple[str, ...] = ()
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
        """Return a copy with the limits of an uploaded label file, whose rows may be long."""
        if limits is None:
            return self
        limited = copy(self)
        limited.max_bytes, limited.max_columns = limits.max_inflated_bytes, limits.max_columns
        limited.max_rows = MAX_UPLOADED_LABEL_ROWS
        return limited

    @property
    def max_records(self) -> int:
        """Return how many records a file may have before a kind gathers those of each row."""
        return self.max_rows

    def heads_answers(self, name: object) -> bool:
        return self.parser is not None and self.parser.heads_answers(str(name))

    def is_valid(self, text: str) -> bool:
        return self.parser is not None and self.parser.is_valid(text)

    def could_be_id(self, text: str) -> bool:
        return len(text.split()) == 1

    def are_ids(self, cells: Cells) -> bool:
        """Tell whether nearly all the cells are ids, and each a different one."""
        return True

    def fits_in_order(self, count: int) -> bool:
        """Tell whether this many rows without ids could be the whole file."""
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
    """What a reader expects of a task's labels or, given limits, of its predictions.

    For predictions, the task's rows may be given too.
    """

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
        self.own_id_key = column_key(rows.id_name) if rows and rows.id_name else None
        id_columns = [task.id_column, self.own_id_key, *task.conventions.id_column_names]
        keys = (column_key(key) for key in id_columns if isinstance(key, str))
        self.id_column_names = [key for key in keys if limits or key not in self.ignored_keys]
        self.prediction_keys = (*PREDICTION_KEYS, *task.conventions.prediction_names)
        own = [task.label_column, *task.conventions.answer_names, *task.conventions.label_names]
        own += [task.download.label_column, *LABEL_KEYS] if self.for_labels else LABEL_KEYS[1:]
        self.label_keys = {column_key(key) for key in own if isinstance(key, str)}
        texts = [name for name in task.text_columns if isinstance(name, str)]
        answers = {*self.prediction_keys, *self.label_keys}
        id_names = (*task.conventions.id_column_names, *self.id_column_names)
        super().__init__([*id_names, *answers, *texts])
        self._rows, self._nested_rows = rows, nested_rows.dispatch(type(task))
        # No known class or number confirms a guess at the encoding of such answers.
        self.scores_free_text = not self.parser.vocabulary and self.parser.is_attempt("é")
        self.group_keys = {key for keys in task.conventions.group_names.values() for key in keys}
        others = ["usage", *task.tags, *task.candidate_columns, *self.group_keys]
        others += [str(name) for names in task.download.other_text_columns for name in names]
        others += [*task.context_columns, *(n for s in task.marked_spans for n in s.columns)]
        self.wanted_keys |= set(map(column_key, others))
        inputs = [*others, *texts, *(rows.input_names if rows else self.ignored_keys)]
        self.input_keys = set(map(column_key, inputs)) - answers
        if limits and isinstance(task, ReplyKeys):
            self.samples, self.takes_replies = task.answers_per_row, task.cuts_replies
        if limits:
            self.is_limited = True
            self.max_row_bytes, self.max_bytes = limits.max_row_bytes, limits.max_inflated_bytes
            self.max_json_depth, self.max_columns = limits.max_json_depth, limits.max_columns
        self.takes_any_text, self.is_verbatim = self.parser.takes_any_text, self.parser.is_verbatim
        self.keeps_json, self.missing_values = self.parser.keeps_json, self.parser.missing_values
        self.values_per_row = task.conventions.values_per_row
        if rows:
            self.row_counts = len(rows.ids), int(rows.required.sum())
            # Enough to count another split, or a file written twice, and say so.
            self.max_rows = max([2 * len(rows.ids), *task.sizes.values()]) + _SPARE_ROWS
            self.max_rows *= self.samples

    @property
    def max_records(self) -> int:
        return self.max_rows * (self.values_per_row if self.task.conventions.takes_other_ids else 1)

    @cached_property
    def good_line(self) -> str:  # type: ignore[override]
        return f"A good line for {self.task.name} is {clean(first_lines(self.task, nested=True))}"

    @property
    def own_ids(self) -> str:
        """Return a sentence on the task's ids, where they are known."""
        if self._rows is None:
            return ""
        ids = self._rows.ids
        if ids.dtype != object and int(ids[-1]) - int(ids[0]) == len(ids) - 1:
            return f"Its ids run from {ids[0]} to {ids[-1]}."
        return f"Its ids are {listed(ids, most=3)}, as in the sample submission."

    def fits_in_order(self, count: int) -> bool:
        return self.finder is None or (self.finder.in_order is not None and self.finder.fits(count))

    def could_be_id(self, text: str) -> bool:
        return self.finder.has(text) if self.finder else super().could_be_id(text)

    def are_ids(self, cells: Cells) -> bool:
        return self.finder is None or self.finder.locate(cells).found > 0.9 * len(cells)

    def flatten(self, record: Record) -> list[Record] | None:
        return self._nested_rows(self.task, record, in_full=self.for_labels)
