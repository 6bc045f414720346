"""Gold labels and each benchmark's secret, to and from the database."""

import secrets

from sqlalchemy.orm import Session

from ..benchmarks.model import LabelRevision
from ..benchmarks.store import rows_of
from ..db.packing import answer_arrays, answers_from, pack, unpack
from ..scoring.rows import Labels
from ..scoring.spec import TaskSpec
from .tables import BenchmarkSecret, GoldLabels

_SLICE = "slice "


def create_secret(session: Session, benchmark_id: int) -> None:
    session.add(BenchmarkSecret(benchmark_id=benchmark_id, secret=secrets.token_bytes(32)))


def secret_of(session: Session, benchmark_id: int) -> bytes:
    return session.get_one(BenchmarkSecret, benchmark_id).secret


def store_labels(session: Session, revision: LabelRevision, task: TaskSpec, labels: Labels) -> None:
    arrays = {
        **answer_arrays(labels.answers, task.classes),
        "held_out": labels.held_out,
        **{_SLICE + name: positions for name, positions in labels.slices.items()},
    }
    session.add(GoldLabels(revision_id=revision.id, packed=pack(arrays)))


def stored_labels(session: Session, revision: LabelRevision, task: TaskSpec) -> Labels:
    arrays = unpack(session.get_one(GoldLabels, revision.id).packed)
    return Labels(
        rows=rows_of(session, revision),
        answers=answers_from(arrays, task.classes),
        slices={
            name.removeprefix(_SLICE): positions
            for name, positions in arrays.items()
            if name.startswith(_SLICE)
        },
        held_out=arrays.get("held_out"),
    )
