"""From tags to entities, as conlleval reads them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.rows import Answers, Mask, Positions, as_numpy
from ..lists import rows_of_items
from .tags import TagSet

_PREFIXES = ("O", "B", "I", "E", "S", "")
OUT, BEGIN, INSIDE, END, SINGLE, BARE = range(len(_PREFIXES))
_ENTITIES_TO_SHOW_A_SCHEME = 10


class _Scheme(NamedTuple):
    """Which sides of an entity must be marked."""

    starts: bool
    ends: bool


_BIO, _IOE2, _BIOES = _Scheme(True, False), _Scheme(False, True), _Scheme(True, True)
_ANY = _Scheme(False, False)  # IOB1, IOE1, or types without prefixes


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
        """Return the entities or, with `strict`, those well formed in the labels' scheme."""
        found = self._runs()
        if not strict:
            return found
        own, scheme = self._scheme, gold._scheme
        if scheme is None:  # labels without an entity, as a slice's may be
            scheme = own if self._marks_ends else _BIO
        elif scheme != _ANY and len(found.starts) >= _ENTITIES_TO_SHOW_A_SCHEME:
            # A file with many entities that never marks one side is in BIO or in IOE2, whatever
            # the labels are in.
            scheme = _BIO if not self._marks_ends else _IOE2 if own == _IOE2 else scheme
        assert scheme is not None, "a tag that marks an end makes an entity"
        has_start = np.isin(self.prefixes[found.starts], (BEGIN, SINGLE))
        has_end = np.isin(self.prefixes[found.ends], (END, SINGLE))
        return found.where((has_start | (not scheme.starts)) & (has_end | (not scheme.ends)))

    @cached_property
    def _scheme(self) -> _Scheme | None:
        """Return the scheme that these tags are in, or None if they hold no entity."""
        found = self._runs()
        if not (count := len(found.starts)):
            return None
        if not self._marks_ends:
            return _BIO if 2 * (self.prefixes[found.starts] == BEGIN).sum() >= count else _ANY
        if np.isin(self.prefixes, (BEGIN, SINGLE)).any():
            return _BIOES
        return _IOE2 if 2 * (self.prefixes[found.ends] == END).sum() > count else _ANY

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
