"""Scores a phase's stored entries again, in memory, and then writes the new scores."""

from collections.abc import Callable, Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..core.errors import ChangedMeanwhile, ScoringFailed
from ..db.batches import batches
from ..db.engine import Database
from ..db.tables import IS_SCORED, Prediction, Submission
from ..leaderboard.finals import fixed_finals
from ..scorers.session import Run
from ..submissions.predictions import packed_predictions, unpack_predictions
from ..vault.grades import Grades, grade, stored_grades
from ..vault.pending import PendingScores, regraded, write_pending
from ..vault.preparing import PreparedTask
from ..vault.release import released_values
from ..vault.scorers import record_runs, scorers_of
from .effects import Effects

Progress = Callable[[int, int], None]
"""Told how many entries are done, and of how many."""
Check = Callable[[Session], None]
"""Refuses the change if there are entries that do not fit it. They are listed before it runs."""

_ENTRIES_IN_MEMORY = 50
_Stored = tuple[dict[str, dict[str, bytes]], dict[str, Grades], dict[str, set[str]]]
"""By entry: its packed predictions, its grades, and the contests in which it is a final."""


class Rescoring:
    def __init__(
        self,
        before: Benchmark,
        after: Benchmark,
        phase_id: int,
        prepared: Mapping[str, PreparedTask],
        moves: Mapping[str, str] = {},
    ) -> None:
        """Prepare to grade a phase's entries again on the `prepared` tasks.

        `moves` has the new name of each task that is renamed, shelved or brought back.
        """
        self._spec, self._phase_id, self._moves = after.spec, phase_id, moves
        self._prepared = prepared
        self._stored_names = {new: old for old, new in moves.items()}
        self.effects = Effects(before, after, phase_id, self._stored_names)
        self._read = [self._stored_names.get(task, task) for task in prepared]
        self._written = [*prepared, *moves.values()]
        self._unwritten: list[PendingScores] = []
        self._benchmark_id = after.id
        self.needs_scorers = any(each.task.is_slow for each in prepared.values())

    def prepare(self, database: Database, ids: Sequence[str], on_each: Callable[[], None]) -> None:
        for batch in batches(ids, 1 if self.needs_scorers else _ENTRIES_IN_MEMORY):
            with database.read() as session:
                stored = self._stored(session, batch)
                tasks = (each.task for each in self._prepared.values())
                scorers = scorers_of(session, self._benchmark_id, tasks)
            try:
                with scorers:
                    self._regrade(stored, on_each)
            except ScoringFailed as failure:
                raise ScoringFailed(
                    f"The entry {batch[0]} cannot be scored again. {failure} Its log is under "
                    "Organise, Scorers. Mend the scorer or the labels, or delete that entry."
                ) from None
            finally:
                if scorers.runs:
                    self._record(database, batch[0], scorers.runs)

    def waiting(self, session: Session, *, finals_only: bool = False) -> list[str]:
        """List the entries that answer a changed task and are not graded again yet."""
        ids = self._answering(session, finals_only)
        return [each for each in ids if each not in self.effects.values]

    def write(self, session: Session, check: Check) -> None:
        """Write whatever is not written yet. Entries cannot go while the benchmark is locked."""
        present = set(self._answering(session))
        check(session)
        for batch in batches(list(present.difference(self.effects.values)), _ENTRIES_IN_MEMORY):
            if self.needs_scorers:  # which may take minutes, and so must not run under a lock
                raise ChangedMeanwhile("An entry was scored meanwhile. Try again.")
            self._regrade(self._stored(session, batch))
        write_pending(session, self._unwritten, present, [*self._written, *self._moves])
        self._unwritten = []

    def _answering(self, session: Session, finals_only: bool = False) -> Sequence[str]:
        changed = Prediction.task.in_([*self._read, *self._moves])
        answers = select(Prediction.task).where(Prediction.submission_id == Submission.id, changed)
        query = select(Submission.id).where(Submission.phase_id == self._phase_id, IS_SCORED)
        query = query.where(answers.exists())
        if finals_only:
            query = query.where(Submission.final_of_team.is_not(None))
        return session.connection().scalars(query).all()

    def _record(self, database: Database, entry_id: str, runs: Sequence[Run]) -> None:
        with database.write(changes_pages=False) as session:
            if session.get(Submission, entry_id):
                record_runs(session, self._benchmark_id, entry_id, runs, is_rescoring=True)

    def _stored(self, session: Session, ids: Sequence[str]) -> _Stored:
        packed = packed_predictions(session, ids, self._read)
        return packed, stored_grades(session, ids), fixed_finals(session, ids)

    def _regrade(self, stored: _Stored, on_each: Callable[[], None] = lambda: None) -> None:
        packed, grades, finals = stored
        tasks = self._spec.tasks_by_name
        for each, parts in grades.items():
            answers = {self._new_name(task): content for task, content in packed[each].items()}
            new = grade(self._prepared, unpack_predictions(self._spec, answers))
            for part, old in parts.items():
                renamed = ((self._new_name(task), result) for task, result in old.items())
                kept = {task: result for task, result in renamed if task not in self._prepared}
                parts[part] = {task: kept[task] for task in kept if task in tasks} | new[part]
            self.effects.values[each] = {
                part: released_values(self._spec, parts[part]) for part in self.effects.parts
            }
            on_each()
        finals = {each: set(map(self._new_name, contests)) for each, contests in finals.items()}
        self._unwritten.append(regraded(self._spec, grades, finals, self._written))

    def _new_name(self, task: str) -> str:
        return self._moves.get(task, task)
