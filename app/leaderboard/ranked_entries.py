"""All the entries that a board ranks, as arrays: a board may hold a hundred thousand."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, case, false, select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.tables import OVERALL, Part, Score, Submission
from ..kinds.rows import Mask, Positions
from .ranks import Floats
from .visibility import LISTED, Viewer, sees_scores


@dataclass(frozen=True)
class RankedEntries:
    """Oldest first. Scores are NaN where absent, and negated where lower is better."""

    ids: tuple[str, ...]
    teams: NDArray[np.int64]
    on_time: Mask
    values: Floats
    lows: Floats
    highs: Floats

    @property
    def ranked(self) -> Mask:
        return self.on_time & ~np.isnan(self.values)

    def best_first(self) -> Positions:
        """Of equals, the earlier first. Unranked entries follow, the latest first."""
        ranked = np.flatnonzero(self.ranked)
        by_value = ranked[np.argsort(-self.values[ranked], kind="stable")]
        return np.concatenate([by_value, np.flatnonzero(~self.ranked)[::-1]])

    def first_of_each_team(self, order: Positions) -> Positions:
        _, firsts = np.unique(self.teams[order], return_index=True)
        return order[np.sort(firsts)]


def load_ranked_entries(
    session: Session,
    viewer: Viewer,
    benchmark: Benchmark,
    phase: Phase,
    task: str | None,
    *,
    final: bool,
    part: Part,
) -> RankedEntries:
    member: ColumnElement[bool] = LISTED
    # To outsiders, a team's anonymous entries are a separate, nameless team.
    team: Any = case((Submission.anonymous, -Submission.team_id), else_=Submission.team_id)
    on_time = ~Submission.after_reveal
    if final:
        member = Submission.final_of_team.is_not(None) & ~Submission.hidden
        team = Submission.final_of_team
    elif phase.spec.closes:
        on_time &= Submission.submitted_at <= phase.spec.closes
    score = (
        (Score.submission_id == Submission.id)
        & (Score.part == part)
        & (Score.task == (task or OVERALL))
    )
    query = (
        select(Submission.id, team, on_time, Score.value, Score.low, Score.high)
        .outerjoin(Score, score if sees_scores(viewer.caller, phase) else false())
        .where(Submission.phase_id == phase.id, member)
        .order_by(Submission.submitted_at, Submission.id)
    )
    rows = session.connection().execute(query).all()
    ids, teams, is_on_time, *figures = zip(*rows, strict=True) if rows else [()] * 6
    values, lows, highs = np.array(figures, np.float64)
    if not benchmark.higher_is_better(task):
        values, lows, highs = -values, -highs, -lows
    return RankedEntries(
        ids, np.array(teams, np.int64), np.array(is_on_time, np.bool_), values, lows, highs
    )
