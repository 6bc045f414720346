"""Grading against the labels. The unrounded results are stored here and go no further."""

from collections.abc import Collection, Mapping
from functools import partial

from pydantic import TypeAdapter
from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from ..core.rows import Answers, Rows
from ..db.tables import Part
from ..reading.predictions import Reading
from ..scorers.session import ScorerSession
from ..scoring.grading import refuse_gold
from ..scoring.results import TaskGrade
from .preparing import PreparedTask
from .redaction import redacted
from .tables import ExactGrades

Grades = dict[Part, dict[str, TaskGrade]]

_grades = TypeAdapter(Grades)


def grade(prepared: Mapping[str, PreparedTask], predictions: Mapping[str, Answers]) -> Grades:
    grades: Grades = {"live": {}, "holdout": {}}
    for task, predicted in predictions.items():
        for part, labels in prepared[task].parts.items():
            grades[part][task] = redacted(task, partial(labels.grade, predicted))
            grades[part][task].result.labels_revision = prepared[task].labels_revision
    return grades


def refuse_copied_gold(prepared: Mapping[str, PreparedTask], reading: Reading) -> None:
    parts = {task: labels.parts.values() for task, labels in prepared.items()}
    refuse_gold(parts, reading.predictions, reading.if_perfect)


def grade_with_scorers(
    scorers: ScorerSession,
    prepared: Mapping[str, PreparedTask],
    rows: Mapping[str, Rows],
    predictions: Mapping[str, Answers],
) -> Grades:
    """Grade a new upload. Its scorers check every prediction before they get any label."""
    with scorers:
        for name, predicted in predictions.items():
            scorers.check_predictions(prepared[name].task, rows[name], predicted)
        return grade(prepared, predictions)


def replace_grades(session: Session, rows: list[dict[str, str]]) -> None:
    statement = update(ExactGrades).where(ExactGrades.submission_id == bindparam("entry"))
    changes = [{"entry": row["submission_id"], "grades": row["grades"]} for row in rows]
    session.connection().execute(statement, changes)


def stored_grades(session: Session, submission_ids: Collection[str]) -> dict[str, Grades]:
    columns = select(ExactGrades.submission_id, ExactGrades.grades)
    rows = session.execute(columns.where(ExactGrades.submission_id.in_(submission_ids)))
    return {submission_id: _grades.validate_json(text) for submission_id, text in rows}


def grade_rows(grades: Mapping[str, Grades]) -> list[dict[str, str]]:
    return [
        {
            "submission_id": submission_id,
            "grades": _grades.dump_json(each, exclude_defaults=True).decode(),
        }
        for submission_id, each in grades.items()
    ]
