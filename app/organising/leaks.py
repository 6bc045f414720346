"""Keeps hidden labels out of the data files, whichever of the two came first."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import BinaryIO

from .. import audit
from ..accounts.callers import COMMAND_LINE, Caller
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import find_benchmark
from ..db.engine import Database
from ..db.organiser_tables import DataFile
from ..errors import HoldsLabels, NotFound, Problem
from ..kinds.contract import Task
from ..kinds.rows import Labels
from ..reading.files import seekable
from ..reading.leaks.search import find_leak
from ..submissions.data_files import read_piece, stored_files
from ..vault.labels import stored_labels


def require_no_hidden_labels(
    database: Database, actor: Caller, benchmark: Benchmark, name: str, content: BinaryIO
) -> None:
    hidden = [
        (phase, each)
        for phase in benchmark.phases
        if not phase.spec.labels_from and benchmark.hides_labels_of(phase)
        for each in _labels_of(database, benchmark, phase, phase.revisions)
    ]
    if leak := find_leak(name, content, [each for _, each in hidden]):
        phase, (task, _) = hidden[leak.position]
        anyway = " If they are public anyway, add --allow-labels." if actor is COMMAND_LINE else ""
        raise HoldsLabels(
            f"{name} was not added: {leak.where} seems to hold the hidden labels of {task.name} "
            f'in the phase "{phase.name}". Take them out, and add the file again.{anyway}'
        )


def withhold_leaking_files(
    database: Database, actor: Caller, slug: str, phase_name: str, tasks: Collection[str]
) -> Iterator[Problem]:
    """After new labels were loaded. Tells of each file that holds them."""
    with database.read() as session:
        benchmark = find_benchmark(session, slug)
        files = stored_files(session, benchmark)
    phase = benchmark.phase(phase_name)
    if not (files and tasks and benchmark.hides_labels_of(phase)):
        return
    hidden = _labels_of(database, benchmark, phase, tasks)
    for file in files:
        try:
            content = seekable(partial(read_piece, database, file.id), file.size)
            leak = find_leak(str(file.name), content, hidden)
        except NotFound:  # it was removed meanwhile
            continue
        if leak is None:
            continue
        with database.write() as session:
            if stored := session.get(DataFile, file.id):
                stored.holds_labels_of = phase.name
                audit.record(session, actor, "withhold file", str(file.name), benchmark)
        message = (
            f"Among the data files, {leak.where} seems to hold these labels of "
            f"{hidden[leak.position][0].name}. {file.name} is now withheld until the reveal, but "
            "may have been downloaded. Replace it with one that lacks them."
        )
        yield Problem("holds_labels", None, None, message)


def _labels_of(
    database: Database, benchmark: Benchmark, phase: Phase, names: Collection[str]
) -> list[tuple[Task, Labels]]:
    tasks = [task for task in benchmark.open_tasks(phase) if task.name in names]
    with database.read() as session:
        return [(task, stored_labels(session, phase.revisions[task.name], task)) for task in tasks]
