"""One pass over every system's predictions for a task, and what is kept of it."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..core.file_trees import files_in
from ..core.rows import Answers
from ..kinds.contract import Task
from ..kinds.generation.task import Generation
from ..scoring.grading import PreparedLabels
from .confusion import Confusion
from .fingerprints import Codes, as_vote, fingerprint
from .inputs import Sources, System, direction
from .significance import Floats
from .similarity import Counts, SimilarPair, shared_errors, similar_pairs, unshared_errors
from .suspects import FEWEST_VOTERS, right_for_all_and_none, strong_systems, suspect_rows

NO_ROWS = "A scoring program takes whole files, so its scores have no rows"


class SuspectRow(NamedTuple):
    task: str
    id: int | str
    consensus: Any
    label: Any
    support: int
    voters: int
    likelihood: float


class Agreement(NamedTuple):
    rows: int
    right_for_all: int
    right_for_none: int


class Similar(NamedTuple):
    task: str
    a: System
    b: System
    shared: float
    usual: float | None
    """None where whole files are the same."""


@dataclass(repr=False)
class TaskFindings:
    task: Task
    systems: Sequence[System]
    """Those that answer the task. Every array has their order."""
    resampled: Floats | None = None
    """Each system's unrounded score and then its resamples, with higher as better."""
    differing: Counts | None = None
    confusion: Confusion | None = None
    similar: list[Similar] = field(default_factory=list)
    suspects: list[SuspectRow] = field(default_factory=list)
    agreement: Agreement | None = None
    no_suspects: str = ""
    """Why there can be none."""


class _Prints(NamedTuple):
    """Each system's fingerprint, over all the parts of a task's rows."""

    errors: Codes
    votes: Codes
    variety: Counts


def study_task(
    task: Task, systems: Sequence[System], sources: Sources, *, is_ranked: bool, is_public: bool
) -> TaskFindings:
    """Resample a task's scores and compare its answers. A public report needs less of that."""
    found = TaskFindings(task, systems)
    if not task.has_rows:
        found.no_suspects = NO_ROWS
        found.similar = [] if is_public else find_similar(task, systems, sources)
        return found
    parts = sources.parts[task.name][: 1 if is_public else None]
    found.confusion, resampled = Confusion.of(task), []

    def also(taken: Answers) -> None:
        if found.confusion:
            found.confusion.add(parts[0].grader.gold, taken)
        if is_ranked:
            with sources.scorers(task):
                resampled.append(direction(task) * parts[0].shared_resamples(taken))

    prints = _prints(task, systems, sources, parts, also)
    deciding, others = np.split(prints.errors, [len(parts[0].ids)], axis=1)
    shared = shared_errors(deciding)
    if resampled:
        found.resampled, found.differing = np.array(resampled), unshared_errors(shared)
    if not is_public:
        pairs = _similar_pairs(systems, shared + shared_errors(others), prints)
        found.similar = _named(task, systems, pairs)
        _find_suspects(found, sources, prints, copies={pair.b for pair in pairs})
    return found


def find_similar(task: Task, systems: Sequence[System], sources: Sources) -> list[Similar]:
    if not task.has_rows:
        return list(_same_files(task, systems, sources))
    prints = _prints(task, systems, sources, sources.parts[task.name], lambda _: None)
    return _named(task, systems, _similar_pairs(systems, shared_errors(prints.errors), prints))


def _prints(
    task: Task,
    systems: Sequence[System],
    sources: Sources,
    parts: Sequence[PreparedLabels],
    also: Callable[[Answers], None],
) -> _Prints:
    """Read one system at a time. `also` gets its answers for the deciding rows."""
    gold = pa.concat_arrays([each.grader.gold for each in parts])
    errors = votes = np.zeros((len(systems), len(gold)), np.uint16)
    variety = np.zeros(len(systems), np.int64)
    for at, system in enumerate(systems):
        taken = _taken(task, system, sources, parts)
        also(taken.slice(0, len(parts[0].grader.gold)))
        own = fingerprint(task, gold, taken)
        if votes is errors and own.votes is not own.errors:
            votes = np.zeros_like(errors)
        errors[at], votes[at], variety[at] = own
    return _Prints(errors, votes, variety)


def _taken(
    task: Task, system: System, sources: Sources, parts: Sequence[PreparedLabels]
) -> Answers:
    predictions = sources.predictions(system.key, task)
    return pa.concat_arrays([each.taken(predictions) for each in parts])


def _similar_pairs(systems: Sequence[System], shared: Counts, prints: _Prints) -> list[SimilarPair]:
    owners = np.unique([each.owner for each in systems], return_inverse=True)[1]
    return similar_pairs(shared, prints.variety, owners)


def _named(task: Task, systems: Sequence[System], pairs: Sequence[SimilarPair]) -> list[Similar]:
    return [Similar(task.name, systems[a], systems[b], *shares) for a, b, *shares in pairs]


def _same_files(task: Task, systems: Sequence[System], sources: Sources) -> Iterator[Similar]:
    groups = defaultdict(list)
    for system in systems:
        contents = files_in(sources.predictions(system.key, task)).values()
        groups[frozenset((len(each), zlib.crc32(each)) for each in contents)].append(system)
    pairs = (pair for group in groups.values() for pair in combinations(group, 2))
    return (Similar(task.name, a, b, 1, None) for a, b in pairs if a.owner != b.owner)


def _find_suspects(
    found: TaskFindings, sources: Sources, prints: _Prints, copies: set[int]
) -> None:
    task, systems, parts = found.task, found.systems, sources.parts[found.task.name]
    if isinstance(task, Generation):
        found.no_suspects = "Many texts can be right, so one that is not the reference says nothing"
        return
    found.agreement = Agreement(prints.votes.shape[1], *right_for_all_and_none(prints.votes))
    # A copy is no second opinion, and a constant answer is none at all.
    voters = [at for at in range(len(systems)) if prints.variety[at] and at not in copies]
    voters.sort(key=lambda at: -direction(task) * systems[at].scores.tasks[task.name].score.value)
    if len(strong := strong_systems(prints.votes, voters)) < FEWEST_VOTERS:
        found.no_suspects = f"A consensus needs {FEWEST_VOTERS} systems whose answers are their own"
        return
    rows, speakers, support, likelihood = suspect_rows(prints.votes, strong)
    consensus: dict[int, Any] = {}
    for speaker in np.unique(speakers):
        own = rows[speakers == speaker]
        answers = as_vote(task, _taken(task, systems[speaker], sources, parts).take(own))
        consensus.update(zip(own.tolist(), answers, strict=True))
    ids = np.concatenate([each.ids for each in parts])[rows]
    labels = task.to_python(pa.concat_arrays([each.grader.gold for each in parts]).take(rows))
    columns = (each.tolist() for each in (rows, ids, labels, support, likelihood))
    found.suspects = [
        SuspectRow(task.name, id_, consensus[row], label, agreeing, len(strong), likely)
        for row, id_, label, agreeing, likely in zip(*columns, strict=True)
    ]
