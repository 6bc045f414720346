"""Replacing a benchmark's file. Texts, dates and rules change freely; scoring by a rescore."""

from dataclasses import replace

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from .. import audit
from ..access import benchmark_to_organise, require_organiser
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark, LabelRevision, Phase
from ..benchmarks.store import find_record
from ..db.engine import Database
from ..db.organiser_tables import DataFile
from ..db.tables import PhaseRecord, Prediction, Revision, Submission, TaskFinal, UsedGrant
from ..errors import ChangedMeanwhile, Refusal
from ..spec.file import parse_spec, with_slug
from ..text import listed
from ..vault.keys import keys_for
from ..vault.labels import stored_labels
from .cautions import cautions_about_entries, notices_about_entrants
from .labels import is_answered, require_one_way_to_hold_out
from .rescoring import Also, Progress, Rescoring, effects, switching
from .stamps import basis_of, scoring_of
from .versions import changed_keys, keep_earlier_source


class BenchmarkUpdate:
    def __init__(self, database: Database, actor: Caller, slug: str, source: str | None) -> None:
        """Without a source the file stays and everything is rescored, as a changed metric needs."""
        self._database, self._actor = database, actor
        self.only_rescores = source is None
        self._rescorings: list[Rescoring] = []
        self._has_usage: dict[str, bool] = {}
        """Of the revisions in which that changes."""
        self.cautions: list[str] = []
        """What the change would do that cannot be undone."""
        with database.read() as session:
            self.benchmark = before = benchmark_to_organise(session, actor, slug)
            if source is None:
                before.require_not_closed()
            self.source = before.source if source is None else with_slug(source, slug)
            self._spec = before.spec if source is None else parse_spec(self.source)
            self._require_entries_survive(session)
            self._require_files_survive(session)
            planned: dict[str, Phase] = {}
            for phase in sorted(before.phases, key=lambda each: bool(each.spec.labels_from)):
                self._plan(session, phase, planned, rescore=source is None)
            self._has_effect = any(each.waiting(session) for each in self._rescorings)
            self.notices = list(notices_about_entrants(session, before, self._spec))
        self.basis = basis_of(before, before.source, *before.phases)

    @property
    def needs_confirmation(self) -> bool:
        return self._has_effect or bool(self.cautions)

    @property
    def changes_nothing(self) -> bool:
        return not self.only_rescores and self.source == self.benchmark.source

    @property
    def outline(self) -> list[str]:
        """The part of the preview that needs no rescoring."""
        return self.cautions

    def preview(self, progress: Progress) -> list[str]:
        return effects(self._database, self._rescorings, self._check, progress) + self.cautions

    def commit(self, progress: Progress | None = None, also: Also | None = None) -> None:
        if self.changes_nothing:
            return
        before = self.benchmark
        with switching(self._database, before, self._rescorings, self._check, progress) as session:
            keep_earlier_source(session, before)
            find_record(session, before.slug).source = self.source
            self._sync_phases_and_tasks(session)
            for revision_id, has_usage in self._has_usage.items():
                revision = update(Revision).where(Revision.id == revision_id)
                session.execute(revision.values(has_usage=has_usage))
            details = ["with a rescore" if self._has_effect else "", self._changed_keys()]
            detail = "; ".join(filter(None, details))
            audit.record(session, self._actor, "update benchmark", detail, before)
            if also:
                also(session)

    def _changed_keys(self) -> str:
        keys = changed_keys(self.benchmark.spec, self._spec)
        return f"changed {listed(keys)}" if keys else ""

    def _check(self, session: Session) -> None:
        require_organiser(session, self._actor, self.benchmark)
        self._require_entries_survive(session)
        self._require_files_survive(session)
        if not self._has_effect and any(each.waiting(session) for each in self._rescorings):
            raise ChangedMeanwhile("An entry arrived meanwhile. Try again.")

    def _plan(
        self, session: Session, phase: Phase, planned: dict[str, Phase], rescore: bool
    ) -> None:
        """`planned` has the phases as they will be. Those that lend labels come first."""
        before, spec = self.benchmark, self._spec
        phase_spec = next((each for each in spec.phases if each.name == phase.name), None)
        keeps_labels = phase_spec and phase_spec.labels_from == phase.spec.labels_from
        lost = [task for task in phase.revisions if not keeps_labels or task in self._unlabelled]
        for task in lost:
            answers = " and every entry's answers" if is_answered(session, phase, task) else ""
            if answers or not phase.spec.labels_from:
                self.cautions.append(
                    f'{task} would lose its labels{answers} in "{phase.name}", for good.'
                )
        if phase_spec is None or not keeps_labels:
            return
        if lender := phase_spec.labels_from:
            new_phase = replace(phase, spec=phase_spec).sharing(planned[lender])
        else:
            self._require_labels_fit(session, phase, lost)
            kept = (revision for revision in phase.history if revision.task not in lost)
            history = tuple(self._as_it_will_be(session, phase, revision) for revision in kept)
            new_phase = planned[phase.name] = replace(phase, spec=phase_spec, history=history)
        if _has_entries(session, phase):
            self.cautions += cautions_about_entries(session, before.spec, spec, phase, new_phase)
        redrawn = phase_spec.holdout_share != phase.spec.holdout_share
        if rescore or redrawn or scoring_of(spec) != scoring_of(before.spec):
            after = Benchmark(before.id, spec, self.source, before.stamp, (new_phase,))
            require_one_way_to_hold_out(after, new_phase)
            keys = keys_for(session, after, new_phase)
            self._rescorings.append(Rescoring(spec, new_phase, keys, lost))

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
            if task and name not in lost and task != self.benchmark.spec.tasks_by_name[name]:
                labels = stored_labels(session, revision, task)
                if misfit := task.misfit(labels.answers.filter(labels.scored)):
                    raise Refusal(
                        f'{name}: {misfit} of the phase "{phase.name}". Load labels that fit first.'
                    )

    @property
    def _unlabelled(self) -> set[str]:
        """The tasks that the new file drops, or changes so that their labels no longer fit."""
        new = self._spec.tasks_by_name
        old = self.benchmark.spec.tasks
        return {
            task.name
            for task in old
            if task.name not in new or not new[task.name].reads_answers_of(task)
        }

    def _require_entries_survive(self, session: Session) -> None:
        counted = {task.name for task in self.benchmark.spec.counted_tasks}
        added = [task.name for task in self._spec.counted_tasks if task.name not in counted]
        kept_phases = {phase.name: phase for phase in self._spec.phases}
        for phase in self.benchmark.phases:
            if not _has_entries(session, phase):
                continue
            if phase.name not in kept_phases:
                raise Refusal(f'The phase "{phase.name}" has entries, so the file must keep it.')
            if kept_phases[phase.name].labels_from != phase.spec.labels_from:
                raise Refusal(
                    f'The phase "{phase.name}" has entries, so it must keep its labels. '
                    "Leave its labels_from as it was, and add another phase."
                )
            if phase.is_revealed and self._spec.overall != self.benchmark.spec.overall:
                raise Refusal(
                    f'The final standings of "{phase.name}" are published, so `overall` must stay '
                    f"{str(self.benchmark.spec.overall).lower()}. Add a new benchmark instead."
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

    def _require_files_survive(self, session: Session) -> None:
        """A file whose phase is gone would have no date to wait for."""
        names = [phase.name for phase in self._spec.phases]
        files = select(DataFile).filter_by(benchmark_id=self.benchmark.id)
        orphans = files.where(DataFile.phase.not_in(names), DataFile.name.is_not(None))
        if orphan := session.scalar(orphans):
            raise Refusal(
                f'The data file {orphan.name} belongs to the phase "{orphan.phase}". Remove the '
                "file or give it another phase, before you rename or remove this one."
            )

    def _sync_phases_and_tasks(self, session: Session) -> None:
        old = {phase.name: phase.id for phase in self.benchmark.phases}
        names = [phase.name for phase in self._spec.phases]
        entries = select(Submission.id).where(Submission.phase_id.in_(old.values()))
        gone = self._unlabelled
        sharing = [old[p.name] for p in self._spec.phases if p.labels_from and p.name in old]
        for statement in (
            *(
                delete(table).where(table.task.in_(gone), table.submission_id.in_(entries))
                for table in (Prediction, TaskFinal, UsedGrant)
            ),
            delete(Revision).where(Revision.task.in_(gone), Revision.phase_id.in_(old.values())),
            delete(Revision).where(Revision.phase_id.in_(sharing)),
            delete(PhaseRecord).where(
                PhaseRecord.id.in_(old.values()), PhaseRecord.name.not_in(names)
            ),
        ):
            session.execute(statement)
        added = (name for name in names if name not in old)
        session.add_all(PhaseRecord(benchmark_id=self.benchmark.id, name=name) for name in added)


def _has_entries(session: Session, phase: Phase) -> bool:
    return bool(
        session.scalar(select(Submission.id).where(Submission.phase_id == phase.id).limit(1))
    )
