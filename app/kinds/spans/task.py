"""Stretches of characters in each row's text, with or without classes, as in toxic spans."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from ...core.rows import Answers, Mask, Positions, Rows, repeated
from ..classes.keys import ClassKeys
from ..contract import Description
from ..keys import Conventions
from ..lists import as_objects
from ..metric import Metric, by_name
from ..parser import Parser
from ..tally import Sums, Tally, Values, mean_of, ratio, tally_sums
from .cells import Span
from .overlap import FlatSpans, of_characters, of_whole_spans
from .parsing import SpanLists, span_sets

_OPTIONS = ("scored_classes",)


def span_f1(sums: Sums) -> Values:
    return ratio(2 * sums["shared"], sums["gold"] + sums["predicted"])


def span_precision(sums: Sums) -> Values:
    return ratio(sums["shared"], sums["predicted"])


def span_recall(sums: Sums) -> Values:
    return ratio(sums["shared"], sums["gold"])


class Spans(ClassKeys):
    built_in_metrics: ClassVar = by_name(
        Metric("character_f1", "Character F1", mean_of("f1"), options=_OPTIONS),
        Metric("character_iou", "Character IoU", mean_of("iou"), options=_OPTIONS),
        Metric("span_f1", "Span F1", span_f1, options=_OPTIONS),
        Metric("span_precision", "Span precision", span_precision, options=_OPTIONS),
        Metric("span_recall", "Span recall", span_recall, options=_OPTIONS),
    )

    conventions: ClassVar = Conventions(
        answer_names=("spans", "offsets", "entities", "hardlabels"),
        values_per_row=1000,
        answers_are_sets=True,
    )

    kind: Literal["spans"]
    format: Literal["tsv", "jsonl"] = "jsonl"

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return SpanLists(self, self.order(label_order), for_labels=for_labels)

    def scored_spans(self, answers: Answers) -> FlatSpans:
        return FlatSpans(answers, tuple(dict.fromkeys(self.scored_classes or self.classes or [""])))

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        wanted = self.scored_spans(gold)

        def tally(predicted: Answers) -> Tally:
            sent = self.scored_spans(predicted)
            shared, of_gold, of_sent = of_characters(wanted, sent)
            sizes = of_gold + of_sent
            by_row = {
                "f1": np.where(sizes, ratio(2 * shared, sizes), 1),
                "iou": np.where(sizes, ratio(shared, sizes - shared), 1),
            }
            return tally_sums(by_row | of_whole_spans(wanted, sent)._asdict(), len(gold))

        return tally

    @property
    def exact_metrics(self) -> list[str]:
        formulas = span_f1, span_precision, span_recall
        return [metric.name for metric in self.measures if metric.formula in formulas]

    def differing_rows(self, gold: Answers, predicted: Answers) -> Mask:
        """Mark the rows that lose points. Where a span is cut matters only to the exact metrics."""
        compare = of_whole_spans if self.exact_metrics else of_characters
        shared, of_gold, of_sent = compare(self.scored_spans(gold), self.scored_spans(predicted))
        return np.asarray(2 * shared != of_gold + of_sent)

    def to_python(self, answers: Answers) -> NDArray[Any]:
        width = 3 if self.classes else 2
        rows = (tuple(tuple(span.values())[:width] for span in row) for row in answers.to_pylist())
        return as_objects(rows, len(answers))

    def sample(self, rows: Rows) -> Answers:
        return repeated(span_sets([[Span(0, 5, *self.classes[:1])]]), rows)

    def describe(self) -> Description:
        words = "A list of spans, each [start, end], or of the offsets of their characters"
        notes = ["Characters count from 0, and a span is text[start:end]. [] is no span."]
        if self.classes:
            words = "A list of spans, each [start, end, class]"
            notes.append("A span or a character is right only with the right class.")
        return Description(words, self.classes, (*notes, *self.class_notes))
