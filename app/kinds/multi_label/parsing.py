"""Sets of classes in a file: a list or an object in a cell, or a column for each class."""

import math
import re
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.cells import Cells, cell_text
from ...core.findings import Findings
from ...core.numerals import parse_number
from ...core.rows import Answers, Mask, Positions
from ...core.table import Column, Table, equally_fit
from ...core.text import clean
from ..classes.columns import (
    SCORE_LIST_KEYS,
    ClassColumns,
    scores_by_name,
    scores_in,
    with_named_scores,
)
from ..classes.keys import ClassKeys
from ..classes.names import UNKNOWN, ClassNames, Names, require_known_order
from ..column_names import LABEL_KEYS, PREDICTION_KEYS, is_unnamed, names_ids
from ..lists import as_lists, broken_list, collection
from ..number_cells import number_of
from ..parser import Parser
from ..tally import Values
from ..text.parsing import MISSING_VALUES

MAX_LABELS_IN_A_SET = 10_000

_SETS = pa.list_(pa.struct([("label", pa.string()), ("score", pa.float64())]))
_TRUTH = {"true": 1.0, "false": 0.0}


def scored_sets(sets: Sequence[dict[str, float]]) -> Answers:
    """Return the sets as answers, sorted so that equal sets are equal."""
    return pa.array([sorted(each for each in own.items() if each[1]) for own in sets], _SETS)


class LabelSets(Parser):
    takes_objects = True

    def __init__(self, task: ClassKeys, order: Names | None, *, for_labels: bool) -> None:
        self._task, self._order, self._for_labels = task, order, for_labels
        self._columns = ClassColumns(task.classes, task.spellings)
        self._names = None
        if task.classes:
            self._names = ClassNames(
                task.name, task.classes, task.spellings, task.label_orders, order
            )
            self._index = cache(self._names.index)
        self.vocabulary, self.takes_any_text = task.classes, not task.classes
        self.missing_values = () if task.classes else MISSING_VALUES

    def heads_answers(self, name: str) -> bool:
        return self._columns.place(name) is not None

    def is_valid(self, text: str) -> bool:
        items = self._items(text)
        if isinstance(items, str) or self._names is None or collection(text) is not None:
            return not isinstance(items, str)
        return all(self._index(item) != UNKNOWN for item in items) or self._is_vector(items)

    def is_attempt(self, text: str) -> bool:
        if self._names is None or self.is_valid(text):
            return True
        return any(self._names.is_attempt(item) for item in re.split("[;,|]", text[:1000]))

    def unscored(self, cells: Cells) -> Mask:
        marks = [mark for mark in ("-", "-1") if self._names and not self._names.is_valid(mark)]
        return cells.among(*marks)

    def without_label(self, cells: Cells) -> Mask:
        """Mark the rows without a label. An empty set is one, unless the file has no other."""
        is_empty = cells.among("", "[]") | self.unscored(cells)
        return is_empty if is_empty.all() else self.unscored(cells)

    def gather(self, table: Table, findings: Findings) -> Table:
        if not table.has_header and len(self.vocabulary) > 1:
            self._columns.refuse_unnamed(table)
        found = self._columns.found_in(table)
        keys: list[Column] = list(PREDICTION_KEYS)
        if self._for_labels:
            keys = [*filter(None, [self._task.label_column]), *LABEL_KEYS]
        elif (
            not table.find(*keys)
            and table.find(*LABEL_KEYS)
            and (other := table.find(*SCORE_LIST_KEYS))
        ):
            if (named := with_named_scores(table)) is not None:
                return named
            raise equally_fit([*table.named(LABEL_KEYS), other], "prediction")
        is_whole = len(found) == len(self.vocabulary)
        wants_scores = "auc" in self._task.metrics and not self._for_labels and is_whole
        is_listed = table.find(*keys, *([] if is_whole else LABEL_KEYS)) is not None
        if not found or (is_listed and not wants_scores):
            return table
        names = self._columns.all_of(found, table)
        others = [n for n in table.without(names).names if not names_ids(n) and not is_unnamed(n)]
        if len(others) >= len(names):  # enough for a model's own columns, beside the gold
            findings.if_perfect = (
                "The classes' columns are the gold throughout, and others stand beside them. "
                "Keep only your own, each named for its class."
            )
        scores = scores_in(table, names, findings)
        # As in the labels of Kaggle's Jigsaw.
        unscored = (scores == -1).all(axis=1) & self._for_labels
        scores[unscored] = 0
        answers = self._of_matrix(scores, table.lines, findings)
        return table.with_answers(Cells.of_answers(answers, unscored), [*names, table.find(*keys)])

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        rows = list(map(self._items, cells.values()))
        if self._are_vectors(rows):
            require_known_order(self.vocabulary, self._order, lines[0], findings)
            order = self._order or self.vocabulary
            scores = np.array([list(map(_score, row or ())) for row in rows])
            return self._of_matrix(
                scores[:, list(map(order.index, self.vocabulary))], lines, findings
            )
        if self._names is None and _are_marks(rows):
            message = (
                f"Each row has a number for each class, and {self._task.name} lists no classes. "
                "Write the names of those that apply."
            )
            findings.problems.add("unknown_label", lines[0], message)
        sets = [self._set(row, int(line), findings) for row, line in zip(rows, lines, strict=True)]
        self._check_scores([list(each.values()) for each in sets], lines, findings)
        return scored_sets(sets)

    def _items(self, value: Any) -> Any:
        """Return a list or an object, or else what is wrong with the cell."""
        if (items := collection(value)) is not None:
            return items
        text = value.strip()
        if (fault := broken_list(text)) and not (self._names and self._names.is_valid(text)):
            return fault
        if self._names is None and "," in text and not re.search("[;|]", text):
            return "This could be one label or several. Write a JSON list, or part them by ;."
        if self._names is None:
            return [each for each in re.split("[;|]", text) if each.strip()]
        ways = [
            [each.strip() for each in re.split(marks, text) if each.strip()]
            for marks in ("(?!)", "[;|\t]", "[;|\t,]", r"[;|,\s]")
        ]
        # "3,5" is two classes, though it would pass for a number.
        ways = ways[2:] if re.fullmatch(r"[\d, ]+", text) else ways
        for items in ways:
            if all(self._index(item) != UNKNOWN for item in items):
                return items
        return ways[-1] if None not in map(parse_number, ways[-1]) else ways[-2]

    def _is_vector(self, items: Any) -> bool:
        is_whole = isinstance(items, list) and len(items) == len(self.vocabulary) > 1
        return is_whole and not any(math.isnan(_score(item)) for item in items)

    def _are_vectors(self, rows: list[Any]) -> bool:
        """Tell a number for each class from classes that are numbers, which a row names once."""
        if not rows or not all(map(self._is_vector, rows)):
            return False
        places = ([self._index(cell_text(item)) for item in row] for row in rows)
        return any(UNKNOWN in own or len(set(own)) < len(own) for own in places)

    def _set(self, items: Any, line: int, findings: Findings) -> dict[str, float]:
        problems = findings.problems
        if isinstance(items, str):
            problems.add("unknown_label", line, items)
            return {}
        if len(items) > max(MAX_LABELS_IN_A_SET, len(self.vocabulary)):
            message = f"This set has {len(items):,} labels. The limit is {MAX_LABELS_IN_A_SET:,}."
            problems.add("too_large", line, message)
            return {}
        named = scores_by_name(items)
        if named is None and self._is_vector(items) and len(set(map(_score, items))) < len(items):
            message = "This row has a number for each class, and others do not. Write all alike."
            problems.add("unknown_label", line, message)
            return {}
        own = {}
        for item, score in [(each, 1.0) for each in items] if named is None else named:
            name = cell_text(dict(sorted(item.items())) if type(item) is dict else item)
            if self._names is None:
                own[clean(name)] = _score(score)
            elif (index := self._index(name)) != UNKNOWN:
                own[self.vocabulary[index]] = _score(score)
            else:
                self._names.report(name, line, 1, findings)
        return own

    def _of_matrix(self, scores: Values, lines: Positions, findings: Findings) -> Answers:
        self._check_scores(np.nan_to_num(scores), lines, findings)
        order = sorted(range(len(self.vocabulary)), key=self.vocabulary.__getitem__)
        is_kept = scores[:, order] != 0
        names = pa.array(self.vocabulary).take(np.array(order)[np.nonzero(is_kept)[1]])
        items = pa.StructArray.from_arrays([names, scores[:, order][is_kept]], ["label", "score"])
        return as_lists(items, is_kept.sum(axis=1))

    def _check_scores(self, rows: Any, lines: Positions, findings: Findings) -> None:
        is_matrix = isinstance(rows, np.ndarray)
        scores = rows.ravel() if is_matrix else np.array([each for row in rows for each in row])
        sizes = rows.shape[1] if is_matrix else list(map(len, rows))
        of_score, is_hard = np.repeat(lines, sizes), np.isin(scores, (0, 1))
        is_valid = is_hard if self._for_labels else (scores >= 0) & (scores <= 1 + 1e-6)
        findings.problems.add_rows(
            "out_of_range", np.flatnonzero(~is_valid), of_score, partial(self._bad_score, scores)
        )
        if "auc" in self._task.metrics and not self._for_labels and is_hard.all():
            message = "auc is meant for scores, and these are 0 or 1. Send a score for each class."
            findings.warnings.add("no_scores", None, message)

    def _bad_score(self, scores: Values, at: int) -> str:
        if self._for_labels:
            return f"{scores[at]:g} is no label. Write 1 where a class applies, and otherwise 0."
        return (
            f"{scores[at]:g} is no score from 0 to 1. If these are logits, apply a sigmoid first."
        )


def _are_marks(rows: list[Any]) -> bool:
    """Tell whether the rows are lists of one length, of numbers from 0 to 1."""
    widths = {len(row) if isinstance(row, list) else 0 for row in rows}
    return len(widths) == 1 < min(widths) and all(0 <= _score(x) <= 1 for row in rows for x in row)


def _score(value: Any) -> float:
    return _TRUTH.get(value.lower(), number_of(value)) if type(value) is str else number_of(value)
