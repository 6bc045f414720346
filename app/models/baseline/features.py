"""Texts to a sparse matrix: each text's TF-IDF weights, and how alike the texts are."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import StandardScaler

from ...kinds.tally import Values
from ..examples.reading import Texts
from .predictors import Advance

BLOCK_ROWS = 5000
SAMPLE_CHARACTERS = 6_000_000  # the vocabulary comes from a sample, which bounds its memory
MOST_TERMS = 200_000
MOST_WEIGHTS = 2_000_000  # over all classes, so that many classes mean fewer terms
WEIGHT_OF_WORDS_IN_A_PAIR = 0.4  # which words occur says less than how many the texts share

_UNSPACED_SCRIPTS = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")
_WORD_OR_SIGN = r"\w+|[^\w\s]"
_STEM = r"(\w{1,5})\w*"

Matrix = Any


class Features:
    def __init__(self, texts: Texts, outputs: int, random: np.random.Generator) -> None:
        rows = len(texts[0])
        characters = sum(sum(map(len, column)) for column in texts)
        size = min(rows, 1 + rows * SAMPLE_CHARACTERS // max(characters, 1))
        chosen = random.choice(rows, size, replace=False).tolist()
        sample = [[column[row] for row in chosen] for column in texts]
        # The full stop keeps the vocabulary from being empty, which scikit-learn refuses.
        documents = [".", *dict.fromkeys(text for column in sample for text in column)]
        blocks = len(texts) + (len(texts) > 1)
        self._words = TfidfVectorizer(
            preprocessor=_prepared,
            token_pattern=_WORD_OR_SIGN,
            ngram_range=(1, 2),
            sublinear_tf=True,
            max_features=min(MOST_TERMS, max(100, MOST_WEIGHTS // (blocks * outputs))),
            dtype=np.float32,
        ).fit(documents)
        # Hashed, so that a name which no training text has still counts where two texts share it.
        self._stems = HashingVectorizer(
            preprocessor=_prepared,
            token_pattern=_STEM,
            binary=True,
            norm=None,
            alternate_sign=False,
            dtype=np.float32,
        )
        if len(texts) > 1:
            self._rarity = TfidfTransformer(norm=None).fit(self._stems.transform(documents))
            self._scale = StandardScaler().fit(self._similarities(sample))

    def blocks(self, texts: Texts, advance: Advance) -> Iterator[Matrix]:
        """Yield a few rows at a time, so that predicting never holds the whole matrix."""
        rows = len(texts[0])
        for start in range(0, rows, BLOCK_ROWS):
            yield self._matrix([column[start : start + BLOCK_ROWS] for column in texts])
            advance(min(1, (start + BLOCK_ROWS) / rows))

    def _matrix(self, texts: Texts) -> Matrix:
        words = [_once_each(self._words.transform, column) for column in texts]
        if len(texts) == 1:
            return words[0]
        shared = words[0].minimum(words[-1])
        parts = [WEIGHT_OF_WORDS_IN_A_PAIR * each for each in (*words, shared)]
        alike = sparse.csr_matrix(self._scale.transform(self._similarities(texts)))
        return sparse.hstack([*parts, alike], "csr", np.float32)

    def _similarities(self, texts: Texts) -> Values:
        present = [_once_each(self._stems.transform, column) for column in texts]
        weighted = [self._rarity.transform(each) for each in present]
        columns = [np.log1p(_sums(each)) for each in present]
        for vectors in (weighted, present):
            for left, right in combinations(vectors, 2):
                shared = _sums(left.multiply(right))
                of_left, of_right = (_sums(each.power(2)).clip(min=1) for each in (left, right))
                cosine = shared / np.sqrt(of_left * of_right)
                columns += [cosine, np.sqrt(cosine), shared / of_left, shared / of_right]
        return np.column_stack(columns)


def _prepared(text: str) -> str:
    return (text if text.isascii() else _UNSPACED_SCRIPTS.sub(r" \1 ", text)).lower()


def _once_each(transform: Callable[[list[str]], Matrix], texts: Sequence[str]) -> Matrix:
    """Compute each text's features once, since a passage comes with each of its answers."""
    places: dict[str, int] = {}
    rows = [places.setdefault(text, len(places)) for text in texts]
    return transform(list(places))[rows]


def _sums(matrix: Matrix) -> Values:
    return np.asarray(matrix.sum(axis=1)).ravel()
