"""Replacing a benchmark's file. Texts, dates and rules change freely; scoring by a rescore."""

from dataclasses import replace

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, LabelRevision, Phase
from ..benchmarks.store import find_benchmark, find_record
from ..db import audit
from ..db.engine import Database
from ..db.tables import PhaseRecord, Prediction, Revision, Submission, TaskFinal, UsedGrant
from ..errors import Conflict, Refusal
from ..spec.benchmark import BenchmarkSpec
from ..spec.file import parse_spec, with_slug
from ..vault.keys import keys_for
from ..vault.labels import stored_labels
from .cautions import cautions_about_entries
from .labels import is_answered, require_one_way_to_hold_out
from .rescoring import Effect, Progress, Rescoring, switching


class BenchmarkUpdate:
    def __init__(self, database: Database, slug: str, source: str | None) -> None:
        """Without a source the file stays and everything is rescored, as a changed metric needs."""
        self._database = database
        self._rescorings: dict[str, Rescoring] = {}
        self._has_effect = False
        self._has_usage: dict[str, bool] = {}
        """Of the revisions in which that changes."""
        self.cautions: list[str] = []
        """What the change would do that cannot be undone."""
        with database.read() as session:
            self._before = before = find_benchmark(session, slug)
            if source is None:
                before.require_not_closed()
            self._source = before.source if source is None else with_slug(source, slug)
            self._spec = before.spec if source is None else parse_spec(self._source)
            self._require_entries_survive(session)
            for phase in before.phases:
                self._plan(session, phase, rescore=source is None)

    def preview(self, progress: Progress) -> dict[str, Effect]:
        """The effect on each phase that has entries to rescore."""
        check = self._require_entries_survive
        effects = {
            phase: effect
            for phase, rescoring in self._rescorings.items()
            if (effect := rescoring.preview(self._database, check, progress)).entries
        }
        self._has_effect = bool(effects)
        return effects

    def commit(self) -> None:
        before, spec = self._before, self._spec
        rescorings = self._rescorings.values()
        with switching(self._database, before, rescorings, self._require_confirmed) as session:
            find_record(session, before.slug).source = self._source
            self._sync_phases_and_tasks(session)
            for revision_id, has_usage in self._has_usage.items():
                revision = update(Revision).where(Revision.id == revision_id)
                session.execute(revision.values(has_usage=has_usage))
            rescored = ", with a rescore" if self._has_effect else ""
            audit.record(session, "update benchmark", spec.slug + rescored)

    def _require_confirmed(self, session: Session) -> None:
        self._require_entries_survive(session)
        if not self._has_effect and any(r.waiting(session) for r in self._rescorings.values()):
            raise Conflict("An entry arrived meanwhile. Run the command again.")

    def _plan(self, session: Session, phase: Phase, rescore: bool) -> None:
        before, spec = self._before, self._spec
        phase_spec = next((each for each in spec.phases if each.name == phase.name), None)
        lost = [task for task in phase.revisions if not phase_spec or task in self._unlabelled]
        for task in lost:
            answers = " and every entry's answers" if is_answered(session, phase, task) else ""
            self.cautions.append(
                f'{task} would lose its labels{answers} in "{phase.name}", for good.'
            )
        if phase_spec is None:
            return
        self._require_labels_fit(session, phase, lost)
        kept = (revision for revision in phase.history if revision.task not in lost)
        history = tuple(self._as_it_will_be(session, phase, revision) for revision in kept)
        new_phase = replace(phase, spec=phase_spec, history=history)
        if _has_entries(session, phase):
            self.cautions += cautions_about_entries(session, before.spec, spec, phase, new_phase)
        redrawn = phase_spec.holdout_share != phase.spec.holdout_share
        if rescore or redrawn or _scoring_of(spec) != _scoring_of(before.spec):
            after = Benchmark(before.id, spec, self._source, before.stamp, (new_phase,))
            require_one_way_to_hold_out(after, new_phase)
            keys = keys_for(session, after, new_phase)
            self._rescorings[phase.name] = Rescoring(spec, new_phase, keys, lost)

    def _as_it_will_be(self, session: Session, phase: Phase, old: LabelRevision) -> LabelRevision:
        """A usage column counts only while its task may hold rows out."""
        if old is not phase.revisions[old.task]:
            return old
        task = self._spec.tasks_by_name[old.task]
        has_usage = task.may_hold_out and stored_labels(session, old, task).held_out is not None
        if has_usage != old.has_usage:
            self._has_usage[old.id] = has_usage
        return replace(old, has_usage=has_usage)

    def _require_labels_fit(self, session: Session, phase: Phase, lost: list[str]) -> None:
        for name, revision in phase.revisions.items():
            task = self._spec.tasks_by_name.get(name)
            if task and name not in lost and task != self._before.spec.tasks_by_name[name]:
                labels = stored_labels(session, revision, task)
                if misfit := task.misfit(labels.answers.filter(labels.scored)):
                    raise Refusal(
                        f'{name}: {misfit} of the phase "{phase.name}". Load labels that fit first.'
                    )

    @property
    def _unlabelled(self) -> set[str]:
        """The tasks that the new file drops, or changes so that their labels no longer fit."""
        new = self._spec.tasks_by_name
        old = self._before.spec.tasks
        return {
            task.name
            for task in old
            if task.name not in new or not new[task.name].reads_answers_of(task)
        }

    def _require_entries_survive(self, session: Session) -> None:
        counted = {task.name for task in self._before.spec.counted_tasks}
        added = [task.name for task in self._spec.counted_tasks if task.name not in counted]
        kept_phases = {phase.name for phase in self._spec.phases}
        for phase in self._before.phases:
            if not _has_entries(session, phase):
                continue
            if phase.name not in kept_phases:
                raise Refusal(f'The phase "{phase.name}" has entries, so the file must keep it.')
            if phase.is_revealed and self._spec.overall != self._before.spec.overall:
                raise Refusal(
                    f'The final standings of "{phase.name}" are published, so `overall` must stay '
                    f"{str(self._before.spec.overall).lower()}. Add a new benchmark instead."
                )
            if added and phase.is_revealed and self._spec.overall:
                raise Refusal(
                    f'With {added[0]} counted, the final standings of "{phase.name}" would lose '
                    "their overall scores. Make the task diagnostic, or add a new benchmark."
                )
            for task in self._unlabelled.intersection(self._spec.tasks_by_name):
                if is_answered(session, phase, task):
                    raise Refusal(
                        f"{task} has entries, so it must keep its kind, ids, pairs and classes, "
                        "its ids_from, and the positive class of a lone probability. For another "
                        "kind of answer, give the task a new name."
                    )

    def _sync_phases_and_tasks(self, session: Session) -> None:
        old = {phase.name: phase.id for phase in self._before.phases}
        names = [phase.name for phase in self._spec.phases]
        entries = select(Submission.id).where(Submission.phase_id.in_(old.values()))
        gone = self._unlabelled
        for statement in (
            *(
                delete(table).where(table.task.in_(gone), table.submission_id.in_(entries))
                for table in (Prediction, TaskFinal, UsedGrant)
            ),
            delete(Revision).where(Revision.task.in_(gone), Revision.phase_id.in_(old.values())),
            delete(PhaseRecord).where(
                PhaseRecord.id.in_(old.values()), PhaseRecord.name.not_in(names)
            ),
        ):
            session.execute(statement)
        added = (name for name in names if name not in old)
        session.add_all(PhaseRecord(benchmark_id=self._before.id, name=name) for name in added)


def _has_entries(session: Session, phase: Phase) -> bool:
    return bool(
        session.scalar(select(Submission.id).where(Submission.phase_id == phase.id).limit(1))
    )


def _scoring_of(spec: BenchmarkSpec) -> object:
    return (
        spec.decimals,
        spec.overall,
        {task.name: task.model_dump(include=set(task.scoring_keys)) for task in spec.tasks},
    )
