"""Each generated text against its references, as the numbers that a metric sums."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..tally import Sums, Values, ratio
from .n_grams import bleu_statistics, chrf_statistics
from .summary_lcs import shared_words

ROUGES = frozenset({"rouge1", "rouge2", "rougeL", "rougeLsum"})
ERROR_RATES = frozenset({"wer", "cer"})

References = Sequence[Sequence[str]]
Statistics = Callable[[list[str]], dict[str, Values]]


class Options(NamedTuple):
    tokenizer: str
    lowercase: bool
    stem: bool


def statistics_against(
    references: References, names: Sequence[str], options: Options
) -> Statistics:
    """Return what computes the metrics' statistics, whose last axis is the row."""
    parts: list[Statistics] = [
        partial(_edits, name, references, options) for name in names if name in ERROR_RATES
    ]
    parts += [
        _n_gram_statistics(name, references, options) for name in names if name in ("bleu", "chrf")
    ]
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


def _n_gram_statistics(name: str, references: References, options: Options) -> Statistics:
    metric = sacrebleu_metric(name, options)
    count = bleu_statistics if name == "bleu" else chrf_statistics
    prepared = [list(map(metric._preprocess_segment, own)) for own in references]

    def statistics(outputs: list[str]) -> dict[str, Values]:
        sent = list(map(metric._preprocess_segment, outputs))
        _forget_texts(metric)
        return {name: count(metric, [[a, *b] for a, b in zip(sent, prepared, strict=True)]).T}

    return statistics


def _forget_texts(metric: Any) -> None:
    """Clear the tokenizers' caches, which would keep 65,536 texts of any length."""
    tokenizer = getattr(metric, "tokenizer", None)
    for each in (tokenizer, getattr(tokenizer, "_post_tokenizer", None)):
        if callable(each) and hasattr(each.__call__, "cache_clear"):
            each.__call__.cache_clear()


# ROUGE


def _rouges(
    names: Sequence[str], references: References, options: Options, outputs: list[str]
) -> dict[str, Values]:
    """Return the F of each row's best reference."""
    words = _rouge_words(options)
    scores: dict[str, list[float]] = {name: [] for name in names}
    of_whole_texts = [name for name in names if name != "rougeLsum"]
    for output, own in zip(outputs, references, strict=True):
        if of_whole_texts:
            sent, *wanted = _numbered(map(words, [output, *own]))
            for name in of_whole_texts:
                scores[name].append(max(_rouge(name, sent, each) for each in wanted))
        if "rougeLsum" in names:
            lines, *others = (list(map(words, text.split("\n"))) for text in (output, *own))
            scores["rougeLsum"].append(max(_rouge_of_lines(lines, each) for each in others))
    if options.tokenizer != "13a":
        _forget_texts(sacrebleu_metric("bleu", options))
    return {name: np.array(each, np.float64) for name, each in scores.items()}


def _rouge(name: str, sent: list[int], wanted: list[int]) -> float:
    from rapidfuzz.distance import LCSseq

    if name == "rougeL":
        return 2 * LCSseq.similarity(sent, wanted) / max(len(sent) + len(wanted), 1)
    a, b = (Counter(_n_grams(each, int(name[-1]))) for each in (sent, wanted))
    return 2 * (a & b).total() / max(a.total() + b.total(), 1)


def _rouge_of_lines(sent: list[list[str]], wanted: list[list[str]]) -> float:
    return 2 * shared_words(sent, wanted) / max(sum(map(len, [*sent, *wanted])), 1)


def _n_grams(words: list[int], n: int) -> Iterable[object]:
    return words if n == 1 else zip(*(words[at:] for at in range(n)), strict=False)


def _rouge_words(options: Options) -> Callable[[str], list[str]]:
    """Return rouge-score's splitter, or the task's own, which keeps the letters of any script."""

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
    """Number the words, which RapidFuzz would compare by their hashes."""
    numbers: dict[str, int] = {}
    return [[numbers.setdefault(word, len(numbers)) for word in words] for words in texts]


# WER and CER


def error_rate(name: str) -> Callable[[Sums], Values]:
    return lambda sums: ratio(sums[name][0], sums[name][1].clip(min=1))


def _edits(
    name: str, references: References, options: Options, outputs: list[str]
) -> dict[str, Values]:
    """Return each row's edit distance, with its reference's length."""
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
    """Split as jiwer does: at a space or a run of any white space, but not at one tab."""
    return text.split() if text.isprintable() else re.split(r"\s\s+| ", text)
