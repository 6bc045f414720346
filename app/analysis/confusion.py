"""Which classes the systems take for which."""

from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..core.rows import Answers, as_numpy
from ..kinds.classes.task import TaskWithClasses
from ..kinds.contract import Task
from ..kinds.sequence.task import Sequence
from .similarity import Counts
from .wrong_answers import class_numbers

MOST_CLASSES = 30


class Confusion:
    """A matrix for each system, of the commonest classes. One more class stands for the rest."""

    def __init__(self, task: TaskWithClasses | Sequence) -> None:
        self._task, self._matrices = task, list[Counts]()
        self._names: dict[str, int] = {}
        self._kept: NDArray[Any] | None = None
        self.unit = "tokens" if isinstance(task, Sequence) else "rows"

    @classmethod
    def of(cls, task: Task) -> "Confusion | None":
        return cls(task) if isinstance(task, TaskWithClasses | Sequence) else None

    def add(self, gold: Answers, taken: Answers) -> None:
        labels, answers = self._numbers(gold, taken)
        if self._kept is None:
            counts = np.bincount(labels)
            commonest = np.argsort(-counts, kind="stable")[: min(MOST_CLASSES, sum(counts > 0))]
            self._kept = np.sort(commonest)
        size = len(self._kept) + 1
        places = np.full(len(self._names) + 1, size - 1, np.int16)
        places[self._kept] = np.arange(size - 1)
        cells = np.bincount(places[labels] * size + places[answers], minlength=size**2)
        self._matrices.append(cells.reshape(size, size)[:-1])

    @property
    def classes(self) -> list[str]:
        names = list(self._names)
        return [] if self._kept is None else [names[each] for each in self._kept]

    @property
    def counts(self) -> Counts:
        """Return the counts by system, label and answer."""
        return np.array(self._matrices)

    def _numbers(self, gold: Answers, taken: Answers) -> tuple[NDArray[Any], NDArray[Any]]:
        task = self._task
        if not isinstance(task, Sequence):
            self._names = self._names or {name: at for at, name in enumerate(task.classes)}
            return class_numbers(task, gold, taken)

        def of_tokens(answers: Answers) -> NDArray[Any]:
            tags = pc.dictionary_encode(answers.flatten())
            names = tags.dictionary.to_pylist()
            if task.has_entities:  # B-PER and I-PER are one type
                names = [task.tag_set.parts(tag)[1] or tag for tag in names]
            numbers = [self._names.setdefault(name, len(self._names)) for name in names]
            return np.asarray(np.array(numbers)[as_numpy(tags.indices)])

        return of_tokens(gold), of_tokens(taken)
