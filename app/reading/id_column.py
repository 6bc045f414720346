"""Which column holds the ids. Ids in a file are used, or the file is refused."""

import re
from collections.abc import Sequence

import numpy as np

from ..core.findings import Unreadable
from ..core.numerals import parse_integer
from ..core.table import SENTENCE_IDS, Column, Table, column_label, equally_fit
from ..core.text import column_key, listed, shortened
from ..kinds.column_names import USUAL_ID_KEYS, is_unnamed, names_ids, names_ranks
from .expectation import TaskExpectation
from .ids import counts_rows, numbers_rows, wrapped_ids
from .row_finder import Located


class IdColumns:
    def __init__(self, table: Table, expected: TaskExpectation) -> None:
        self.table, self.expected, self._finder = table, expected, expected.finder
        self._located: dict[Column, Located] = {}

    def choose(self, names: Sequence[Column]) -> Column | None:
        """Return the column with a fixed name, or else the one that holds each id once."""
        table, expected = self.table, self.expected
        named = [name for name in table.named(expected.id_column_names) if name in names]
        if named and column_key(named[0]) not in USUAL_ID_KEYS:
            return named[0]
        return self._among_usual(named, names)

    def _among_usual(self, named: list[Column], names: Sequence[Column]) -> Column | None:
        """Choose where no column has a name of the task's own. `named` are id, idx and index."""
        table, expected = self.table, self.expected
        if len(named) == len(names) == 1 or (named and not expected.has_ids):
            return named[0]
        # pandas writes its row counter as index, so that name alone settles nothing.
        own = named[:1] if named and column_key(named[0]) == expected.own_id_key else []
        if own and (len(named) == 1 or expected.own_id_key != "index"):
            return own[0]
        fitting = [name for name in named if self._finder is None or self.locate(name).found]
        is_counter = fitting and column_key(fitting[0]) == "index" != expected.own_id_key
        if not fitting or (is_counter and counts_rows(table[fitting[0]])):
            others = [name for name in names if name not in named and not self._is_other(name)]
            fitting += filter(self.holds_ids, others)
            # Counted rows say no more than their order does.
            if not named and all(counts_rows(table[name]) for name in fitting):
                is_named = [name for name in fitting if names_ids(name)]
                return next(iter(is_named), None)
        for other in fitting[1:] if self._finder else ():
            if not np.array_equal(self.locate(other).places, self.locate(fitting[0]).places):
                raise equally_fit([fitting[0], other], "id")
        return next(iter(fitting or named), None)

    def checked(self, chosen: Column | None, others: Sequence[Column]) -> Column | None:
        """Return the column that places the rows, after making sure that none is passed over."""
        table, expected = self.table, self.expected
        # The keys of one JSON object have no order of their own, and so are row numbers.
        is_mapping = table.is_one_object and table.names == ["id", "label"]
        if chosen is not None and (
            expected.has_ids or (is_mapping and "id" not in expected.input_keys)
        ):
            return chosen
        if chosen == SENTENCE_IDS and not counts_rows(table[chosen]) and self.holds_ids(chosen):
            return chosen
        for name in filter(self._is_like_ids, others) if chosen is None else [chosen]:
            # Where the label file has this column too, it need not count that file's rows.
            if numbers_rows(table[name]) and column_key(name) not in expected.input_keys:
                continue
            if expected.has_ids and self._finder and 2 * self.locate(name).found > len(table):
                return name  # Its faults are reported id by id.
            raise self._passed_over(name)
        for name in filter(self._shows_another_order, others):
            raise self._passed_over(name)
        return None

    def holds_ids(self, name: Column) -> bool:
        cells = self.table[name]
        if len(set(cells.sample)) < len(cells.sample):
            return False
        if not all(
            map(self.expected.could_be_id, cells.sample[:5] if self._finder else cells.sample)
        ):
            return False
        return self._finder is None or self.locate(name).found == len(cells)

    def is_spare(self, name: Column, chosen: Column | None) -> bool:
        """Tell whether a column only numbers the rows, and so holds no answers."""
        table = self.table
        if len(table.names) == 1 or name == table.answers:
            return False
        if (
            table.has_header
            and (is_unnamed(name) or name == "row.names")
            and name != table.names[-1]
        ):
            return name == "row.names" or None not in map(parse_integer, table[name].sample)
        if column_key(name) in (*self.expected.id_column_names, *self.expected.group_keys):
            return True
        is_first = name == table.names[0] and len(table) > 1
        return is_first and (counts_rows(table[name]) or (chosen is None and names_ids(name)))

    def locate(self, name: Column) -> Located:
        assert self._finder is not None
        if name not in self._located:
            self._located[name] = self._finder.locate(self.table[name])
        return self._located[name]

    def _is_other(self, name: Column) -> bool:
        """Tell whether a column is a rank or a group, which may hold the same numbers as ids."""
        if self._finder is None and not (names_ids(name) or is_unnamed(name)):
            return True
        return names_ranks(name) or column_key(name) in self.expected.group_keys

    def _is_like_ids(self, name: Column) -> bool:
        cells = self.table[name].sample
        if self._finder is None or self._is_other(name) or 5 * len(set(cells)) <= 4 * len(cells):
            return False
        if names_ids(name):
            return True
        is_input = column_key(name) in self.expected.input_keys
        return not is_input and all(
            len(cell.split()) == 1 and not re.fullmatch(r"[\[{].*|-?\d*[.,]\d*[1-9].*", cell)
            for cell in cells
        )

    def _shows_another_order(self, name: Column) -> bool:
        """Tell whether a column "order", or cells like {"id": 7} or [7], hold shuffled ids."""
        cells, expected = self.table[name], self.expected
        is_known = column_key(name) in (*expected.input_keys, *expected.group_keys)
        if self._finder is None or is_known or "rank" in column_key(name):
            return False
        if (ids := cells if names_ranks(name) else wrapped_ids(cells)) is None or numbers_rows(ids):
            return False
        located = self._finder.locate(ids)
        is_shuffled = not self._finder.are_in_file_order(located.places)
        return is_shuffled and 2 * located.found > len(ids) == len(ids.texts.unique())

    def _passed_over(self, name: Column) -> Unreadable:
        sample = (shortened(each, 40) for each in self.table[name].sample)
        task, shown = self.expected.task.name, listed(sample, most=3)
        advice = f"Write the task's own ids in a column named id. {self.expected.own_ids}"
        if not self.expected.has_ids or self.table.is_own_layout:
            advice = "Put the rows in the order of the test data, and remove these ids."
        doubt = "unless they are ranks" if names_ranks(name) else f"which {task} does not have"
        message = (
            f"The file seems to have ids in {column_label(name)} ({shown}), {doubt}, so its rows "
            f"may be in another order. {advice}"
        )
        return Unreadable("unknown_ids", message, self.table.lines[0])
