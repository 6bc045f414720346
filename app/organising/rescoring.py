"""Scores stored entries again, and switches a board to the new scores at once.

The grading happens in memory while the site runs. One transaction then writes everything, so a
killed command changes nothing. It takes the site's lock last, for the entries that came meanwhile.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase, contests_of
from ..db.batches import batches
from ..db.engine import Database
from ..db.tables import Prediction, Score, Submission
from ..leaderboard.finals import fixed_finals
from ..leaderboard.ranks import ranks
from ..spec.benchmark import BenchmarkSpec
from ..submissions.predictions import packed_predictions, unpack_predictions
from ..text import counted
from ..vault.grades import grade, stored_grades
from ..vault.keys import TaskKey
from ..vault.pending import PendingScores, regraded, write_pending
from ..vault.release import released_values
from .stamps import replace_stamp

Progress = Callable[[int, int], None]
"""Told how many entries are done, and of how many."""
Check = Callable[[Session], None]
"""Refuses the change if there are entries that do not fit it. They are listed before it runs."""

Also = Callable[[Session], None]
"""Done in the transaction that makes a change, so that both happen or neither."""

_ENTRIES_IN_MEMORY = 50
_ON_A_TASK = "score on a task", "rank on one"


@dataclass(frozen=True)
class Effect:
    entries: int
    scores_changed: int
    ranks_changed: int
    """Among all entries with such a score, private ones too."""
    is_overall: bool
    """Otherwise an entry counts if it changes on any task."""

    def __str__(self) -> str:
        score, rank = ("overall score", "rank") if self.is_overall else _ON_A_TASK
        return (
            f"of {counted(self.entries, 'rescored entry', 'rescored entries')}, "
            f"{self.scores_changed:,} would change {score} and "
            f"{self.ranks_changed:,} would change {rank}."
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
        self._values: dict[str, dict[str, float]] = {}
        """Of every entry that is graded again, by contest."""
        self._unwritten: list[PendingScores] = []

    def prepare(self, database: Database, ids: Sequence[str], on_each: Callable[[], None]) -> None:
        for batch in batches(ids, _ENTRIES_IN_MEMORY):
            with database.read() as session:
                self._regrade(session, batch, on_each)

    def describe(self, session: Session) -> str:
        """What it would do, once it is prepared. Nothing, if no entry is rescored."""
        return f'Phase "{self._phase.name}": {self._effect(session)}' if self._values else ""

    def waiting(self, session: Session) -> list[str]:
        """The entries that answer a changed task and are not graded again yet."""
        return [each for each in self._answering(session) if each not in self._values]

    def write(self, session: Session, check: Check) -> None:
        """Whatever is not written yet. Entries cannot go while the benchmark is locked."""
        present = set(self._answering(session))
        check(session)
        for batch in batches(list(present.difference(self._values)), _ENTRIES_IN_MEMORY):
            self._regrade(session, batch)
        write_pending(session, self._unwritten, present, self._tasks)
        self._unwritten = []

    def _answering(self, session: Session) -> Sequence[str]:
        answers = (Prediction.submission_id == Submission.id) & Prediction.task.in_(self._tasks)
        query = select(Submission.id).where(
            Submission.phase_id == self._phase.id, select(Prediction.task).where(answers).exists()
        )
        return session.connection().scalars(query).all()

    def _regrade(
        self, session: Session, ids: Sequence[str], on_each: Callable[[], None] = lambda: None
    ) -> None:
        packed = packed_predictions(session, ids, list(self._keys))
        grades = stored_grades(session, ids)
        for each, parts in grades.items():
            new = grade(self._keys, unpack_predictions(self._spec, packed[each]))
            for part, tasks in parts.items():
                kept = {name: old for name, old in tasks.items() if name not in self._tasks}
                parts[part] = kept | new[part]
            self._values[each] = released_values(self._spec, parts["live"])
            on_each()
        finals = fixed_finals(session, ids)
        self._unwritten.append(regraded(self._spec, grades, finals, self._tasks))

    def _effect(self, session: Session) -> Effect:
        rescored: set[str] = set()
        moved: set[str] = set()
        for contest in contests_of(self._spec):
            query = select(Score.submission_id, Score.value).join(Submission)
            live = Submission.phase_id == self._phase.id, Score.part == "live"
            old = dict(session.execute(query.where(*live, Score.task == contest)).all())
            changes = {each: values.get(contest) for each, values in self._values.items()}
            new = {each: value for each, value in (old | changes).items() if value is not None}
            rescored |= _differing(old, new)
            moved |= _differing(self._ranks(contest, old), self._ranks(contest, new))
        return Effect(len(self._values), len(rescored), len(moved), self._spec.overall)

    def _ranks(self, contest: str, values: Mapping[str, float]) -> dict[str, int]:
        sign = 1 if (self._spec.task(contest) if contest else self._spec).higher_is_better else -1
        return dict(
            zip(values, ranks(sign * np.array(list(values.values()))).tolist(), strict=True)
        )


def _differing(old: Mapping[str, float], new: Mapping[str, float]) -> set[str]:
    return {each for each in old.keys() | new.keys() if old.get(each) != new.get(each)}


def prepare(
    database: Database, rescorings: Collection[Rescoring], check: Check, progress: Progress | None
) -> None:
    with database.read() as session:
        waiting = [each.waiting(session) for each in rescorings]
        check(session)
    done, total = count(1), sum(map(len, waiting))
    for rescoring, ids in zip(rescorings, waiting, strict=True):
        rescoring.prepare(database, ids, lambda: progress(next(done), total) if progress else None)


def effects(
    database: Database, rescorings: Collection[Rescoring], check: Check, progress: Progress
) -> list[str]:
    """A line for each phase that has entries to rescore."""
    prepare(database, rescorings, check, progress)
    with database.read() as session:
        return [line for each in rescorings if (line := each.describe(session))]


@contextmanager
def switching(
    database: Database,
    benchmark: Benchmark,
    rescorings: Collection[Rescoring],
    check: Check,
    progress: Progress | None = None,
) -> Iterator[Session]:
    """The write that changes a benchmark, with the new scores of all its entries in it."""

    def write_scores(session: Session) -> None:
        for rescoring in rescorings:
            rescoring.write(session, check)

    def before_the_lock(session: Session) -> None:
        replace_stamp(session, benchmark)
        write_scores(session)
        write_scores(session)  # of those that arrived during the first, long pass

    prepare(database, rescorings, check, progress)
    with database.write(first=before_the_lock) as session:
        check(session)
        write_scores(session)
        yield session
