"""The tolerant reader: one task's predictions from any accepted form, or every reason why not."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from ..scoring.rows import Answers, Ids, Positions, Rows
from ..scoring.spec import TaskSpec
from ..settings import Limits
from ..text import counted, listed, quoted
from .batches import Batch, TableBatch
from .cells import cell_text
from .columns import Columns, choose_columns, complete_rows
from .decoding import find_encoding, text_blocks
from .expectation import Expectation
from .files import Source
from .findings import EXAMPLES, Findings, Unreadable
from .ids import NOT_AN_INTEGER, NOWHERE, IdIndex, repeats
from .records import read_batches
from .values import values_of

_SPARE_ROWS = 10_000
_SAMPLE_IDS = 5


class TaskReader:
    def __init__(self, task: TaskSpec, rows: Rows, label_order: str | None, limits: Limits) -> None:
        self.task, self.rows = task, rows
        self.index = IdIndex(rows.ids)
        self.expected = Expectation(
            task,
            values_of(task, label_order, for_labels=False),
            for_labels=False,
            could_be_id=self.index.has,
            # Enough to count another split, or a file written twice, and say so.
            max_rows=max([2 * len(rows.ids), *task.sizes.values()]) + _SPARE_ROWS,
            max_row_bytes=limits.max_row_bytes,
            max_json_depth=limits.max_json_depth,
        )

    def read(self, source: Source, findings: Findings) -> Answers | None:
        batches = read_batches(source, self.expected, findings)
        if (first := next(batches, None)) is None:
            return None
        columns = choose_columns(first, self.expected, findings)
        complete = (
            complete_rows(batch, columns, self.expected, findings)
            for batch in chain([first], batches)
        )
        filled = (batch for batch in complete if batch.rows)
        if columns.id is None:
            placed = self._by_position(source, filled, columns, findings)
        else:
            placed = self._by_id(filled, columns, findings)
        if placed is None or findings.refused:
            return None
        values = self.expected.values
        answers = np.full(len(self.rows.ids), values.placeholder, values.dtype)
        answers[placed[0]] = placed[1]
        return answers

    def _by_id(
        self, batches: Iterable[Batch], columns: Columns, findings: Findings
    ) -> tuple[Positions, Answers] | None:
        assert columns.id is not None
        parts = []
        strangers: list[str] = []
        try:
            for batch in batches:
                cells = batch.column(columns.id)
                ids = self.index.parse(cells)
                places = self.index.locate(ids)
                unknown = np.flatnonzero(places == NOWHERE)[: _SAMPLE_IDS + 1 - len(strangers)]
                strangers += [quoted(cell_text(cells[each])) for each in unknown]
                values = self.expected.values.convert(
                    batch.column(columns.value), batch.lines, findings
                )
                numbers = ids if self.index.is_integer else places
                parts.append((places, values, numbers, _as_array(batch.lines)))
        except Unreadable:
            if parts:
                places, _, _, lines = map(np.concatenate, zip(*parts, strict=True))
                self._report_repeats(places, lines, findings)
            raise
        if not parts:
            return None
        places, values, numbers, lines = map(np.concatenate, zip(*parts, strict=True))
        times = np.bincount(places[places != NOWHERE], minlength=len(self.rows.ids))
        if times.max() > 1:
            self._report_repeats(places, lines, findings)
        missing = self.rows.ids[(times == 0) & self.rows.scored]
        hint = self._hint(len(places), numbers) if strangers or len(missing) else ""
        if strangers:
            message = (
                f"{self.task.name} does not have {counted(int((places == NOWHERE).sum()), 'id')} "
                f"of this file: {listed(strangers, most=_SAMPLE_IDS)}. {self._own_ids()}{hint}"
            )
            findings.problems.add("unknown_ids", lines[places.argmin()], message)
        if len(missing) and not findings.lost_rows:
            message = (
                f"No prediction for {counted(len(missing), 'id')} of {len(self.rows.ids):,}: "
                f"{listed(missing, most=_SAMPLE_IDS)}. Write one row for each id.{hint}"
            )
            findings.problems.add("missing_ids", None, message)
        if columns.id_is_assumed and (np.diff(places) == 1).all():
            self._warn_of_position(findings)
        elif columns.id_is_assumed:
            name = f"The column {quoted(columns.id)}" if columns.id else "The unnamed column"
            findings.warnings.add("column_assumed", None, f"{name} was taken for the ids.")
        return places, values

    def _report_repeats(self, places: Positions, lines: Positions, findings: Findings) -> None:
        places, lines = places[places != NOWHERE], lines[places != NOWHERE]
        again, first = repeats(places)
        for shown, (later, earlier) in enumerate(zip(again[:EXAMPLES], first, strict=False), 1):
            message = (
                f"The id {quoted(self.rows.ids[places[later]])} is on line {lines[earlier]} and "
                f"again on line {lines[later]}. Write each example's own id once, not its place "
                "in a batch."
            )
            count = len(again) - EXAMPLES + 1 if shown == EXAMPLES else 1
            findings.problems.add("duplicate_id", lines[later], message, count)

    def _by_position(
        self, source: Source, batches: Iterator[Batch], columns: Columns, findings: Findings
    ) -> tuple[Positions, Answers] | None:
        if (first := next(batches, None)) is None:
            return None
        opening = first.column(columns.value, 1)
        is_lone = isinstance(first, TableBatch) and len(first.names) == 1
        header_line = first.header_line if isinstance(first, TableBatch) else 0
        # Only the count can show these to be a header: any text, or the 0 that pandas writes.
        is_doubtful = is_lone and not header_line and (self.task.kind == "text" or opening == ["0"])
        convert = self.expected.values.convert
        parts, line_parts, has_integers = [], [], False
        for batch in chain([first], batches):
            skipped = int(is_doubtful and batch is first)
            cells, lines = batch.column(columns.value)[skipped:], batch.lines[skipped:]
            if is_doubtful and self.task.kind != "text":
                has_integers = has_integers or any(map(str.isdigit, cells))
            parts.append(convert(cells, lines, findings))
            line_parts.append(_as_array(lines))
        count = sum(map(len, parts)) + is_doubtful
        has_spare_row = self._places_for(count) is None and self._places_for(count - 1) is not None
        if is_doubtful and has_spare_row and not has_integers:
            count -= 1
            message = f"{quoted(opening[0])} was taken for a header."
            findings.warnings.add("header_assumed", first.lines[0], message)
        elif is_doubtful:
            parts.insert(0, convert(opening, first.lines[:1], findings))
            line_parts.insert(0, _as_array(first.lines[:1]))
        places = self._places_for(count)
        if places is None and is_lone and self.task.kind == "text":
            # A blank line is an empty answer if that, and only that, makes the count right.
            spread = self._places_for(_line_count(source) - header_line)
            if spread is not None:
                places = spread[np.concatenate(line_parts) - header_line - 1]
        if self.task.ids == "column" and not self.index.is_consecutive:
            message = (
                f"The file has no id column, and the ids of {self.task.name} do not follow from "
                f"the order of rows. Add a column named id. {self._own_ids()}"
            )
            findings.problems.add("missing_ids", None, message)
        elif places is None and not findings.lost_rows:
            self._report_count(count, header_line, findings)
        elif self.task.ids == "column":
            self._warn_of_position(findings)
        return None if places is None else (places, np.concatenate(parts))

    def _places_for(self, count: int) -> Positions | None:
        if count == len(self.rows.ids):
            return np.arange(count)
        scored = np.flatnonzero(self.rows.scored)
        return scored if count == len(scored) else None

    def _report_count(self, count: int, header_line: int, findings: Findings) -> None:
        needed = int(self.rows.scored.sum())
        message = (
            f"The file has {counted(count, 'row')} and no ids, and {self.task.name} has "
            f"{needed:,}. Write one row for each example, in order.{self._hint(count, None)}"
        )
        if header_line and count == needed - 1:
            message += f" Line {header_line} was taken for a header."
        elif not header_line and count == needed + 1:
            message += " If the first line is a header, change it to prediction."
        findings.problems.add("missing_ids" if count < needed else "unknown_ids", None, message)

    def _warn_of_position(self, findings: Findings) -> None:
        message = "No column is named index, idx or id, so rows were matched by their order."
        findings.warnings.add("by_position", None, message)

    def _own_ids(self) -> str:
        ids = self.rows.ids
        if self.index.is_consecutive:
            return f"Its ids run from {ids[0]} to {ids[-1]}."
        return f"Its ids are {listed(ids, most=3)}, as in the sample submission."

    def _hint(self, count: int, found: Ids | None) -> str:
        own = self.rows.ids
        is_comparable = found is not None and self.index.is_integer and count == len(own)
        if found is not None and is_comparable and found.min() != NOT_AN_INTEGER:
            shifts = np.sort(found) - own
            if (shifts == shifts[0]).all():
                shift = int(found.min()) - int(own[0])
                return f" It seems every id is {abs(shift):,} too {'high' if shift > 0 else 'low'}."
        for split, size in self.task.sizes.items():
            if size == count != len(own) and split != self.rows.split:
                return (
                    f" {count:,} rows is the size of the {split} split, and this is scored on "
                    f"the {self.rows.split} split. Predict that split's {len(own):,} rows instead."
                )
        return ""


def _as_array(lines: Sequence[int]) -> Positions:
    if isinstance(lines, range):
        return np.arange(lines.start, lines.stop)
    return np.fromiter(lines, np.intp, len(lines))


def _line_count(source: Source) -> int:
    count, last = 0, "\n"
    for block in filter(None, text_blocks(source, find_encoding(source))):
        count, last = count + block.count("\n"), block[-1]
    return count + (last != "\n")
