"""A short text for each row, as in SQuAD and ReCoRD. A label is a list of accepted answers."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, model_validator

from ...core.rows import Answers, Positions, Rows, as_numpy, matching, placed, repeated
from ...core.text import clean, listed, nfc
from ..contract import Description, Task
from ..keys import Conventions
from ..lists import with_tuples
from ..metric import Metric, by_name
from ..parser import Parser
from ..replies.extracting import Found, boxes_in, is_bare, matches_in, numbers_in, without_thoughts
from ..replies.keys import REPLY_KEYS, Pattern, ReplyKeys
from ..replies.parsing import Replies
from ..replies.samples import SAMPLE_METRICS, SampledRows, flattened
from ..tally import Tally, Values
from . import gaia, mathematics
from .normalising import Rule, leading_number, normalised
from .overlap import TokenLabels
from .parsing import MISSING_VALUES, AcceptedAnswers, whole_texts

_OPTIONS = ("normalise", "articles", "unanswerable", "answer_after")
_FINDERS = {"boxed": boxes_in, "last_number": numbers_in}
_BY_VALUE = {"math": mathematics, "gaia": gaia}
_PLAIN = r"^[!-;=?-Z^-~]+(?: [!-;=?-Z^-~]+)*$"  # ASCII words without <…> or […], clean as they are
Word = Annotated[str, AfterValidator(clean), Field(min_length=1)]


class Text(ReplyKeys):
    # The evidence is the mean token F1, and the share of exact matches.
    built_in_metrics: ClassVar = SAMPLE_METRICS | by_name(
        Metric("token_f1", "Token F1", itemgetter(0)), Metric("em", "Exact match", itemgetter(1))
    )
    scoring_keys: ClassVar = Task.scoring_keys | {*_OPTIONS, *REPLY_KEYS}

    conventions: ClassVar = Conventions(
        answer_names=("answer",),
        label_names=("answers",),
        prediction_names=("generatedtext", "modelanswer"),
    )

    kind: Literal["text"]
    normalise: Rule = "squad"
    articles: tuple[Word, ...] = ()
    unanswerable: bool = False
    answer_after: Word | None = None
    extract: Literal["boxed", "last_number"] | Pattern | None = None

    @model_validator(mode="before")
    @classmethod
    def _numbers_by_value(cls, keys: Any) -> Any:
        """Default `normalise` to "number" where `extract` is "boxed" or "last_number".

        SQuAD's rule would take an extracted -5 for 5, and 18.0 for 180.
        """
        is_numeric = isinstance(keys, dict) and str(keys.get("extract")) in _FINDERS
        return {"normalise": "number"} | keys if is_numeric else keys

    def check(self) -> None:
        super().check()
        if self.articles and self.normalise != "multilingual":
            raise ValueError('articles need normalise = "multilingual"')
        if self.normalise in _BY_VALUE and "token_f1" in self.metrics:
            raise ValueError(f'normalise = "{self.normalise}" has no tokens. Use em, not token_f1')
        if self.normalise == "math" and not mathematics.is_installed():
            raise ValueError(mathematics.NEEDS_EXTRA)

    @property
    def cuts_replies(self) -> bool:
        return bool(self.extract or self.answer_after)

    def metric(self, name: str) -> Metric:
        metric = replace(super().metric(name), is_slow=self.normalise == "math")
        if metric.is_plugin:
            return metric
        version = "2" if self.normalise == "number" else metric.version
        return replace(metric, version=version, options=_OPTIONS + metric.options)

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        if for_labels:
            return AcceptedAnswers(may_be_none=self.unanswerable)
        parser = Replies(self, partial(whole_texts, None if self.extract else self.answer_after))
        # Where every row has an answer, NA scores as no answer does, or else it is the answer.
        parser.missing_values = MISSING_VALUES * self.unanswerable
        return parser

    def answers_in(self, texts: list[str]) -> list[Found]:
        texts = [without_thoughts(text).strip() for text in texts]
        if self.extract is None:
            return [self._after_the_marker(text, self.take or "last") for text in texts]
        if isinstance(self.extract, Pattern):
            found = matches_in(self.extract.pattern, texts)
        else:
            found = list(map(_FINDERS[self.extract], texts))
        usually_last = not isinstance(self.extract, Pattern)
        return [
            self._counted_first(each, usually_last=usually_last) or self._if_bare(text)
            for each, text in zip(found, texts, strict=True)
        ]

    def _if_bare(self, text: str) -> Found:
        is_answer = self.extract != "last_number" and is_bare(text) if text else self.unanswerable
        return [text] * is_answer

    def _after_the_marker(self, text: str, take: str) -> Found:
        _, marker, end = clean(text).rpartition(self.answer_after or "\n")
        if not marker:
            return [end]
        lines = [each.strip().partition("\n")[0] for each in nfc(text).split(marker)[1:]]
        found = lines if take == "first" and lines else [end, *lines[-2::-1]]
        found = [each.strip().removesuffix(".") for each in found]
        return list(map(leading_number, found)) if self.normalise == "number" else found

    def _one_of_each(self, replies: Answers) -> Answers:
        if self.cuts_replies:
            found = self.answers_in(as_numpy(replies).tolist())
            return pa.array([clean(each[0]) if each else None for each in found], pa.string())
        odd = np.flatnonzero(~matching(replies, _PLAIN))
        cleaned = [clean(without_thoughts(each)) for each in replies.take(odd).to_pylist()]
        return placed(pa.array(cleaned, pa.string()), odd, replies)

    def accepted_in(self, labels: Answers) -> list[list[str]]:
        """Return each row's accepted answers, out of worked solutions where they are such."""
        find = _FINDERS.get(str(self.extract))

        def final(label: str) -> str:
            label = self._after_the_marker(label, "last")[0] if self.answer_after else label
            return [label, *find(label)][-1] if find else label

        rows: list[list[str]] = labels.to_pylist()
        return [list(map(final, row)) for row in rows] if self.cuts_replies else rows

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        overlaps = self.overlaps_with(gold)

        def tally(predicted: Answers) -> Tally:
            facts, count = overlaps(predicted), self.answers_per_row
            if not self.is_sampled:
                encoded = pa.array(facts[0] + 2 * facts[1]).dictionary_encode()
                cells, of_cells = as_numpy(encoded.indices), np.empty((2, len(encoded.dictionary)))
                of_cells[:, cells] = facts
                return Tally(lambda each: each.mean(*of_cells), np.bincount(cells), lambda: cells)
            is_right, means = facts[1] > 0, facts.reshape(2, -1, count).mean(axis=2)
            rows = SampledRows(is_right, count, partial(self._ballots, predicted, is_right))
            return rows.tally(lambda each: each.mean(*means))

        return tally

    def overlaps_with(self, gold: Answers) -> Callable[[Answers], Values]:
        """Return what gives token F1 and exact match, for each of a row's samples in turn."""
        count, accepted = self.answers_per_row, self.accepted_in(gold)
        compare: Callable[[Answers], Values]
        if rule := _BY_VALUE.get(self.normalise):
            compare = partial(_by_value, rule.is_same, accepted)
        else:
            labels = pa.array(accepted, gold.type)
            compare = TokenLabels(labels, self._normalised, may_lack=self.unanswerable).overlaps

        def overlaps(predicted: Answers) -> Values:
            flat = flattened(predicted, count)
            return np.dstack([compare(flat[at::count]) for at in range(count)]).reshape(2, -1)

        return overlaps

    def _normalised(self, texts: Answers) -> Answers:
        return normalised(self.normalise, self.articles, texts)

    def _ballots(self, predicted: Answers, is_right: NDArray[Any]) -> list[Hashable | None]:
        rule, flat = _BY_VALUE.get(self.normalise), flattened(predicted, self.answers_per_row)
        texts = as_numpy(flat)
        if not rule:
            rows = zip(as_numpy(self._normalised(flat.fill_null(""))), texts, is_right, strict=True)
            return [ballot if text or right else None for ballot, text, right in rows]
        # What equals the label is one answer, however it is spelt.
        return [
            ("right",) if right else rule.ballot(text) if text else None
            for text, right in zip(texts, is_right, strict=True)
        ]

    def to_python(self, answers: Answers) -> NDArray[Any]:
        flat = answers.flatten() if pa.types.is_list(answers.type) else answers
        if flat.null_count:
            answers = self._by_row(flat.fill_null(""))
        return with_tuples(answers)

    def sample(self, rows: Rows) -> Answers:
        usual = f"{self.answer_after} answer" if self.answer_after else "answer"
        examples = {"boxed": r"\boxed{0}", "last_number": "0", "None": usual}
        return repeated(pa.array([examples.get(str(self.extract), "answer")]), rows)

    def describe(self) -> Description:
        words, take = "A text" if self.extract else "A short text", self.take or "last"
        if self.answer_after and not self.extract:
            words = f"A text that ends in “{self.answer_after}” and the answer"
            words += ". Of several, the first counts, up to the end of its line" * (take == "first")
        words += ", or an empty one for no answer" if self.unanswerable else ""
        articles = f", nor do {listed(self.articles)}" if self.articles else ""
        notes = {
            "squad": "Letter case, punctuation and a, an and the do not count.",
            "multilingual": f"Letter case and punctuation do not count{articles}.",
            "number": "Numbers are compared by their value.",
            "none": "Answers are compared exactly as they are written.",
            "math": "Answers are compared as mathematics, by math-verify. One that takes it over "
            f"{mathematics.ROW_SECONDS} seconds is wrong.",
            "gaia": "By GAIA's rule, a number is compared by its value, a list with commas item "
            "by item, and other answers without letter case, spaces and punctuation.",
        }
        rule = f"the content of the {take} \\boxed{{…}}"
        rule = rule if self.extract == "boxed" else f"the {take} number"
        return Description(words, notes=(*self._reply_notes(rule), notes[self.normalise]))


def _by_value(
    is_same: Callable[[str, str], bool], rows: list[list[str]], replies: Answers
) -> Values:
    are_right = [
        any(is_same(label, text) for label in labels) if text else text == "" and not labels
        for text, labels in zip(replies.to_pylist(), rows, strict=True)
    ]
    return np.array([are_right, are_right], np.float64)
