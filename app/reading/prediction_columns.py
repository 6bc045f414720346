"""Which columns of a prediction file hold the ids and the answers, by the task's public facts."""

from enum import IntEnum, auto

import numpy as np

from ..findings import Findings
from ..kinds.column_names import (
    USUAL_ID_KEYS,
    is_unnamed,
    names_ids,
    names_ranks,
)
from ..kinds.keys import Column
from ..kinds.table import Table
from ..text import column_key, quoted
from .answer_column import named_answers
from .columns import (
    Columns,
    equally_fit,
    named,
    only_answers,
    without_header,
)
from .expectation import TaskExpectation
from .id_index import Located
from .ids import counts_rows

_MOSTLY = 0.8  # of a column's cells differ, if they are ids


class Claim(IntEnum):
    """A column's claim to be the ids, the strongest first. Usual names are index, idx and id."""

    OWN_NAME = auto()
    USUAL_NAME = auto()
    USUAL_NAME_AND_MOST = auto()
    ID_LIKE_NAME = auto()
    ANY_NAME = auto()
    OWN_NAME_ALONE = auto()
    USUAL_COUNTER = auto()
    UNNAMED = auto()
    MOST = auto()
    USUAL_NAME_ALONE = auto()
    COUNTER = auto()
    USUAL_COUNTER_ALONE = auto()


class PredictionColumns:
    def __init__(self, table: Table, expected: TaskExpectation, findings: Findings) -> None:
        self._table, self._expected, self._findings = table, expected, findings
        self._located: dict[Column, Located] = {}

    def choose(self) -> Columns:
        table, expected = self._table, self._expected
        if not table.has_header and table.answers is None:
            columns = without_header(table, expected, lambda name: self._share(name) == 1)
        elif (answer := named_answers(table, expected, self._findings)) is not None:
            columns = Columns(self._ids(answer), answer, answer_is_named=True)
        else:
            id_column = self._ids(table.names[-1] if len(table.names) == 1 else None)
            columns = Columns(id_column, only_answers(table, id_column, expected))
            if len(table.names) > 1:
                self._assume(columns.answer, "predictions")
        if columns.id is not None and not expected.has_ids and not table.is_one_object:
            message = f"{expected.task.name} goes by the order of the rows, so the ids are ignored."
            self._findings.warnings.add("ids_ignored", None, message)
            return columns._replace(id=None)
        return columns

    def locate(self, name: Column) -> Located:
        assert self._expected.finder is not None
        if name not in self._located:
            self._located[name] = self._expected.finder.locate(self._table[name])
        return self._located[name]

    def _assume(self, name: Column, what: str) -> None:
        label = f"The column {quoted(name)}" if name else "The unnamed column"
        self._findings.warnings.add("column_assumed", None, f"{label} was taken for the {what}.")

    def _ids(self, answer: Column | None) -> Column | None:
        table, expected, task = self._table, self._expected, self._expected.task
        own = task.id_column if isinstance(task.id_column, str) else None
        usual = list(named(table, [own, *expected.id_keys]))
        others = [name for name in table.names if name != answer and name not in usual]
        # The kind's own names, such as answer_id, leave no doubt.
        if usual and (column_key(usual[0]) not in USUAL_ID_KEYS or not expected.has_ids):
            return usual[0]
        if len(usual) == 1 and not others:
            return usual[0]
        claims = {
            name: self._claim(name, name in usual) for name in [*usual, *others] if expected.has_ids
        }
        ranked = sorted(
            (claim, at, name) for at, (name, claim) in enumerate(claims.items()) if claim
        )
        if not ranked:
            return None
        best, _, name = ranked[0]
        rivals = [other for claim, _, other in ranked[1:] if claim == best <= Claim.UNNAMED]
        if best == Claim.ANY_NAME:  # pandas writes a counter as index, and never as id
            rivals += [
                n for n in usual if claims[n] == Claim.USUAL_COUNTER and column_key(n) != "index"
            ]
        for rival in rivals if expected.finder else ():
            if not np.array_equal(self.locate(rival).places, self.locate(name).places):
                raise equally_fit([name, rival], "ids. Keep one of them")
        if best == Claim.COUNTER and not usual:
            message = "No column is named index, idx or id, so rows were matched by their order."
            self._findings.warnings.add("by_position", None, message)
        elif name not in usual and best not in (Claim.OWN_NAME, Claim.OWN_NAME_ALONE):
            self._assume(name, "ids")
        return name

    def _claim(self, name: Column, is_usual: bool) -> Claim | None:
        finder = self._expected.finder
        if not is_usual and (names_ranks(name) or column_key(name) in self._expected.group_keys):
            return None
        if not is_usual and finder is None and not (names_ids(name) or is_unnamed(name)):
            return None
        share, is_counter = self._share(name), counts_rows(self._table[name])
        if finder and finder.is_own_name(name):
            if 0 < share < 1 and finder.are_in_order(self.locate(name).places):
                return None  # the rows agree with the label file's, but for some ids' spelling
            return Claim.OWN_NAME if share else Claim.OWN_NAME_ALONE
        if is_usual and is_counter:
            return Claim.USUAL_COUNTER if share == 1 else Claim.USUAL_COUNTER_ALONE
        if is_usual:
            partly = Claim.USUAL_NAME_AND_MOST if share else Claim.USUAL_NAME_ALONE
            return Claim.USUAL_NAME if share == 1 else partly
        if share < 1:
            # Rows that are merely counted from 1 are in order.
            return Claim.MOST if share > 0 and not is_counter else None
        if is_counter:
            return Claim.COUNTER
        if is_unnamed(name):
            return Claim.UNNAMED
        return Claim.ID_LIKE_NAME if names_ids(name) else Claim.ANY_NAME

    def _share(self, name: Column) -> float:
        """Of the cells that are ids, each counted once. 0 unless that is most of them."""
        cells, expected = self._table[name], self._expected
        distinct = set(cells.sample)
        if len(distinct) < _MOSTLY * len(cells.sample):
            return 0
        if expected.finder is None:
            return float(
                len(distinct) == len(cells.sample) and all(map(expected.could_be_id, distinct))
            )
        if len(cells) > len(distinct) and not any(
            map(expected.could_be_id, [*distinct, cells[len(cells) - 1]])
        ):
            return 0
        share = self.locate(name).found / len(cells)
        return share if share > 0.5 else 0
