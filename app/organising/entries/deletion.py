"""Deleting entries, which no other act does while their benchmark stands."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from sqlalchemy import delete
from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise
from ...accounts.callers import COMMAND_LINE, Caller
from ...core.errors import Conflict
from ...core.text import counted
from ...db.batches import batches
from ...db.engine import Database
from ...db.tables import Submission
from ...spec.file import version_of
from ..benchmark.hosting import IS_TRIAL, entry_ids, name_entries
from ..version_tokens import lock_benchmarks
from .moderation import entry_to_organise


class Trials(NamedTuple):
    ids: Collection[str]
    names: str

    @property
    def version(self) -> str:
        return version_of(" ".join(sorted(self.ids)))


def trials_of(session: Session, actor: Caller, slug: str) -> Trials:
    phases = [each.id for each in benchmark_to_organise(session, actor, slug).phases]
    names = name_entries(session, IS_TRIAL & Submission.phase_id.in_(phases))
    return Trials(entry_ids(session, slug, IS_TRIAL), names)


def discard_trials(database: Database, actor: Caller, slug: str, seen_version: str | None) -> int:
    """Delete the trials and count them. Entries pin a task's rows and kind, which an organiser
    must be free to change before the start."""
    with database.write(first=partial(lock_benchmarks, slug=slug)) as session:
        trials = trials_of(session, actor, slug)
        if trials.ids and seen_version not in (None, trials.version):
            raise Conflict("The trial entries are no longer those that you saw. Look again.")
        for batch in batches(list(trials.ids)):
            session.execute(delete(Submission).where(Submission.id.in_(batch)))
        if trials.ids:
            detail = counted(len(trials.ids), "entry", "entries")
            benchmark = benchmark_to_organise(session, actor, slug)
            audit.record(session, actor, "discard trials", detail, benchmark)
    return len(trials.ids)


def effects_of_deleting_entries(session: Session, ids: Collection[str]) -> list[str]:
    for each in ids:
        entry_to_organise(session, COMMAND_LINE, each)
    chosen = Submission.id.in_(ids)
    lines = [f"This deletes {name_entries(session, chosen)}, with files and scores, for good."]
    if finals := name_entries(session, chosen & Submission.final_of_team.is_not(None)):
        lines.append(f"Published final standings would lose {finals}, and the rest would move up.")
    return lines


def delete_entries(database: Database, ids: Collection[str]) -> None:
    with database.write(first=lock_benchmarks) as session:
        for each in ids:
            entry, benchmark = entry_to_organise(session, COMMAND_LINE, each)
            audit.record(session, COMMAND_LINE, "delete entry", entry.name, benchmark, entry.id)
        session.execute(delete(Submission).where(Submission.id.in_(ids)))
