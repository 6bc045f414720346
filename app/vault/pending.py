"""Scores that are worked out, rounded and waiting to be written, so that the write is short."""

import pickle
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import insert
from sqlalchemy.orm import Session

from ..db.batches import batches
from ..db.stored_files import pack_file, unpack_file
from ..spec.benchmark import BenchmarkSpec
from .grades import Grades, grade_rows, replace_grades
from .release import insert_scores, retract, score_rows
from .tables import ExactGrades

_WRITTEN_AT_ONCE = 10

Finals = Mapping[str, Collection[str]]
"""By id, the contests in which an entry is a final."""


class PendingScores:
    """A few entries' unwritten scores, compressed since a board may have a hundred thousand."""

    def __init__(self, scores: list[dict[str, Any]], grades: list[dict[str, str]]) -> None:
        self._packed = pack_file(pickle.dumps((scores, grades)))

    def rows(self) -> tuple[list[dict[str, Any]], list[dict[str, str]]]:
        scores, grades = pickle.loads(unpack_file(self._packed))
        return scores, grades


def write_pending(
    session: Session,
    pending: Sequence[PendingScores],
    wanted: Collection[str],
    tasks: Collection[str] = (),
) -> None:
    """Write the wanted entries' pending scores, in place of their scores on these tasks."""
    for batch in batches(pending, _WRITTEN_AT_ONCE):
        scores, grades = (
            [row for rows in parts for row in rows if row["submission_id"] in wanted]
            for parts in zip(*(each.rows() for each in batch), strict=True)
        )
        if grades:
            replace_grades(session, grades)
            retract(session, [row["submission_id"] for row in grades], tasks)
        insert_scores(session, scores)


def new_scores(spec: BenchmarkSpec, grades: Grades) -> PendingScores:
    """Return the rows of a new entry, which gets its id only when they are written."""
    return PendingScores(score_rows(spec, "live", {"": grades}), grade_rows({"": grades}))


def write_new_scores(session: Session, submission_id: str, pending: PendingScores) -> None:
    owner, (scores, [grades]) = {"submission_id": submission_id}, pending.rows()
    insert_scores(session, [row | owner for row in scores])
    session.connection().execute(insert(ExactGrades), grades | owner)


def regraded(
    spec: BenchmarkSpec,
    grades: Mapping[str, Grades],
    finals: Finals,
    tasks: Collection[str],
) -> PendingScores:
    revealed = _revealed(spec, grades, finals)
    scores = score_rows(spec, "live", grades, tasks) + score_rows(spec, "holdout", revealed, tasks)
    return PendingScores(scores, grade_rows(grades))


def held_out(spec: BenchmarkSpec, grades: Mapping[str, Grades], finals: Finals) -> PendingScores:
    return PendingScores(score_rows(spec, "holdout", _revealed(spec, grades, finals)), [])


def _revealed(
    spec: BenchmarkSpec, grades: Mapping[str, Grades], finals: Finals
) -> dict[str, Grades]:
    """Return the held-out grades of the finals.

    Where tasks are ranked apart, a final of one task stays sealed on its others.
    """
    return {
        entry_id: {
            "holdout": {
                task: grade
                for task, grade in parts["holdout"].items()
                if spec.overall or task in finals[entry_id]
            }
        }
        for entry_id, parts in grades.items()
        if entry_id in finals
    }
