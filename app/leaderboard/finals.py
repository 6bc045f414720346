"""Which entries stand for a team in the final standings."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.tables import OVERALL, Score, Submission, User
from .deadlines import on_time


def finals_of(
    session: Session, benchmark: Benchmark, phase: Phase, team_ids: Collection[int] | None = None
) -> dict[str, bool]:
    """Each final's id, and whether its team chose it.

    A team's choice is filled up with its best scores or, if blind, its latest. After a merge it may
    have chosen too many, and the same order says which of them count.
    """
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
    if team_ids is not None:
        query = query.where(Submission.team_id.in_(team_ids))
    sign = -1 if benchmark.spec.higher_is_better else 1

    def preference(entry: Any) -> tuple[Any, ...]:
        age, value = entry.submitted_at.timestamp(), entry.value
        merit = (0, -age) if value is None or phase.spec.blind else (sign * value, age)
        return not entry.chosen_as_final, value is None, *merit, entry.id

    finals: dict[str, bool] = {}
    taken: dict[int, int] = defaultdict(int)
    for entry in sorted(session.connection().execute(query), key=preference):
        if taken[entry.team_id] < phase.spec.finals:
            taken[entry.team_id] += 1
            finals[entry.id] = entry.chosen_as_final
    return finals


def partial_final_warning(phase: Phase) -> str:
    unless = "it chooses a complete entry" if phase.spec.finals == 1 else "another is complete"
    return (
        "This entry leaves out a task, so it has no overall score. With it as a final, your team "
        f"is unranked in the final standings unless {unless}."
    )
