"""A set of classes for each row. An answer lists each class with its score, by default 1."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import Field

from ...core.rows import Answers, Mask, Positions, Rows, as_numpy, repeated
from ...core.text import listed
from ..classes.keys import ClassKeys
from ..contract import Description
from ..curves import Curve, bands_in_a_resample, mean_area, roc_area
from ..keys import Conventions
from ..lists import as_objects, rows_of_items
from ..metric import Metric, by_name
from ..parser import Parser
from ..tally import Tally, Values, Weights, ratio
from .parsing import LabelSets, scored_sets

_OPTIONS = ("threshold", "scored_classes")
_BY_ROW = (*_OPTIONS, "empty_score")


@dataclass(frozen=True, eq=False, repr=False)
class _Items:
    """Each class of each set, as its row and its place among the classes."""

    rows: Positions
    codes: Positions
    scores: Values

    def where(self, kept: Mask) -> "_Items":
        return _Items(self.rows[kept], self.codes[kept], self.scores[kept])


class _Sets:
    """The labels and the predictions, as each metric needs them."""

    def __init__(self, task: "MultiLabel", gold: Answers, predicted: Answers) -> None:
        self.count, self._empty_score = len(gold), task.empty_score
        names = [each.flatten().field("label") for each in (gold, predicted)]
        classes = pa.array(task.classes) if task.classes else pa.concat_arrays(names).unique()
        self.is_scored = task.is_scored_class if task.classes else np.ones(len(classes), np.bool_)
        self.gold, self.sent = (
            _Items(
                rows_of_items(sets),
                as_numpy(pc.index_in(own, classes)).astype(np.intp),
                as_numpy(sets.flatten().field("score")),
            )
            for sets, own in zip((gold, predicted), names, strict=True)
        )
        chosen = self.sent.where(self.sent.scores >= task.threshold)
        keys = [each.rows * len(classes) + each.codes for each in (chosen, self.gold)]
        every = chosen.where(np.isin(keys[0], keys[1])), self.gold, chosen
        hits, of_gold, of_chosen = (np.bincount(each.rows, None, self.count) for each in every)
        self.is_exact = (hits == of_gold) & (hits == of_chosen)
        self.scored = [each.where(self.is_scored[each.codes]) for each in every]
        self.hits, of_gold, of_chosen = (np.bincount(e.rows, None, self.count) for e in self.scored)
        self.sizes = of_gold + of_chosen

    def share(self, part: Values, whole: NDArray[Any]) -> Values:
        """Return each row's ratio, or the task's score for a row in which both sets are empty."""
        return np.where(self.sizes, ratio(part, whole), self._empty_score)

    @cached_property
    def curves(self) -> list[Curve]:
        shape = len(self.is_scored), self.count
        is_gold, scores = np.zeros(shape, np.bool_), np.zeros(shape)
        is_gold[self.gold.codes, self.gold.rows] = True
        scores[self.sent.codes, self.sent.rows] = self.sent.scores
        return [Curve(is_gold[each], scores[each]) for each in np.flatnonzero(self.is_scored)]


Evidence = tuple[_Sets, Weights]


def f1_micro(seen: Evidence) -> Values:
    sets, weights = seen
    return ratio(*weights.total(np.stack([2 * sets.hits, sets.sizes])))


def f1_macro(seen: Evidence) -> Values:
    sets, weights = seen
    hits, gold, chosen = (
        weights.count_by_key(each.codes, each.rows, len(sets.is_scored)) for each in sets.scored
    )
    return np.asarray(ratio(2 * hits, gold + chosen)[sets.is_scored].mean(axis=0))


def f1_samples(seen: Evidence) -> Values:
    sets, weights = seen
    return np.asarray(weights.mean(sets.share(2.0 * sets.hits, sets.sizes))[0])


def jaccard(seen: Evidence) -> Values:
    sets, weights = seen
    return np.asarray(weights.mean(sets.share(1.0 * sets.hits, sets.sizes - sets.hits))[0])


def exact_match(seen: Evidence) -> Values:
    sets, weights = seen
    return np.asarray(weights.mean(sets.is_exact)[0])


def auc(seen: Evidence) -> Values:
    sets, weights = seen
    return mean_area(sets.curves, roc_area, weights)


class MultiLabel(ClassKeys):
    built_in_metrics: ClassVar = by_name(
        Metric("f1_micro", "Micro F1", f1_micro, options=_OPTIONS),
        Metric("f1_macro", "Macro F1", f1_macro, options=_OPTIONS),
        Metric("f1_samples", "F1 by row", f1_samples, version="2", options=_BY_ROW),
        Metric("jaccard", "Jaccard", jaccard, version="2", options=_BY_ROW),
        Metric("em", "Exact match", exact_match, options=("threshold",)),
        Metric("auc", "Mean ROC AUC", auc, options=("scored_classes",)),
    )
    scoring_keys: ClassVar = ClassKeys.scoring_keys | {"threshold", "empty_score"}

    conventions: ClassVar = Conventions(
        answer_names=("tags", "classes", "categories", "topics", "spans", "scores", "probs"),
        values_per_row=1000,
        answers_are_sets=True,
    )

    kind: Literal["multi_label"]
    format: Literal["tsv", "jsonl"] = "jsonl"
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.5
    empty_score: Annotated[int, Field(ge=0, le=1)] = 1

    def check(self) -> None:
        super().check()
        for name in ("f1_macro", "auc"):
            if name in self.metrics and not self.classes:
                raise ValueError(f'{name} is a mean over the classes. List them: classes = ["a"]')

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return LabelSets(self, self.order(label_order), for_labels=for_labels)

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        outputs = len(self.classes) + (
            bands_in_a_resample(len(gold)) if "auc" in self.metrics else 0
        )

        def tally(predicted: Answers) -> Tally:
            sets = _Sets(self, gold, predicted)
            return Tally(
                lambda weights: (sets, weights), np.ones(len(gold), np.intp), None, outputs
            )

        return tally

    def to_python(self, answers: Answers) -> NDArray[Any]:
        chosen = (
            tuple(each["label"] for each in row if each["score"] >= self.threshold)
            for row in answers.to_pylist()
        )
        return as_objects(chosen, len(answers))

    def sample(self, rows: Rows) -> Answers:
        return repeated(plain_sets([self.classes[:1] or ["first"]]), rows)

    def describe(self) -> Description:
        words = "A list of strings, which may be empty"
        if self.classes:
            words = "A list of any of the classes, or a column of scores for each"
        notes = (f"A score counts from {self.threshold:g}.", *self.class_notes)
        if by_row := [each.title for each in self.measures if "empty_score" in each.options]:
            worth = "full marks" if self.empty_score else "0"
            notes += (f"Under {listed(by_row)}, a row that is rightly left empty gets {worth}.",)
        return Description(words, self.classes, notes)


def plain_sets(sets: Iterable[Iterable[str]]) -> Answers:
    return scored_sets([dict.fromkeys(each, 1.0) for each in sets])
