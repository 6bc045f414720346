"""A phase's labels, prepared for grading and parted into live and held-out rows."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import rows_of
from ..core.errors import Refusal
from ..core.rows import Labels, Mask, Rows
from ..db.tables import Part
from ..kinds.contract import Task
from ..scoring.grading import PreparedLabels
from .labels import packed_labels, secret_of, unpack_labels


@dataclass(frozen=True, repr=False)
class PreparedTask:
    labels_revision: int
    parts: dict[Part, PreparedLabels]

    @property
    def task(self) -> Task:
        return self.parts["live"].task


class SealedLabels(NamedTuple):
    """A phase's labels as they are stored, for a process that has no database."""

    secret: bytes
    packed: dict[str, bytes]


def sealed_labels(session: Session, benchmark: Benchmark, phase: Phase) -> SealedLabels:
    packed = {task: packed_labels(session, each) for task, each in phase.revisions.items()}
    return SealedLabels(secret_of(session, benchmark.id), packed)


def prepare_sealed(
    sealed: SealedLabels, benchmark: Benchmark, phase: Phase, rows: Mapping[str, Rows]
) -> dict[str, PreparedTask]:
    def prepared(task: Task) -> PreparedTask:
        labels = unpack_labels(task, rows[task.name], sealed.packed[task.name])
        return prepare_task(sealed.secret, phase, task, labels)

    return {task.name: prepared(task) for task in benchmark.open_tasks(phase)}


def prepare_tasks(session: Session, benchmark: Benchmark, phase: Phase) -> dict[str, PreparedTask]:
    benchmark.require_not_closed()
    rows = {task: rows_of(session, each) for task, each in phase.revisions.items()}
    return prepare_sealed(sealed_labels(session, benchmark, phase), benchmark, phase, rows)


def prepare_task(secret: bytes, phase: Phase, task: Task, labels: Labels) -> PreparedTask:
    revision = phase.revisions[task.name]
    scored = labels.scored
    selections: dict[Part, Mask] = {"live": scored}
    is_default = phase.spec.holdout_share is None
    held_out = held_out_rows(
        task, labels, phase.holdout_share, secret, revision.draw_name, is_default=is_default
    )
    if held_out is not None and not phase.scores_every_row:
        selections = {"live": scored & ~held_out, "holdout": scored & held_out}
    for part, selected in selections.items():
        if not selected.any():
            raise Refusal(
                f"{task.name} would have no {'live' if part == 'live' else 'held-out'} rows. "
                "Change holdout_share, or give the label file a usage column that has both "
                "public and private rows."
            )
    parts = {
        part: PreparedLabels(
            task, labels, selected, _draw(secret, "bootstrap", revision.draw_name, part)
        )
        for part, selected in selections.items()
    }
    return PreparedTask(revision.number, parts)


def held_out_rows(
    task: Task, labels: Labels, share: float, secret: bytes, draw_name: str, *, is_default: bool
) -> Mask | None:
    """Draw by a keyed hash of each row's unit, so that a new revision keeps the sample."""
    if not task.may_hold_out:
        return None
    if labels.held_out is not None or share == 0:
        return labels.held_out
    units = task.units(labels.rows)
    names = (labels.rows.ids if units is None else units).tolist()
    draws = np.array([_draw(secret, "holdout", draw_name, str(name)) for name in names], np.uint64)
    limit, scored = int(share * 2**64), draws[labels.scored]
    if is_default and len(scored):
        # A share that nobody chose must not leave a tiny task with all its rows on one side.
        limit = min(max(limit, int(scored.min()) + 1), int(scored.max()))
    return draws < np.uint64(limit)


def _draw(secret: bytes, *about: str) -> int:
    message = "\0".join(about).encode()
    return int.from_bytes(hashlib.blake2b(message, key=secret, digest_size=8).digest())
