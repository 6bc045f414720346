"""One class for each row: by its name, or as the best of a score for each class."""

import numpy as np
import pyarrow as pa

from ..findings import Findings, Unreadable
from ..text import column_key, quoted
from .cells import Cells
from .class_columns import ClassColumns, scores_in
from .class_keys import ClassKeys
from .class_names import ClassNames, Names
from .column_names import (
    LABEL_KEYS,
    PREDICTION_KEYS,
    is_unnamed,
    names_gold,
    names_ids,
    names_predictions,
)
from .keys import Column
from .number_cells import numbers_in
from .rows import Positions
from .table import Table
from .tally import Values


class OneClass(ClassNames):
    def __init__(self, task: ClassKeys, order: Names | None, *, for_labels: bool) -> None:
        super().__init__(task.name, task.classes, task.spellings, task.label_orders, order)
        self._columns, self._for_labels = ClassColumns(task.classes, task.spellings), for_labels
        self._label_keys = [task.label_column, *LABEL_KEYS[0 if for_labels else 1 :]]
        self._label_keys += [task.download.label_column] if for_labels else []

    def heads_answers(self, name: str) -> bool:
        return self._columns.place(name) is not None

    def gather(self, table: Table, findings: Findings) -> Table:
        found = self._columns.found_in(table)
        if len(found) < 2 or table.find(*PREDICTION_KEYS) is not None:
            return table
        own = [name for names in found.values() for name in names]
        if not _look_like_scores(np.array([numbers_in(table[name])[0] for name in own])):
            return table
        others = [name for name in table.names if name not in own]
        rivals = (
            name
            for name in others
            if not (names_ids(name) or is_unnamed(name) or names_gold(name) or self._for_labels)
            if all(map(self.is_valid, table[name].sample))
        )
        label = table.find(*self._label_keys) or next(rivals, None)
        is_whole = len(found) == len(self.vocabulary) == len(table.names) - len(others)
        if any(map(names_predictions, others)) or (label and (self._for_labels or not is_whole)):
            return table
        if label:
            self._require_to_follow(table, label, self._columns.all_of(found, table))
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

    def _require_to_follow(self, table: Table, label: Column, names: list[Column]) -> None:
        """Beside scores, a column named label may be the gold and not the prediction."""
        trial = Findings("")
        scores = scores_in(table, names, trial)
        said = self.parse(table[label], table.lines, trial).to_numpy()
        # Under the bare names of the classes may also stand the choices of a question.
        is_bare = set(map(column_key, names)) == set(map(column_key, self.vocabulary))
        are_scores = not is_bare or np.allclose(scores.sum(axis=1), 1, atol=0.02)
        if are_scores and not trial.refused and not _follow(said, scores):
            message = (
                f"{quoted(label)} does not follow from the classes' scores, so either could be the "
                "predictions. Remove it if it is the gold, and otherwise name it prediction."
            )
            raise Unreadable("ambiguous_column", message)


def _look_like_scores(columns: Values) -> bool:
    """pandas heads any two columns 0 and 1, such as the ids and the answers."""
    has_fractions = (np.floor(columns) < columns).any(axis=1)
    return bool(has_fractions.sum() > 1 or np.isin(columns, (0, 1)).all())


def _follow(said: Positions, scores: Values) -> bool:
    """As the best class or, of two, by any threshold."""
    if scores.shape[1] > 2:
        return bool((scores[np.arange(len(said)), said] == scores.max(axis=1)).all())
    lead = scores[:, 1] - scores[:, 0]
    return bool(lead[said == 0].max(initial=-np.inf) <= lead[said == 1].min(initial=np.inf))
