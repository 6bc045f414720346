"""Which entries stand for a team in the final standings."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import func, literal, select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.tables import OVERALL, Prediction, Score, Submission, TaskFinal, User
from .deadlines import on_time

CONTENDS = ~Submission.withdrawn & ~Submission.hidden & (Submission.state != "failed")
"""Any other entry is no final, but keeps its team's choice for when it comes back."""


class Final(NamedTuple):
    is_chosen: bool
    contests: set[str]
    """Those in which it is a final: the overall score's, or some tasks'."""


def finals_of(
    session: Session, benchmark: Benchmark, phase: Phase, team_ids: Collection[int] | None = None
) -> dict[str, Final]:
    """Return the phase's finals by id, as they would be fixed now.

    In each contest, a team's choice is filled up with its best scores or, if blind, its latest.
    After a merge it may have chosen too many, and the same order says which of them count.
    Every official baseline is a final too, and takes none of its team's places.
    """
    contest = literal(OVERALL) if benchmark.spec.overall else Prediction.task
    query = (
        select(Submission.id, Submission.team_id, Submission.chosen_as_final)
        .add_columns(Submission.submitted_at, Submission.is_baseline, Score.value)
        .add_columns(contest.label("contest"))
        .select_from(Submission)
        .where(Submission.phase_id == phase.id, CONTENDS, on_time(phase))
    )
    if not benchmark.spec.overall:
        query = query.join(Prediction).where(contest.in_(benchmark.contests))
    # An entry that is partial, or waits for a scorer, can be a final though it has no score.
    live = (Score.submission_id == Submission.id) & (Score.part == "live")
    query = query.outerjoin(Score, live & (Score.task == contest))
    # An organiser's private trial, often of the gold labels themselves, must not win by default.
    admins = select(User.id).where(User.is_admin, User.id == Submission.user_id).exists()
    is_trial = (admins | Submission.by_organiser) & (Submission.visibility == "private")
    query = query.where(~is_trial | Submission.chosen_as_final)
    if team_ids is not None:
        query = query.where(Submission.team_id.in_(team_ids))
    signs = {each: -1 if benchmark.higher_is_better(each) else 1 for each in benchmark.contests}

    def preference(entry: Any) -> tuple[Any, ...]:
        age, value, sign = entry.submitted_at.timestamp(), entry.value, signs[entry.contest]
        merit = (0, -age) if value is None or phase.spec.blind else (sign * value, age)
        return not entry.chosen_as_final, value is None, *merit, entry.id

    finals: dict[str, Final] = {}
    taken: dict[tuple[int, str], int] = defaultdict(int)
    for entry in sorted(session.connection().execute(query), key=preference):
        if entry.is_baseline:
            finals.setdefault(entry.id, Final(False, set())).contests.add(entry.contest)
        elif taken[entry.team_id, entry.contest] < phase.spec.finals:
            taken[entry.team_id, entry.contest] += 1
            final = finals.setdefault(entry.id, Final(entry.chosen_as_final, set()))
            final.contests.add(entry.contest)
    return finals


def fixed_finals(session: Session, ids: Collection[str]) -> dict[str, set[str]]:
    """Return those of these entries that a reveal made finals, each with its contests."""
    query = (
        select(Submission.id, func.coalesce(TaskFinal.task, OVERALL))
        .outerjoin(TaskFinal)
        .where(Submission.id.in_(ids), Submission.final_of_team.is_not(None))
    )
    finals: dict[str, set[str]] = {}
    for entry_id, contest in session.execute(query):
        finals.setdefault(entry_id, set()).add(contest)
    return finals


def partial_final_warning(phase: Phase) -> str:
    unless = "it chooses a complete entry" if phase.spec.finals == 1 else "another is complete"
    return (
        "This entry leaves out a task, so it has no overall score. With it as a final, your team "
        f"is unranked in the final standings unless {unless}."
    )
