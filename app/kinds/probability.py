"""A probability for each class. A label is one class, and a prediction a list in their order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .class_metrics import CLASS_METRICS, SCORED, ClassCounts, Classes, class_counter
from .class_names import Names
from .classes import TaskWithClasses
from .contract import AnswerHelp, Task
from .curves import Curve, bands_in_a_resample, mean_area, precision_area, roc_area
from .lists import as_lists
from .metric import Metric, by_name, error
from .parser import Parser
from .probability_cells import Probabilities
from .rows import Answers, Mask, Positions, as_numpy
from .tally import Tally, Values, Weights

SMALLEST_PROBABILITY = 1e-15


@dataclass(frozen=True, eq=False, repr=False)
class _Forecasts:
    """What does not depend on the resample, worked out when a metric first needs it."""

    classes: Classes
    gold: Positions
    sent: Values

    @cached_property
    def curves(self) -> list[Curve]:
        is_binary = self.sent.shape[1] == 2 and self.classes.positive is not None
        own = [self.classes.positive] if is_binary else np.flatnonzero(self.classes.is_scored)
        return [Curve(self.gold == each, self.sent[:, each]) for each in own]

    @cached_property
    def shares(self) -> Values:
        """Rows that sum to a little over 1 would otherwise gain by it."""
        return np.asarray(self.sent / self.sent.sum(axis=1, keepdims=True))

    @cached_property
    def count_classes(self) -> Callable[[Weights], ClassCounts]:
        rows = np.arange(len(self.gold))
        return class_counter(self.classes, self.gold, self.sent.argmax(axis=1), rows)

    def of_gold(self, values: Values) -> Values:
        return values[np.arange(len(self.gold)), self.gold]


@dataclass(frozen=True, repr=False)
class _Evidence:
    forecasts: _Forecasts
    weights: Weights

    @cached_property
    def counts(self) -> ClassCounts:
        return self.forecasts.count_classes(self.weights)

    def mean(self, values: NDArray[Any]) -> Values:
        return np.asarray(self.weights.mean(values)[0])


def auc(seen: _Evidence) -> Values:
    return mean_area(seen.forecasts.curves, roc_area, seen.weights)


def average_precision(seen: _Evidence) -> Values:
    return mean_area(seen.forecasts.curves, precision_area, seen.weights)


def log_loss(seen: _Evidence) -> Values:
    given = seen.forecasts.of_gold(seen.forecasts.shares)
    return seen.mean(-np.log(given.clip(SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)))


def brier(seen: _Evidence) -> Values:
    """Summed over the classes, and halved for two, as in scikit-learn."""
    shares = seen.forecasts.shares
    squares = (shares**2).sum(axis=1) - 2 * seen.forecasts.of_gold(shares) + 1
    return seen.mean(squares.clip(min=0) / (2 if shares.shape[1] == 2 else 1))


def top(seen: _Evidence, k: int) -> Values:
    """Of classes that tie, the later ones come first, as in scikit-learn."""
    sent, gold = seen.forecasts.sent, seen.forecasts.gold[:, None]
    given = seen.forecasts.of_gold(sent)[:, None]
    ahead = (sent > given) | ((sent == given) & (np.arange(sent.shape[1]) > gold))
    return seen.mean(ahead.sum(axis=1) < k)


def _on_the_likeliest_class(metric: Metric) -> Metric:
    return replace(metric, formula=lambda seen: metric.formula(seen.counts), yields_to_plugin=False)


class Probability(TaskWithClasses):
    built_in_metrics: ClassVar = by_name(
        Metric("auc", "ROC AUC", auc, options=SCORED),
        Metric(
            "average_precision",
            "Average precision",
            average_precision,
            options=("positive", *SCORED),
        ),
        error("log_loss", "Log loss", log_loss),
        error("brier", "Brier score", brier),
        Metric("top@k", "Top-{k} accuracy", top),
        *map(_on_the_likeliest_class, CLASS_METRICS.values()),
    )
    answer_keys: ClassVar = ("probability", "probabilities", "prob", "probs", "proba", "scores")
    values_per_row: ClassVar = 1000
    learning: ClassVar = "probabilities"

    kind: Literal["probability"]

    def check(self) -> None:
        super().check()
        if len(self.classes) == 2 and self.positive is None and "average_precision" in self.metrics:
            raise ValueError('average_precision needs a class, as in positive = "yes"')

    @property
    def _is_one_number(self) -> bool:
        return len(self.classes) == 2 and self.positive is not None

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        if for_labels:
            return super().parser(label_order, for_labels=True)
        positive = self.positive_index if self._is_one_number else None
        return Probabilities(self, positive, self.order(label_order))

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        classes, known = Classes(self.is_scored_class, self.positive_index), as_numpy(gold)

        def tally(predicted: Answers) -> Tally:
            forecasts = _Forecasts(classes, known.astype(np.intp), self._matrix(predicted))
            ones = np.ones(len(known), np.intp)
            outputs = len(self.classes) + bands_in_a_resample(len(known))
            return Tally(lambda weights: _Evidence(forecasts, weights), ones, None, outputs)

        return tally

    def _matrix(self, predictions: Answers) -> Values:
        return as_numpy(predictions.flatten()).reshape(len(predictions), -1)

    def _from_matrix(self, matrix: Values) -> Answers:
        return as_lists(pa.array(matrix.ravel()), np.full(len(matrix), matrix.shape[1]))

    def as_labels(self, predictions: Answers) -> Answers:
        return pa.array(self._matrix(predictions).argmax(axis=1), pa.int16())

    def plain(self, answers: Answers) -> NDArray[Any]:
        if not pa.types.is_list(answers.type):
            return super().plain(answers)
        matrix = self._matrix(answers)
        return matrix[:, self.positive_index] if self._is_one_number else matrix

    def is_wrong(self, gold: Answers, predicted: Answers) -> Mask:
        return super().is_wrong(gold, self.as_labels(predicted))

    def is_constant(self, predictions: Answers) -> bool:
        return super().is_constant(self.as_labels(predictions))

    def better_reading(self, gold: Answers, predicted: Answers) -> str | None:
        return super().better_reading(gold, self.as_labels(predicted))

    def sample_answer(self) -> Answers:
        return self._from_matrix(np.full((1, len(self.classes)), 1 / len(self.classes)))

    def to_cells(self, predictions: Answers) -> list[Any]:
        rows = self.plain(predictions).tolist()
        if self._is_one_number:
            return list(rows)
        return [dict(zip(self.classes, row, strict=True)) for row in rows]

    @property
    def answer_help(self) -> AnswerHelp:
        if self._is_one_number:
            return AnswerHelp(f"The probability of “{self.positive}”, from 0 to 1")
        return AnswerHelp("A probability for each class, in a column named for it", self.classes)

    def reads_answers_of(self, old: Task) -> bool:
        """A lone number was read as the probability of the class that was then positive."""
        if isinstance(old, Probability) and old._is_one_number and self._is_one_number:
            return super().reads_answers_of(old) and old.positive == self.positive
        return super().reads_answers_of(old)

    def _renumbered(self, answers: Answers, classes: Names) -> Answers:
        if classes == self.classes or not pa.types.is_list(answers.type):
            return super()._renumbered(answers, classes)
        matrix = np.zeros((len(answers), len(self.classes)))
        matrix[:, list(map(self.classes.index, classes))] = self._matrix(answers)
        return self._from_matrix(matrix)

    def likeliest_answer(self, labels: Answers) -> Answers:
        counts = np.bincount(as_numpy(labels), minlength=len(self.classes))
        return self._from_matrix(counts[None] / counts.sum())

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        # In 1024ths, which sum to 1 exactly.
        shares = np.full((count, len(self.classes)), 0.1 / len(self.classes))
        shares[np.arange(count), random.integers(len(self.classes), size=count)] += 0.9
        return self._from_matrix(random.multinomial(1024, shares) / 1024)
