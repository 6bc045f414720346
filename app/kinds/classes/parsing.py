"""One class for each row: by its name, or as the best of a score for each class."""

import numpy as np
import pyarrow as pa

from ...core.cells import Cells
from ...core.findings import Findings
from ...core.table import Table
from ..column_names import LABEL_KEYS, PREDICTION_KEYS
from ..number_cells import numbers_in
from ..tally import Values
from .columns import ClassColumns, scores_in
from .keys import ClassKeys
from .names import ClassNames, Names


class OneClass(ClassNames):
    def __init__(self, task: ClassKeys, order: Names | None, *, for_labels: bool) -> None:
        super().__init__(task.name, task.classes, task.spellings, task.label_orders, order)
        self._columns, self._for_labels = ClassColumns(task.classes, task.spellings), for_labels
        of_labels = [task.label_column, task.download.label_column, *LABEL_KEYS]
        self._fixed_keys = [*PREDICTION_KEYS, *(of_labels if for_labels else ())]

    def heads_answers(self, name: str) -> bool:
        return self._columns.place(name) is not None

    def gather(self, table: Table, findings: Findings) -> Table:
        found = self._columns.found_in(table)
        if len(found) < 2 or table.find(*self._fixed_keys) is not None:
            return table
        own = [name for names in found.values() for name in names]
        if not _look_like_scores(np.array([numbers_in(table[name])[0] for name in own])):
            return table
        others = (table[name].sample for name in table.names if name not in own)
        is_whole = len(found) == len(self.vocabulary) == len(own)
        if not is_whole and any(all(map(self.is_valid, each)) for each in others):
            return table
        names = self._columns.all_of(found, table)
        scores = scores_in(table, names, findings)
        is_hard = np.isin(scores, (0, 1)).all(axis=1)
        if self._for_labels or is_hard.all():
            message = "Exactly one class's column must hold 1 here, and the others 0."
            rows = np.flatnonzero(~is_hard | (scores.sum(axis=1) != 1))
            findings.problems.add_rows("unknown_label", rows, table.lines, message)
        best = pa.array(scores.argmax(axis=1), pa.int16())
        return table.with_answers(Cells(pa.array(self.vocabulary).take(best), None, best), names)


def _look_like_scores(columns: Values) -> bool:
    """Tell scores from other columns that pandas has headed 0 and 1, such as ids and answers."""
    has_fractions = (np.floor(columns) < columns).any(axis=1)
    return bool(has_fractions.sum() > 1 or np.isin(columns, (0, 1)).all())
