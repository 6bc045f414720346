"""A tag for each token of a sentence, as in named entities. A row is a sentence."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.rows import Answers, Positions, Rows
from ..classes.keys import ClassKeys
from ..classes.names import Names
from ..contract import Description
from ..keys import Conventions
from ..lists import as_lists, lengths_of, with_tuples
from ..metric import Metric, by_name
from ..parser import Parser
from ..tally import Tally, Values, Weights, ratio
from .conll import TAG_KEYS
from .entities import Entities, Tagged
from .parsing import Sentences
from .tags import ALL_TAGS, OUTSIDE, TagSet

_TOKENS_SHOWN = 4  # in an example, while no labels say how many there are
_OPTIONS = ("strict", "scored_classes")


@dataclass(frozen=True, repr=False)
class _Counts:
    """The counts of entities and tokens. Those of entities have a row for each scored type."""

    hits: Values
    gold: Values
    predicted: Values
    right_tokens: Values
    tokens: Values


def entity_f1(counts: _Counts) -> Values:
    return ratio(2 * counts.hits.sum(axis=0), (counts.gold + counts.predicted).sum(axis=0))


def entity_precision(counts: _Counts) -> Values:
    return ratio(counts.hits.sum(axis=0), counts.predicted.sum(axis=0))


def entity_recall(counts: _Counts) -> Values:
    return ratio(counts.hits.sum(axis=0), counts.gold.sum(axis=0))


def entity_f1_macro(counts: _Counts) -> Values:
    """Return the mean F1 over the types that occur on either side, as in seqeval."""
    sizes = counts.gold + counts.predicted
    return ratio(ratio(2 * counts.hits, sizes).sum(axis=0), (sizes > 0).sum(axis=0))


def token_accuracy(counts: _Counts) -> Values:
    return ratio(counts.right_tokens, counts.tokens)


class Sequence(ClassKeys):
    built_in_metrics: ClassVar = by_name(
        Metric("entity_f1", "Entity F1", entity_f1, options=_OPTIONS),
        Metric("entity_precision", "Entity precision", entity_precision, options=_OPTIONS),
        Metric("entity_recall", "Entity recall", entity_recall, options=_OPTIONS),
        Metric("entity_f1_macro", "Macro entity F1", entity_f1_macro, options=_OPTIONS),
        Metric("token_accuracy", "Token accuracy", token_accuracy),
    )
    scoring_keys: ClassVar = ClassKeys.scoring_keys | {"strict"}

    conventions: ClassVar = Conventions(
        answer_names=TAG_KEYS, values_per_row=1000, unit="sentence", has_own_layout=True
    )

    kind: Literal["sequence"]
    format: Literal["tsv", "jsonl"] = "jsonl"
    strict: bool = False

    def check(self) -> None:
        if not set(self.classes) - {OUTSIDE}:
            raise ValueError('needs its entity types or its tags, as in classes = ["PER", "LOC"]')
        for name in self.label_orders:
            if not self.order(name):
                raise ValueError(f"label_orders.{name} must list all the tags, as in {ALL_TAGS}")
        super().check()

    def metric(self, name: str) -> Metric:
        metric = super().metric(name)
        # Version 1 found no well-formed entity in IOE.
        return (
            replace(metric, version="2") if self.strict and "strict" in metric.options else metric
        )

    def require_classes(self, *names: str | None) -> None:
        super().require_classes(*(name for name in names if name not in self.tag_set.types))

    @cached_property
    def tag_set(self) -> TagSet:
        return TagSet(self.classes, self.spellings)

    @property
    def has_entities(self) -> bool:
        return self.tag_set.lists_prefixes or any("entity" in name for name in self.metrics)

    def order(self, label_order: str | None) -> Names | None:
        # A stored benchmark may name an order that is none.
        return self._as_all_tags(super().order(label_order) or ())

    def order_of(self, listing: str) -> Names | None:
        return self._as_all_tags(listing.split(","))

    def _as_all_tags(self, names: Iterable[str]) -> Names | None:
        """Return the names as tags, unless one is missing: the entity types alone lack O."""
        found = list(map(self.tag_set.find, names))
        tags = tuple(filter(None, found))
        covered = {*tags, *(self.tag_set.parts(tag)[1] for tag in tags if self.has_entities)}
        needed = {*map(self.tag_set.find, self.classes), *[OUTSIDE] * self.has_entities}
        return tags if len(set(tags)) == len(found) and needed <= covered else None

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return Sentences(self, self.tag_set, self.order(label_order), for_labels=for_labels)

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        known = Tagged(gold, self.tag_set)
        wanted = known.entities(known, strict=self.strict)
        scored = [self.tag_set.type_of(name) for name in self.scored_classes]
        is_scored = np.isin(self.tag_set.types, scored or self.tag_set.types)
        size, tokens = len(is_scored), lengths_of(gold)

        def tally(predicted: Answers) -> Tally:
            sent = Tagged(predicted, self.tag_set)
            found = sent.entities(known, strict=self.strict)
            every = found.among(wanted), wanted, found
            keys = np.concatenate([each.types + at * size for at, each in enumerate(every)])
            rows = np.concatenate([known.rows[each.starts] for each in every])
            right = np.bincount(known.rows, sent.same_tags(known), len(gold))

            def counts(weights: Weights) -> _Counts:
                by_type = weights.count_by_key(keys, rows, 3 * size).reshape(3, size, -1)
                return _Counts(*by_type[:, is_scored], *weights.total(np.stack([right, tokens])))

            return Tally(counts, np.ones(len(gold), np.intp), outputs=size)

        return tally

    def to_python(self, answers: Answers) -> NDArray[Any]:
        return with_tuples(answers)

    def sample(self, rows: Rows) -> Answers:
        tag = OUTSIDE if self.has_entities else self.classes[0]
        lengths = np.full(len(rows.ids), _TOKENS_SHOWN) if rows.lengths is None else rows.lengths
        return as_lists(pa.repeat(tag, int(lengths.sum())), lengths)

    def describe(self) -> Description:
        words, tags = "A tag for each token", [self.classes[0]] * 3
        if self.has_entities:
            name = self.tag_set.types[0]
            tags = [f"{prefix}-{name}".rstrip("-") for prefix in "BI"] + [OUTSIDE]
            words += "" if self.tag_set.lists_prefixes else ": O, or a class after B- or I-"
        lines = "First\t{0}\nsentence\t{1}\n.\t{2}\n\nSecond\t{2}".format(*tags)
        notes = ("Only well-formed entities count.",) * self.strict + self.class_notes
        return Description(
            words, self.classes, notes, own_layout=lines, layout_name="CoNLL columns"
        )

    def entities_in(self, labels: Answers, *, strict: bool) -> Entities:
        tagged = Tagged(labels, self.tag_set)
        return tagged.entities(tagged, strict=strict)
