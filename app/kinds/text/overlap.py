"""How a text answer is compared with its gold answers, as SQuAD and ReCoRD do it."""

from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from ...core.rows import Answers, Positions, as_numpy
from ..lists import lengths_of, rows_of_items
from ..tally import Values, ratio


class TokenLabels:
    """All the accepted answers, with the tokens of each counted once for many predictions."""

    def __init__(
        self, labels: Answers, normalise: Callable[[Answers], Answers], *, may_lack: bool
    ) -> None:
        self._normalise, texts = normalise, normalise(labels.flatten())
        # SQuAD 2.0 takes an answer without tokens for none.
        is_kept = as_numpy(pc.not_equal(texts, "")) | (not may_lack)
        self._texts, self._rows = texts.filter(is_kept), rows_of_items(labels)[is_kept]
        self._has_none = np.bincount(self._rows, None, len(labels)) == 0
        self._vocabulary = pc.split_pattern(self._texts, " ").flatten().unique()
        self._lengths, keys, self._counts = self._counted(self._texts)
        self._answers, tokens = np.divmod(keys, len(self._vocabulary))
        self._keys = self._rows[self._answers] * len(self._vocabulary) + tokens

    def overlaps(self, replies: Answers) -> Values:
        """Return each row's best token F1, and below that 1 for an exact match. Null is wrong."""
        encoded = replies.dictionary_encode()
        texts = self._normalise(encoded.dictionary).take(encoded.indices)
        lengths, keys, counts = self._counted(texts.fill_null(""))
        at = np.searchsorted(keys, self._keys)
        sent = np.append(counts, 0)[at] * (np.append(keys, -1)[at] == self._keys)
        shared = np.bincount(self._answers, np.minimum(sent, self._counts), len(self._rows))
        best = np.zeros((2, len(replies)))
        np.maximum.at(best[0], self._rows, ratio(2.0 * shared, lengths[self._rows] + self._lengths))
        is_exact = as_numpy(pc.equal(texts.take(self._rows), self._texts).fill_null(False))
        best[1, self._rows[is_exact]] = 1
        # "The" matches a gold "A" exactly while sharing no token. No answer at all is just wrong.
        best[1] *= as_numpy(pc.not_equal(replies, "").fill_null(False))
        best[:, self._has_none & (lengths == 0) & as_numpy(replies.is_valid())] = 1
        return best

    def _counted(self, texts: Answers) -> tuple[Positions, Positions, Positions]:
        """Return the texts' lengths, and a key and a count for each known token of each text."""
        lists = pc.split_pattern(texts, " ")
        is_filled, rows = as_numpy(pc.not_equal(texts, "")), rows_of_items(lists)
        tokens = as_numpy(pc.index_in(lists.flatten(), self._vocabulary).fill_null(-1))
        keys = (rows * len(self._vocabulary) + tokens)[(tokens >= 0) & is_filled[rows]]
        return lengths_of(lists) * is_filled, *np.unique(keys, return_counts=True)
