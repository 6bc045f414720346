"""From tags to entities, as conlleval reads them."""

from typing import NamedTuple

import numpy as np

from .lists import rows_of_items
from .rows import Answers, Mask, Positions, as_numpy
from .tags import TagSet

_PREFIXES = ("O", "B", "I", "E", "S", "")
OUT, BEGIN, INSIDE, END, SINGLE, BARE = range(len(_PREFIXES))
_ENTITIES_TO_SHOW_A_SCHEME = 10


class Entities(NamedTuple):
    starts: Positions
    """Counted over the tokens of all sentences, as are the `ends`."""
    ends: Positions
    types: Positions

    def where(self, kept: Mask) -> "Entities":
        return Entities(*(each[kept] for each in self))

    def among(self, others: "Entities") -> "Entities":
        _, own, theirs = np.intersect1d(self.starts, others.starts, True, True)
        is_same = (self.ends[own] == others.ends[theirs]) & (
            self.types[own] == others.types[theirs]
        )
        return Entities(*(each[own[is_same]] for each in self))


class Tagged:
    """The tokens of some sentences, one after another."""

    def __init__(self, sentences: Answers, tag_set: TagSet) -> None:
        encoded = sentences.flatten().dictionary_encode()
        places = {name: place for place, name in enumerate(tag_set.types)}
        parts = map(tag_set.parts, encoded.dictionary.to_pylist())
        codes = [
            (_PREFIXES.index(prefix), -1 if prefix == "O" else places[t]) for prefix, t in parts
        ]
        self.prefixes, self.types = np.array(codes, np.intp)[as_numpy(encoded.indices)].T
        self.rows = rows_of_items(sentences)

    def same_tags(self, other: "Tagged") -> Mask:
        return np.asarray((self.prefixes == other.prefixes) & (self.types == other.types))

    def entities(self, gold: "Tagged", *, strict: bool) -> Entities:
        """With `strict`, only those that are well formed in the scheme of the labels."""
        found = self._runs()
        if not strict:
            return found
        first, last = self.prefixes[found.starts], self.prefixes[found.ends]
        of_gold = gold.prefixes[gold._runs().starts]
        # A file with many entities and not one E or S is in BIO, whatever the labels are in.
        may_mark_ends = self._marks_ends or len(first) < _ENTITIES_TO_SHOW_A_SCHEME
        if may_mark_ends and (gold._marks_ends if len(of_gold) else self._marks_ends):
            return found.where((first == SINGLE) | ((first == BEGIN) & (last == END)))
        if 2 * np.isin(of_gold, (INSIDE, BARE)).sum() > len(of_gold):  # IOB1, or no scheme
            return found
        return found.where(np.isin(first, (BEGIN, SINGLE)))

    @property
    def _marks_ends(self) -> bool:
        return bool(np.isin(self.prefixes, (END, SINGLE)).any())

    def _runs(self) -> Entities:
        prefixes, is_inside = self.prefixes, self.prefixes != OUT
        continues = np.zeros(len(prefixes) + 1, np.bool_)
        continues[1:-1] = (
            np.isin(prefixes[1:], (INSIDE, END, BARE))
            & np.isin(prefixes[:-1], (BEGIN, INSIDE, BARE))
            & (self.types[1:] == self.types[:-1])
            & (self.rows[1:] == self.rows[:-1])
        )
        starts = np.flatnonzero(is_inside & ~continues[:-1])
        return Entities(starts, np.flatnonzero(is_inside & ~continues[1:]), self.types[starts])
