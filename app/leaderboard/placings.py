"""Where single entries stand, for the pages that are not the board itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.recent import Recent
from ..db.tables import Site, Submission
from ..scoring.results import Scores
from .finals import finals_of
from .standings import Board
from .views import BoardView, Entry
from .visibility import Viewer

WhyUnranked = Literal[
    "withdrawn", "hidden", "late", "not_final", "private", "pending", "partial", "blind", "not_best"
]

_ranks: Recent[dict[str, tuple[int, int, int]]] = Recent(8)


@dataclass(frozen=True)
class Placing:
    entry: Entry
    is_in_final_standings: bool
    """Whether those are the board that is meant, be it ranked there or not."""
    final: Literal["chosen", "default"] | None
    """Only ever set for its team and the admins."""
    why_unranked: WhyUnranked | None
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    ranked_count: int = 0

    @property
    def scores(self) -> Scores:
        return self.entry.deciding if self.is_in_final_standings else self.entry

    @property
    def is_held_out(self) -> bool:
        return self.is_in_final_standings and self.entry.holdout is not None


def placings_of(
    session: Session,
    viewer: Viewer,
    benchmark: Benchmark,
    phase: Phase,
    entries: Sequence[Entry],
    *,
    live: bool = False,
) -> list[Placing]:
    """On the board that the phase opens with, or with `live` on its live board."""
    is_final = phase.is_revealed and not live
    ranks = {}
    may_rank = is_final or any(each.visibility == "public" for each in entries)
    if may_rank and not benchmark.spec.closed_reason:
        view = BoardView(phase=phase.name, standings="final" if is_final else "live")
        ranks = _ranks_on(Board(session, viewer, benchmark, view))
    finals = _own_finals(session, benchmark, phase, entries)

    def placing(entry: Entry) -> Placing:
        final: Literal["chosen", "default"] | None = None
        if entry.final or entry.id in finals:
            final = "chosen" if entry.final else "default"
        if entry.id not in ranks:
            reason = None if benchmark.spec.closed_reason else _why_unranked(entry, is_final)
            return Placing(entry, is_final, final, reason)
        rank, best, worst = ranks[entry.id]
        return Placing(entry, is_final, final, None, rank, (best, worst), len(ranks))

    return list(map(placing, entries))


def _ranks_on(board: Board) -> dict[str, tuple[int, int, int]]:
    """Kept until the next write, or a walk through every entry would rank the board for each."""
    key = board.session.get_bind().engine.url, board.phase.id, board.is_final, board.scores_withheld
    version = board.benchmark.stamp, board.session.scalar(select(Site.revision))
    return _ranks.get(key, board.ranks_by_id, version)


def _own_finals(
    session: Session, benchmark: Benchmark, phase: Phase, entries: Sequence[Entry]
) -> set[str]:
    own = [each.id for each in entries if each.id and each.editable]
    if not own or phase.is_revealed or not phase.has_finals:
        return set()
    teams = set(session.scalars(select(Submission.team_id).where(Submission.id.in_(own))))
    return set(finals_of(session, benchmark, phase, teams)).intersection(own)


def _why_unranked(entry: Entry, is_final: bool) -> WhyUnranked:
    reasons: dict[WhyUnranked, bool] = {
        "withdrawn": entry.withdrawn,
        "hidden": entry.hidden,
        "late": entry.late,
        "partial": entry.is_partial,
        "not_final": is_final and not (entry.final or entry.holdout),
        "private": not is_final and entry.visibility == "private",
        "pending": not is_final and entry.visibility == "pending",
        "blind": not entry.tasks,
    }
    return next((reason for reason, holds in reasons.items() if holds), "not_best")
