"""Loading gold labels: first work out what would change, then commit it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import product

from sqlalchemy import select
from sqlalchemy.orm import Session

from .. import audit, notices
from ..access import require_organiser
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark, LabelRevision, Phase
from ..benchmarks.store import pack_rows
from ..db.base import now
from ..db.engine import Database
from ..db.tables import Prediction, Revision, Submission
from ..db.text import printable
from ..errors import ChangedMeanwhile, NotFound, Problem, Refusal
from ..kinds.contract import Task
from ..kinds.rows import Labels
from ..reading.decoys import telling_ids, with_decoys
from ..spec.benchmark import BenchmarkSpec
from ..vault.keys import make_key
from ..vault.labels import pack_labels, store_labels, stored_labels
from .label_fixes import Changes, aligned, aligned_again
from .rescoring import Also, Progress, Rescoring, effects, switching
from .stamps import basis_of, new_stamp, scoring_of


@dataclass(frozen=True)
class TaskLoad:
    task: Task
    labels: Labels
    revision: LabelRevision
    is_new: bool
    """False where the same labels are loaded already."""
    is_answered: bool
    changes: Changes
    only_adds_ids: bool = False
    """The labels are the same, and rows that had only numbers now take the file's ids too."""

    @property
    def summary(self) -> str:
        return self.task.summary(self.labels.answers.filter(self.labels.scored))


def phase_for_labels(benchmark: Benchmark, name: str | None) -> Phase:
    own = [phase for phase in benchmark.phases if not phase.spec.labels_from]
    # A guess could put the final phase's labels where entrants may probe them.
    if name is None and len(own) > 1:
        names = " or ".join(f"--phase {phase.name}" for phase in own)
        raise Refusal(f"Each phase has its own labels. Say which these are for: {names}.")
    phase = own[0] if name is None else benchmark.phase(name)
    if lender := phase.spec.labels_from:
        raise Refusal(f'The phase "{phase.name}" shares the labels of "{lender}". Load them there.')
    return phase


def earlier_labels(
    session: Session, benchmark: Benchmark, phase: Phase, task: str, number: int
) -> dict[str, Labels]:
    found = benchmark.task(task)
    history = {each.number: each for each in phase.history if each.task == found.name}
    if number not in history:
        raise NotFound(
            f'{found.name} has no revision {number} in the phase "{phase.name}". '
            f"It has: {', '.join(map(str, history)) or 'none'}."
        )
    labels = stored_labels(session, history[number], found)
    if misfit := found.misfit(labels.answers.filter(labels.scored)):
        raise Refusal(f"{found.name}: {misfit} of revision {number}, so it cannot be put back.")
    return {found.name: labels}


class LabelLoad:
    def __init__(
        self,
        database: Database,
        actor: Caller,
        benchmark: Benchmark,
        phase: Phase,
        labels: Mapping[str, Labels],
        note: str = "",
        *,
        were_stored: bool = False,
    ) -> None:
        """`were_stored` marks labels from the vault, which have their decoys and drops."""
        benchmark.require_not_closed()
        self._database, self._actor, self.benchmark = database, actor, benchmark
        self._scored = [phase, *(benchmark.sharers_of(phase) if phase.is_revealed else ())]
        self.note = printable(note)
        self.warnings: list[Problem] = []
        self.basis = basis_of(benchmark, scoring_of(benchmark.spec), *self._scored)
        spec, loaded_at = benchmark.spec, now()
        with database.read() as session:
            require_organiser(session, actor, benchmark)
            if not were_stored:
                labels, self.warnings = _among_the_others(session, spec, phase, labels)
                self.warnings += _lost_references(session, spec, phase, labels)
            align = aligned_again if were_stored else aligned
            self.tasks = [
                _plan(session, self._scored, task, labels[task.name], align, self.note, loaded_at)
                for task in spec.tasks
                if task.name in labels
            ]
            self.new = [load for load in self.tasks if load.is_new]
            history = (*phase.history, *(load.revision for load in self.new))
            self.phase = replace(phase, history=history)
            """As it will be after the commit."""
            after = [self.phase, *(each.sharing(self.phase) for each in self._scored[1:])]
            self._rescorings = [self._rescoring_of(session, each) for each in after]

    @property
    def fixes(self) -> list[TaskLoad]:
        """The tasks whose labels would be replaced under scored entries."""
        return [load for load in self.new if load.is_answered and not load.only_adds_ids]

    @property
    def needs_confirmation(self) -> bool:
        return bool(self.fixes)

    @property
    def changes_nothing(self) -> bool:
        return not self.new

    @property
    def outline(self) -> list[str]:
        """The part of the preview that needs no rescoring."""
        return [f"{fix.task.name}: {fix.changes}." for fix in self.fixes]

    def preview(self, progress: Progress) -> list[str]:
        return self.outline + effects(self._database, self._rescorings, self._check, progress)

    def commit(self, progress: Progress | None = None, also: Also | None = None) -> None:
        if self.changes_nothing:
            return
        packed = [
            (pack_rows(load.labels.rows), pack_labels(load.task, load.labels)) for load in self.new
        ]
        benchmark, rescorings = self.benchmark, self._rescorings
        with switching(self._database, benchmark, rescorings, self._check, progress) as session:
            for load, (rows, labels) in zip(self.new, packed, strict=True):
                session.add(
                    Revision(**asdict(load.revision), phase_id=self.phase.id, packed_rows=rows)
                )
                session.flush()
                store_labels(session, load.revision, labels)
            revisions = ", ".join(f"{load.task.name} r{load.revision.number}" for load in self.new)
            detail = f"{self.phase.name}: {revisions}"
            audit.record(session, self._actor, "load labels", detail, benchmark)
            if fixed := [load.task.name for load in self.fixes]:
                notices.of_label_fix(session, benchmark, self._scored, fixed, self.note)
            if also:
                also(session)

    def _rescoring_of(self, session: Session, phase: Phase) -> Rescoring:
        require_one_way_to_hold_out(self.benchmark, phase)
        keys = {
            load.task.name: make_key(session, self.benchmark, phase, load.task, load.labels)
            for load in self.new
        }
        return Rescoring(self.benchmark.spec, phase, keys)

    def _check(self, session: Session) -> None:
        require_organiser(session, self._actor, self.benchmark)
        for load, phase in product(self.new, self._scored):
            name, every_row = load.task.name, len(load.labels.rows.ids)
            if load.changes.restored:
                history = (each for each in self.phase.history if each.task == name)
                first_drop = next(each for each in history if each.row_count < every_row)
                if is_answered(session, phase, name, since=first_drop.created_at):
                    raise Refusal(
                        f"{name}: these labels bring back {load.changes.restored:,} dropped ids, "
                        "which the entries made since the drop did not have to answer."
                    )
            # Without entries, the labels were neither aligned with the old rows nor confirmed.
            if not load.is_answered and is_answered(session, phase, name):
                raise ChangedMeanwhile(f"An entry for {name} arrived meanwhile. Try again.")


def is_answered(session: Session, phase: Phase, task: str, since: datetime | None = None) -> bool:
    answers = select(Prediction.task).join(Submission).limit(1)
    answers = answers.where(Submission.phase_id == phase.id, Prediction.task == task)
    return bool(
        session.scalar(answers.where(Submission.submitted_at >= since) if since else answers)
    )


def require_one_way_to_hold_out(benchmark: Benchmark, phase: Phase) -> None:
    tasks = [task.name for task in benchmark.open_tasks(phase) if task.may_hold_out]
    without = [task for task in tasks if not phase.revisions[task].has_usage]
    if phase.spec.holdout_share == 0 and 0 < len(without) < len(tasks):
        raise Refusal(
            f"Some label files hold rows out by a usage column, but not {', '.join(without)}, so "
            "the final standings would lack those tasks. Give every file the column, or set "
            "holdout_share for the others."
        )


def _lost_references(
    session: Session, spec: BenchmarkSpec, phase: Phase, new: Mapping[str, Labels]
) -> Iterator[Problem]:
    """One mended file, loaded alone, would take the place of all of them."""
    for task in (spec.tasks_by_name[name] for name in new if name in phase.revisions):
        if task.takes_several_label_files:
            old = stored_labels(session, phase.revisions[task.name], task)
            if (before := task.summary(old.answers)) != task.summary(new[task.name].answers):
                message = f"{task.name} had {before}. A load replaces them all, so give every file."
                yield Problem("several_references", None, None, message)


def _among_the_others(
    session: Session, spec: BenchmarkSpec, phase: Phase, new: Mapping[str, Labels]
) -> tuple[dict[str, Labels], list[Problem]]:
    """The new labels with their decoys, and where one task's ids tell another's labels."""
    every = dict(new) | {
        name: stored_labels(session, revision, spec.tasks_by_name[name])
        for name, revision in phase.revisions.items()
        if name not in new
    }
    for task in (task for task in spec.tasks if task.name in new):
        if task.ids_from in every:
            every[task.name] = with_decoys(task, new[task.name], every[task.ids_from].rows)
        elif task.ids_from:
            raise Refusal(f"{task.name} has ids_from {task.ids_from}. Load those labels first.")
    return {name: every[name] for name in new}, list(telling_ids(spec, every, new))


def _plan(
    session: Session,
    scored: Sequence[Phase],
    task: Task,
    labels: Labels,
    align: Callable[[Task, Labels, Labels], Labels],
    note: str,
    at: datetime,
) -> TaskLoad:
    """`scored` is the phase, and then those that share its labels."""
    current = scored[0].revisions.get(task.name)
    answered = any(is_answered(session, phase, task.name) for phase in scored)
    changes, only_adds_ids = Changes(), False
    if current is not None:
        old = stored_labels(session, current, task)
        if answered:
            labels = align(task, old, labels)
            changes = Changes.between(old, labels)
            only_adds_ids = old.is_same(
                replace(labels, rows=replace(labels.rows, guessed_ids=None))
            )
        if old.is_same(labels):
            return TaskLoad(task, labels, current, False, answered, changes)
    revision = LabelRevision(
        id=new_stamp(),
        task=task.name,
        number=current.number + 1 if current else 1,
        split=labels.rows.split,
        row_count=int(labels.rows.required.sum()),
        has_usage=labels.held_out is not None and task.may_hold_out,
        note=note,
        created_at=at,
    )
    return TaskLoad(task, labels, revision, True, answered, changes, only_adds_ids)
