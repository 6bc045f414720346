"""Replacing a benchmark's file. Texts, dates and rules change freely; scoring by a rescore."""

from dataclasses import replace

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise, require_organiser
from ...accounts.callers import Caller
from ...benchmarks.assembly import assemble
from ...benchmarks.model import Benchmark, StoredPhase
from ...benchmarks.store import find_record
from ...core.errors import ChangedMeanwhile, Refusal
from ...core.text import listed
from ...db.engine import Database
from ...db.organiser_tables import DataFile
from ...db.tables import Revision
from ...labels.fit import validate_labels
from ...spec.benchmark import BenchmarkSpec
from ...spec.file import parse_spec, with_slug
from ...vault.labels import stored_labels
from ...vault.preparing import prepare_tasks
from ..changes import Change, keeping_shares
from ..labels.loading import require_one_way_to_hold_out
from ..rescoring import Rescoring
from ..scorers.versions import with_stored_versions
from ..version_tokens import basis_of, scoring_of
from .cautions import cautions, has_entries, notices_about_entrants
from .hosting import IS_TRIAL
from .renaming import Renaming
from .versions import keep_earlier_source


class BenchmarkUpdate(Change):
    def __init__(self, database: Database, actor: Caller, slug: str, source: str | None) -> None:
        """Plan the update of the benchmark's file to `source`.

        Without a source the file stays and everything is rescored, as a changed metric needs.
        """
        self.only_rescores = source is None
        self.title = "A change to the benchmark" if source else "A rescore of every entry"
        self._has_usage: dict[str, bool] = {}
        """Of the revisions in which that changes."""
        self._regradings: list[Rescoring] = []
        """The rescorings that do more than rename."""
        with database.read() as session:
            before = benchmark_to_organise(session, actor, slug)
            super().__init__(database, actor, before)
            if source is None:
                before.require_not_closed()
            else:
                source = with_slug(with_stored_versions(session, before, source), slug)
            self.source = source or before.source
            spec = before.spec if source is None else parse_spec(self.source)
            self._renaming = Renaming(session, before, spec)
            self.after = self._as_it_will_be(session, spec)
            self._require_entries_survive(session)
            self._require_files_survive(session)
            self._plan_rescorings(session)
            self._has_effect = any(each.waiting(session) for each in self._regradings)
            self.outline = list(cautions(session, before, self.after, self._renaming))
            self.warnings = list(notices_about_entrants(session, before, spec))
        self.basis = basis_of(before, before.phases, scoring_of(spec), self.outline)

    @property
    def needs_confirmation(self) -> bool:
        return self._has_effect or bool(self.outline)

    @property
    def changes_nothing(self) -> bool:
        return not self.only_rescores and self.source == self.benchmark.source

    def check(self, session: Session) -> None:
        require_organiser(session, self.actor, self.benchmark)
        self._require_entries_survive(session)
        self._require_files_survive(session)
        is_unseen = not self._has_effect and any(each.waiting(session) for each in self._regradings)
        now = cautions(session, self.benchmark, self.after, self._renaming)
        if is_unseen or list(now) != self.outline:
            raise ChangedMeanwhile("An entry arrived meanwhile. Try again.")

    def write(self, session: Session) -> None:
        before = self.benchmark
        keep_earlier_source(session, before)
        find_record(session, before.slug).source = self.source
        self._renaming.write(session)
        for revision_id, has_usage in self._has_usage.items():
            revision = update(Revision).where(Revision.id == revision_id)
            session.execute(revision.values(has_usage=has_usage))
        old, new = before.spec.model_dump(), self.after.spec.model_dump()
        keys = [key for key in new if new[key] != old[key]]
        details = [self._has_effect and "with a rescore", keys and f"changed {listed(keys)}"]
        detail = "; ".join(each for each in details if each)
        audit.record(session, self.actor, "update benchmark", detail, before)

    def _as_it_will_be(self, session: Session, spec: BenchmarkSpec) -> Benchmark:
        before = self.benchmark
        phases = keeping_shares(session, before, self._renaming.stored_phases(), ~IS_TRIAL)
        checked = {name: self._with_new_keys(session, spec, name, phases[name]) for name in phases}
        return assemble(before.id, spec, self.source, before.version_token, checked)

    def _with_new_keys(
        self, session: Session, spec: BenchmarkSpec, name: str, phase: StoredPhase
    ) -> StoredPhase:
        """Refuse keys that the labels do not fit. A usage column counts only for a counted task."""
        is_back = name in self._renaming.phases and not self._renaming.phases[name].section
        for revision in {each.task: each for each in phase.history}.values():
            task = spec.tasks_by_name[revision.task]
            old = self._renaming.tasks[task.name].section
            if is_back or task != old:
                labels = stored_labels(session, revision, task)
                # Labels that an earlier release took do not stand in the way of other edits.
                if (fault := validate_labels(task, labels)) and not (
                    old and fault == validate_labels(old, labels)
                ):
                    raise Refusal(
                        f'{task.name} would not fit its labels in the phase "{name}": {fault}.'
                    )
                self._has_usage[revision.id] = task.may_hold_out and labels.held_out is not None
        history = (
            replace(each, has_usage=self._has_usage.get(each.id, each.has_usage))
            for each in phase.history
        )
        return replace(phase, history=tuple(history))

    def _plan_rescorings(self, session: Session) -> None:
        before, after, moves = self.benchmark, self.after, self._renaming.task_moves
        is_rescored = self.only_rescores or scoring_of(after.spec) != scoring_of(before.spec, moves)
        is_rescored |= any("#" in old + new for old, new in moves.items())
        shares = {each.id: each.holdout_share for each in before.phases}
        for phase in after.phases:
            if is_rescored or phase.holdout_share != shares.get(phase.id):
                require_one_way_to_hold_out(after, phase)
                prepared = prepare_tasks(session, after, phase) if phase.revisions else {}
                if phase.id in shares:
                    self._regradings.append(Rescoring(before, after, phase.id, prepared, moves))
            elif moves:
                self.rescorings.append(Rescoring(before, after, phase.id, {}, moves))
        self.rescorings += self._regradings

    def _require_entries_survive(self, session: Session) -> None:
        before, after, renaming = self.benchmark, self.after, self._renaming
        kept = {each.id: each for each in after.phases}
        for phase in (each for each in before.phases if has_entries(session, each)):
            if (new := kept.get(phase.id)) is None:
                raise Refusal(
                    f'The phase "{phase.name}" has entries, so the file must keep it. To rename '
                    f'it, give it renamed_from = "{phase.name}".'
                )
            lender = phase.spec.labels_from
            if new.spec.labels_from != renaming.phase_moves.get(lender or "", lender):
                raise Refusal(
                    f'The phase "{phase.name}" has entries, so it must keep its labels. '
                    "Leave its labels_from as it was, and add another phase."
                )
            if not phase.is_revealed:
                continue
            if after.spec.overall != before.spec.overall:
                raise Refusal(
                    f'The final standings of "{phase.name}" are published, so `overall` must stay '
                    f"{str(before.spec.overall).lower()}. Add a new benchmark instead."
                )
            for task in after.spec.counted_tasks if after.spec.overall else ():
                identity = renaming.tasks.get(task.name)
                was = identity and identity.section
                if not (was.is_counted if was else task.name in new.revisions):
                    raise Refusal(
                        f'With {task.name} counted, the final standings of "{phase.name}" would '
                        "lose their overall scores. Make the task diagnostic, or add a new "
                        "benchmark. If it is a task under a new name, give it renamed_from."
                    )
        for name, identity in renaming.namesakes.items():
            is_displaced = identity.section and renaming.tasks.get(name) is not identity
            if is_displaced and any(has_entries(session, p, identity.name) for p in before.phases):
                raise Refusal(
                    f"{name} has entries, so it must keep its kind, ids, pairs and classes, its "
                    "ids_from, and the positive class of a lone probability. For another kind of "
                    "answer, add another task."
                )

    def _require_files_survive(self, session: Session) -> None:
        """Refuse to remove a data file's phase, since the file would have no date to wait for."""
        kept = [each.stored_name for each in self._renaming.phases.values()]
        files = select(DataFile).filter_by(benchmark_id=self.benchmark.id)
        orphans = files.where(DataFile.phase.is_not(None), DataFile.phase.not_in(kept))
        if orphan := session.scalar(orphans.where(DataFile.name.is_not(None))):
            raise Refusal(
                f'The data file {orphan.name} belongs to the phase "{orphan.phase}". Remove the '
                "file or give it another phase, before you remove this one. To rename the phase, "
                f'give it renamed_from = "{orphan.phase}".'
            )
