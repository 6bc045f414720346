"""What the kinds whose answer is one of some classes share. An answer is the class's index."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..numerals import is_plain_integer
from ..text import clean, quoted
from .class_keys import MOST_CLASSES_SHOWN, ClassKeys, ClassName, counts_by_class
from .class_metrics import Classes, tally_rows, tally_units
from .class_names import Names
from .contract import STRONG_PATTERN, Task
from .one_class import OneClass
from .parser import Parser
from .rows import Answers, Mask, Positions, as_numpy
from .tally import Tally

_LONGEST_CYCLE = 12


class TaskWithClasses(ClassKeys):
    scoring_keys: ClassVar = ClassKeys.scoring_keys | {"positive"}

    positive: ClassName | None = None

    def check(self) -> None:
        if len(self.classes) < 2:
            raise ValueError('needs two classes or more, as in classes = ["no", "yes"]')
        super().check()
        self.require_classes(self.positive)
        needy = ["f1", "f1a"] + ([] if self.scored_classes else ["precision", "recall"])
        for metric in self.measures:
            if metric.name in needy and not metric.is_plugin and self.positive is None:
                raise ValueError(f'{metric.name} needs a class, as in positive = "yes"')

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return OneClass(self, self.order(label_order), for_labels=for_labels)

    @property
    def positive_index(self) -> int | None:
        return None if self.positive is None else self.classes.index(self.positive)

    @property
    def scoring_notes(self) -> list[str]:
        is_used = self.positive and any("positive" in each.options for each in self.measures)
        own = [f"The positive class is {quoted(self.positive)}."] if is_used else []
        return own + super().scoring_notes

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        known = Classes(self.is_scored_class, self.positive_index), as_numpy(gold)
        if unit_of_row is None:
            return lambda predicted: tally_rows(*known, as_numpy(predicted))
        return lambda predicted: tally_units(*known, as_numpy(predicted), unit_of_row)

    def plain(self, answers: Answers) -> NDArray[Any]:
        return np.asarray(np.array(self.classes)[as_numpy(answers)])

    def classes_side_by_side(
        self, gold: Answers, predicted: Answers
    ) -> tuple[list[str], list[str]]:
        return self.plain(gold).tolist(), self.plain(self.as_labels(predicted)).tolist()

    def better_reading(self, gold: Answers, predicted: Answers) -> str | None:
        size, rows = len(self.classes), len(gold)
        if size**2 > rows:
            return None  # too few rows: some order would fit by chance
        codes = as_numpy(predicted).astype(np.intp) * size + as_numpy(gold)
        shares = np.bincount(codes, minlength=size**2).reshape(size, size) / rows
        # A constant answer gains from naming the largest class, which shows no mix-up.
        bar = max(shares.trace(), shares.sum(axis=0).max()) + max(0.1, 0.5 / rows**0.5)
        if shares.max(axis=1).sum() <= bar:
            return None
        from scipy.optimize import linear_sum_assignment  # slow to import

        sent, meant = linear_sum_assignment(shares, maximize=True)
        if (best := shares[sent, meant].sum()) <= bar:
            return None
        swaps = [f"{self.classes[a]} as {self.classes[b]}" for a, b in enumerate(meant) if a != b]
        return (
            f"{self.name} has {shares.trace():.0%} of its rows right, and would have {best:.0%} in "
            f"another order of the classes: {clean(', '.join(swaps[:MOST_CLASSES_SHOWN]))}. "
            "Check how your model numbers them, and --label-order."
        )

    def sample_answer(self) -> Answers:
        return pa.array([0], pa.int16())

    def to_cells(self, predictions: Answers) -> list[Any]:
        names = [int(name) if is_plain_integer(name) else clean(name) for name in self.classes]
        return [names[index] for index in predictions.to_pylist()]

    def summary(self, labels: Answers) -> str:
        counts = np.bincount(as_numpy(labels), minlength=len(self.classes))
        return counts_by_class(dict(zip(self.classes, counts.tolist(), strict=True)))

    def groups_of(self, labels: Answers) -> Iterator[tuple[str, Mask]]:
        indexes = as_numpy(labels)
        return ((quoted(self.classes[each]), indexes == each) for each in np.unique(indexes))

    def follows_the_order(self, labels: Answers) -> bool:
        """In one run for each class, in long runs, or in a short cycle."""
        indexes = as_numpy(labels)
        sizes = np.unique(indexes, return_counts=True)[1]
        if len(sizes) == 1:
            return False
        if np.count_nonzero(np.diff(indexes)) == len(sizes) - 1 and np.sort(sizes)[-2] > 1:
            return True
        chance = ((sizes / len(indexes)) ** 2).sum()
        return any(
            (indexes[lag:] == indexes[:-lag]).mean() - chance > STRONG_PATTERN * (1 - chance)
            for lag in range(1, min(len(indexes) // 3, _LONGEST_CYCLE) + 1)
        )

    def to_stored(self, answers: Answers) -> dict[str, Any]:
        """With the names beside their indices: a benchmark file may reorder its classes."""
        return {"answers": answers, "classes": np.array(self.classes, object)}

    def from_stored(self, arrays: Mapping[str, Any]) -> Answers:
        return self._renumbered(super().from_stored(arrays), tuple(arrays["classes"]))

    def reads_answers_of(self, old: Task) -> bool:
        return super().reads_answers_of(old) and self.has_classes_of(old)

    def adopt(self, predictions: Answers, teacher: Task) -> Answers | None:
        if teacher.kind != self.kind or not self.has_classes_of(teacher):
            return None
        assert isinstance(teacher, TaskWithClasses)
        return self._renumbered(predictions, teacher.classes)

    def _renumbered(self, answers: Answers, classes: Names) -> Answers:
        if classes == self.classes:
            return answers
        index = {name: place for place, name in enumerate(self.classes)}
        return pa.array([index[name] for name in classes], pa.int16()).take(answers)

    def likeliest_answer(self, labels: Answers) -> Answers:
        return pa.array([np.bincount(as_numpy(labels)).argmax()], pa.int16())

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        return pa.array(random.integers(len(self.classes), size=count), pa.int16())
