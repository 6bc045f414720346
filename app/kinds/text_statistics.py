"""Each generated text against its references, as the numbers that a metric sums."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from threading import Lock
from typing import Any, ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .tally import Sums, Values, ratio

ROUGES = frozenset({"rouge1", "rouge2", "rougeL"})
ERROR_RATES = frozenset({"wer", "cer"})
PREPARED_CHARACTERS = 1_000_000
"""Of references, for all tasks of a process. sacreBLEU's n-grams take 200 bytes for each."""

References = Sequence[Sequence[str]]
Statistics = Callable[[list[str]], dict[str, Values]]


class Options(NamedTuple):
    tokenizer: str
    lowercase: bool
    stem: bool


def statistics_against(
    references: References, names: Sequence[str], options: Options
) -> Statistics:
    """Their last axis is the row."""
    parts: list[Statistics] = [
        partial(_edits, name, references, options) for name in names if name in ERROR_RATES
    ]
    parts += [_NGrams(name, references, options) for name in names if name in ("bleu", "chrf")]
    if rouges := [name for name in names if name in ROUGES]:
        parts.append(partial(_rouges, rouges, references, options))
    return lambda outputs: {name: each for part in parts for name, each in part(outputs).items()}


# BLEU and chrF


@cache
def sacrebleu_metric(name: str, options: Options) -> Any:
    from sacrebleu import BLEU, CHRF  # slow to import

    if name == "chrf":
        return CHRF(lowercase=options.lowercase)
    return BLEU(lowercase=options.lowercase, tokenize=options.tokenizer)


def sacrebleu_score(name: str) -> Callable[[Sums], Values]:
    def formula(sums: Sums) -> Values:
        score = sacrebleu_metric(name, Options("13a", False, False))._compute_score_from_stats
        return np.array([min(score(each).score / 100, 1) for each in sums[name].T.tolist()])

    return formula


class _NGrams:
    """sacreBLEU's statistics for each segment, which its own significance tests use too."""

    _prepared_sizes: ClassVar[WeakKeyDictionary["_NGrams", int]] = WeakKeyDictionary()
    _sizing = Lock()

    def __init__(self, name: str, references: References, options: Options) -> None:
        self._name, self._references = name, references
        self._metric = sacrebleu_metric(name, options)
        self._prepared: list[Any] | None = None

    def __call__(self, outputs: list[str]) -> dict[str, Values]:
        metric = self._metric
        segments = map(metric._preprocess_segment, outputs)
        rows = list(map(metric._compute_segment_statistics, segments, self._of_references()))
        _forget_texts(metric)
        return {self._name: np.array(rows, np.float64).T}

    def _of_references(self) -> Iterable[Any]:
        if self._prepared is not None:
            return self._prepared
        metric = self._metric
        prepared = (
            metric._extract_reference_info(list(map(metric._preprocess_segment, own)))
            for own in self._references
        )
        size = sum(len(each) for own in self._references for each in own)
        with self._sizing:
            if size + sum(self._prepared_sizes.values()) > PREPARED_CHARACTERS:
                return prepared
            self._prepared_sizes[self] = size
        self._prepared = list(prepared)
        return self._prepared


def _forget_texts(metric: Any) -> None:
    """Its tokenizers would keep their last 65,536 texts, of any length."""
    tokenizer = getattr(metric, "tokenizer", None)
    for each in (tokenizer, getattr(tokenizer, "_post_tokenizer", None)):
        if callable(each) and hasattr(each.__call__, "cache_clear"):
            each.__call__.cache_clear()


# ROUGE


def _rouges(
    names: Sequence[str], references: References, options: Options, outputs: list[str]
) -> dict[str, Values]:
    """The F of each row's best reference."""
    from rapidfuzz.distance import LCSseq

    def f_scores(sent: list[int], wanted: list[int]) -> list[float]:
        scores = []
        for name in names:
            if name == "rougeL":
                shared, size = LCSseq.similarity(sent, wanted), len(sent) + len(wanted)
            else:
                a, b = (Counter(_n_grams(each, int(name[-1]))) for each in (sent, wanted))
                shared, size = (a & b).total(), a.total() + b.total()
            scores.append(2 * shared / size if size else 0)
        return scores

    words = _rouge_words(options)
    rows = []
    for output, own in zip(outputs, references, strict=True):
        sent, *wanted = _numbered(map(words, [output, *own]))
        rows.append(list(map(max, zip(*(f_scores(sent, each) for each in wanted), strict=True))))
    if options.tokenizer != "13a":
        _forget_texts(sacrebleu_metric("bleu", options))
    return dict(zip(names, np.array(rows, np.float64).T, strict=True))


def _n_grams(words: list[int], n: int) -> Iterable[object]:
    return words if n == 1 else zip(*(words[at:] for at in range(n)), strict=False)


def _rouge_words(options: Options) -> Callable[[str], list[str]]:
    """rouge-score's. Another tokenizer splits the text first, and letters of any script stay."""

    def words(text: str) -> list[str]:
        if options.tokenizer == "13a":
            found = re.findall("[a-z0-9]+", text.lower())
        else:
            text = sacrebleu_metric("bleu", options).tokenizer(text).lower()
            others = (each for each in set(text) if unicodedata.category(each)[0] not in "LMN")
            found = text.translate(dict.fromkeys(map(ord, others), " ")).split()
        return [_stem(each) if len(each) > 3 else each for each in found] if options.stem else found

    return words


def _stem(word: str) -> str:
    return _cached_stem(word) if len(word) < 40 else str(_stemmer().stem(word))


@lru_cache(maxsize=50_000)
def _cached_stem(word: str) -> str:
    return str(_stemmer().stem(word))


@cache
def _stemmer() -> Any:
    from nltk.stem.porter import PorterStemmer  # slow to import

    return PorterStemmer()


def _numbered(texts: Iterable[list[str]]) -> list[list[int]]:
    """RapidFuzz would compare words by their hashes."""
    numbers: dict[str, int] = {}
    return [[numbers.setdefault(word, len(numbers)) for word in words] for words in texts]


# WER and CER


def error_rate(name: str) -> Callable[[Sums], Values]:
    return lambda sums: ratio(sums[name][0], sums[name][1].clip(min=1))


def _edits(
    name: str, references: References, options: Options, outputs: list[str]
) -> dict[str, Values]:
    """With the reference's length."""
    from rapidfuzz.distance import Levenshtein

    rows = []
    for output, (reference, *_) in zip(outputs, references, strict=True):
        texts = [
            (each.lower() if options.lowercase else each).strip() for each in (output, reference)
        ]
        sent, wanted = _numbered(map(_jiwer_words, texts)) if name == "wer" else texts
        rows.append((Levenshtein.distance(sent, wanted), len(wanted)))
    return {name: np.array(rows, np.float64).T}


def _jiwer_words(text: str) -> list[str]:
    """jiwer parts words at a space or at a run of any white space, but not at one tab."""
    return text.split() if text.isprintable() else re.split(r"\s\s+| ", text)
