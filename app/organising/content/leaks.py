"""Keeps hidden labels out of the data files, whichever of the two came first."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import BinaryIO, NamedTuple

from sqlalchemy.orm import Session

from ... import audit
from ...accounts.callers import COMMAND_LINE, Caller
from ...benchmarks.model import Benchmark, Phase
from ...core.errors import ChangedMeanwhile, HoldsLabels, NotFound, Problem
from ...core.file_trees import Files, files_in
from ...core.files import seekable
from ...core.rows import Labels
from ...db.engine import Database
from ...kinds.contract import Task
from ...submissions.data_files import read_piece, stored_files
from ...vault.labels import stored_labels
from ...vault.leaks.gold import cuts_replies
from ...vault.leaks.search import find_leak
from ...vault.scorers import files_of


class HiddenTask(NamedTuple):
    phase: Phase
    task: Task
    is_scorer: bool = False

    @property
    def in_words(self) -> str:
        what = "a file of the scorer" if self.is_scorer else "the hidden labels"
        return f"{what} of {self.task.name}"

    def secret(self, session: Session, new: Labels | None = None) -> Labels | Files:
        if self.is_scorer:
            return files_of(session, self.phase.benchmark_id, self.task)
        labels = new or stored_labels(session, self.phase.revisions[self.task.name], self.task)
        return labels if self.task.has_rows else files_in(labels.answers)


def hidden_tasks(benchmark: Benchmark) -> dict[str, HiddenTask]:
    """Return what is secret: labels by the id of their revision, and the scorers that see them."""
    labels = {
        phase.revisions[task.name].id: HiddenTask(phase, task)
        for phase in benchmark.phases
        if not phase.spec.labels_from and benchmark.hides_labels_of(phase)
        for task in benchmark.open_tasks(phase)
    }
    return labels | {
        f"{id} {task.program_version.version}": HiddenTask(phase, task, is_scorer=True)
        for id, (phase, task, _) in labels.items()
        if task.program_version
    }


def require_no_hidden_labels(
    database: Database, actor: Caller, benchmark: Benchmark, name: str, content: BinaryIO
) -> None:
    hidden = list(hidden_tasks(benchmark).values())
    with database.read() as session:
        gold = [(each.task, each.secret(session)) for each in hidden]
    if leak := find_leak(name, content, gold):
        found = hidden[leak.position]
        anyway = " If they are public anyway, add --allow-labels." if actor is COMMAND_LINE else ""
        raise HoldsLabels(
            f"{name} was not added: {leak.where} seems to hold {found.in_words} "
            f'in the phase "{found.phase.name}". Take them out, and add the file again.{anyway}'
        )


class LeakSearch:
    """A search of the data files for labels that a change loads, brings back or makes secret."""

    def __init__(
        self, database: Database, before: Benchmark, after: Benchmark, new: Mapping[str, Labels]
    ) -> None:
        self._after, known = after, hidden_tasks(before)
        self._gold: dict[str, list[tuple[Task, Labels | Files]]] = {}
        self._leaks: dict[str, dict[str, str]] = {}
        """By file and then by phase, what was found."""
        hidden = {
            id: each
            for id, each in hidden_tasks(after).items()
            if id not in known or cuts_replies(each.task) > cuts_replies(known[id].task)
        }
        self._is_needed = bool(hidden)
        with database.read() as session:
            files = stored_files(session, before) if hidden else []
            for id, each in hidden.items() if files else ():
                secret = each.secret(session, new.get(id))
                self._gold.setdefault(each.phase.name, []).append((each.task, secret))
        for file in files:
            found = self._leaks[file.id] = {}
            for phase, gold in self._gold.items():
                with suppress(NotFound):  # it was removed meanwhile
                    content = seekable(partial(read_piece, database, file.id), file.size)
                    if leak := find_leak(str(file.name), content, gold):
                        task = gold[leak.position][0]
                        what = "the scorer or the labels" if task.program else "these labels"
                        found[phase] = f"{leak.where} seems to hold {what} of {task.name}"

    def withhold(self, session: Session, actor: Caller) -> list[Problem]:
        """Withhold each file that holds them, in the change's own transaction, and say so."""
        warnings = []
        for file in stored_files(session, self._after) if self._is_needed else ():
            if file.id not in self._leaks:
                raise ChangedMeanwhile("A data file was added meanwhile. Try again.")
            if found := self._leaks[file.id]:
                phases = {*(file.holds_labels_of or "").split(), *found}
                file.holds_labels_of = " ".join(sorted(phases))
                audit.record(session, actor, "withhold file", str(file.name), self._after)
                message = (
                    f"Among the data files, {next(iter(found.values()))}. {file.name} is now "
                    "withheld until the reveal, but may have been downloaded. Replace it with one "
                    "that lacks them."
                )
                warnings.append(Problem("holds_labels", None, None, message))
        return warnings
