"""A short text for each row, as in SQuAD and ReCoRD. A label is a list of accepted answers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from ..text import clean, clean_all, counted, listed
from .cells import Cells, cell_text
from .contract import AnswerHelp, Record, Task, objects_in, usage_of
from .lists import lengths_of, with_tuples
from .metric import Metric, by_name
from .normalising import UNSPACED, Rule, tokeniser
from .parser import Parser
from .rows import Answers, Mask, Positions
from .tally import Tally
from .text_cells import AcceptedAnswers, Texts, accepted_answers
from .text_overlap import Overlap, best_overlap

_OPTIONS = ("normalise", "articles", "unanswerable", "answer_after")
_SHARE_TO_WARN_OF = 0.01
_SPOILED_BY_THE_DEFAULT: dict[Rule, tuple[str, str]] = {
    "multilingual": (
        f".*[{UNSPACED}]{{2}}.*",
        "text without spaces, which counts as one word and keeps its punctuation",
    ),
    "number": (
        r"[$€£]?[-−][$€£]?\.?\d[\d.,]*|[$€£]?[\d,]*\.\d+",
        "a number whose sign or point is dropped, so that -5 is 5 and 1.5 is 15",
    ),
    "none": (r"\(?[Aa][.)]?", "the letter A, which is dropped as an article"),
}
Word = Annotated[str, AfterValidator(clean), Field(min_length=1)]


class Text(Task):
    # The evidence is the mean of each field of Overlap.
    built_in_metrics: ClassVar = by_name(
        Metric("token_f1", "Token F1", itemgetter(0), options=_OPTIONS),
        Metric("em", "Exact match", itemgetter(1), options=_OPTIONS),
    )
    scoring_keys: ClassVar = Task.scoring_keys | set(_OPTIONS)
    answer_keys: ClassVar = ("answer",)
    label_keys: ClassVar = ("answers",)
    learning: ClassVar = "quote"

    kind: Literal["text"]
    normalise: Rule = "squad"
    articles: tuple[Word, ...] = ()
    unanswerable: bool = False
    answer_after: Word | None = None

    def check(self) -> None:
        super().check()
        if self.articles and self.normalise != "multilingual":
            raise ValueError('articles need normalise = "multilingual"')

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        if for_labels:
            return AcceptedAnswers(may_be_none=self.unanswerable)
        return Texts(self.answer_after)

    def flatten(self, record: Record, *, in_full: bool) -> list[Record] | None:
        if isinstance(record.get("paragraphs"), list):  # an article of SQuAD
            parts = (
                self.flatten(each, in_full=in_full) for each in objects_in(record["paragraphs"])
            )
            return [row for rows in parts if rows for row in rows] or None
        if "qas" not in record:
            return None
        # The texts get the names that Hugging Face's flat exports give them.
        above = usage_of(record) | _passage(record) if in_full else {}
        return [above | query for query in objects_in(record["qas"])]

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        overlaps = self._overlaps_with(gold)

        def tally(predicted: Answers) -> Tally:
            cell_of: dict[Overlap, int] = {}
            cells = np.array([cell_of.setdefault(o, len(cell_of)) for o in overlaps(predicted)])
            facts = np.array(list(cell_of), np.float64).T
            return Tally(lambda weights: weights.mean(*facts), np.bincount(cells), lambda: cells)

        return tally

    def _overlaps_with(self, gold: Answers) -> Callable[[Answers], Iterator[Overlap]]:
        tokenise = tokeniser(self.normalise, self.articles)
        # SQuAD 2.0 takes an answer without tokens for none.
        ignored = {()} if self.unanswerable else set()
        accepted = [
            tuple(set(map(tokenise, self._after_the_marker(answers))) - ignored)
            for answers in gold.to_pylist()
        ]

        def overlaps(predicted: Answers) -> Iterator[Overlap]:
            texts = self._after_the_marker(predicted.to_pylist())
            blanks = (not text.strip() for text in texts)
            return map(best_overlap, map(tokenise, texts), accepted, blanks)

        return overlaps

    def _after_the_marker(self, texts: list[str]) -> list[str]:
        if (marker := self.answer_after) is None:
            return texts
        return [text.rpartition(marker)[2].strip().removesuffix(".") for text in texts]

    def plain(self, answers: Answers) -> NDArray[Any]:
        return with_tuples(answers)

    def is_wrong(self, gold: Answers, predicted: Answers) -> Mask:
        return np.array([not each.exact for each in self._overlaps_with(gold)(predicted)], np.bool_)

    def sample_answer(self) -> Answers:
        return pa.array([f"{self.answer_after} answer" if self.answer_after else "answer"])

    def to_cells(self, predictions: Answers) -> list[Any]:
        return list(clean_all(predictions.to_pylist()))

    @property
    def answer_help(self) -> AnswerHelp:
        words = "A short text"
        if self.answer_after:
            words = f"A text that ends in “{self.answer_after}” and the answer"
        return AnswerHelp(words + (", or an empty one for no answer" if self.unanswerable else ""))

    @property
    def scoring_notes(self) -> list[str]:
        articles = f", nor do {listed(self.articles)}" if self.articles else ""
        return [
            {
                "squad": "Letter case, punctuation and a, an and the do not count.",
                "multilingual": f"Letter case and punctuation do not count{articles}.",
                "number": "Numbers are compared by their value.",
                "none": "Answers are compared exactly as they are written.",
            }[self.normalise]
        ]

    def summary(self, labels: Answers) -> str:
        without = np.count_nonzero(lengths_of(labels) == 0)
        return f"text, and {without:,} without an answer" if self.unanswerable else "text"

    def groups_of(self, labels: Answers) -> Iterator[tuple[str, Mask]]:
        yield "answerable", lengths_of(labels) > 0
        yield "unanswerable", lengths_of(labels) == 0

    def label_warnings(self, labels: Answers) -> Iterator[str]:
        if "normalise" not in self.model_fields_set:
            for rule, count in _spoiled(labels.flatten().to_pylist()).items():
                what = _SPOILED_BY_THE_DEFAULT[rule][1]
                some = counted(count, "answer is", "answers are")
                yield f'{some} {what}. Set normalise = "{rule}".'

    def misfit(self, labels: Answers) -> str | None:
        if not self.unanswerable and (without := np.count_nonzero(lengths_of(labels) == 0)):
            return f"unanswerable = false leaves out {counted(int(without), 'label')}"
        return None

    def candidates(self, columns: Sequence[Cells]) -> Sequence[Sequence[str]]:
        rows = zip(*(column.values() for column in columns), strict=True)
        return [[text for cell in row for text in accepted_answers(cell)] for row in rows]

    def likeliest_answer(self, labels: Answers) -> Answers:
        answers = Counter(each for row in labels.to_pylist() for each in row or [""])
        return pa.array([answers.most_common(1)[0][0]])

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        return pa.array([f"entity{number}" for number in random.integers(50, size=count)])

    def as_labels(self, predictions: Answers) -> Answers:
        return pa.ListArray.from_arrays(np.arange(len(predictions) + 1), predictions)


def fitting_rule(answers: Sequence[str]) -> Rule:
    if 2 * sum(bool(re.fullmatch(r"[-−$€£\d.,]+", each)) for each in answers) > len(answers):
        return "number"
    return next((rule for rule in _spoiled(answers) if rule != "number"), "squad")


def _spoiled(answers: Sequence[str]) -> dict[Rule, int]:
    """How many the default would erase or merge, by the rule that keeps them."""
    counts = {
        rule: sum(map(bool, map(re.compile(pattern).fullmatch, answers)))
        for rule, (pattern, _) in _SPOILED_BY_THE_DEFAULT.items()
    }
    return {rule: n for rule, n in counts.items() if n > _SHARE_TO_WARN_OF * len(answers)}


def _passage(record: Record) -> Record:
    passage = record.get("passage")
    if not isinstance(passage, dict):
        return {key: record[key] for key in ("passage", "context") if key in record}
    text, entities = cell_text(passage.get("text")), passage.get("entities")
    spans = [
        text[each["start"] : each["end"] + 1]
        for each in (entities if isinstance(entities, list) else ())
        if isinstance(each, dict) and {type(each.get("start")), type(each.get("end"))} == {int}
    ]
    return {"passage": text, "entities": spans}
