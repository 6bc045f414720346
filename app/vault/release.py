"""The one place where scores are rounded and leave the vault."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic_core import to_json
from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from ..db.tables import OVERALL, Part, Score
from ..scoring.overall import overall_figure
from ..scoring.results import Figure, Scores, TaskGrade
from ..spec.benchmark import BenchmarkSpec
from .grades import Grades


def released_overall(spec: BenchmarkSpec, grades: Mapping[str, TaskGrade]) -> Figure | None:
    overall = overall_figure(spec, grades)
    return overall and overall.rounded(spec.decimals_of())


def released_values(spec: BenchmarkSpec, grades: Mapping[str, TaskGrade]) -> dict[str, float]:
    """Return what ranks an entry: the overall score or, where there is none, the task scores."""
    if spec.overall:
        overall = released_overall(spec, grades)
        return {OVERALL: overall.value} if overall else {}
    return {
        task: grade.result.score.rounded(spec.decimals_of(task)).value
        for task, grade in grades.items()
    }


def released_scores(spec: BenchmarkSpec, grades: Mapping[str, TaskGrade]) -> Scores:
    tasks = {task: grade.result.rounded(spec, task) for task, grade in grades.items()}
    return Scores(overall=released_overall(spec, grades), tasks=tasks)


def score_rows(
    spec: BenchmarkSpec,
    part: Part,
    grades: Mapping[str, Grades],
    tasks: Collection[str] | None = None,
) -> list[dict[str, Any]]:
    """Return rows for each submission's overall score and these tasks' scores, by default all."""
    return [
        {"submission_id": submission_id, "part": part, **row}
        for submission_id, each in grades.items()
        for row in _rows(spec, each[part], each[part] if tasks is None else tasks)
    ]


def insert_scores(session: Session, rows: list[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(Score), rows)


def retract(session: Session, submission_ids: Collection[str], tasks: Collection[str]) -> None:
    """Remove the scores that are about to be written again."""
    stale = Score.submission_id.in_(submission_ids), Score.task.in_([OVERALL, *tasks])
    session.connection().execute(delete(Score).where(*stale))


def _rows(
    spec: BenchmarkSpec, grades: Mapping[str, TaskGrade], tasks: Collection[str]
) -> Iterator[dict[str, Any]]:
    if overall := released_overall(spec, grades):
        yield {"task": OVERALL, **overall.model_dump(), "result": None, "slices": None}
    for task in grades.keys() & tasks:
        result = grades[task].result.rounded(spec, task)
        yield {
            "task": task,
            **result.score.model_dump(),
            "result": result.model_dump_json(exclude={"slices", "signatures"}),
            "slices": to_json(result.slices).decode() if result.slices else None,
        }
