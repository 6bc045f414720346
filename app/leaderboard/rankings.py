"""Which entries and scores a board ranks, as SQL that serves many boards at once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import ColumnElement, Executable, Select, case, false, literal, select
from sqlalchemy.orm import Session, aliased

from ..benchmarks.model import Benchmark, Phase
from ..db.tables import OVERALL, Part, Score, Submission, TaskFinal
from .deadlines import on_time
from .visibility import LISTED, Viewer, sees_scores

NO_TEAM = 0
"""The team that a board's query gives an official baseline, which has a row of its own."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """All that decides a board's entries and their order. Viewers differ only in `with_scores`."""

    benchmark: Benchmark
    phase: Phase
    task: str | None
    final: bool
    part: Part
    with_scores: bool

    @classmethod
    def deciding(
        cls, viewer: Viewer, benchmark: Benchmark, phase: Phase, task: str | None, *, final: bool
    ) -> Self:
        """Return the ranking by the scores that decide this board."""
        may_hold_out = task is None or benchmark.task(task).may_hold_out
        part: Part = "holdout" if final and phase.holds_out and may_hold_out else "live"
        return cls(benchmark, phase, task, final, part, sees_scores(viewer.caller, phase))

    @property
    def key(self) -> Hashable:
        return self.phase.id, self.task, self.final, self.part, self.with_scores

    @property
    def lists_task_finals(self) -> bool:
        """Tell whether this is a final board that lists its task's own finals.

        A diagnostic task has no finals. Its final board lists the public ones of other tasks.
        """
        return bool(self.final and self.task and self.benchmark.task(self.task).is_counted)


def alike(rankings: Iterable[Ranking]) -> list[list[Ranking]]:
    """Group the rankings that one query can serve."""
    groups = defaultdict(list)
    for each in rankings:
        kind = each.task if each.benchmark.spec.overall else each.lists_task_finals
        groups[kind, each.final, each.part, each.with_scores].append(each)
    return list(groups.values())


def entries_query(group: Sequence[Ranking]) -> Executable:
    """Select each board's entries, oldest first: phase, task, id, team, on time, and figures."""
    query = _query(group)
    phase_id, task, *_ = query.selected_columns
    if group[0].benchmark.spec.overall:
        return query.order_by(phase_id, Submission.submitted_at, Submission.id)
    query = query.where(task.in_({each.task for each in group}))
    return query.order_by(phase_id, task, Submission.submitted_at, Submission.id)


def boards_with_rows(
    session: Session, rankings: Iterable[Ranking]
) -> dict[int, dict[str | None, bool]]:
    """Find, by phase, the contests whose boards have rows, and whether any of those is on time.

    Where tasks are ranked apart, the ranking of one contest stands for all those of its phase.
    """
    found: dict[int, dict[str | None, bool]] = defaultdict(dict)
    for group in alike(rankings):
        query = _query(group)
        phase_id, task, _, _, is_on_time, value, *_ = query.selected_columns
        if not group[0].benchmark.spec.overall:
            query = query.where(value.is_not(None))
        query = query.with_only_columns(phase_id, task, is_on_time).distinct()
        for phase, name, is_in_time in session.connection().execute(query):
            found[phase][name or None] = found[phase].get(name or None) or bool(is_in_time)
    return found


def _query(group: Sequence[Ranking]) -> Select[*tuple[Any, ...]]:
    first, phases = group[0], {each.phase.id: each.phase for each in group}
    is_final = Submission.final_of_team.is_not(None) & ~Submission.hidden
    member: ColumnElement[bool] = LISTED
    # To outsiders, a team's anonymous entries are a separate, nameless team.
    team: Any = case((Submission.anonymous, -Submission.team_id), else_=Submission.team_id)
    task: Any = literal(first.task or OVERALL)
    query = select().select_from(Submission)
    if first.benchmark.spec.overall:
        if first.final:
            member, team = is_final, Submission.final_of_team
    elif first.lists_task_finals:
        query = query.join(TaskFinal, TaskFinal.submission_id == Submission.id)
        member, team, task = is_final, Submission.final_of_team, TaskFinal.task
    else:
        answer = aliased(Score)
        query = query.join(
            answer, (answer.submission_id == Submission.id) & (answer.part == "live")
        )
        member, task = LISTED & is_final if first.final else LISTED, answer.task
    team = case((Submission.is_baseline, NO_TEAM), else_=team)
    is_on_time: ColumnElement[bool] = ~Submission.after_reveal
    if not first.final:
        by_phase = {id: on_time(phase) for id, phase in phases.items()}
        is_on_time = case(by_phase, value=Submission.phase_id)
    score = (Score.submission_id == Submission.id) & (Score.part == first.part)
    return (
        query.add_columns(Submission.phase_id, task, Submission.id, team, is_on_time)
        .add_columns(Score.value, Score.low, Score.high)
        .outerjoin(Score, score & (Score.task == task) if first.with_scores else false())
        .where(Submission.phase_id.in_(phases), member)
    )
