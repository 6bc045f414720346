"""Scores that are worked out, rounded and waiting to be written, so that the write is short."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy.orm import Session

from ..db.stored_files import pack_file, unpack_file
from ..spec.benchmark import BenchmarkSpec
from .grades import Grades, grade_rows, replace_grades
from .release import insert_scores, retract, score_rows


class PendingScores:
    """Of a few entries. Compressed, since a board may have a hundred thousand."""

    def __init__(self, scores: list[dict[str, Any]], grades: list[dict[str, str]]) -> None:
        self._packed = pack_file(to_json([scores, grades]))

    def write(self, session: Session, wanted: Collection[str], tasks: Collection[str] = ()) -> None:
        """For those of its entries that are wanted, in place of their scores on these tasks."""
        scores, grades = (
            [row for row in rows if row["submission_id"] in wanted]
            for rows in from_json(unpack_file(self._packed))
        )
        if grades:
            replace_grades(session, grades)
            retract(session, [row["submission_id"] for row in grades], tasks)
        insert_scores(session, scores)


def regraded(
    spec: BenchmarkSpec,
    grades: Mapping[str, Grades],
    finals: Collection[str],
    tasks: Collection[str],
) -> PendingScores:
    revealed = {each: grades[each] for each in grades if each in finals}
    scores = score_rows(spec, "live", grades, tasks) + score_rows(spec, "holdout", revealed, tasks)
    return PendingScores(scores, grade_rows(grades))


def held_out(spec: BenchmarkSpec, grades: Mapping[str, Grades]) -> PendingScores:
    return PendingScores(score_rows(spec, "holdout", grades), [])
