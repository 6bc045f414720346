"""The ways in which a table's rows could be a task's: by an id, or by their order."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.cells import Cells
from ...core.id_indexes import NOWHERE, IntegerIndex
from ...core.rows import Mask, Positions, as_numpy
from ...core.table import Column, Table
from ...kinds.column_names import names_ids
from .budget import COST_OF_A_STEP, Budget
from .gold import Gold

_MOST_ID_COLUMNS, _LONGEST_ID_BYTES = 3, 200
_MOST_SPLIT_COLUMNS, _MOST_SPLITS = 2, 12
_NO_LABEL = ["", "-", "-1", "-1.0", "?", "NA", "nan", "NaN", "null", "None"]
_SPLIT_COLUMN = re.compile(r"(?i)split|set$|usage|partition|fold|phase|test|train")
_SPLIT = re.compile(r"(?i)(test|eval|dev|val|hidden|blind|private|h[eo]ld.?out).{0,12}")
_OPEN_FILE = re.compile(
    r"(?i)(?<![a-z])((?P<train>train(ing)?)|dev|val|valid(ation)?|trial)(?![a-z])"
)


class Values:
    """A column, with what every task would ask of it."""

    def __init__(self, name: Column, cells: Cells) -> None:
        self.name, self.cells = name, cells
        self.texts = pc.utf8_trim_whitespace(cells.texts.fill_null(""))
        encoded = self.texts.dictionary_encode()
        self.distinct, self.codes = encoded.dictionary, as_numpy(encoded.indices)

    @cached_property
    def is_filled(self) -> Mask:
        return np.asarray(~as_numpy(pc.is_in(self.distinct, pa.array(_NO_LABEL)))[self.codes])

    @cached_property
    def integers(self) -> Cells:
        """Return the cells as integers, and for any other cell a number that is no id."""
        texts = pc.replace_substring_regex(self.texts, r"\.0$", "")
        return Cells(pc.if_else(pc.match_substring_regex(texts, r"^\d{1,18}$"), texts, "9" * 18))

    @cached_property
    def items(self) -> pa.ListArray:
        """Return the items of cells that are lists, however those are spelled."""
        spaced = pc.replace_substring_regex(self.texts, r"""[\s,;|'"\[\]]+""", " ")
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(spaced))

    def names_splits(self) -> bool:
        if len(self.distinct) > _MOST_SPLITS:
            return False
        has_split = any(map(_SPLIT.fullmatch, self.distinct.to_pylist()))
        return has_split or bool(_SPLIT_COLUMN.search(str(self.name)))


class Pairing(NamedTuple):
    """Rows of a table, and the places of the labels that they may stand for."""

    ids: Values | None
    rows: Positions
    places: Positions
    is_all: bool
    """No row of the table, or of its split, is left over."""


class Pairer:
    def __init__(self, table: Table, file_name: str, budget: Budget) -> None:
        budget.spend((COST_OF_A_STEP + len(table)) * len(table.names))
        self._budget = budget
        columns = list(map(Values, table.names, table.columns))
        varied = [each for each in columns if len(each.distinct) > 1]
        self.suspects = [each for each in columns if each.name == table.answers] or varied
        self.parts = [np.arange(len(table))]
        """All the rows, and then those of each split."""
        for column in list(filter(Values.names_splits, varied))[:_MOST_SPLIT_COLUMNS]:
            self.parts += [np.flatnonzero(column.codes == at) for at in np.unique(column.codes)]
        like_ids = [
            each
            for each in (varied if len(columns) > 1 else ())
            if _MOST_SPLITS * len(each.distinct) > len(table)
            and each.texts.nbytes < _LONGEST_ID_BYTES * len(table)
        ]
        self._like_ids = sorted(
            like_ids, key=lambda it: (not names_ids(it.name), -len(it.distinct))
        )
        # A file of labels alone is nobody's training data, whatever its name.
        has_inputs = len(columns) > 1 + any(names_ids(each.name) for each in columns)
        self._name = file_name.rpartition("/")[2] if has_inputs else ""

    def pairings(self, gold: Gold) -> Iterator[Pairing]:
        """Yield the ways to pair the table's rows with the rows that are scored."""
        for part in self.parts:
            for each in (*self._by_id(gold, part), *_by_order(gold, part)):
                self._budget.spend(len(each.rows) // 8)
                is_scored = gold.scored[each.places]
                if is_scored.sum() > 1 and not self._may_be_another_split(gold, part, each):
                    yield each._replace(rows=each.rows[is_scored], places=each.places[is_scored])

    def _may_be_another_split(self, gold: Gold, part: Positions, pairing: Pairing) -> bool:
        """Tell whether the rows may be another split's, which can agree without a leak."""
        named = _OPEN_FILE.search(self._name) if part is self.parts[0] else None
        if named and named["train"] and pairing.is_all:
            # COPA's 400 training rows have the ids and the labels of its first 400 test rows.
            count, ids = len(pairing.places), gold.labels.rows.ids
            if count < len(ids) and ids[0] in (0, 1) and pairing.places.max() < count:
                return True
        return bool(named or not pairing.is_all) and gold.is_patterned

    def _by_id(self, gold: Gold, part: Positions) -> Iterator[Pairing]:
        own_first = sorted(self._like_ids, key=lambda each: each.name != gold.labels.rows.id_name)
        for ids in own_first[:_MOST_ID_COLUMNS]:
            for index in gold.indexes:
                is_numbered = isinstance(index, IntegerIndex)
                cells = (ids.integers if is_numbered else ids.cells).take(part)
                self._budget.spend(len(part) // 2 if is_numbered else cells.texts.nbytes // 2)
                places = index.locate(cells)
                known = np.flatnonzero(places != NOWHERE)
                # Each split may be numbered afresh, so an id's last row is tried too.
                for candidates in (known, known[::-1]):
                    own, at = np.unique(places[candidates], return_index=True)
                    yield _pairing(ids, part, part[candidates[at]], own)
                    if len(own) == len(known):
                        break


def _by_order(gold: Gold, part: Positions) -> Iterator[Pairing]:
    """Pair by order: from the first row, from the second after a header, and from the end."""
    for order in gold.orders:
        for shift in {0, 1, len(part) - len(order)}:
            rows, places = part[max(shift, 0) :], order[max(-shift, 0) :]
            yield _pairing(None, part, rows[: len(places)], places[: len(rows)])


def _pairing(ids: Values | None, part: Positions, rows: Positions, places: Positions) -> Pairing:
    return Pairing(ids, rows, places, is_all=len(rows) >= len(part) - 1)  # but for a header
