"""Which entries stand for a team in the final standings."""

from collections import defaultdict
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.tables import OVERALL, Score, Submission, User
from ..errors import Conflict, PhaseClosed
from ..leaderboard.entries import on_time


def finals_by_team(
    session: Session, benchmark: Benchmark, phase: Phase, team_id: int | None = None
) -> dict[int, list[str]]:
    """The ids of each team's choice, filled up with its best scores or, if blind, its latest."""
    overall = (Score.submission_id == Submission.id) & (Score.part == "live")
    query = (
        select(Submission.id, Submission.team_id, Submission.chosen_as_final)
        .add_columns(Submission.submitted_at, Score.value)
        .outerjoin(Score, overall & (Score.task == OVERALL))
        .where(
            Submission.phase_id == phase.id,
            ~Submission.withdrawn,
            ~Submission.hidden,
            on_time(phase),
        )
    )
    # An organiser's private trial, often of the gold labels themselves, must not win by default.
    admins = select(User.id).where(User.is_admin, User.id == Submission.user_id).exists()
    query = query.where(~admins | Submission.chosen_as_final | (Submission.visibility != "private"))
    if team_id is not None:
        query = query.where(Submission.team_id == team_id)
    sign = -1 if benchmark.spec.higher_is_better else 1

    def preference(entry: Any) -> tuple[Any, ...]:
        age, value = entry.submitted_at.timestamp(), entry.value
        merit = (0, -age) if value is None or phase.spec.blind else (sign * value, age)
        return not entry.chosen_as_final, value is None, *merit, entry.id

    finals: dict[int, list[str]] = defaultdict(list)
    for entry in sorted(session.connection().execute(query), key=preference):
        if len(finals[entry.team_id]) < phase.spec.finals:
            finals[entry.team_id].append(entry.id)
    return finals


def choose_final(session: Session, submission: Submission, phase: Phase, chosen: bool) -> None:
    if phase.is_over():
        raise PhaseClosed(f'The phase "{phase.name}" has closed, so the finals are fixed.')
    if chosen and (submission.withdrawn or submission.hidden):
        raise Conflict("A withdrawn or hidden entry cannot be a final.")
    already = select(func.count()).where(
        Submission.team_id == submission.team_id,
        Submission.phase_id == phase.id,
        Submission.chosen_as_final,
    )
    if chosen and session.scalars(already).one() >= phase.spec.finals:
        raise Conflict(
            f"Your team has chosen as many finals as it may ({phase.spec.finals}). "
            "Unchoose one first."
        )
    submission.chosen_as_final = chosen
