"""Where single entries stand, for the pages that are not the board itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from ...benchmarks.model import Benchmark, Phase
from ...db.page_versions import version_of
from ...db.recent import Recent
from ...db.tables import OVERALL, Submission
from ...scoring.results import Scores
from ..finals import Final, finals_of
from ..standings import Board
from ..views import BoardView, Entry
from ..visibility import Viewer, sees_scores

WhyUnranked = Literal[
    "withdrawn", "hidden", "late", "not_final", "private", "pending", "partial", "blind", "not_best"
]

_Ranks = dict[str, tuple[int, int, int]]

_ranks: Recent[dict[str, _Ranks]] = Recent(8)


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
    tasks: dict[str, "Placing"] = field(default_factory=dict)
    """Where tasks are ranked apart, the entry has no rank but on the counted ones of these."""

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
    """Place the entries on the board that the phase opens with, or with `live` on its live one."""
    is_final = phase.is_revealed and not live
    may_rank = is_final or any(each.visibility == "public" for each in entries)
    is_closed = bool(benchmark.closed_reason)
    finals = _own_finals(session, benchmark, phase, entries)
    entered = {OVERALL, *(task for each in entries for task in each.answered)}
    contests = entered.intersection(benchmark.contests)
    ranks_by_contest: Mapping[str, _Ranks] = {}
    if may_rank and not is_closed:
        ranks_by_contest = _ranks_in(session, viewer, benchmark, phase, contests, is_final)

    def placing_in(contest: str, entry: Entry) -> Placing:
        final: Literal["chosen", "default"] | None = None
        if entry.final and contest in (OVERALL, *entry.final_tasks):
            final = "chosen"
        elif entry.id in finals and contest in finals[entry.id].contests:
            final = "default"
        ranks = ranks_by_contest.get(contest, {})
        if entry.id not in ranks:
            has_reason = entry.state == "scored" and not is_closed
            reason = _why_unranked(entry, contest, is_final) if has_reason else None
            return Placing(entry, is_final, final, reason)
        rank, best, worst = ranks[entry.id]
        rank_range = (best, worst) if best else None
        return Placing(entry, is_final, final, None, rank, rank_range, len(ranks))

    def placing(entry: Entry) -> Placing:
        if benchmark.spec.overall:
            return placing_in(OVERALL, entry)
        answered = (task for task in entry.answered if task in contests)
        tasks = {task: placing_in(task, entry) for task in answered}
        final = min((each.final for each in tasks.values() if each.final), default=None)
        reasons = {each.why_unranked for each in tasks.values()}
        shared_reason = reasons.pop() if len(reasons) == 1 else None
        return Placing(entry, is_final, final, shared_reason, tasks=tasks)

    return list(map(placing, entries))


def _ranks_in(
    session: Session,
    viewer: Viewer,
    benchmark: Benchmark,
    phase: Phase,
    contests: set[str],
    is_final: bool,
) -> Mapping[str, _Ranks]:
    """Return the ranks in these contests.

    They are kept until the next write, or a walk through the entries would rank them for each.
    """
    key = phase.id, is_final, sees_scores(viewer.caller, phase)
    by_contest = _ranks.get(key, dict, version_of(session, benchmark.id))
    view = BoardView(phase=phase.name, standings="final" if is_final else "live")
    views = (view.model_copy(update={"task": each}) for each in contests - by_contest.keys())
    boards = [Board(session, viewer, benchmark, each) for each in views]
    Board.load_together(boards)
    by_contest.update({board.task or OVERALL: board.ranks_by_id() for board in boards})
    return by_contest


def _own_finals(
    session: Session, benchmark: Benchmark, phase: Phase, entries: Sequence[Entry]
) -> dict[str, Final]:
    own = [each.id for each in entries if each.id and each.editable]
    if not own or phase.is_revealed or not phase.has_finals:
        return {}
    teams = set(session.scalars(select(Submission.team_id).where(Submission.id.in_(own))))
    finals = finals_of(session, benchmark, phase, teams)
    return {each: finals[each] for each in own if each in finals}


def _why_unranked(entry: Entry, contest: str, is_final: bool) -> WhyUnranked:
    held_out = entry.holdout.tasks if entry.holdout else {}
    is_a_final = (
        contest in (*entry.final_tasks, *held_out) if contest else entry.final or entry.holdout
    )
    reasons: dict[WhyUnranked, bool] = {
        "withdrawn": entry.withdrawn,
        "hidden": entry.hidden,
        "late": entry.late,
        "partial": entry.is_partial,
        "not_final": is_final and not is_a_final,
        "private": not is_final and entry.visibility == "private",
        "pending": not is_final and entry.visibility == "pending",
        "blind": not entry.tasks,
    }
    return next((reason for reason, holds in reasons.items() if holds), "not_best")
