"""A change to a benchmark's file or labels, and the one function that applies it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark, StoredPhase
from ..core.errors import Problem
from ..core.rows import Labels
from ..db.engine import Database
from ..db.tables import PhaseRecord, Submission
from .content.leaks import LeakSearch
from .rescoring import Progress, Rescoring
from .version_tokens import replace_version_token


class Change(ABC):
    """A planned change. Planning it reads the database, and writes nothing."""

    after: Benchmark
    title: str
    basis: str
    """A digest of what the preview rests on."""

    def __init__(self, database: Database, actor: Caller, benchmark: Benchmark) -> None:
        self.database, self.actor, self.benchmark = database, actor, benchmark
        self.rescorings: list[Rescoring] = []
        self.warnings: list[Problem] = []
        self.outline: list[str] = []
        """The part of the preview that needs no rescoring."""
        self.new_labels: dict[str, Labels] = {}
        """By the id that their revision will have."""

    @property
    @abstractmethod
    def needs_confirmation(self) -> bool: ...

    @property
    @abstractmethod
    def changes_nothing(self) -> bool: ...

    @property
    def needs_scorers(self) -> bool:
        return any(each.needs_scorers for each in self.rescorings)

    @abstractmethod
    def check(self, session: Session) -> None:
        """Refuse the change if its actor or the entries no longer allow it."""

    @abstractmethod
    def write(self, session: Session) -> None:
        """Store all but the scores."""

    def regrade(self, progress: Progress, *, finals_only: bool = False) -> None:
        """Grade, in memory, the entries that are not graded again yet."""
        with self.database.read() as session:
            waiting = [each.waiting(session, finals_only=finals_only) for each in self.rescorings]
            self.check(session)
        done, total = count(1), sum(map(len, waiting))
        for rescoring, ids in zip(self.rescorings, waiting, strict=True):
            rescoring.prepare(self.database, ids, lambda: progress(next(done), total))

    def preview(
        self, progress: Progress = lambda *_: None, *, finals_only: bool = False
    ) -> list[str]:
        self.regrade(progress, finals_only=finals_only)
        effects = [each.effects for each in self.rescorings]
        with self.database.read() as session:
            lines = [line for each in effects for line in each.on_final_standings(session)]
            if not finals_only:
                lines += [line for each in effects for line in each.on_live_board(session)]
        return self.outline + lines


def apply_change(
    change: Change,
    progress: Progress = lambda *_: None,
    also: Callable[[Session], None] = lambda _: None,
) -> None:
    """Write the change, its scores and `also` in one transaction, or nothing at all.

    Grading and the search of the data files come first, while the site runs. The site's lock is
    taken last, for the entries that came meanwhile.
    """
    if change.changes_nothing:
        return

    def write_scores(session: Session) -> None:
        for rescoring in change.rescorings:
            rescoring.write(session, change.check)

    def before_the_lock(session: Session) -> None:
        replace_version_token(session, change.benchmark)
        write_scores(session)
        write_scores(session)  # of those that arrived during the first, long pass

    change.regrade(progress)
    leaks = LeakSearch(change.database, change.benchmark, change.after, change.new_labels)
    if change.needs_scorers:
        change.regrade(progress)  # those scored meanwhile
    with change.database.write(first=before_the_lock) as session:
        change.check(session)
        write_scores(session)
        change.write(session)
        for phase in change.after.stored_phases.values():
            record = update(PhaseRecord).where(PhaseRecord.id == phase.id)
            session.execute(record.values(kept_share=phase.kept_share))
        change.warnings += leaks.withhold(session, change.actor)
        also(session)


def keeping_shares(
    session: Session,
    before: Benchmark,
    phases: Mapping[str, StoredPhase],
    *entries: ColumnElement[bool],
) -> dict[str, StoredPhase]:
    """Fix the held-out share of each phase that has such entries, so that no default moves it."""
    has_entries = select(Submission.id).where(Submission.phase_id == PhaseRecord.id, *entries)
    own = select(PhaseRecord.id).filter_by(benchmark_id=before.id).where(has_entries.exists())
    shares = {each: before.phase_by_id(each).holdout_share for each in session.scalars(own)}
    return {name: replace(each, kept_share=shares.get(each.id)) for name, each in phases.items()}
