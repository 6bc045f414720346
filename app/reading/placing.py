"""One task's predictions, each in its row's place, or every reason why not."""

import numpy as np
import pyarrow as pa

from ..core.cells import Cells
from ..core.findings import Findings, Unreadable
from ..core.id_indexes import NOT_AN_INTEGER, NOWHERE, integer_ids
from ..core.numerals import LARGEST_INTEGER
from ..core.read_as import ReadAs
from ..core.rows import Answers, Ids, Positions, Rows, placed, repeated
from ..core.settings import Limits
from ..core.table import SENTENCE_IDS, Column, Table, column_label
from ..core.text import counted, listed, quoted
from ..kinds.contract import Task
from ..kinds.lists import lengths_of
from .columns import ColumnFinder
from .expectation import TaskExpectation
from .formats.any_file import read_table
from .formats.plain_lines import with_blank_lines
from .gathering import complete_rows, gathered
from .ids import repeats, rounding_hint
from .read_as import read_as
from .row_finder import Located, finder_for
from .sources import Source

_SAMPLE_IDS = 5


class TaskReader:
    def __init__(self, task: Task, rows: Rows, label_order: str | None, limits: Limits) -> None:
        self.task, self.rows, self.finder = task, rows, finder_for(task, rows)
        self.expected = TaskExpectation(task, label_order, limits, rows)

    def read(self, source: Source, findings: Findings) -> tuple[Answers, ReadAs] | None:
        if not len(table := read_table(source, self.expected, findings)):
            return None
        table = gathered(table, self.expected, findings)
        finder = ColumnFinder(table, self.expected)
        finder.doubt_the_gold(columns := finder.find(), findings)
        if not len(whole := complete_rows(table, columns, self.expected, findings)):
            return None
        if columns.id is None:
            whole, places = self._by_position(whole, findings)
        else:
            located = self.finder.locate(whole[columns.id])
            places = self._one_reading(whole, columns.id, located)
            if not located.found == len(whole) == len(self.rows.ids):
                self._check_ids(whole, whole[columns.id], places, findings)
        answers = self.expected.parser.answers(whole[columns.answer], whole.lines, findings)
        if self.rows.lengths is not None and not findings.lost_rows:
            self._check_lengths(lengths_of(answers), places, whole.lines, findings)
        if places is None or findings.refused:
            return None
        if not (is_asked := places != NOWHERE).all():
            answers, places = answers.filter(is_asked), places[is_asked]
        first = self.task.taken(answers[:3])
        shown = read_as(source, whole, columns, self.task, self.rows.ids[places[:3]], first)
        if len(places) == len(self.rows.ids):
            is_in_order = (places[1:] > places[:-1]).all()
            return answers if is_in_order else placed(answers, places, answers), shown
        if self.task.conventions.takes_other_ids:
            unanswered = pa.array([[]] * len(self.rows.ids), answers.type)
        else:
            unanswered = self.task.sample(self.rows)  # These rows were dropped, and never count.
        if unanswered.type != answers.type:
            unanswered = repeated(answers[:1], self.rows)
        return placed(answers, places, unanswered), shown

    def _check_lengths(
        self, tags: Positions, at: Positions | None, lines: Positions, findings: Findings
    ) -> None:
        """Hold each sentence to its number of tokens. Without `at`, their count is wrong."""
        rows, places = self.rows, np.arange(len(tags)) if at is None else at
        assert rows.lengths is not None
        tokens = rows.lengths[places.clip(0, len(rows.ids) - 1)]
        faulty = np.flatnonzero((places >= 0) & (places < len(rows.ids)) & (tags != tokens))

        def message(row: int) -> str:
            which = f"with the id {rows.ids[places[row]]}" if rows.id_name else places[row] + 1
            sizes = f"{counted(tags[row], 'tag')} and {counted(tokens[row], 'token')}"
            if at is None:
                return f"Sentence {which} has {sizes}, and is the first that does not fit."
            is_cut = tags[row] < tokens[row]
            cause = "even where the input was cut short" if is_cut else "not to each subword"
            return f"Sentence {which} has {sizes}. Give a tag to each token, {cause}."

        if at is not None:
            findings.problems.add_rows("wrong_length", faulty, lines, message)
        elif rows.ids.dtype != object:
            findings.problems.add_rows("missing_ids", faulty[:1], lines, message)

    def _one_reading(self, table: Table, name: Column, located: Located) -> Positions:
        """Refuse a column that could hold the ids or the label file's row numbers."""
        if located.as_row_numbers is None:
            return located.places
        if self.rows.id_name is None:  # the ids are those of a CoNLL file's comments
            return located.places if name == SENTENCE_IDS else located.as_row_numbers
        is_mapping = table.is_one_object and name == "id"
        is_in_order = self.finder.are_in_file_order(located.places)
        if is_mapping or is_in_order or self.finder.is_own_name(name):
            return located.places
        message = (
            f"The numbers in {column_label(name)} could be ids or row numbers. Write each row's "
            f"own id in a column named {quoted(self.rows.id_name)}."
        )
        raise Unreadable("ambiguous_column", message)

    def _check_ids(self, table: Table, cells: Cells, places: Positions, findings: Findings) -> None:
        lines = table.lines
        known, unknown = np.flatnonzero(places != NOWHERE), np.flatnonzero(places == NOWHERE)
        again, first = (known[each] for each in repeats(places[known]))

        def twice(at: int) -> str:
            return (
                f"The id {quoted(cells[again[at]])} is on line {lines[first[at]]} and again on "
                f"line {lines[again[at]]}. Write each example's own id once, not its place "
                "in a batch."
            )

        findings.problems.add_rows("duplicate_id", range(len(again)), lines[again], twice)
        is_missing = self.rows.required
        is_missing[places[known]] = False
        missing = self.rows.ids[is_missing]
        shift = self._shift_hint(cells) if len(missing) else ""
        if self.task.conventions.takes_other_ids and len(known) and not shift:
            self._warn_of_ids(cells.take(unknown), lines[unknown], missing, findings)
            return
        hint = shift or self._split_hint(len(cells))
        if not table.has_header and self.expected.fits_in_order(len(table)) and not hint:
            hint = " If each line is one answer, add the header prediction above them."
        if len(unknown):
            shown = [cells[row] for row in unknown[: _SAMPLE_IDS + 1]]
            message = (
                f"{self.task.name} does not have {counted(len(unknown), 'id')} of this file: "
                f"{listed(map(quoted, shown), most=_SAMPLE_IDS)}. {self.expected.own_ids}"
                f"{rounding_hint(shown[0]) or hint}"
            )
            # Where other ids are taken, the start of a large file may have no other.
            code = "missing_ids" if self.task.conventions.takes_other_ids else "unknown_ids"
            findings.problems.add(code, lines[unknown[0]], message)
        if len(missing) and not findings.lost_rows:
            message = (
                f"No prediction for {counted(len(missing), 'id')} of {len(self.rows.ids):,}: "
                f"{listed(missing, most=_SAMPLE_IDS)}. Write one row for each id.{hint}"
            )
            findings.problems.add("missing_ids", None, message)

    def _warn_of_ids(
        self, others: Cells, lines: Positions, missing: Ids, findings: Findings
    ) -> None:
        unit = self.task.conventions.unit
        if len(others):
            shown = listed(map(quoted, others.sample), most=_SAMPLE_IDS)
            message = f"A {unit} without labels is skipped. Here {len(others):,}: {shown}."
            findings.warnings.add("unknown_ids", lines[0], message)
        if len(missing):
            message = (
                f"A {unit} without a prediction scores 0. Here {len(missing):,} of "
                f"{len(self.rows.ids):,}: {listed(missing, most=_SAMPLE_IDS)}."
            )
            findings.warnings.add("missing_ids", None, message)

    def _by_position(self, table: Table, findings: Findings) -> tuple[Table, Positions | None]:
        fits, count = self.finder.fits, len(table)
        order = self.finder.in_order
        if table.is_in_id_order and not self.finder.is_reordered:
            order = np.arange(len(self.rows.ids))
        places = None
        is_lone = len(table.names) == 1 and table.answers is None and not table.is_own_layout
        may_be_blank = is_lone and self.expected.is_valid("")
        # Only the count can show a blank line to be an empty answer.
        if may_be_blank and not fits(count) and fits(table.last_line - table.header_line):
            count = len(table := with_blank_lines(table))
        if order is None:
            cause = f"the ids of {self.task.name} do not follow from the order of rows"
            if self.finder.is_reordered:
                cause = f"the labels of {self.task.name} are not in the order of their ids"
            advice = "Add a column named id"
            if table.is_in_id_order:
                advice = "Give each answer its id, in a mapping or a data frame"
            message = f"The answers have no ids, and {cause}. {advice}. {self.expected.own_ids}"
            findings.problems.add("missing_ids", None, message)
        elif fits(count):
            places = order if count == len(order) else order[self.rows.required[order]]
            if self.expected.has_ids and not (table.is_in_id_order or table.is_own_layout):
                message = (
                    "No column is named index, idx or id, so rows were matched by their order."
                )
                findings.warnings.add("by_position", None, message)
        elif not findings.lost_rows:
            self._report_count(table, findings)
        return table, places

    def _report_count(self, table: Table, findings: Findings) -> None:
        count, needed = len(table), int(self.rows.required.sum())
        message = (
            f"The file has {counted(count, 'row')} and no ids, and {self.task.name} has "
            f"{needed:,}. Write one row for each example, in order.{self._split_hint(count)}"
        )
        if table.is_own_layout:
            unit = "line" if table.last_line else self.task.conventions.unit
            advice = (
                "with no line break inside" if table.last_line else "with a blank line after it"
            )
            message = (
                f"The file has {counted(count, unit)}, and {self.task.name} has {needed:,}. "
                f"Write one {unit} for each example, in order and {advice}."
            ) + self._split_hint(count)
        if table.header_line and count == needed - 1:
            message += f" Line {table.header_line} was taken for a header."
        elif table.last_line and not table.header_line and count == needed + 1:
            message += " If the first line is a header, change it to prediction."
        findings.problems.add("missing_ids" if count < needed else "unknown_ids", None, message)

    def _shift_hint(self, cells: Cells) -> str:
        """Say so if the file has every id once they are all moved by the same amount."""
        own, found = self.rows.ids, np.sort(integer_ids(cells))
        if own.dtype == object or found[0] == NOT_AN_INTEGER:
            return ""
        shifts = [int(found[0]) - int(own[0])] if len(found) == len(own) else []
        for shift in [*shifts, 1, -1] if self.task.conventions.takes_other_ids else shifts:
            if shift and abs(shift) < LARGEST_INTEGER and np.isin(own, found - shift).all():
                return f" It seems every id is {abs(shift):,} too {'high' if shift > 0 else 'low'}."
        return ""

    def _split_hint(self, count: int) -> str:
        for split, size in self.task.sizes.items():
            if size == count != len(self.rows.ids) and split != self.rows.split:
                return (
                    f" {count:,} rows is the size of the {split} split, and this is scored on the "
                    f"{self.rows.split} split. Predict that split's {len(self.rows.ids):,} rows "
                    "instead."
                )
        return ""
