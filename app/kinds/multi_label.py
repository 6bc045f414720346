"""A set of classes for each row. An answer lists each class with its score, by default 1."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import Field

from ..text import quoted
from .class_keys import ClassKeys, counts_by_class
from .contract import AnswerHelp, Task
from .curves import Curve, bands_in_a_resample, mean_area, roc_area
from .label_sets import LabelSets, scored_sets
from .lists import as_objects, rows_of_items
from .metric import Metric, by_name
from .parser import Parser
from .rows import Answers, Mask, Positions, as_numpy
from .tally import Tally, Values, Weights, ratio

_OPTIONS = ("threshold", "scored_classes")
_MADE_UP_LABELS = ("first", "second", "third", "fourth", "fifth")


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
        self.count = len(gold)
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
    return np.asarray(weights.mean(ratio(2.0 * sets.hits, sets.sizes))[0])


def jaccard(seen: Evidence) -> Values:
    sets, weights = seen
    return np.asarray(weights.mean(ratio(1.0 * sets.hits, sets.sizes - sets.hits))[0])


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
        Metric("f1_samples", "F1 by row", f1_samples, options=_OPTIONS),
        Metric("jaccard", "Jaccard", jaccard, options=_OPTIONS),
        Metric("em", "Exact match", exact_match, options=("threshold",)),
        Metric("auc", "Mean ROC AUC", auc, options=("scored_classes",)),
    )
    scoring_keys: ClassVar = ClassKeys.scoring_keys | {"threshold"}
    answer_keys: ClassVar = ("tags", "classes", "categories", "topics", "spans", "scores", "probs")
    answers_are_sets: ClassVar = True
    values_per_row: ClassVar = 1000
    learning: ClassVar = "sets"

    kind: Literal["multi_label"]
    format: Literal["tsv", "jsonl"] = "jsonl"
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.5

    def check(self) -> None:
        super().check()
        for name in ("f1_macro", "auc"):
            if name in self.metrics and not self.classes:
                raise ValueError(f'{name} is a mean over the classes. List them: classes = ["a"]')

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return LabelSets(self, self.order(label_order), for_labels=for_labels)

    def takes_label_order(self, label_order: str) -> bool:
        return bool(self.classes) and super().takes_label_order(label_order)

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        outputs = len(self.classes) + (
            bands_in_a_resample(len(gold)) if "auc" in self.metrics else 0
        )

        def tally(predicted: Answers) -> Tally:
            sets = _Sets(self, gold, predicted)
            return Tally(
                lambda weights: (sets, weights), np.ones(len(gold), np.intp), None, outputs
            )

        return tally

    def _chosen(self, answers: Answers) -> list[tuple[str, ...]]:
        return [
            tuple(each["label"] for each in row if each["score"] >= self.threshold)
            for row in answers.to_pylist()
        ]

    def plain(self, answers: Answers) -> NDArray[Any]:
        return as_objects(self._chosen(answers), len(answers))

    def is_wrong(self, gold: Answers, predicted: Answers) -> Mask:
        return np.asarray(~_Sets(self, gold, predicted).is_exact)

    def is_constant(self, predictions: Answers) -> bool:
        return len(set(self._chosen(predictions))) == 1

    def sample_answer(self) -> Answers:
        return _plain_sets([self.classes[:1] or _MADE_UP_LABELS[:1]])

    def to_cells(self, predictions: Answers) -> list[Any]:
        if pc.all(pc.equal(predictions.flatten().field("score"), 1)).as_py() is not False:
            return list(map(list, self._chosen(predictions)))
        return [{each["label"]: each["score"] for each in row} for row in predictions.to_pylist()]

    @property
    def answer_help(self) -> AnswerHelp:
        if not self.classes:
            return AnswerHelp("A list of strings, which may be empty")
        return AnswerHelp(
            "A list of any of the classes, or a column of scores for each", self.classes
        )

    @property
    def scoring_notes(self) -> list[str]:
        return [f"A score counts from {self.threshold:g}.", *super().scoring_notes]

    def summary(self, labels: Answers) -> str:
        counts = Counter(labels.flatten().field("label").to_pylist())
        if not self.classes:
            return f"{counts.total():,} labels, {len(counts):,} of them different"
        return counts_by_class({name: counts[name] for name in self.classes})

    def groups_of(self, labels: Answers) -> Iterator[tuple[str, Mask]]:
        rows, names = rows_of_items(labels), labels.flatten().field("label")
        is_filled = np.bincount(rows, None, len(labels)) > 0
        yield "with a label", is_filled
        yield "without a label", ~is_filled
        for name in self.classes:
            own = rows[as_numpy(pc.equal(names, name))]
            yield quoted(name), np.bincount(own, None, len(labels)) > 0

    def reads_answers_of(self, old: Task) -> bool:
        is_alike = isinstance(old, MultiLabel) and bool(old.classes) == bool(self.classes)
        return is_alike and super().reads_answers_of(old) and self.has_classes_of(old)

    def adopt(self, predictions: Answers, teacher: Task) -> Answers | None:
        return super().adopt(predictions, teacher) if self.has_classes_of(teacher) else None

    def likeliest_answer(self, labels: Answers) -> Answers:
        counts = Counter(labels.flatten().field("label").to_pylist())
        common = [name for name, count in counts.most_common() if 2 * count > len(labels)]
        return _plain_sets([common or [name for name, _ in counts.most_common(1)]])

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        names = np.array(self.classes or _MADE_UP_LABELS)
        is_chosen = random.random((count, len(names))) < 0.8 / len(names)
        is_chosen[np.arange(count), random.integers(len(names), size=count)] = True
        return _plain_sets([names[row].tolist() for row in is_chosen])

    def as_labels(self, predictions: Answers) -> Answers:
        return _plain_sets(self._chosen(predictions))


def _plain_sets(sets: list[Any]) -> Answers:
    return scored_sets([dict.fromkeys(each, 1.0) for each in sets])
