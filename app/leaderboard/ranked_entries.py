"""All the entries that a board ranks, as arrays: a board may hold a hundred thousand."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import Executable
from sqlalchemy.orm import Session

from ..core.rows import Mask, Positions
from ..core.settings import MIB
from ..db.batches import in_batches
from ..db.page_versions import versions_of
from ..db.recent import Recent
from ..db.tables import OVERALL
from .rankings import NO_TEAM, Ranking, alike, entries_query
from .ranks import Floats

_ROWS_IN_MEMORY = 10_000
_KEPT_BYTES, _BYTES_OF_AN_ENTRY, _BYTES_OF_A_BOARD = 32 * MIB, 48, 2000

_Columns = tuple[pa.StringArray, NDArray[np.int64], Mask, Floats]


@dataclass(frozen=True)
class RankedEntries:
    """A board's entries as arrays, oldest first.

    Scores are NaN where absent, and negated where lower is better. Requests share these arrays, so
    none may change them.
    """

    ids: pa.StringArray
    teams: NDArray[np.int64]
    """Entries that share a row have the same number here. Each baseline has its own."""
    on_time: Mask
    values: Floats
    lows: Floats
    highs: Floats

    @property
    def ranked(self) -> Mask:
        return self.on_time & ~np.isnan(self.values)

    def ids_at(self, positions: Positions) -> list[str]:
        return list(self.ids.take(positions).to_pylist())

    def figures_at(self, positions: Positions, higher_is_better: bool) -> Floats:
        """Return the values, lows and highs as they were released."""
        figures = np.array([self.values[positions], self.lows[positions], self.highs[positions]])
        return figures if higher_is_better else -figures[[0, 2, 1]]

    def are_among(self, session: Session, ids: Executable) -> Mask:
        batches = in_batches(session, ids, _ROWS_IN_MEMORY)
        pieces = [pa.array([each for (each,) in rows], pa.string()) for rows in batches]
        is_among = pc.is_in(self.ids, pa.chunked_array(pieces, pa.string()))
        return np.asarray(is_among.to_numpy(zero_copy_only=False))

    def best_first(self) -> Positions:
        """Return the positions, best first and of equals the earlier first.

        Unranked entries follow, the latest first.
        """
        ranked = np.flatnonzero(self.ranked)
        by_value = ranked[np.argsort(-self.values[ranked], kind="stable")]
        return np.concatenate([by_value, np.flatnonzero(~self.ranked)[::-1]])

    def first_of_each_team(self, order: Positions) -> Positions:
        _, firsts = np.unique(self.teams[order], return_index=True)
        return order[np.sort(firsts)]


_kept: Recent[RankedEntries] = Recent(
    _KEPT_BYTES, lambda entries: _BYTES_OF_A_BOARD + _BYTES_OF_AN_ENTRY * len(entries.ids)
)


def load_ranked_entries(
    session: Session, rankings: Iterable[Ranking]
) -> dict[Hashable, RankedEntries]:
    """Load boards by key, any number in a few queries. Each is kept until its benchmark changes."""
    wanted = {each.key: each for each in rankings}
    versions = versions_of(session, {each.benchmark.id for each in wanted.values()})
    found = {
        key: entries
        for key, each in wanted.items()
        if (entries := _kept.find(key, versions[each.benchmark.id]))
    }
    for group in alike(each for key, each in wanted.items() if key not in found):
        pieces: dict[tuple[int, str], list[_Columns]] = defaultdict(list)
        for batch in in_batches(session, entries_query(group), _ROWS_IN_MEMORY):
            for board, rows in groupby(batch, itemgetter(0, 1)):
                pieces[board].append(_columns(list(rows)))
        for each in group:
            entries = _joined(each, pieces[each.phase.id, each.task or OVERALL])
            found[each.key] = _kept.keep(each.key, entries, versions[each.benchmark.id])
    return found


def _joined(ranking: Ranking, pieces: list[_Columns]) -> RankedEntries:
    ids, teams, is_on_time, figures = zip(*pieces or [_columns([])], strict=True)
    values, lows, highs = np.hstack(figures)
    if not ranking.benchmark.higher_is_better(ranking.task):
        values, lows, highs = -values, -highs, -lows
    owners = np.hstack(teams)
    is_baseline = owners == NO_TEAM
    owners[is_baseline] = owners.max(initial=0) + 1 + np.flatnonzero(is_baseline)
    return RankedEntries(pa.concat_arrays(ids), owners, np.hstack(is_on_time), values, lows, highs)


def _columns(rows: Sequence[Any]) -> _Columns:
    _, _, ids, teams, is_on_time, *figures = zip(*rows, strict=True) if rows else [()] * 8
    return (
        pa.array(ids, pa.string()),
        np.array(teams, np.int64),
        np.array(is_on_time, np.bool_),
        np.array(figures, np.float64),
    )
