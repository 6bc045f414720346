"""Which column of a table holds the ids, and which the answers.

A fixed name decides. Without one, a file is read if just one column fits, or if all that fit say
the same. A guess from a column's name may refuse a file, and never picks a column.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.findings import Findings, Unreadable
from ..core.numerals import parse_number
from ..core.table import Column, Table, column_label, equally_fit
from ..core.text import column_key, listed
from ..kinds.column_names import is_unnamed, names_a_models_work, names_gold
from ..kinds.number_cells import numbers_in
from .expectation import TaskExpectation
from .id_column import IdColumns

_SCORES = (
    "The columns seem to hold probabilities or logits. Name each for its class, or write the one "
    "class that they pick."
)


class Columns(NamedTuple):
    id: Column | None
    answer: Column
    answer_is_named: bool = False


class ColumnFinder:
    """A finder of predictions' id and answer columns. A subclass has the rules for labels."""

    def __init__(self, table: Table, expected: TaskExpectation) -> None:
        self.table, self.expected, self.ids = table, expected, IdColumns(table, expected)
        self._classes = len(expected.parser.vocabulary)

    def find(self) -> Columns:
        table, ids = self.table, self.ids
        answer = self._named_answers() if table.answers is None else table.answers
        # A delimiter at the end of each line makes a column of nothing.
        names = [n for n in table.names if not (is_unnamed(n) and table[n].is_blank)] or table.names
        if not table.has_header and answer is None:
            if len(names) == 1 < len(table.names) and self.expected.parser.takes_any_text:
                names = table.names[:2]
            if len(names) == 2:
                if all(map(self._holds_scores, names)):
                    raise Unreadable("missing_column", _SCORES, table.lines[0])
                return self._id_and_answer(*names)
        others = [name for name in names if name != answer] if len(names) > 1 else []
        id_column, is_named = ids.choose(others), answer is not None
        if answer is None:
            known = (*self.expected.input_keys, *self.expected.id_column_names)
            rest = [name for name in names if name != id_column]
            rest = [name for name in rest if not ids.is_spare(name, id_column)] or rest
            answer = self._only_answers([name for name in rest if column_key(name) not in known])
            is_named = column_key(answer) in self.expected.label_keys
            table.named([] if is_unnamed(answer) else [answer])  # which refuses two of one name
        others = [name for name in others if name != answer]
        self._refuse_rivals(answer, id_column, [name for name in others if name != id_column])
        return Columns(ids.checked(id_column, others), answer, is_named)

    def doubt_the_gold(self, columns: Columns, findings: Findings) -> None:
        """Have the gold refused beside a column that may be the predictions, spelt otherwise."""
        table, answer = self.table, columns.answer
        if answer == table.answers or column_key(answer) in self.expected.prediction_keys:
            return
        for name in (each for each in table.names if self._classes and each not in columns[:2]):
            if 1 < len(table[name].texts.unique()) <= self._classes + 1:  # one more for no answer
                findings.if_perfect = equally_fit([answer, name], self.expected.noun).message

    def _named_answers(self) -> Column | None:
        names = self.table.named(self.expected.prediction_keys)
        return self._agreed(list(filter(self._could_be_answers, names)) or names[:1])

    def _id_and_answer(self, first: Column, second: Column) -> Columns:
        """Read two columns without a header. The id comes first, unless only the second can be."""
        if self._is_pair(second, first) and not self._is_pair(first, second):
            first, second = second, first
        return Columns(self.ids.checked(first, []), second)

    def _only_answers(self, names: list[Column]) -> Column:
        fitting = list(filter(self._could_be_answers, names))
        scores = list(filter(self._holds_scores, names))
        if not fitting and len(names) == 1:
            return names[0]  # Its values are refused one by one.
        if (answer := self._agreed(fitting)) is None:
            found = f"No column is named prediction, pred or label. {self._found}"
            raise self._refusal("missing_column", _SCORES if len(scores) > 1 else found)
        for other in (name for name in names if name not in fitting):
            if other in scores and len(scores) < self._classes:
                self._require_a_confidence(answer, other)
            elif not names_a_models_work(answer) and (
                other in scores or names_a_models_work(other) or self._names_classes(other)
            ):
                raise equally_fit([answer, other], self.expected.noun)
        return answer

    def _refuse_rivals(self, answer: Column, ids: Column | None, others: list[Column]) -> None:
        # The columns for the classes may be the gold, beside one that holds the predictions.
        if answer == self.table.answers and self._classes:
            rivals = [n for n in others if not (self.ids.is_spare(n, ids) or names_gold(n))]
            self._agreed([answer, *filter(self._could_be_answers, rivals)])

    def _agreed(self, names: Sequence[Column]) -> Column | None:
        """Return the first of these columns, and refuse the file if another has other answers."""
        table, task = self.table, self.expected.task

        def answers(name: Column) -> object:
            cells = replace(table[name], texts=table[name].texts.fill_null(""))
            parsed = self.expected.parser.answers(cells, table.lines, trial := Findings(""))
            if trial.refused:
                return name
            scored = parsed if self.expected.for_labels else task.taken(parsed)
            return task.to_python(scored).tolist()

        for other in names[1:]:
            is_copy = table[other].parsed is None and table[other].texts == table[names[0]].texts
            if not is_copy and answers(other) != answers(names[0]):
                raise equally_fit([names[0], other], self.expected.noun)
        return next(iter(names), None)

    def _is_pair(self, ids: Column, answers: Column) -> bool:
        return self.ids.holds_ids(ids) and self._is_valid(answers)

    def _is_valid(self, name: Column) -> bool:
        return all(map(self.expected.parser.is_valid, set(self.table[name].sample)))

    def _could_be_answers(self, name: Column) -> bool:
        """Tell whether a fair share of the column is answers, or slips that deserve a message."""
        cells = [cell for cell in self.table[name].sample if cell] or [""]
        attempts = filter(self.expected.parser.is_attempt, set(cells))
        return 4 * sum(map(cells.count, attempts)) > len(cells)

    def _names_classes(self, name: Column) -> bool:
        """Tell whether most cells mention a class, as replies or scores by class do."""
        words = [re.findall(r"[\w-]+", cell[:300]) for cell in self.table[name].sample]
        mentions = sum(any(map(self.expected.parser.is_valid, each)) for each in words)
        return bool(self._classes) and 2 * mentions > len(words)

    def _holds_scores(self, name: Column) -> bool:
        """Tell whether a task with classes has fractions here, alone or in lists."""
        if not self._classes or self._is_valid(name):
            return False
        if None in map(parse_number, cells := self.table[name].sample):
            cells = [cell.strip("[] ").partition(",")[0] for cell in cells]
        numbers = [parse_number(cell) for cell in cells if cell]
        return None not in numbers and any(each and each % 1 for each in numbers)

    def _require_a_confidence(self, classes: Column, scores: Column) -> None:
        """Refuse scores that could be the predictions, beside classes that could be the gold."""
        numbers = numbers_in(self.table[scores])[0]
        is_confidence = ((numbers > 0.99 / self._classes) & (numbers < 1.000001)).all()
        is_measured = (numbers >= 0).all() and numbers.max() > 1 and not names_a_models_work(scores)
        may_be_gold = column_key(classes) in self.expected.label_keys or names_gold(classes)
        if is_confidence or (is_measured and not may_be_gold):
            return
        if self._classes == 2 and np.all((numbers >= 0) & (numbers <= 1)):
            picks = set(zip(self.table[classes].strings(), (numbers >= 0.5).tolist(), strict=True))
            if len(picks) == len(dict(picks)) == len({pick for _, pick in picks}) == 2:
                return  # The scores pick the same classes.
        message = (
            f"Both {column_label(classes)} and the probabilities or logits in "
            f"{column_label(scores)} could be the predictions. Write the predicted class in a "
            "column named prediction."
        )
        raise Unreadable("ambiguous_column", message)

    @property
    def _found(self) -> str:
        names = self.table.names
        return f"It has {listed(map(column_label, names))}." if names else "It names none."

    def _refusal(self, code: str, message: str) -> Unreadable:
        if self.table.last_line:
            return Unreadable(code, message)
        return Unreadable(code, f"{message} {self.expected.good_line}", self.table.lines[0])
