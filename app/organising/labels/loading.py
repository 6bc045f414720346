"""Loading gold labels, as a change that is planned first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import product

from sqlalchemy import update
from sqlalchemy.orm import Session

from ... import audit, notices
from ...access import require_organiser
from ...accounts.callers import Caller
from ...benchmarks.assembly import assemble
from ...benchmarks.model import Benchmark, LabelRevision, Phase
from ...benchmarks.store import pack_rows, stored_phases
from ...core.errors import ChangedMeanwhile, NotFound, Problem, Refusal
from ...core.rows import Labels
from ...core.text import listed, quoted
from ...db.base import now
from ...db.engine import Database
from ...db.tables import Revision, TaskRecord
from ...db.text import printable
from ...kinds.contract import Task
from ...kinds.lists import lengths_of
from ...labels.decoys import telling_ids, with_decoys
from ...labels.fit import validate_labels
from ...labels.summaries import summary_of
from ...spec.benchmark import BenchmarkSpec
from ...vault.labels import pack_labels, secret_of, store_labels, stored_labels
from ...vault.preparing import prepare_task
from ..benchmark.cautions import has_entries
from ..changes import Change, keeping_shares
from ..rescoring import Rescoring
from ..version_tokens import basis_of, new_version_token
from .fixes import Changes, aligned, aligned_again, are_much_the_same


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
        return summary_of(self.task, self.labels.answers.filter(self.labels.scored))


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
    return {found.name: stored_labels(session, history[number], found)}


class LabelLoad(Change):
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
        """Plan the load of these labels into the phase.

        `were_stored` marks labels from the vault, which have their decoys and drops.
        """
        super().__init__(database, actor, benchmark)
        benchmark.require_not_closed()
        self._scored = [phase, *(benchmark.sharers_of(phase) if phase.is_revealed else ())]
        self.note = printable(note)
        self.basis = basis_of(benchmark, self._scored)
        spec, loaded_at = benchmark.spec, now()
        with database.read() as session:
            require_organiser(session, actor, benchmark)
            if not were_stored:
                labels, self.warnings = _among_the_others(session, spec, phase, labels)
                self.warnings += _lost_references(session, spec, phase, labels)
            for name in labels if were_stored else ():  # the task's keys may have changed since
                if fault := validate_labels(spec.tasks_by_name[name], labels[name]):
                    raise Refusal(f"These labels no longer fit {name}: {fault}.")
            align = aligned_again if were_stored else aligned
            loads = [
                _plan(session, self._scored, task, labels[task.name], align, self.note, loaded_at)
                for task in spec.tasks
                if task.name in labels
            ]
            self.tasks = self._among_the_phases(session, phase, loads)
            self.new = [load for load in self.tasks if load.is_new]
            phases = keeping_shares(session, benchmark, benchmark.stored_phases)
            history = (*phase.history, *(load.revision for load in self.new))
            phases[phase.name] = replace(phases[phase.name], history=history)
            self.after = assemble(
                benchmark.id, spec, benchmark.source, benchmark.version_token, phases
            )
            self.phase = self.after.phase_by_id(phase.id)
            """As it will be after the change."""
            self.rescorings = [self._rescoring_of(session, each.id) for each in self._scored]
        self.new_labels = {load.revision.id: load.labels for load in self.new}
        self.outline = [
            f"{fix.task.name}: {fix.changes if fix.task.has_rows else 'its files would change'}."
            for fix in self.fixes
        ]
        self.title = f'New labels for {listed(x.task.name for x in self.new)} in "{phase.name}"'
        self._packed = [
            (pack_rows(load.labels.rows), pack_labels(load.task, load.labels)) for load in self.new
        ]

    @property
    def fixes(self) -> list[TaskLoad]:
        """Return the loads that would replace a task's labels under scored entries."""
        return [load for load in self.new if load.is_answered and not load.only_adds_ids]

    @property
    def needs_confirmation(self) -> bool:
        return bool(self.fixes)

    @property
    def changes_nothing(self) -> bool:
        return not self.new

    def check(self, session: Session) -> None:
        require_organiser(session, self.actor, self.benchmark)
        for load, phase in product(self.new, self._scored):
            name, every_row = load.task.name, len(load.labels.rows.ids)
            if load.changes.restored:
                history = (each for each in self.phase.history if each.task == name)
                first_drop = next(each for each in history if each.row_count < every_row)
                if has_entries(session, phase, name, since=first_drop.created_at):
                    raise Refusal(
                        f"{name}: these labels bring back {load.changes.restored:,} dropped ids, "
                        "which the entries made since the drop did not have to answer."
                    )
            # Without entries, the labels were neither aligned with the old rows nor confirmed.
            if not load.is_answered and has_entries(session, phase, name):
                raise ChangedMeanwhile(f"An entry for {name} arrived meanwhile. Try again.")
        for old, new in zip(self.benchmark.phases, self.after.phases, strict=True):
            if old.holdout_share != new.holdout_share and has_entries(session, old):
                raise ChangedMeanwhile("An entry arrived meanwhile. Try again.")

    def write(self, session: Session) -> None:
        for load, (rows, labels) in zip(self.new, self._packed, strict=True):
            session.add(Revision(**asdict(load.revision), phase_id=self.phase.id, packed_rows=rows))
            session.flush()
            store_labels(session, load.revision, labels)
            record = update(TaskRecord).filter_by(benchmark_id=self.after.id, name=load.task.name)
            session.execute(record.values(keys=None))
        revisions = ", ".join(f"{load.task.name} r{load.revision.number}" for load in self.new)
        detail = f"{self.phase.name}: {revisions}"
        audit.record(session, self.actor, "load labels", detail, self.benchmark)
        if fixed := [load.task.name for load in self.fixes]:
            notices.of_label_fix(session, self.benchmark, self._scored, fixed, self.note)

    def _among_the_phases(
        self, session: Session, phase: Phase, loads: list[TaskLoad]
    ) -> list[TaskLoad]:
        """Note which new labels another phase has too, since its scores then tell of them."""
        phases, result = stored_phases(session, self.benchmark.id), []
        for load in loads:
            task, revision = load.task, load.revision
            theirs = {
                name: each
                for name, other in phases.items()
                for each in other.history
                if each.task == task.name and other.id != phase.id and load.is_new
            }
            repeated = {
                name: each.id
                for name, each in theirs.items()
                if are_much_the_same(task, stored_labels(session, each, task), load.labels)
            }
            if revision.number == 1 and theirs:
                revision = replace(revision, draw_name=next(iter(theirs.values())).draw_name)
            result.append(replace(load, revision=replace(revision, repeats=[*repeated.values()])))
            if names := [quoted(name) for name in repeated if name in self.benchmark.stored_phases]:
                message = (
                    f"{task.name} has much the same labels in {listed(names)}, so the scores of "
                    "either phase tell about the other's labels. Neither is practice for the other."
                )
                self.warnings += [Problem("same_labels", None, None, message)] * task.is_counted
        return result

    def _rescoring_of(self, session: Session, phase_id: int) -> Rescoring:
        phase = self.after.phase_by_id(phase_id)
        require_one_way_to_hold_out(self.after, phase)
        secret = secret_of(session, self.after.id)
        prepared = {
            load.task.name: prepare_task(secret, phase, load.task, load.labels) for load in self.new
        }
        return Rescoring(self.benchmark, self.after, phase_id, prepared)


def require_one_way_to_hold_out(benchmark: Benchmark, phase: Phase) -> None:
    tasks = [task.name for task in benchmark.open_tasks(phase) if task.is_counted]
    without = [task for task in tasks if not phase.revisions[task].has_usage]
    if phase.holdout_share == 0 and 0 < len(without) < len(tasks):
        raise Refusal(
            f"Some label files hold rows out by a usage column, but not {', '.join(without)}, so "
            "the final standings would lack those tasks. Give every file the column, or set "
            "holdout_share for the others."
        )


def _lost_references(
    session: Session, spec: BenchmarkSpec, phase: Phase, new: Mapping[str, Labels]
) -> Iterator[Problem]:
    """Warn of fewer references, since one mended file, loaded alone, replaces all of them."""
    for task in (spec.tasks_by_name[name] for name in new if name in phase.revisions):
        if task.conventions.takes_several_label_files:
            old = stored_labels(session, phase.revisions[task.name], task)
            before, after = (lengths_of(each.answers).max() for each in (old, new[task.name]))
            if after < before:
                message = (
                    f"{task.name} had {before} references for a row, and now has {after}. "
                    "A load replaces them all, so give every file."
                )
                yield Problem("fewer_references", None, None, message)


def _among_the_others(
    session: Session, spec: BenchmarkSpec, phase: Phase, new: Mapping[str, Labels]
) -> tuple[dict[str, Labels], list[Problem]]:
    """Return the new labels with decoys, and warn where one task's ids tell another's labels."""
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
    """Plan one task's load. `scored` is the phase, and then those that share its labels."""
    current = scored[0].revisions.get(task.name)
    answered = any(has_entries(session, phase, task.name) for phase in scored)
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
        id=new_version_token(),
        task=task.name,
        number=current.number + 1 if current else 1,
        split=labels.rows.split,
        row_count=int(labels.rows.required.sum()),
        has_usage=labels.held_out is not None and task.may_hold_out,
        note=note,
        created_at=at,
        draw_name=current.draw_name if current else task.name,
    )
    return TaskLoad(task, labels, revision, True, answered, changes, only_adds_ids)
