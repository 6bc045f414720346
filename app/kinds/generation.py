"""A text of any length for each row, as in translation. A label is a list of references."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..text import counted
from .contract import AnswerHelp, Task
from .lists import as_lists, lengths_of, with_tuples
from .metric import Metric, by_name
from .normalising import UNSPACED
from .outputs import Outputs
from .parser import Parser
from .rows import Answers, Mask, Positions
from .tally import Tally, mean_of, tally_sums
from .text_statistics import (
    ERROR_RATES,
    ROUGES,
    Options,
    error_rate,
    sacrebleu_metric,
    sacrebleu_score,
    statistics_against,
)

_ROUGE_OPTIONS = ("tokenizer", "stem")
_SHARE_TO_WARN_OF = 0.02
_JUDGED_ROWS = 500
_SOUTH_EAST_ASIAN = "\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff"  # Lao, Burmese and Khmer
_MADE_UP_WORDS = [
    "the",
    "a",
    "river",
    "bridge",
    "market",
    "train",
    "winter",
    "letter",
    "garden",
    "opens",
    "closes",
    "reaches",
    "follows",
    "crosses",
    "early",
    "again",
    "slowly",
    "near",
    "beyond",
    "under",
    "old",
    "quiet",
    "narrow",
    "northern",
]

_installed_version = cache(version)


class Generation(Task):
    built_in_metrics: ClassVar = by_name(
        Metric("bleu", "BLEU", sacrebleu_score("bleu"), options=("tokenizer", "lowercase")),
        Metric("chrf", "chrF", sacrebleu_score("chrf"), options=("lowercase",)),
        Metric("rouge1", "ROUGE-1", mean_of("rouge1"), options=_ROUGE_OPTIONS),
        Metric("rouge2", "ROUGE-2", mean_of("rouge2"), options=_ROUGE_OPTIONS),
        Metric("rougeL", "ROUGE-L", mean_of("rougeL"), options=_ROUGE_OPTIONS),
        Metric("wer", "WER", error_rate("wer"), higher_is_better=False, options=("lowercase",)),
        Metric("cer", "CER", error_rate("cer"), higher_is_better=False, options=("lowercase",)),
    )
    scoring_keys: ClassVar = Task.scoring_keys | {"tokenizer", "lowercase", "stem"}
    answer_keys: ClassVar = (
        *("hypothesis", "hyp", "generatedtext", "translationtext", "summarytext"),
        *("translation", "summary", "transcript"),
    )
    output_words: ClassVar = frozenset(
        {"hypothesis", "hypotheses", "hyp", "hyps", "mt", "asr", "decoded", "generated", "output"}
    )
    label_keys: ClassVar = ("references", "reference", "refs", "ref", "target", "targets")
    has_own_layout: ClassVar = True
    takes_several_label_files: ClassVar = True
    values_per_row: ClassVar = 100

    kind: Literal["generation"]
    tokenizer: str = "13a"
    lowercase: bool = False
    stem: bool = False

    def check(self) -> None:
        super().check()
        if self.tokenizer == "13a":
            return
        from sacrebleu import BLEU  # slow to import

        if self.tokenizer not in BLEU.TOKENIZERS:
            raise ValueError(f"tokenizer must be one of {', '.join(BLEU.TOKENIZERS)}")
        try:
            sacrebleu_metric("bleu", self._options)
        except (ImportError, OSError, RuntimeError) as failure:
            cause = " ".join(str(failure).split())
            raise ValueError(f"the tokenizer {self.tokenizer} does not load: {cause}") from None

    @property
    def _options(self) -> Options:
        return Options(self.tokenizer, self.lowercase, self.stem)

    def metric(self, name: str) -> Metric:
        metric = super().metric(name)
        if name not in ("bleu", "chrf"):
            return metric
        return replace(metric, version=f"1+sacrebleu-{_installed_version('sacrebleu')}")

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return Outputs(self.label_column, for_labels=for_labels)

    def joined_labels(self, sets: Sequence[Answers]) -> Answers:
        rows = zip(*(each.to_pylist() for each in sets), strict=True)
        return pa.array([[text for own in row for text in own] for row in rows])

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        names = [metric.name for metric in self.measures if not metric.is_plugin]
        statistics = statistics_against(gold.to_pylist(), names, self._options)
        return lambda predicted: tally_sums(statistics(predicted.to_pylist()), len(gold))

    def plain(self, answers: Answers) -> NDArray[Any]:
        return with_tuples(answers)

    def is_wrong(self, gold: Answers, predicted: Answers) -> Mask:
        """It has other words than each reference."""

        def words(text: str) -> list[str]:
            return (text.lower() if self.lowercase else text).split()

        pairs = zip(predicted.to_pylist(), gold.to_pylist(), strict=True)
        return np.array([words(text) not in map(words, own) for text, own in pairs], np.bool_)

    def sample_answer(self) -> Answers:
        return pa.array(["Your system's output."])

    @property
    def answer_help(self) -> AnswerHelp:
        lines = "The first output.\nThe second output." if self.ids == "position" else ""
        return AnswerHelp("A text", own_layout=lines, layout_name="plain lines" if lines else "")

    @property
    def scoring_notes(self) -> list[str]:
        options = {option for metric in self.measures for option in metric.options}
        notes = []
        if "lowercase" in options:
            case = "Punctuation counts, and letter case does not"
            notes.append(f"{case if self.lowercase else 'Letter case and punctuation count'}.")
        if "bleu" in self.metrics or ("tokenizer" in options and self.tokenizer != "13a"):
            notes.append(f"Send plain text: the site splits it with sacreBLEU's {self.tokenizer}.")
        return notes + ["ROUGE compares the words' stems."] * (self.stem and "stem" in options)

    def summary(self, labels: Answers) -> str:
        counts = lengths_of(labels)
        fewest = "" if counts.min() == counts.max() else f"{counts.min()} to "
        return f"{fewest}{counted(int(counts.max()), 'reference')} for each row"

    def misfit(self, labels: Answers) -> str | None:
        rates = [name for name in self.metrics if name in ERROR_RATES]
        if rates and (several := int(np.count_nonzero(lengths_of(labels) > 1))):
            return (
                f"{rates[0]} takes one reference, and there are more in {counted(several, 'row')}"
            )
        return None

    def label_warnings(self, labels: Answers) -> Iterator[str]:
        rows = labels.to_pylist()
        if empty := sum(not "".join(own).strip() for own in rows):
            yield f"The reference is empty in {counted(empty, 'row')}."
        fitting = fitting_tokenizer([each for own in rows[:_JUDGED_ROWS] for each in own])
        has_rouge = not ROUGES.isdisjoint(self.metrics)
        if fitting in ("zh", "char"):
            cannot_split = self.tokenizer in {"13a", "intl", "none", "zh"} - {fitting}
            if cannot_split and (has_rouge or "bleu" in self.metrics):
                yield (
                    f"The references are written without spaces, which the tokenizer "
                    f'{self.tokenizer} cannot split. Set tokenizer = "{fitting}".'
                )
            if "wer" in self.metrics:
                yield "The references are written without spaces, so wer misleads. Use cer."
        elif fitting == "intl" and has_rouge and self.tokenizer == "13a":
            yield (
                "With the tokenizer 13a, ROUGE drops every letter but a to z, as rouge-score does. "
                'To keep those of these references, set tokenizer = "intl".'
            )

    def likeliest_answer(self, labels: Answers) -> Answers:
        return pa.array([Counter(labels.flatten().to_pylist()).most_common(1)[0][0]])

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        lengths = random.integers(8, 20, size=count)
        return pa.array([" ".join(random.choice(_MADE_UP_WORDS, each)) for each in lengths])

    def as_labels(self, predictions: Answers) -> Answers:
        return as_lists(predictions, np.ones(len(predictions), np.intp))


def fitting_tokenizer(texts: Sequence[str]) -> str:
    """The plainest one that splits their script and, for ROUGE, keeps their letters."""
    text = " ".join(each[:2000] for each in texts[:_JUDGED_ROWS])
    letters = re.findall(r"[^\W\d_]", text)
    unspaced = re.findall(f"[{UNSPACED}{_SOUTH_EAST_ASIAN}]", text)
    if 10 * len(unspaced) > len(letters):
        return "zh" if sum(each >= "\u3400" for each in unspaced) > 0.9 * len(unspaced) else "char"
    return (
        "intl" if sum(each > "z" for each in letters) > _SHARE_TO_WARN_OF * len(letters) else "13a"
    )
