"""A probability for each class. A label is one class, and a prediction a list in their order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.rows import Answers, Positions, Rows, as_numpy, repeated
from ..classes.metrics import CLASS_METRICS, SCORED, ClassCounts, Classes, class_counter
from ..classes.task import TaskWithClasses
from ..contract import Description, Task
from ..curves import Curve, bands_in_a_resample, mean_area, precision_area, roc_area
from ..keys import Conventions
from ..lists import as_matrix, from_matrix
from ..metric import Metric, by_name, error
from ..parser import Parser
from ..tally import Tally, Values, Weights
from .parsing import Probabilities
from .slopes import roc_slopes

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
        """Return each row divided by its sum, so that a sum a little over 1 gains nothing."""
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
    """Return the squared error over the classes, halved for two, as in scikit-learn."""
    shares = seen.forecasts.shares
    squares = (shares**2).sum(axis=1) - 2 * seen.forecasts.of_gold(shares) + 1
    return seen.mean(squares.clip(min=0) / (2 if shares.shape[1] == 2 else 1))


def top(seen: _Evidence, k: int) -> Values:
    """Return top-k accuracy. Of classes that tie, the later come first, as in scikit-learn."""
    sent, gold = seen.forecasts.sent, seen.forecasts.gold[:, None]
    given = seen.forecasts.of_gold(sent)[:, None]
    ahead = (sent > given) | ((sent == given) & (np.arange(sent.shape[1]) > gold))
    return seen.mean(ahead.sum(axis=1) < k)


def _on_the_likeliest_class(metric: Metric) -> Metric:
    return replace(metric, formula=lambda seen: metric.formula(seen.counts))


class Probability(TaskWithClasses):
    built_in_metrics: ClassVar = by_name(
        Metric(
            "auc",
            "ROC AUC",
            auc,
            options=SCORED,
            slopes=lambda seen: roc_slopes(seen.forecasts.curves),
        ),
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

    conventions: ClassVar = Conventions(
        answer_names=("probability", "probabilities", "prob", "probs", "proba", "scores"),
        values_per_row=1000,
        stored_keys=("classes",),
    )

    kind: Literal["probability"]

    def check(self) -> None:
        super().check()
        if len(self.classes) == 2 and self.positive is None and "average_precision" in self.metrics:
            raise ValueError('average_precision needs a class, as in positive = "yes"')

    @property
    def is_one_number(self) -> bool:
        return len(self.classes) == 2 and self.positive is not None

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        if for_labels:
            return super().parser(label_order, for_labels=True)
        positive = self.positive_index if self.is_one_number else None
        return Probabilities(self, positive, self.order(label_order))

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        classes = Classes(self.is_scored_class, self.positive_index, self.pools)
        known = as_numpy(gold)

        def tally(predicted: Answers) -> Tally:
            forecasts = _Forecasts(classes, known.astype(np.intp), as_matrix(predicted))
            ones = np.ones(len(known), np.intp)
            outputs = len(self.classes) + bands_in_a_resample(len(known))
            return Tally(lambda weights: _Evidence(forecasts, weights), ones, None, outputs)

        return tally

    def to_python(self, answers: Answers) -> NDArray[Any]:
        if not pa.types.is_list(answers.type):
            return super().to_python(answers)
        matrix = as_matrix(answers)
        return matrix[:, self.positive_index] if self.is_one_number else matrix

    def sample(self, rows: Rows) -> Answers:
        return repeated(from_matrix(np.full((1, len(self.classes)), 1 / len(self.classes))), rows)

    def describe(self) -> Description:
        if self.is_one_number:
            words = f"The probability of “{self.positive}”, from 0 to 1"
            return Description(words, notes=self.class_notes)
        words = "A probability for each class, in a column named for it"
        return Description(words, self.classes, self.class_notes)

    def convert(self, answers: Answers, old: Task) -> Answers | None:
        # A lone number was read as the probability of the class that was then positive.
        meant = isinstance(old, Probability) and old.is_one_number and old.positive
        is_flipped = meant and self.is_one_number and meant != self.positive
        return None if is_flipped else super().convert(answers, old)


def likeliest_classes(predictions: Answers) -> Answers:
    return pa.array(as_matrix(predictions).argmax(axis=1), pa.int16())
