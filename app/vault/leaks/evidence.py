"""Whether a column agrees with a task's labels more than a good system or chance would."""

import math

import numpy as np

from ...core.findings import Findings
from ...core.rows import Mask, Positions, as_numpy
from ...kinds.lists import lengths_of
from .budget import COST_OF_A_STEP, Budget
from .gold import BATCH_ROWS, Gold, Hashes
from .rows import Pairing, Values

_NEEDED_BITS = 40  # chance gives that once in 10**12 tries
# Labels get corrected. This is of the rows that the best constant answer gets wrong.
_CORRECTED_SHARE = 0.02
_CORRECTED_ROWS, _CORRECTED_SHARE_OF_FEW = 3, 0.1
_BITS_OF_A_LONG_LABEL = 16
_FEWEST_LONG_LABELS = 10
_PROBED_ROWS, _PROBED_SHARE = 24, 0.75  # a few rows rule most columns out
_COST_OF_A_CELL = 32  # in bytes
_UNREAD, _NO_LABEL = -1, 1  # in place of a hash, which is never -1


class Suspect:
    """One column, read as one task's labels. Only the cells that are asked about are parsed."""

    def __init__(self, gold: Gold, column: Values, budget: Budget) -> None:
        self._gold, self._column, self._budget = gold, column, budget
        self._is_parsed = column.cells.parsed is not None
        self._codes = np.arange(len(column.codes)) if self._is_parsed else column.codes
        self._hashes = np.full(self._codes.max() + 1, _UNREAD, np.int64)
        self._is_long = np.zeros(len(self._hashes), np.bool_)

    def agrees(self, pairing: Pairing) -> bool:
        """Tell whether the column agrees on all these rows, or on those that it fills."""
        _, rows, places, is_all = pairing
        self._budget.spend(COST_OF_A_STEP + len(rows) // 8)
        is_whole = is_all and len(rows) == self._gold.scored.sum()
        if self._as_written(rows, places, is_whole) or self._as_recoded(rows, places):
            return True
        is_filled = self._column.is_filled[rows]
        filled = Pairing(None, rows[is_filled], places[is_filled], is_all=False)
        return 0 < len(filled.rows) < len(rows) and self.agrees(filled)

    def has_the_texts(self, rows: Positions) -> bool:
        """Tell whether the column has the long labels, which need neither ids nor order."""
        gold = self._gold
        telling = gold.accepted[gold.is_telling]
        if len(telling) < _FEWEST_LONG_LABELS:
            return False
        # References may lie among other texts. A pool of answers to choose from is no leak.
        may_be_among = gold.parser.is_verbatim and len(rows) > len(telling)
        self._budget.spend(COST_OF_A_STEP + telling.size)
        probed = rows[_spread(len(rows), 40 * _PROBED_ROWS if may_be_among else _PROBED_ROWS)]
        if not np.isin(self._read(probed), telling).any():
            return False
        hashes = self._read(rows)[self._is_long[self._codes[rows]]]
        # Another sample of the same data would have some of them twice, and others not at all.
        distinct, counts = np.unique(hashes, return_counts=True)
        once = distinct[counts == 1]
        is_found = np.isin(telling, once).any(axis=1)
        if is_found.sum() < _FEWEST_LONG_LABELS:
            return False
        share = max(np.isin(once, gold.accepted).mean(), is_found.mean() if may_be_among else 0)
        return bool(share >= 1 - _CORRECTED_SHARE)

    def _as_written(self, rows: Positions, places: Positions, is_whole: bool) -> bool:
        def right(at: Positions | slice) -> Mask:
            accepted = self._gold.accepted[places[at]]
            return np.asarray((accepted == self._read(rows[at])[:, None]).any(axis=1))

        if right(_spread(len(rows), _PROBED_ROWS)).mean() < _PROBED_SHARE:
            return False
        self._budget.spend(len(rows))
        is_right = right(slice(None))
        bonus = _BITS_OF_A_LONG_LABEL * int(self._gold.is_telling[places[is_right]].sum())
        # A tiny task has too few bits to give, so an exact copy needs none.
        needed = 0 if is_whole and is_right.all() else _NEEDED_BITS - bonus
        return _is_evidence(self._gold.classes[places], is_right, needed)

    def _as_recoded(self, rows: Positions, places: Positions) -> bool:
        """Tell whether the column has the classes under other names. Texts are never recoded."""
        gold, column = self._gold, self._column
        if not gold.parser.vocabulary or self._is_parsed:
            return False
        if (lengths := gold.labels.rows.lengths) is None:
            codes, classes = self._codes[rows], gold.classes[places]
            probed = _spread(len(rows), 10 * _PROBED_ROWS)
            if _follow_a_renaming(codes[probed], classes[probed]).mean() < _PROBED_SHARE:
                return False
        else:  # token by token
            fits = lengths_of(column.items)[rows] == lengths[places]
            if fits.mean() < _PROBED_SHARE:
                return False
            codes, classes = (
                as_numpy(lists.take(at[fits]).flatten().dictionary_encode().indices)
                for lists, at in ((column.items, rows), (gold.labels.answers, places))
            )
        self._budget.spend(2 * len(codes))
        count = np.count_nonzero(np.bincount(classes))
        needed = _NEEDED_BITS + math.lgamma(count + 1) / math.log(2)  # any renaming would do
        is_repeated = bool(3 * count <= len(classes))
        return is_repeated and _is_evidence(classes, _follow_a_renaming(codes, classes), needed)

    def _read(self, rows: Positions) -> Hashes:
        parser, codes = self._gold.parser, self._codes
        unread = rows[self._hashes[codes[rows]] == _UNREAD]
        unread = unread[np.unique(codes[unread], return_index=True)[1]]
        for start in range(0, len(unread), BATCH_ROWS):
            batch = unread[start : start + BATCH_ROWS]
            cells = self._column.cells.take(batch)
            self._budget.spend(COST_OF_A_STEP + _COST_OF_A_CELL * len(batch) + cells.texts.nbytes)
            self._hashes[codes[batch]], cells = _NO_LABEL, self._gold.as_answers(cells)
            if parser.vocabulary and not self._is_parsed:  # it would make a class of anything
                valid = np.flatnonzero(list(map(parser.is_valid, cells.strings())))
                batch, cells = batch[valid], cells.take(valid)
            if len(batch):
                hashes, is_long = self._gold.hashed(parser.answers(cells, batch, Findings("")))
                self._hashes[codes[batch]], self._is_long[codes[batch]] = hashes[:, 0], is_long
        return np.asarray(self._hashes[codes[rows]])


def _spread(count: int, most: int) -> Positions:
    return np.linspace(0, count - 1, min(count, most), dtype=np.intp)


def _follow_a_renaming(codes: Positions, classes: Positions) -> Mask:
    """Return the rows whose pair of code and class is the commonest for both."""
    size = int(classes.max()) + 1
    keys = codes.astype(np.int64) * size + classes
    pairs, counts = np.unique(keys, return_counts=True)
    pairs = pairs[np.argsort(-counts, kind="stable")]
    of_code, of_class = (np.unique(side, return_index=True)[1] for side in np.divmod(pairs, size))
    return np.isin(keys, pairs[np.intersect1d(of_code, of_class)])


def _is_evidence(classes: Positions, is_right: Mask, needed_bits: float) -> bool:
    """Weigh the agreement by how rare each label is, so a constant answer proves nothing."""
    sizes, count = np.bincount(classes), len(classes)
    wrong, hard = count - int(is_right.sum()), count - int(sizes.max())
    allowed = max(_CORRECTED_SHARE * hard, min(_CORRECTED_ROWS, _CORRECTED_SHARE_OF_FEW * hard))
    bits = -np.log2(sizes[classes[is_right]] / count).sum() - wrong * math.log2(count)
    return hard > 0 and wrong <= allowed and bool(bits >= needed_bits)
