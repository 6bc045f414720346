"""One class for each row."""

from collections.abc import Mapping
from operator import attrgetter
from typing import ClassVar, Literal

import numpy as np

from .class_metrics import CLASS_METRICS
from .classes import TaskWithClasses
from .contract import AnswerHelp, Refuse, Task
from .metric import Metric, by_name
from .rows import Ids, Rows


class Classification(TaskWithClasses):
    built_in_metrics: ClassVar = CLASS_METRICS | by_name(
        Metric("gender_parity", "Gender parity", attrgetter("units_unanimous"))
    )
    scoring_keys: ClassVar = TaskWithClasses.scoring_keys | {"pairs"}
    unit: ClassVar = "pair"
    needs_whole_units: ClassVar = True
    learning: ClassVar = "class"

    kind: Literal["classification"]
    pairs: bool = False
    """Ids 2k and 2k+1 belong together."""

    def check(self) -> None:
        super().check()
        if "gender_parity" in self.metrics and not self.pairs:
            raise ValueError("gender_parity needs pairs = true")
        if len(self.candidate_columns) not in (0, len(self.classes)):
            raise ValueError("candidate_columns must name one column for each class")

    def arrange(self, ids: Ids, groups: Mapping[str, Ids], refuse: Refuse) -> Rows:
        rule = "This task pairs the ids 2k and 2k+1"
        if self.pairs and ids.dtype == object:
            refuse("broken_pair", np.arange(1), f"{rule}. Use integers for ids.")
        elif self.pairs:
            refuse(
                "broken_pair",
                np.flatnonzero(~np.isin(ids ^ 1, ids)),
                lambda row: (
                    f"{rule}, and {ids[row]} has no partner. Add {ids[row] ^ 1} or remove this row."
                ),
            )
        return Rows(ids)

    def units(self, rows: Rows) -> Ids | None:
        return rows.ids // 2 if self.pairs and rows.ids.dtype != object else None

    @property
    def answer_help(self) -> AnswerHelp:
        return AnswerHelp("", self.classes)

    def reads_answers_of(self, old: Task) -> bool:
        is_alike = isinstance(old, Classification) and old.pairs == self.pairs
        return is_alike and super().reads_answers_of(old)
