"""Probabilities in a file: a number, a list or an object in a cell, or a column for each class."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.cells import Cells, is_printed, likely_cause
from ...core.findings import Findings, Unreadable
from ...core.rows import Answers, Positions, matching
from ...core.table import Column, Table, equally_fit
from ...core.text import column_key, listed, quoted
from ..classes.columns import ClassColumns, scores_by_name, scores_in, with_named_scores
from ..classes.keys import ClassKeys
from ..classes.names import Names, require_known_order
from ..column_names import PREDICTION_KEYS, is_unnamed, names_gold, names_ids, words_of
from ..lists import as_lists, collection
from ..number_cells import number_in, number_of, numbers_in
from ..parser import Parser
from ..tally import Values

SUM_TOLERANCE = 0.02
_TOLERANCE_PER_CLASS = 0.0005  # what rounding to three decimals can add
_ROUNDING_ERROR = 1e-6  # a float32 softmax may give 1.0000001
_PROBABILITY = re.compile(r"prob|score|conf|pred|logit|hat|^(p|value|label|output)$", re.IGNORECASE)


class Probabilities(Parser):
    takes_objects = True

    def __init__(self, task: ClassKeys, positive: int | None, order: Names | None) -> None:
        """Set up the parser. With a `positive` class, one number for each row is enough."""
        self._task, self._positive, self._order = task, positive, order
        self._columns = ClassColumns(task.classes, task.spellings)
        self.vocabulary = task.classes

    def heads_answers(self, name: str) -> bool:
        return self._columns.place(name) is not None

    def is_valid(self, text: str) -> bool:
        return 0 <= number_in(text) <= 1 or bool(collection(text))

    def is_attempt(self, text: str) -> bool:
        return not math.isnan(number_in(text)) or self.is_valid(text) or is_printed(text)

    def gather(self, table: Table, findings: Findings) -> Table:
        if not table.has_header:
            self._columns.refuse_unnamed(table)
            return table
        if (named := with_named_scores(table)) is not None:
            return named
        found, graded = self._columns.found_in(table), self._graded_columns(table)
        of_classes = [name for names in found.values() for name in names]
        # Classes, or 0 and 1, beside probabilities are the gold or the class that was picked.
        picked = [
            name
            for name in table.names
            if name not in graded and self._is_hard(table[name])
            if not names_ids(name) and not is_unnamed(name)
        ]
        fixed = [name for name in table.named(PREDICTION_KEYS) if name in graded]
        if not fixed and len(found) > 1 and (not graded or set(graded) & set(of_classes)):
            names = self._columns.all_of(found, table)
            scores = scores_in(table, names, findings)
            picked = picked if graded else []
        elif (name := self._one_of(fixed or graded or of_classes, picked, table)) is None:
            return table
        # pandas and R call any first column 0 or X1.
        elif (
            name in of_classes
            and len(self.vocabulary) == 2
            and name != "0"
            and not is_unnamed(name)
        ):
            names = [name]
            scores = _with_the_rest(scores_in(table, names, findings)[:, 0], min(found))
        else:
            others = [each for each in table.names if each in (*graded, *picked, *of_classes)]
            return replace(table.with_answers(table[name], others), sources=(name,))
        answers = Cells.of_answers(self._checked(scores, table.lines, findings))
        return replace(table.with_answers(answers, [*names, *picked]), sources=tuple(names))

    def _is_hard(self, cells: Cells) -> bool:
        is_class = all(self._columns.place(text) is not None for text in cells.sample)
        return is_class or set(cells.sample) <= {"0", "1", "0.0", "1.0"}

    def _graded_columns(self, table: Table) -> list[Column]:
        """Return the columns that have a fraction, a list or an object."""

        def is_graded(text: str) -> bool:
            return text.startswith(("[", "{")) or math.modf(number_in(text))[0] ** 2 > 0

        return [
            name
            for name, cells in zip(table.names, table.columns, strict=True)
            if not names_ids(name) and not names_gold(name) and any(map(is_graded, cells.sample))
            if all(map(self.is_attempt, filter(None, cells.sample[:5])))
        ]

    def _one_of(self, names: list[Column], picked: list[Column], table: Table) -> Column | None:
        """Return the one column of probabilities, if it cannot be anything else."""
        if len({tuple(table[name].strings()) for name in names}) > 1:
            raise equally_fit(names, "prediction")
        picked = [name for name in picked if name not in names]
        if not names or column_key(names[0]) in PREDICTION_KEYS:
            return next(iter(names), None)
        name, numbers = names[0], numbers_in(table[names[0]])[0]
        if not np.isnan(numbers).all() and self._may_be_of_the_other_class(name):
            message = (
                f"By its name, {quoted(name)} may be for the other class. {self._advice} Name "
                "that column prediction."
            )
            raise Unreadable("ambiguous_column", message)
        if (numbers >= 0.5).all():
            self._refuse_a_confidence(name, picked, table)
        for each in picked:
            if column_key(each) in PREDICTION_KEYS:
                pairs = set(zip(table[each].strings(), (numbers >= 0.5).tolist(), strict=True))
                is_rival = len(pairs) > len(dict(pairs))
            else:
                is_rival = not (_PROBABILITY.search(str(name)) or self.heads_answers(str(name)))
            if is_rival and not np.isnan(numbers).all():
                raise equally_fit([name, each], "prediction")
        return name

    def _refuse_a_confidence(self, name: Column, picked: list[Column], table: Table) -> None:
        """Refuse a pipeline's score, which is that of its label, however that is spelt."""
        others = [n for n in table.names if n != name and not names_ids(n) and not is_unnamed(n)]
        counts = {each: len(table[each].texts.unique()) for each in others}
        picks = [quoted(n) for n in others if counts[n] == 2 or (n in picked and counts[n] > 1)]
        if picks or "confidence" in column_key(name):
            message = (
                f"{quoted(name)} is never below 0.5, so it seems to be the confidence in "
                f"{next(iter(picks), 'whichever class was picked')}. {self._advice}"
            )
            raise Unreadable("ambiguous_column", message)

    def _may_be_of_the_other_class(self, name: Column) -> bool:
        """Tell whether a name such as prob_0 or prob_class_ham hints at the negative class."""
        if (
            self._positive is None
            or name == "0"
            or is_unnamed(name)
            or self.heads_answers(str(name))
        ):
            return False
        own, other = self.vocabulary[self._positive], self.vocabulary[1 - self._positive]
        hints = {"0", "neg", "negative", "no", "non", "not", *words_of(other).split()}
        hints |= {"1"} if own < other else set()  # scikit-learn sorts the classes
        return bool(set(words_of(name).split()) & hints - set(words_of(own).split()))

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        # The score in a pipeline's {"label": …, "score": …} is its label's, not the positive's.
        is_plain = ~matching(cells.texts, r"^\s*(\[*\s*\{|\[.*,)")
        numbers = np.full(len(cells), math.nan)
        numbers[is_plain] = numbers_in(cells.take(np.flatnonzero(is_plain)))[0]
        others = np.flatnonzero(np.isnan(numbers))
        unusual = dict(zip(others.tolist(), cells.take(others).strings(), strict=True))
        scores = np.full((len(cells), len(self.vocabulary)), math.nan)
        if self._positive is not None:
            scores = _with_the_rest(numbers, self._positive)
        bare_lists = []
        for row, text in unusual.items():
            if (items := collection(text)) and (own := self._by_class(items)):
                scores[row] = own
                bare_lists += [row] if "label" not in text and not isinstance(items, dict) else []
        if bare_lists:
            require_known_order(self.vocabulary, self._order, lines[bare_lists[0]], findings)

        def no_probability(row: int) -> str:
            found = quoted(cells[row]) if cells[row].strip() else "An empty value"
            what = "a probability" if self._positive is not None else "a probability for each class"
            cause = likely_cause(cells[row]) if is_printed(cells[row]) else ""
            return f"{found} is not {what}. {self._advice}{cause}"

        faulty = np.flatnonzero(~np.isfinite(scores).all(axis=1))
        findings.problems.add_rows("not_a_number", faulty, lines, no_probability)
        if len(scores) > 1 and np.isin(scores, (0, 1)).all():
            message = "Every probability is 0 or 1. The model's own would score differently."
            findings.warnings.add("no_scores", None, message)
        return self._checked(scores, lines, findings)

    def _by_class(self, items: Any) -> list[float] | None:
        while isinstance(items, list) and len(items) == 1 and isinstance(items[0], list):
            items = items[0]
        named = scores_by_name(items)
        if named is None:
            if not isinstance(items, list) or len(items) != len(self.vocabulary):
                return None
            named = list(zip(self._order or self.vocabulary, items, strict=True))
        places = [self._columns.place_in(self._order, name) for name, _ in named]
        if None in places or len(set(places)) < len(places):
            return None
        given = dict(zip(places, (number_of(score) for _, score in named), strict=True))
        rest = 1 - sum(given.values()) if len(self.vocabulary) == 2 else 0
        return [given.get(place, rest) for place in range(len(self.vocabulary))]

    def _checked(self, scores: Values, lines: Positions, findings: Findings) -> Answers:
        is_outside = (scores < -_ROUNDING_ERROR) | (scores > 1 + _ROUNDING_ERROR)
        sums, count = scores.sum(axis=1), scores.shape[1]

        def outside(row: int) -> str:
            at = self._positive if self._positive and is_outside[row, self._positive] else None
            value = scores[row, is_outside[row].argmax() if at is None else at]
            return (
                f"{value:g} is no probability, which lies from 0 to 1. If these are logits, apply "
                f"a {'sigmoid or a ' if count == 2 else ''}softmax first, and if they are "
                "percentages, divide them by 100."
            )

        def off(row: int) -> str:
            return (
                f"The probabilities sum to {sums[row]:.4g}, not to 1. If these are logits or "
                "scores, apply a softmax or divide them by their sum."
            )

        is_off = np.abs(sums - 1) > SUM_TOLERANCE + min(_TOLERANCE_PER_CLASS * count, 0.1)
        is_outside_row = is_outside.any(axis=1)
        findings.problems.add_rows("out_of_range", np.flatnonzero(is_outside_row), lines, outside)
        findings.problems.add_rows("bad_sum", np.flatnonzero(is_off & ~is_outside_row), lines, off)
        return as_lists(pa.array(scores.clip(0, 1).ravel()), np.full(len(scores), count))

    @property
    def _advice(self) -> str:
        if self._positive is not None:
            return f"Write the probability of {quoted(self.vocabulary[self._positive])}."
        return f"Give a column for each class, named {listed(self.vocabulary)}."


def _with_the_rest(given: Values, place: int) -> Values:
    return np.stack([1 - given, given] if place else [given, 1 - given], axis=1)
