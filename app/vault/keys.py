"""Answer keys for a phase: each task's labels, parted into live and held-out rows."""

import hashlib
from dataclasses import dataclass

import numpy as np
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import PHASES_IN_MEMORY
from ..db.recent import Recent
from ..db.tables import Part
from ..errors import Refusal
from ..kinds.contract import Task
from ..kinds.rows import Labels, Mask
from ..scoring.grading import AnswerKey
from .labels import secret_of, stored_labels


@dataclass(frozen=True, repr=False)
class TaskKey:
    labels_revision: int
    parts: dict[Part, AnswerKey]


_keys: Recent[dict[str, TaskKey]] = Recent(PHASES_IN_MEMORY)


def keys_for(session: Session, benchmark: Benchmark, phase: Phase) -> dict[str, TaskKey]:
    benchmark.require_not_closed()
    tasks = benchmark.open_tasks(phase)

    def key_for(task: Task) -> TaskKey:
        labels = stored_labels(session, phase.revisions[task.name], task)
        return make_key(session, benchmark, phase, task, labels)

    version = benchmark.source, *(phase.revisions[task.name].id for task in tasks)
    return _keys.get(phase.id, lambda: {task.name: key_for(task) for task in tasks}, version)


def make_key(
    session: Session, benchmark: Benchmark, phase: Phase, task: Task, labels: Labels
) -> TaskKey:
    secret = secret_of(session, benchmark.id)
    scored = labels.scored
    selections: dict[Part, Mask] = {"live": scored}
    held_out = held_out_rows(task, labels, phase.spec.holdout_share, secret)
    if held_out is not None and not phase.spec.scores_every_row:
        selections = {"live": scored & ~held_out, "holdout": scored & held_out}
    for part, selected in selections.items():
        if not selected.any():
            raise Refusal(
                f"{task.name} would have no {'live' if part == 'live' else 'held-out'} rows. "
                "Change holdout_share, or give the label file a usage column that has both "
                "public and private rows."
            )
    keys = {
        part: AnswerKey(task, labels, selected, _draw(secret, "bootstrap", task.name, part))
        for part, selected in selections.items()
    }
    return TaskKey(phase.revisions[task.name].number, keys)


def held_out_rows(task: Task, labels: Labels, share: float, secret: bytes) -> Mask | None:
    """By a keyed hash of each row's unit, so that a new revision does not redraw the sample."""
    if not task.may_hold_out:
        return None
    if labels.held_out is not None or share == 0:
        return labels.held_out
    units = task.units(labels.rows)
    names = (labels.rows.ids if units is None else units).tolist()
    draws = np.array([_draw(secret, "holdout", task.name, str(name)) for name in names], np.uint64)
    return draws < np.uint64(share * 2**64)


def _draw(secret: bytes, *about: str) -> int:
    message = "\0".join(about).encode()
    return int.from_bytes(hashlib.blake2b(message, key=secret, digest_size=8).digest())
