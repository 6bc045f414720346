"""Scores stored entries again, and switches a board to the new scores at once.

The grading happens in memory while the site runs. One transaction then grades whatever arrived
meanwhile and writes everything, so a killed command changes nothing.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Phase
from ..db.batches import batches
from ..db.engine import Database
from ..db.tables import OVERALL, Prediction, Score, Submission
from ..leaderboard.ranks import ranks
from ..spec.benchmark import BenchmarkSpec
from ..submissions.predictions import packed_predictions, unpack_predictions
from ..text import counted
from ..vault.grades import Grades, grade, replace_grades, stored_grades
from ..vault.keys import TaskKey
from ..vault.release import release, released_overall, retract

Progress = Callable[[int, int], None]
"""Told how many entries are done, and of how many."""

_ENTRIES_IN_MEMORY = 50


@dataclass(frozen=True)
class Effect:
    entries: int
    overall_scores_changed: int
    ranks_changed: int
    """Among all entries with an overall score, private ones too."""

    def __str__(self) -> str:
        return (
            f"of {counted(self.entries, 'rescored entry', 'rescored entries')}, "
            f"{self.overall_scores_changed:,} would change overall score and "
            f"{self.ranks_changed:,} would change rank."
        )


class Rescoring:
    def __init__(
        self,
        spec: BenchmarkSpec,
        phase: Phase,
        keys: Mapping[str, TaskKey],
        removed_tasks: Collection[str] = (),
    ) -> None:
        self._spec, self._phase, self._keys = spec, phase, keys
        self._tasks = [*keys, *removed_tasks]
        self._regraded: dict[str, Grades] = {}
        self._overall: dict[str, float | None] = {}

    def prepare(self, database: Database, progress: Progress) -> Effect:
        with database.read() as session:
            waiting = self.waiting(session)
        for batch in batches(waiting, _ENTRIES_IN_MEMORY):
            with database.read() as session:
                self._regrade(session, batch)
            progress(len(self._regraded), len(waiting))
        with database.read() as session:
            return self._effect(session)

    def waiting(self, session: Session) -> list[str]:
        """The entries that answer a changed task and are not graded again yet."""
        answers = (Prediction.submission_id == Submission.id) & Prediction.task.in_(self._tasks)
        query = select(Submission.id).where(
            Submission.phase_id == self._phase.id, select(Prediction.task).where(answers).exists()
        )
        return [each for each in session.scalars(query) if each not in self._regraded]

    def commit(self, session: Session) -> None:
        for batch in batches(self.waiting(session), _ENTRIES_IN_MEMORY):
            self._regrade(session, batch)
        is_final = Submission.phase_id == self._phase.id, Submission.final_of_team.is_not(None)
        finals = set(session.scalars(select(Submission.id).where(*is_final)))
        for batch in batches(list(self._regraded)):
            grades = self._merged(session, batch)
            revealed = {each: grades[each] for each in finals.intersection(grades)}
            replace_grades(session, grades)
            retract(session, batch, self._tasks)
            release(session, self._spec, "live", grades, self._tasks)
            release(session, self._spec, "holdout", revealed, self._tasks)

    def _regrade(self, session: Session, ids: Sequence[str]) -> None:
        packed = packed_predictions(session, ids, list(self._keys))
        for each in ids:
            self._regraded[each] = grade(self._keys, unpack_predictions(self._spec, packed[each]))
        for each, grades in self._merged(session, ids).items():
            overall = released_overall(self._spec, grades["live"])
            self._overall[each] = overall.value if overall else None

    def _merged(self, session: Session, ids: Sequence[str]) -> dict[str, Grades]:
        stored = stored_grades(session, ids)
        for each, grades in stored.items():
            for part, tasks in grades.items():
                kept = {name: old for name, old in tasks.items() if name not in self._tasks}
                grades[part] = kept | self._regraded[each][part]
        return stored

    def _effect(self, session: Session) -> Effect:
        query = select(Score.submission_id, Score.value).join(Submission)
        overall = Submission.phase_id == self._phase.id, Score.part == "live", Score.task == OVERALL
        old = dict(session.execute(query.where(*overall)).all())
        new = {each: value for each, value in (old | self._overall).items() if value is not None}
        old_ranks, new_ranks = self._ranks(old), self._ranks(new)
        everyone = old.keys() | new.keys()
        return Effect(
            entries=len(self._regraded),
            overall_scores_changed=sum(old.get(each) != new.get(each) for each in everyone),
            ranks_changed=sum(old_ranks.get(each) != new_ranks.get(each) for each in everyone),
        )

    def _ranks(self, values: Mapping[str, float]) -> dict[str, int]:
        sign = 1 if self._spec.higher_is_better else -1
        return dict(
            zip(values, ranks(sign * np.array(list(values.values()))).tolist(), strict=True)
        )
