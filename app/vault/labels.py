"""Gold labels and each benchmark's secret, to and from the database."""

import secrets

from sqlalchemy.orm import Session

from ..benchmarks.model import LabelRevision
from ..benchmarks.store import rows_of
from ..db.packing import pack, unpack
from ..kinds.contract import Task
from ..kinds.rows import Labels
from .tables import BenchmarkSecret, GoldLabels

_SLICE = "slice "


def create_secret(session: Session, benchmark_id: int) -> None:
    session.add(BenchmarkSecret(benchmark_id=benchmark_id, secret=secrets.token_bytes(32)))


def secret_of(session: Session, benchmark_id: int) -> bytes:
    return session.get_one(BenchmarkSecret, benchmark_id).secret


def pack_labels(task: Task, labels: Labels) -> bytes:
    arrays = {
        **task.to_stored(labels.answers),
        "held_out": labels.held_out,
        "unscored": labels.unscored,
        **{_SLICE + name: positions for name, positions in labels.slices.items()},
    }
    return pack(arrays)


def store_labels(session: Session, revision: LabelRevision, packed: bytes) -> None:
    session.add(GoldLabels(revision_id=revision.id, packed=packed))


def stored_labels(session: Session, revision: LabelRevision, task: Task) -> Labels:
    arrays = unpack(session.get_one(GoldLabels, revision.id).packed)
    return Labels(
        rows=rows_of(session, revision),
        answers=task.from_stored(arrays),
        slices={
            name.removeprefix(_SLICE): positions
            for name, positions in arrays.items()
            if name.startswith(_SLICE)
        },
        held_out=arrays.get("held_out"),
        unscored=arrays.get("unscored"),
    )
