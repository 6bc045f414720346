"""Carries what is stored for tasks and phases over to a new benchmark file."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ...benchmarks.model import Benchmark, StoredPhase
from ...benchmarks.store import stored_phases
from ...db.organiser_tables import DataFile, Job
from ...db.tables import (
    PhaseRecord,
    Prediction,
    QuotaGrant,
    ReferenceRecord,
    Revision,
    Submission,
    TaskFinal,
    TaskRecord,
    UsedGrant,
)
from ...kinds.contract import Task
from ...kinds.keys import STORED
from ...kinds.registry import AnyTask
from ...spec.benchmark import BenchmarkSpec
from ...submissions.rules.quota import add_slots
from ...vault.labels import rename_staged_labels, tasks_with_staged_labels
from .identities import Identity, match, new_stored_names

_task_adapter: TypeAdapter[Task] = TypeAdapter(AnyTask)


class Renaming:
    """A plan of which tasks and phases a new file keeps, renames, shelves or brings back."""

    def __init__(self, session: Session, before: Benchmark, spec: BenchmarkSpec) -> None:
        self._before, self._spec = before, spec
        self._stored = stored_phases(session, before.id)
        self._known_phases = self._phase_identities(session)
        self.phases = match(spec.phases, self._known_phases)
        self.phase_moves = new_stored_names(self._known_phases, self.phases)

        answered = select(Prediction.task).join(Submission).join(PhaseRecord).distinct()
        self._answered = set(session.scalars(answered.where(PhaseRecord.benchmark_id == before.id)))
        self._task_keys: dict[str, Task] = {}
        self._known_tasks = self._task_identities(session)
        self.namesakes = match(spec.tasks, self._known_tasks)
        """Each task by its names alone, though its keys may no longer fit what is stored."""
        self.tasks = match(spec.tasks, self._known_tasks, self._fits)
        self.task_moves = new_stored_names(self._known_tasks, self.tasks)

    def stored_phases(self) -> dict[str, StoredPhase]:
        """Return each phase of the new file with its labels. A new one has no id yet."""
        names = {each.stored_name: name for name, each in self.tasks.items()}
        kept = {name: self._stored[each.stored_name] for name, each in self.phases.items()}
        return {
            phase.name: kept.get(phase.name, StoredPhase(-number)).with_tasks(names)
            for number, phase in enumerate(self._spec.phases, 1)
        }

    def handovers(self) -> Iterator[tuple[str, str]]:
        """Yield the old and new name of data that leaves, or takes, a name in both files."""
        before, after = self._before.spec, self._spec
        for found, old, new in (
            (self.phases, before.phases, after.phases),
            (self.tasks, before.tasks, after.tasks),
        ):
            lasting = {each.name for each in old} & {each.name for each in new}
            for name, each in found.items():
                if each.has_data and each.name != name and lasting & {each.name, name}:
                    yield each.name, name

    def write(self, session: Session) -> None:
        self._write_phases(session)
        self._write_task_records(session)
        phases = [each.id for each in self._stored.values()]
        entries = select(Submission.id).where(Submission.phase_id.in_(phases))
        for old, new in _in_safe_order(self.task_moves):
            for table in (Prediction, TaskFinal, UsedGrant):
                own = table.task == old, table.submission_id.in_(entries)
                session.connection().execute(update(table).where(*own).values(task=new))
            revisions = update(Revision).where(Revision.task == old, Revision.phase_id.in_(phases))
            session.connection().execute(revisions.values(task=new))
            rename_staged_labels(session, self._before.id, old, new)
        # Where only the labels are shelved, the task that takes the name keeps the rest.
        successors = {each.stored_name: name for name, each in self.namesakes.items()}
        moves = {
            old: new if new in self.tasks else successors.get(old, new)
            for old, new in self.task_moves.items()
        }
        for old, new in _in_safe_order({old: new for old, new in moves.items() if old != new}):
            self._move_grants_and_references(session, phases, old, new)

    def _fits(self, task: Task, identity: Identity) -> bool:
        old, lender = self._task_keys[identity.stored_name], self.namesakes.get(task.ids_from or "")
        if lender and lender.was_called(old.ids_from):
            old = old.model_copy(update={"ids_from": task.ids_from})
        return not identity.has_data or task.reads_answers_of(old)

    def _phase_identities(self, session: Session) -> list[Identity]:
        in_file = {phase.name: phase for phase in self._before.spec.phases}
        has_entries = select(Submission.id).where(Submission.phase_id == PhaseRecord.id).exists()
        query = select(PhaseRecord.name, PhaseRecord.former_names, has_entries)
        return [
            Identity(name, former, in_file.get(name), is_used or bool(self._stored[name].history))
            for name, former, is_used in session.execute(
                query.where(PhaseRecord.benchmark_id == self._before.id)
            )
        ]

    def _task_identities(self, session: Session) -> list[Identity]:
        in_file, records = self._before.spec.tasks_by_name, self._task_records(session)
        labelled = {each.task for phase in self._stored.values() for each in phase.history}
        for name, record in records.items():
            # Entries may have been stored since, under the keys of the present file.
            is_current = name in in_file and (name in self._answered or name not in labelled)
            if record.keys and not is_current:
                self._task_keys[name] = _task_adapter.validate_python(record.keys, context=STORED)
            else:
                self._task_keys[name] = in_file[name]
        labelled |= tasks_with_staged_labels(session, self._before.id)
        return [
            Identity(name, record.former_names, in_file.get(name), name in labelled)
            for name, record in records.items()
        ]

    def _task_records(self, session: Session) -> dict[str, TaskRecord]:
        """Return every task's record. One that has seen no update yet is made here."""
        own: dict[str, Any] = {"benchmark_id": self._before.id}
        names = self._before.spec.tasks_by_name
        fresh = {name: TaskRecord(**own, name=name, former_names=[]) for name in names}
        stored = session.scalars(select(TaskRecord).filter_by(**own))
        return fresh | {record.name: record for record in stored}

    def _write_task_records(self, session: Session) -> None:
        for name, record in self._task_records(session).items():
            record.keys = self._task_keys[name].model_dump(mode="json", exclude_unset=True)
            _rename(record, self.task_moves.get(name, name))
            session.add(record)

    def _write_phases(self, session: Session) -> None:
        benchmark_id, moves = self._before.id, self.phase_moves
        for old, new in _in_safe_order(moves):
            _rename(session.get_one(PhaseRecord, self._stored[old].id), new)
            session.flush()
        added = (each.name for each in self._spec.phases if each.name not in self.phases)
        session.add_all(PhaseRecord(benchmark_id=benchmark_id, name=name) for name in added)
        for file in session.scalars(select(DataFile).filter_by(benchmark_id=benchmark_id)):
            file.phase = moves.get(file.phase or "", file.phase)
            holds = (moves.get(each, each) for each in (file.holds_labels_of or "").split())
            file.holds_labels_of = " ".join(holds) or None
        for job in session.scalars(select(Job).filter_by(benchmark_id=benchmark_id)):
            if moves.get(job.phase or "") in self.phases:
                job.phase = moves[str(job.phase)]

    def _move_grants_and_references(
        self, session: Session, phases: list[int], old: str, new: str
    ) -> None:
        grants = select(QuotaGrant).where(QuotaGrant.task == old, QuotaGrant.phase_id.in_(phases))
        for grant in session.scalars(grants).all():
            add_slots(session, grant.team_id, grant.phase_id, new, grant.slots)
            session.delete(grant)
        references = select(ReferenceRecord).filter_by(benchmark_id=self._before.id)
        for each in session.scalars(references):
            if old in each.values:
                others = {task: values for task, values in each.values.items() if task != old}
                each.values = others | {new: each.values[old]}


def _in_safe_order(moves: Mapping[str, str]) -> list[tuple[str, str]]:
    """Order the moves so that each name is given up before another takes it."""
    ordered, left = [], dict(moves)
    while left:
        old = next((old for old, new in left.items() if new not in left), next(iter(left)))
        new = left.pop(old)
        if new in left:  # names are swapped, so this one waits under a name that nothing has
            left[f"{old}#"], new = new, f"{old}#"
        ordered.append((old, new))
    return ordered


def _rename(record: PhaseRecord | TaskRecord, name: str) -> None:
    former = record.name.partition("#")[0]
    if former not in (name.partition("#")[0], *record.former_names):
        record.former_names = [*record.former_names, former]
    record.name = name
