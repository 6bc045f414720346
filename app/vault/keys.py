"""Answer keys for a phase: each task's labels, parted into live and held-out rows."""

import hashlib
from dataclasses import dataclass

import numpy as np
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.recent import Recent
from ..db.tables import Part
from ..errors import Refusal
from ..scoring.grading import AnswerKey
from ..scoring.rows import Labels, Mask
from ..scoring.spec import TaskSpec
from ..scoring.tallies import units_of
from .labels import secret_of, stored_labels


@dataclass(frozen=True, repr=False)
class TaskKey:
    labels_revision: int
    parts: dict[Part, AnswerKey]


_keys: Recent[TaskKey] = Recent(64)


def keys_for(session: Session, benchmark: Benchmark, phase: Phase) -> dict[str, TaskKey]:
    return {
        task.name: key_for(session, benchmark, phase, task) for task in benchmark.open_tasks(phase)
    }


def key_for(session: Session, benchmark: Benchmark, phase: Phase, task: TaskSpec) -> TaskKey:
    revision = phase.revisions[task.name]
    return _keys.get(
        (revision.id, benchmark.source),
        lambda: make_key(session, benchmark, phase, task, stored_labels(session, revision, task)),
    )


def make_key(
    session: Session, benchmark: Benchmark, phase: Phase, task: TaskSpec, labels: Labels
) -> TaskKey:
    secret = secret_of(session, benchmark.id)
    scored = labels.rows.scored
    selections: dict[Part, Mask] = {"live": scored}
    held_out = held_out_rows(task, labels, phase.spec.holdout_share, secret)
    if held_out is not None:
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


def held_out_rows(task: TaskSpec, labels: Labels, share: float, secret: bytes) -> Mask | None:
    """By a keyed hash of each row's unit, so that a new revision does not redraw the sample."""
    if task.diagnostic:
        return None
    if labels.held_out is not None or share == 0:
        return labels.held_out
    units = units_of(task, labels.rows)
    names = (labels.rows.ids if units is None else units).tolist()
    draws = np.array([_draw(secret, "holdout", task.name, str(name)) for name in names], np.uint64)
    return draws < np.uint64(share * 2**64)


def _draw(secret: bytes, *about: str) -> int:
    message = "\0".join(about).encode()
    return int.from_bytes(hashlib.blake2b(message, key=secret, digest_size=8).digest())
