"""What the kinds whose answer is one of some classes share. An answer is the class's index."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.rows import Answers, Positions, Rows, as_numpy, repeated
from ...core.text import quoted
from ..contract import Task
from ..lists import as_matrix, from_matrix
from ..parser import Parser
from ..tally import Tally
from .keys import ClassName
from .metrics import Classes, tally_rows, tally_units
from .parsing import OneClass
from .pools import PoolKeys


class TaskWithClasses(PoolKeys):
    scoring_keys: ClassVar = PoolKeys.scoring_keys | {"positive"}

    positive: ClassName | None = None

    def check(self) -> None:
        if len(self.classes) < 2:
            raise ValueError('needs two classes or more, as in classes = ["no", "yes"]')
        super().check()
        self.require_classes(self.positive)
        is_limited = self.scored_classes or self.pooled_classes
        needy = ["f1", "f1a"] + ([] if is_limited else ["precision", "recall"])
        for metric in self.measures:
            if metric.name in needy and not metric.is_plugin and self.positive is None:
                raise ValueError(f'{metric.name} needs a class, as in positive = "yes"')

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return OneClass(self, self.order(label_order), for_labels=for_labels)

    @property
    def positive_index(self) -> int | None:
        return None if self.positive is None else self.classes.index(self.positive)

    @property
    def class_notes(self) -> tuple[str, ...]:
        is_used = self.positive and any("positive" in each.options for each in self.measures)
        own = (f"The positive class is {quoted(self.positive)}.",) if is_used else ()
        return own + super().class_notes

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        known = Classes(self.is_scored_class, self.positive_index, self.pools), as_numpy(gold)
        if unit_of_row is None:
            return lambda predicted: tally_rows(*known, as_numpy(predicted))
        return lambda predicted: tally_units(*known, as_numpy(predicted), unit_of_row)

    def to_python(self, answers: Answers) -> NDArray[Any]:
        return np.asarray(np.array(self.classes)[as_numpy(answers)])

    def sample(self, rows: Rows) -> Answers:
        return repeated(pa.array([0], pa.int16()), rows)

    def convert(self, answers: Answers, old: Task) -> Answers | None:
        if not isinstance(old, TaskWithClasses) or super().convert(answers, old) is None:
            return None
        index = {name: place for place, name in enumerate(self.classes)}
        places = [index[name] for name in old.classes]
        if not pa.types.is_list(answers.type):
            return pa.array(places, pa.int16()).take(answers)
        matrix = np.zeros((len(answers), len(self.classes)))
        matrix[:, places] = as_matrix(answers)
        return from_matrix(matrix)
