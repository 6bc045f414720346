"""All the entries that a board ranks, as arrays: a board may hold a hundred thousand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Executable, case, false, select, true
from sqlalchemy.orm import Session, aliased

from ..benchmarks.model import Benchmark, Phase
from ..db.batches import in_batches
from ..db.tables import OVERALL, Part, Score, Submission, TaskFinal
from ..kinds.rows import Mask, Positions
from .deadlines import on_time
from .ranks import Floats
from .visibility import LISTED, Viewer, sees_scores

_ROWS_IN_MEMORY = 10_000


@dataclass(frozen=True)
class RankedEntries:
    """Oldest first. Scores are NaN where absent, and negated where lower is better."""

    ids: pa.StringArray
    teams: NDArray[np.int64]
    on_time: Mask
    values: Floats
    lows: Floats
    highs: Floats

    @property
    def ranked(self) -> Mask:
        return self.on_time & ~np.isnan(self.values)

    def ids_at(self, positions: Positions) -> list[str]:
        return list(self.ids.take(positions).to_pylist())

    def are_among(self, session: Session, ids: Executable) -> Mask:
        batches = in_batches(session, ids, _ROWS_IN_MEMORY)
        pieces = [pa.array([each for (each,) in rows], pa.string()) for rows in batches]
        is_among = pc.is_in(self.ids, pa.chunked_array(pieces, pa.string()))
        return np.asarray(is_among.to_numpy(zero_copy_only=False))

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
    is_ranked = ~Submission.after_reveal if final else on_time(phase)
    is_final = Submission.final_of_team.is_not(None) & ~Submission.hidden
    if benchmark.spec.overall:
        if final:
            member, team = is_final, Submission.final_of_team
    elif final and task in benchmark.contests:
        finals = select(TaskFinal.submission_id).where(TaskFinal.task == task)
        member, team = is_final & Submission.id.in_(finals), Submission.final_of_team
    else:
        # A diagnostic task has no finals. Its final board lists the public ones of other tasks.
        scored = aliased(Score)
        answering = select(scored.submission_id).filter_by(task=task, part="live")
        member &= Submission.id.in_(answering) & (is_final if final else true())
    score = (
        (Score.submission_id == Submission.id)
        & (Score.part == part)
        & (Score.task == (task or OVERALL))
    )
    query = (
        select(Submission.id, team, is_ranked, Score.value, Score.low, Score.high)
        .outerjoin(Score, score if sees_scores(viewer.caller, phase) else false())
        .where(Submission.phase_id == phase.id, member)
        .order_by(Submission.submitted_at, Submission.id)
    )
    batches = [_columns(rows) for rows in in_batches(session, query, _ROWS_IN_MEMORY)]
    ids, teams, is_on_time, figures = zip(*batches or [_columns([])], strict=True)
    values, lows, highs = np.hstack(figures)
    if not benchmark.higher_is_better(task):
        values, lows, highs = -values, -highs, -lows
    return RankedEntries(
        pa.concat_arrays(ids), np.hstack(teams), np.hstack(is_on_time), values, lows, highs
    )


def _columns(rows: Sequence[Any]) -> tuple[pa.StringArray, NDArray[np.int64], Mask, Floats]:
    ids, teams, is_on_time, *figures = zip(*rows, strict=True) if rows else [()] * 6
    return (
        pa.array(ids, pa.string()),
        np.array(teams, np.int64),
        np.array(is_on_time, np.bool_),
        np.array(figures, np.float64),
    )
