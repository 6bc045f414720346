"""One task's predictions, each in its row's place, or every reason why not."""

import numpy as np

from ..findings import Findings, Unreadable
from ..kinds.cells import Cells
from ..kinds.contract import Task
from ..kinds.keys import Column
from ..kinds.rows import Answers, Ids, Positions, Rows, placed
from ..kinds.table import Table, column_label
from ..settings import Limits
from ..text import column_key, counted, listed, quoted
from .columns import complete_rows, gathered
from .expectation import TaskExpectation
from .files import Source
from .formats import read_table
from .id_index import NOWHERE, Located, finder_for
from .ids import NOT_AN_INTEGER, counts_rows, integer_ids, repeats, rounding_hint
from .plain_lines import with_blank_lines
from .prediction_columns import PredictionColumns

_SAMPLE_IDS = 5


class TaskReader:
    def __init__(self, task: Task, rows: Rows, label_order: str | None, limits: Limits) -> None:
        self.task, self.rows, self.finder = task, rows, finder_for(task, rows)
        self.expected = TaskExpectation(task, label_order, limits, rows)

    def read(self, source: Source, findings: Findings) -> Answers | None:
        if not len(table := read_table(source, self.expected, findings)):
            return None
        table = gathered(table, self.expected, findings)
        chooser = PredictionColumns(table, self.expected, findings)
        columns = chooser.choose()
        if not len(whole := complete_rows(table, columns, self.expected, findings)):
            return None
        if columns.id is None:
            whole, places = self._by_position(whole, findings)
        else:
            located = (
                chooser.locate(columns.id)
                if whole is table
                else self.finder.locate(whole[columns.id])
            )
            places = self._one_reading(whole, columns.id, located, findings)
            if not located.found == len(whole) == len(self.rows.ids):
                self._check_ids(whole[columns.id], places, whole.lines, findings)
        answers = self.expected.parser.answers(whole[columns.answer], whole.lines, findings)
        if not findings.lost_rows:
            self.task.check_fit(answers, self.rows, places, whole.lines, findings)
        if places is None or findings.refused:
            return None
        if not (is_asked := places != NOWHERE).all():
            answers, places = answers.filter(is_asked), places[is_asked]
        if len(places) == len(self.rows.ids) and (places[1:] > places[:-1]).all():
            return answers
        return placed(answers, places, self.task.missing_answers(self.rows))

    def _one_reading(
        self, table: Table, name: Column, located: Located, findings: Findings
    ) -> Positions:
        """Where the label file's ids are its row numbers shuffled, a column could mean either."""
        if located.as_row_numbers is None or self.finder.is_own_name(name):
            return located.places
        is_mapping = table.is_one_object and name == "id"
        if is_mapping or self.finder.are_in_order(located.places):
            return located.places
        own = quoted(self.rows.id_name)
        if not counts_rows(table[name]) and column_key(name) != "index":
            message = (
                f"The numbers in {column_label(name)} could be ids or row numbers. Name the column "
                f"{own} if they are ids, and index if they are row numbers."
            )
            raise Unreadable("ambiguous_column", message)
        message = f"The ids were taken for row numbers. If they are {own}, name their column so."
        findings.warnings.add("by_position", None, message)
        return located.as_row_numbers

    def _check_ids(
        self, cells: Cells, places: Positions, lines: Positions, findings: Findings
    ) -> None:
        known, unknown = np.flatnonzero(places != NOWHERE), np.flatnonzero(places == NOWHERE)
        again, first = (known[each] for each in repeats(places[known]))

        def repeated(at: int) -> str:
            return (
                f"The id {quoted(cells[again[at]])} is on line {lines[first[at]]} and again on "
                f"line {lines[again[at]]}. Write each example's own id once, not its place "
                "in a batch."
            )

        findings.problems.add_rows("duplicate_id", range(len(again)), lines[again], repeated)
        is_missing = self.rows.required
        is_missing[places[known]] = False
        missing = self.rows.ids[is_missing]
        if self.task.takes_other_ids and len(known):
            self._warn_of_ids(cells.take(unknown), lines[unknown], missing, findings)
            return
        hint = self._shift_hint(cells) or self._split_hint(len(cells))
        if len(unknown):
            shown = [cells[row] for row in unknown[: _SAMPLE_IDS + 1]]
            message = (
                f"{self.task.name} does not have {counted(len(unknown), 'id')} of this file: "
                f"{listed(map(quoted, shown), most=_SAMPLE_IDS)}. {self._own_ids()}"
                f"{rounding_hint(shown[0]) or hint}"
            )
            # Where other ids are taken, the start of a large file may have no other.
            code = "missing_ids" if self.task.takes_other_ids else "unknown_ids"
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
        unit = self.task.unit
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
        if table.is_in_id_order:
            order = self._order_of_ids(order)
        places = None
        parser, is_lone = self.expected.parser, len(table.names) == 1 and not table.is_own_layout
        if (parser.takes_any_text or parser.takes_blank_lines) and is_lone and not fits(count):
            # Only the count can show a first line to be a header, or a blank one an empty answer.
            may_be_headed = not (table.header_line or parser.takes_blank_lines)
            if may_be_headed and table.last_line and fits(count - 1):
                message = f"{quoted(table.columns[0][0])} was taken for a header."
                findings.warnings.add("header_assumed", table.lines[0], message)
                table, count = table.take(np.arange(1, count)), count - 1
            elif (
                table.last_line
                and table.answers is None
                and fits(table.last_line - table.header_line)
            ):
                table = with_blank_lines(table)
                count = len(table)
        if order is None:
            message = (
                f"The file has no id column, and the ids of {self.task.name} do not follow from "
                f"the order of rows. Add a column named id. {self._own_ids()}"
            )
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

    def _order_of_ids(self, in_order: Positions | None) -> Positions:
        ascending = np.arange(len(self.rows.ids))
        if in_order is not None and not np.array_equal(in_order, ascending):
            message = (
                f"The labels of {self.task.name} are not in the order of their ids, so a sequence "
                "could follow either. Give each answer its id, in a mapping or a data frame."
            )
            raise Unreadable("missing_ids", message)
        return ascending

    def _report_count(self, table: Table, findings: Findings) -> None:
        count, needed = len(table), int(self.rows.required.sum())
        message = (
            f"The file has {counted(count, 'row')} and no ids, and {self.task.name} has "
            f"{needed:,}. Write one row for each example, in order.{self._split_hint(count)}"
        )
        if table.is_own_layout:
            unit = "line" if table.last_line else self.task.unit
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

    def _own_ids(self) -> str:
        ids = self.rows.ids
        if ids.dtype != object and int(ids[-1]) - int(ids[0]) == len(ids) - 1:
            return f"Its ids run from {ids[0]} to {ids[-1]}."
        return f"Its ids are {listed(ids, most=3)}, as in the sample submission."

    def _shift_hint(self, cells: Cells) -> str:
        own = self.rows.ids
        if own.dtype == object or len(cells) != len(own):
            return ""
        found = np.sort(integer_ids(cells))
        if found[0] == NOT_AN_INTEGER or np.ptp(found - own):
            return ""
        shift = int(found[0]) - int(own[0])
        return f" It seems every id is {abs(shift):,} too {'high' if shift > 0 else 'low'}."

    def _split_hint(self, count: int) -> str:
        for split, size in self.task.sizes.items():
            if size == count != len(self.rows.ids) and split != self.rows.split:
                return (
                    f" {count:,} rows is the size of the {split} split, and this is scored on the "
                    f"{self.rows.split} split. Predict that split's {len(self.rows.ids):,} rows "
                    "instead."
                )
        return ""
