"""Each generated text against its references, as the numbers that a metric sums."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from .n_grams import bleu_statistics, chrf_statistics
from .tally import Sums, Values, ratio

ROUGES = frozenset({"rouge1", "rouge2", "rougeL"})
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
    """Their last axis is the row."""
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
