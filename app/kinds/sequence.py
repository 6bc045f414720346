"""A tag for each token of a sentence, as in named entities. A row is a sentence."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..findings import Findings
from ..text import counted
from .class_keys import ClassKeys, counts_by_class
from .class_names import Names
from .conll import TAG_KEYS
from .contract import AnswerHelp, Task
from .entities import Entities, Tagged
from .lists import as_lists, lengths_of, with_tuples
from .metric import Metric, by_name
from .parser import Parser
from .rows import Answers, Mask, Positions, Rows
from .tag_cells import Sentences
from .tags import OUTSIDE, TagSet
from .tally import Tally, Values, Weights, ratio

_OPTIONS = ("strict", "scored_classes")


@dataclass(frozen=True, repr=False)
class _Counts:
    """The entities have a row for each scored type."""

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
    """Over the types that occur on either side, as in seqeval."""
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
    answer_keys: ClassVar = TAG_KEYS
    has_own_layout: ClassVar = True
    values_per_row: ClassVar = 1000
    unit: ClassVar = "sentence"
    learning: ClassVar = "tags"

    kind: Literal["sequence"]
    format: Literal["tsv", "jsonl"] = "jsonl"
    strict: bool = False

    def check(self) -> None:
        if not set(self.classes) - {OUTSIDE}:
            raise ValueError('needs its entity types or its tags, as in classes = ["PER", "LOC"]')
        super().check()

    def require_classes(self, *names: str | None) -> None:
        super().require_classes(*(name for name in names if name not in self.tag_set.types))

    @cached_property
    def tag_set(self) -> TagSet:
        return TagSet(self.classes, self.spellings)

    @property
    def _has_entities(self) -> bool:
        return self.tag_set.lists_prefixes or any("entity" in name for name in self.metrics)

    def order_of(self, listing: str) -> Names | None:
        tags = [self.tag_set.find(name) for name in listing.split(",")]
        is_whole = None not in tags and len(set(tags)) == len(tags) >= len(self.classes)
        return tuple(filter(None, tags)) if is_whole else None

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return Sentences(self, self.tag_set, self.order(label_order), for_labels=for_labels)

    def check_fit(
        self, answers: Answers, rows: Rows, at: Positions | None, lines: Positions, found: Findings
    ) -> None:
        if rows.lengths is None:
            return
        places = np.arange(len(answers)) if at is None else at
        tags, known = lengths_of(answers), np.flatnonzero((places >= 0) & (places < len(rows.ids)))
        tokens = rows.lengths[places.clip(0, len(rows.ids) - 1)]
        is_numbered = rows.id_name is None

        def misfit(row: int) -> str:
            which = places[row] + 1 if is_numbered else f"with the id {rows.ids[places[row]]}"
            sizes = f"{counted(tags[row], 'tag')} and {counted(tokens[row], 'token')}"
            if at is None:
                return f"Sentence {which} has {sizes}, and is the first that does not fit."
            is_cut = tags[row] < tokens[row]
            cause = "even where the input was cut short" if is_cut else "not to each subword"
            return f"Sentence {which} has {sizes}. Give a tag to each token, {cause}."

        faulty = known[tags[known] != tokens[known]]
        if at is not None:
            found.problems.add_rows("wrong_length", faulty, lines, misfit)
        elif rows.ids.dtype != object:
            found.problems.add_rows("missing_ids", faulty[:1], lines, misfit)

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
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

    def plain(self, answers: Answers) -> NDArray[Any]:
        return with_tuples(answers)

    def classes_side_by_side(
        self, gold: Answers, predicted: Answers
    ) -> tuple[list[str], list[str]]:
        return gold.flatten().to_pylist(), predicted.flatten().to_pylist()

    def is_constant(self, predictions: Answers) -> bool:
        return super().is_constant(predictions.flatten())

    def sample_answer(self) -> Answers:
        tag = OUTSIDE if self._has_entities else self.classes[0]
        return self.repeated(pa.array([[tag]]), self.made_up_rows(1))

    def repeated(self, answer: Answers, rows: Rows) -> Answers:
        """Its first tag, for every token."""
        assert rows.lengths is not None
        return as_lists(pa.repeat(answer.flatten()[0], int(rows.lengths.sum())), rows.lengths)

    @property
    def answer_help(self) -> AnswerHelp:
        words, tags = "A tag for each token", [self.classes[0]] * 3
        if self._has_entities:
            name = self.tag_set.types[0]
            tags = [f"{prefix}-{name}".rstrip("-") for prefix in "BI"] + [OUTSIDE]
            words += "" if self.tag_set.lists_prefixes else ": O, or a class after B- or I-"
        lines = "First\t{0}\nsentence\t{1}\n.\t{2}\n\nSecond\t{2}".format(*tags)
        return AnswerHelp(words, self.classes, own_layout=lines, layout_name="CoNLL columns")

    @property
    def scoring_notes(self) -> list[str]:
        return ["Only well-formed entities count."] * self.strict + super().scoring_notes

    def _entities(self, labels: Answers) -> tuple[Tagged, Entities]:
        tagged = Tagged(labels, self.tag_set)
        return tagged, tagged.entities(tagged, strict=self.strict)

    def summary(self, labels: Answers) -> str:
        tokens = counted(len(labels.flatten()), "token")
        if not self._has_entities:
            return f"{tokens}; {counts_by_class(Counter(labels.flatten().to_pylist()))}"
        counts = np.bincount(self._entities(labels)[1].types, None, len(self.tag_set.types))
        by_type = dict(zip(self.tag_set.types, counts.tolist(), strict=True))
        return f"{tokens}; {counts_by_class(by_type)}"

    def groups_of(self, labels: Answers) -> Iterator[tuple[str, Mask]]:
        tagged, entities = self._entities(labels)
        yield "with an entity", np.bincount(tagged.rows[entities.starts], None, len(labels)) > 0

    def label_warnings(self, labels: Answers) -> Iterator[str]:
        tagged, entities = self._entities(labels)
        if self._has_entities and not len(entities.starts):
            yield "The labels hold no entity, so every entity score will be 0."
        if ill_formed := len(tagged.entities(tagged, strict=False).starts) - len(entities.starts):
            yield (
                f"{counted(ill_formed, 'entity is', 'entities are')} not well formed, and with "
                "strict = true will not count."
            )

    def reads_answers_of(self, old: Task) -> bool:
        return super().reads_answers_of(old) and self.has_classes_of(old)

    def adopt(self, predictions: Answers, teacher: Task) -> Answers | None:
        return super().adopt(predictions, teacher) if self.has_classes_of(teacher) else None

    def likeliest_answer(self, labels: Answers) -> Answers:
        return pa.array([[Counter(labels.flatten().to_pylist()).most_common(1)[0][0]]])

    def made_up_rows(self, count: int) -> Rows:
        return Rows(np.arange(count), lengths=_made_up_lengths(count))

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        lengths = _made_up_lengths(count)
        types = random.choice(np.array(self.tag_set.types, object), lengths.sum())
        if self._has_entities:
            types = np.where(random.random(len(types)) < 0.2, "B-" + types, OUTSIDE)
        return as_lists(pa.array(types, pa.string()), lengths)


def _made_up_lengths(count: int) -> Positions:
    return 4 + np.arange(count) * 7 % 23
