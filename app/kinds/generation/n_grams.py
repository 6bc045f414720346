"""The statistics of BLEU and chrF. sacreBLEU splits the texts, and makes scores of their sums.

Only the counting is done here, for many rows at once. sacreBLEU's own counts of the references
would take 400 bytes for each character to keep, and half of an upload's time to make anew.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.rows import Positions, as_numpy
from ..tally import Values

_CHARACTERS_AT_ONCE = 100_000

Rows = Sequence[Sequence[str]]
"""Each has an output and then its references, as the metric has preprocessed them."""


class _Texts:
    """The words or the characters of some rows' texts, one after another."""

    def __init__(self, rows: Rows, units: NDArray[Any], lengths: Sequence[int]) -> None:
        self.units, self.lengths = units.astype(np.int64), np.array(lengths, np.intp)
        self.counts = np.array(list(map(len, rows)))
        self.outputs = np.cumsum(self.counts) - self.counts
        self.rows = np.repeat(np.arange(len(rows)), self.counts)

    def n_grams(self, longest: int) -> Iterator[tuple[Positions, Iterator[Positions]]]:
        """Yield, by length, each n-gram's row, and its count in the output and each reference."""
        text = np.repeat(np.arange(len(self.lengths)), self.lengths)
        at, ends = np.arange(len(text)), np.cumsum(self.lengths)[text]
        rows, places = self.rows[text], text - self.outputs[self.rows[text]]
        grams, base = rows, int(self.units.max(initial=0)) + 1
        for size in range(longest):
            fits = at + size < ends[at]
            at = at[fits]
            encoded = pa.array(grams[fits] * base + self.units[at + size]).dictionary_encode()
            grams, count = as_numpy(encoded.indices).astype(np.int64), len(encoded.dictionary)
            row_of_gram, own = np.zeros(count, np.intp), places[at]
            row_of_gram[grams] = rows[at]
            yield row_of_gram, self._counts_in_each_text(grams, own, count)

    def _counts_in_each_text(
        self, grams: Positions, places: Positions, count: int
    ) -> Iterator[Positions]:
        return (
            np.bincount(grams[places == each], None, count) for each in range(self.counts.max())
        )

    def totals(self, longest: int) -> Positions:
        """Return how many n-grams each text has, by length."""
        return np.asarray((self.lengths[:, None] - np.arange(longest)).clip(min=0))


def bleu_statistics(metric: Any, rows: Rows) -> Values:
    """Return, for each row, the two lengths, the matches and the output's n-grams."""

    def of(rows: Rows) -> Values:
        words = [text.split() for row in rows for text in row]
        units = pa.array(list(chain.from_iterable(words)), pa.string()).dictionary_encode().indices
        texts, longest = (
            _Texts(rows, as_numpy(units), list(map(len, words))),
            metric.max_ngram_order,
        )
        matches = [
            np.bincount(of_gram, np.minimum(next(counts), reduce(np.maximum, counts)), len(rows))
            for of_gram, counts in texts.n_grams(longest)
        ]
        lengths = [
            (own[0], metric._get_closest_ref_len(own[0], own[1:]))
            for own in map(np.ndarray.tolist, np.split(texts.lengths, texts.outputs[1:]))
        ]
        return np.hstack([lengths, np.transpose(matches), texts.totals(longest)[texts.outputs]])

    return np.vstack(list(map(of, _in_blocks(rows)))).astype(np.float64)


def chrf_statistics(metric: Any, rows: Rows) -> Values:
    """Return, by row and length, the n-grams of output and best reference, and the matches."""

    def of(rows: Rows) -> list[list[float]]:
        letters = ["".join(text.split()) for row in rows for text in row]
        units = np.frombuffer("".join(letters).encode("utf-32-le"), np.uint32)
        texts = _Texts(rows, units, list(map(len, letters)))
        totals = texts.totals(metric.char_order)
        matches = np.zeros(totals.shape)
        for size, (of_gram, counts) in enumerate(texts.n_grams(metric.char_order)):
            sent = next(counts)
            for place, wanted in enumerate(counts, 1):
                has_it = texts.counts > place
                shared = np.bincount(of_gram, np.minimum(sent, wanted), len(rows))
                matches[texts.outputs[has_it] + place, size] = shared[has_it]
        # sacreBLEU counts none of the output's where the reference is too short to have any.
        of_output = totals[texts.outputs[texts.rows]] * (totals > 0)
        by_text = np.stack([of_output, totals, matches], axis=2).reshape(len(totals), -1)
        return [
            max(own[1:].tolist(), key=metric._compute_f_score)
            for own in np.split(by_text, texts.outputs[1:])
        ]

    return np.array(list(chain.from_iterable(map(of, _in_blocks(rows)))), np.float64)


def _in_blocks(rows: Rows) -> Iterator[Rows]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += sum(map(len, row))
        if size > _CHARACTERS_AT_ONCE or end == len(rows):
            yield rows[start:end]
            start, size = end, 0
