"""Which columns of a label file hold the ids and the labels.

The test is the reader's. But no ids are known yet, and a file may be a split without labels.
"""

from collections.abc import Sequence
from operator import eq

from ..core.findings import Unreadable
from ..core.numerals import parse_integer, parse_number
from ..core.table import Column, Table, column_label
from ..core.text import column_key, quoted
from ..kinds.column_names import LABEL_KEYS, names_gold, names_ids
from ..reading.columns import ColumnFinder, Columns
from ..reading.expectation import TaskExpectation
from ..reading.id_column import IdColumns
from ..reading.ids import counts_rows


class LabelIds(IdColumns):
    def _among_usual(self, named: list[Column], names: Sequence[Column]) -> Column | None:
        table, expected, stated = self.table, self.expected, self.expected.task.id_column
        if (own := table.find(stated)) is not None:
            return own
        if stated and table.has_header and not expected.may_lack_answers:
            message = f"The file has no column {quoted(stated)}, which is the task's id_column."
            raise Unreadable("missing_column", message)
        if not table.has_header:
            holders = list(filter(self.holds_ids, names))
            integers = [name for name in holders if _are_integers(table, name)]
            has_answers = len(names) < len(table.names)
            named = [n for n in holders if n == 1] if has_answers else (integers or holders)[:1]
        fitting = list(filter(self.holds_ids, named)) or named[:1]
        for other in fitting[1:] if expected.has_ids else ():
            first, second = (table[name].strings() for name in (fitting[0], other))
            # A row counter beside other values cannot be mistaken for them.
            is_counter = counts_rows(table[other]) and set(first) != set(second)
            if first != second and not is_counter:
                raise Unreadable("ambiguous_column", two_id_columns(fitting[0], other))
        return next(iter(fitting), None)

    def checked(self, chosen: Column | None, others: Sequence[Column]) -> Column | None:
        return chosen if self.expected.has_ids else None


class LabelColumnFinder(ColumnFinder):
    def __init__(self, table: Table, expected: TaskExpectation) -> None:
        super().__init__(table, expected)
        self.ids = LabelIds(table, expected)

    def _named_answers(self) -> Column | None:
        table, task = self.table, self.expected.task
        declared = task.download.label_column
        if not table.has_header:
            is_laid_out = isinstance(declared, int) and len(table.names) >= max(declared, 3)
            return table.find(task.label_column, declared if is_laid_out else None)
        keys = [declared if isinstance(declared, str) else None, *LABEL_KEYS]
        keys += [*task.conventions.label_names, *task.conventions.answer_names]
        keys = [key for key in keys if column_key(key) not in self.expected.ignored_keys]
        return next(iter(table.named([task.label_column, *keys])), None)

    def _id_and_answer(self, first: Column, second: Column) -> Columns:
        table = self.table
        if own := table.find(self.expected.task.id_column):
            return Columns(own, first if own == second else second)
        # Any distinct numbers could be the ids, and whole ones are likelier.
        is_measured = _are_integers(table, second) and not _are_integers(table, first)
        if self._is_pair(second, first) and (is_measured or not self._is_pair(first, second)):
            return Columns(self.ids.checked(second, []), first)
        is_prose = not any(map(self.expected.could_be_id, table[first].sample))
        return Columns(None if is_prose else self.ids.checked(first, []), second)

    def _only_answers(self, names: list[Column]) -> Column:
        if self.table.names == names == [1]:
            return 1  # Its values are refused one by one.
        names = self._label_like(names) if len(self.table.names) > 1 else names
        fitting = list(filter(self._could_be_answers, names))
        is_unclear = len(fitting) > 1 and self.table.has_header
        if is_unclear or (labels := self._agreed(fitting)) is None:
            advice = "Name their column label, or set the task's label_column"
            raise self._refusal("no_labels", f"The file has no labels. {advice}. {self._found}")
        return labels

    def _label_like(self, names: list[Column]) -> list[Column]:
        table, expected = self.table, self.expected
        names = [name for name in names if not (table.has_header and names_ids(name))]
        own = [name for name in names if column_key(name) == column_key(expected.task.name)]
        own = own or [name for name in names if column_key(name) in expected.prediction_keys]
        if own or (len(names) == 1 and not expected.parser.takes_any_text):
            return own or names
        if expected.parser.takes_any_text and table.has_header:
            return []
        # A split without labels has numbers too, such as offsets.
        may_be_numbers = len(names) == 2 or not table.has_header
        valid = filter(self._is_valid, names)
        return [name for name in valid if may_be_numbers or parse_number(table[name][0]) is None]

    def _refuse_rivals(self, answer: Column, ids: Column | None, others: list[Column]) -> None:
        """Refuse labels that may be a model's, as y_pred beside y_true, or label beside gold."""
        table, expected, task = self.table, self.expected, self.expected.task
        stated = table.find(task.label_column, task.download.label_column)
        if answer in (stated, table.answers) or names_gold(answer):
            return
        # Where a row may have several labels, label2 may hold more of them.
        may_go_on = task.conventions.answers_are_sets or task.conventions.takes_several_label_files
        for other in (name for name in others if column_key(name) not in expected.input_keys):
            is_rival = names_gold(other) or column_key(answer) in expected.prediction_keys
            is_alike = any(map(eq, table[other].sample, table[answer].sample))
            is_rival = is_rival and (is_alike or not expected.parser.takes_any_text)
            is_more = may_go_on and column_key(other).rstrip("0123456789") == column_key(answer)
            is_copy = table[other].texts == table[answer].texts
            if (is_more or is_rival) and not is_copy and self._is_valid(other):
                message = (
                    f"Both {column_label(answer)} and {column_label(other)} could be the labels. "
                    "Set the task's label_column to the right one, or remove the other."
                )
                raise Unreadable("ambiguous_column", message)


def two_id_columns(first: Column, second: Column) -> str:
    return (
        f"Both {quoted(first)} and {quoted(second)} could be the ids. Set the task's id_column to "
        "the right one."
    )


def _are_integers(table: Table, name: Column) -> bool:
    return None not in map(parse_integer, table[name].sample)
