"""Gold labels and each benchmark's secret, to and from the database."""

import secrets

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from ..benchmarks.model import LabelRevision
from ..benchmarks.store import pack_rows, rows_of, unpack_rows
from ..core.errors import Conflict
from ..core.rows import Labels, Rows
from ..db.organiser_tables import Job
from ..db.packing import pack, unpack
from ..kinds.contract import Task
from ..spec.benchmark import BenchmarkSpec
from .tables import BenchmarkSecret, GoldLabels, StagedLabels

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


def packed_labels(session: Session, revision: LabelRevision) -> bytes:
    return session.get_one(GoldLabels, revision.id).packed


def stored_labels(session: Session, revision: LabelRevision, task: Task) -> Labels:
    return unpack_labels(task, rows_of(session, revision), packed_labels(session, revision))


def stage_labels(session: Session, job_id: str, task: Task, labels: Labels) -> None:
    session.add(
        StagedLabels(
            job_id=job_id,
            task=task.name,
            split=labels.rows.split,
            packed_rows=pack_rows(labels.rows),
            packed=pack_labels(task, labels),
        )
    )


def staged_labels(session: Session, job_id: str, spec: BenchmarkSpec) -> dict[str, Labels]:
    labels = {}
    for each in session.scalars(select(StagedLabels).filter_by(job_id=job_id)):
        if (task := spec.tasks_by_name.get(each.task)) is None:
            name = each.task.partition("#")[0]
            raise Conflict(f"{name} was removed or redefined meanwhile. Load the labels again.")
        labels[task.name] = unpack_labels(
            task, unpack_rows(each.packed_rows, each.split), each.packed
        )
    return labels


def tasks_with_staged_labels(session: Session, benchmark_id: int) -> set[str]:
    jobs = select(Job.id).filter_by(benchmark_id=benchmark_id)
    return set(session.scalars(select(StagedLabels.task).where(StagedLabels.job_id.in_(jobs))))


def rename_staged_labels(session: Session, benchmark_id: int, old: str, new: str) -> None:
    jobs = select(Job.id).filter_by(benchmark_id=benchmark_id)
    own = StagedLabels.task == old, StagedLabels.job_id.in_(jobs)
    session.connection().execute(update(StagedLabels).where(*own).values(task=new))


def drop_staged_labels(session: Session, job_id: str) -> None:
    session.execute(delete(StagedLabels).filter_by(job_id=job_id))


def unpack_labels(task: Task, rows: Rows, packed: bytes) -> Labels:
    arrays = unpack(packed)
    return Labels(
        rows=rows,
        answers=task.from_stored(arrays),
        slices={
            name.removeprefix(_SLICE): positions
            for name, positions in arrays.items()
            if name.startswith(_SLICE)
        },
        held_out=arrays.get("held_out"),
        unscored=arrays.get("unscored"),
    )
