"""For each way to learn: how many outputs a head has, their loss, and the answers they mean."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import chain
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import torch
from scipy.special import expit, softmax
from torch.nn import functional

from ...core.rows import Answers, as_numpy
from ...kinds.classes.keys import ClassKeys
from ...kinds.contract import Task
from ...kinds.lists import as_lists, lengths_of
from ...kinds.multi_label.parsing import scored_sets
from ...kinds.multi_label.task import plain_sets
from ...kinds.tally import Values
from ...kinds.text.normalising import squad_tokens
from ..adapters import Learning, learning
from ..examples.reading import Inputs, Training
from .batches import Batch
from .tokens import ranges


class Objective(ABC):
    """What a head learns: its loss, and how its outputs become answers.

    A head gives `outputs` numbers for each sequence or, where `by_word`, for each word.
    """

    by_word: ClassVar[bool] = False
    outputs = 1

    def __init__(self, task: Task, training: Training) -> None:
        self.task = task
        self.rows = np.arange(training.inputs.count)
        """Those that it can learn from."""

    @abstractmethod
    def loss(self, outputs: Any, batch: Batch) -> Any:
        """Return the loss, summed over the batch's rows."""

    @abstractmethod
    def answers(self, outputs: list[Values], inputs: Inputs) -> Answers:
        """Return the answers, from a matrix of outputs for each row."""

    def legend(self) -> dict[str, Any]:
        """Return what the outputs stand for: nothing, where the one output scores a candidate."""
        return {}


class _Classes(Objective):
    """The objective for classes. With candidate_columns, a row has a sequence for each class."""

    def __init__(self, task: Task, training: Training) -> None:
        super().__init__(task, training)
        self.outputs = 1 if task.candidate_columns else len(_classes(task))
        self._gold = torch.tensor(as_numpy(training.answers), dtype=torch.long)

    def loss(self, outputs: Any, batch: Batch) -> Any:
        scores, gold = outputs.reshape(len(batch.rows), -1), self._gold[batch.rows]
        return functional.cross_entropy(scores, gold.to(scores.device), reduction="sum")

    def answers(self, outputs: list[Values], inputs: Inputs) -> Answers:
        return pa.array([each.argmax() for each in outputs], pa.int16())

    def legend(self) -> dict[str, Any]:
        return {} if self.task.candidate_columns else {"labels": _classes(self.task)}


class _Probabilities(_Classes):
    def answers(self, outputs: list[Values], inputs: Inputs) -> Answers:
        shares = softmax(np.array(outputs).reshape(len(outputs), -1), axis=1)
        return as_lists(pa.array(shares.ravel()), np.full(len(shares), shares.shape[1]))


class _Number(Objective):
    """The objective for a number, as a standard score so that one learning rate suits any range."""

    def __init__(self, task: Task, training: Training) -> None:
        super().__init__(task, training)
        values = as_numpy(training.answers)
        self._mean, self._spread = values.mean(), values.std() or 1
        self._gold = torch.tensor((values - self._mean) / self._spread, dtype=torch.float32)

    def loss(self, outputs: Any, batch: Batch) -> Any:
        return ((outputs[:, 0] - self._gold[batch.rows].to(outputs.device)) ** 2).sum()

    def answers(self, outputs: list[Values], inputs: Inputs) -> Answers:
        return pa.array(np.concatenate(outputs)[:, 0] * self._spread + self._mean)

    def legend(self) -> dict[str, Any]:
        return {"mean": float(self._mean), "sd": float(self._spread)}


class _Quote(Objective):
    """The objective for picking a candidate. Any of a row's right ones should beat the wrong."""

    def __init__(self, task: Task, training: Training) -> None:
        super().__init__(task, training)
        accepted = (set(map(squad_tokens, each)) for each in training.answers.to_pylist())
        self._is_right = [
            torch.tensor([squad_tokens(each) in right for each in own], dtype=torch.bool)
            for own, right in zip(training.inputs.candidates, accepted, strict=True)
        ]
        self.rows = np.flatnonzero([bool(each.any()) for each in self._is_right])

    def loss(self, outputs: Any, batch: Batch) -> Any:
        by_row = zip(outputs[:, 0].split(batch.counts.tolist()), batch.rows, strict=True)
        return sum(
            scores.logsumexp(0) - scores[self._is_right[row].to(scores.device)].logsumexp(0)
            for scores, row in by_row
        )

    def answers(self, outputs: list[Values], inputs: Inputs) -> Answers:
        pairs = zip(outputs, inputs.candidates, strict=True)
        return pa.array(
            [own[int(scores.argmax())] if own else "" for scores, own in pairs], pa.string()
        )


class _Sets(Objective):
    """The objective for sets of classes: the task's or, if it lists none, the training file's."""

    def __init__(self, task: Task, training: Training) -> None:
        super().__init__(task, training)
        sets = [[each["label"] for each in row] for row in training.answers.to_pylist()]
        self._names = _classes(task) or sorted(set(chain.from_iterable(sets))) or ["none"]
        self.outputs, places = len(self._names), {name: at for at, name in enumerate(self._names)}
        self._gold = [[places[name] for name in own] for own in sets]

    def loss(self, outputs: Any, batch: Batch) -> Any:
        gold = torch.zeros(outputs.shape)
        for at, row in enumerate(batch.rows):
            gold[at, self._gold[row]] = 1
        gold = gold.to(outputs.device)
        return functional.binary_cross_entropy_with_logits(outputs, gold, reduction="sum")

    def answers(self, outputs: list[Values], inputs: Inputs) -> Answers:
        shares = (expit(each[0]).tolist() for each in outputs)
        scored = scored_sets([dict(zip(self._names, own, strict=True)) for own in shares])
        return scored if "auc" in self.task.metrics else plain_sets(self.task.to_python(scored))

    def legend(self) -> dict[str, Any]:
        return {"labels": self._names}


class _Tags(Objective):
    by_word: ClassVar = True

    def __init__(self, task: Task, training: Training) -> None:
        super().__init__(task, training)
        tags = training.answers.flatten().dictionary_encode()
        self._names, self._lengths = tags.dictionary, lengths_of(training.answers)
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._gold = torch.tensor(as_numpy(tags.indices), dtype=torch.long)
        self.outputs, self.rows = len(self._names), np.flatnonzero(self._lengths)

    def loss(self, outputs: Any, batch: Batch) -> Any:
        gold = self._gold[ranges(self._starts[batch.rows], self._lengths[batch.rows])]
        total = functional.cross_entropy(outputs, gold.to(outputs.device), reduction="sum")
        return total / self._lengths.mean()

    def answers(self, outputs: list[Values], inputs: Inputs) -> Answers:
        best = np.concatenate(outputs).argmax(axis=1)
        return as_lists(self._names.take(best), np.array(list(map(len, outputs))))

    def legend(self) -> dict[str, Any]:
        return {"labels": self._names.to_pylist()}


_OBJECTIVES: dict[Learning | None, Callable[[Task, Training], Objective]] = {
    "class": _Classes,
    "better_answers": _Classes,
    "probabilities": _Probabilities,
    "number": _Number,
    "quote": _Quote,
    "sets": _Sets,
    "tags": _Tags,
}


def objective_for(task: Task, training: Training) -> Objective:
    return _OBJECTIVES[learning(task)](task, training)


def _classes(task: Task) -> list[str]:
    assert isinstance(task, ClassKeys)
    return list(task.classes)
