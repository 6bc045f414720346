"""Reads hosted benchmarks and their public rows."""

from collections import defaultdict
from dataclasses import fields

import numpy as np
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from ..core.errors import NotFound
from ..core.rows import Rows
from ..db.packing import pack, unpack
from ..db.recent import Recent
from ..db.tables import BenchmarkRecord, PhaseRecord, Revision, Submission
from ..db.text import printable
from ..spec.file import stored_spec
from .assembly import assemble
from .model import Benchmark, LabelRevision, Phase, StoredPhase

PHASES_IN_MEMORY = 64
"""Each with all its tasks: an upload needs them all, so a limit on tasks would keep none."""

_REVISION_COLUMNS = [getattr(Revision, field.name) for field in fields(LabelRevision)]
# Nearly every request runs one of these, and building a statement takes as long as running it.
_BY_SLUG = select(BenchmarkRecord).filter_by(slug=bindparam("slug"))
_BY_PHASE = select(BenchmarkRecord).join(PhaseRecord).where(PhaseRecord.id == bindparam("id"))
_BY_SUBMISSION = (
    select(BenchmarkRecord, Submission)
    .join_from(Submission, PhaseRecord)
    .join(BenchmarkRecord)
    .where(Submission.id == bindparam("id"))
)
_benchmarks: Recent[Benchmark] = Recent(1024)
_rows: Recent[dict[str, Rows]] = Recent(PHASES_IN_MEMORY)


def all_benchmarks(session: Session) -> list[Benchmark]:
    records = session.scalars(select(BenchmarkRecord).order_by(BenchmarkRecord.id)).all()
    return [_cached(session, record) for record in records]


def find_record(session: Session, slug: str) -> BenchmarkRecord:
    record = session.scalar(_BY_SLUG, {"slug": printable(slug)})
    if record is None:
        raise no_such_benchmark(session, slug)
    return record


def no_such_benchmark(session: Session, slug: str) -> NotFound:
    public = (each.slug for each in all_benchmarks(session) if each.spec.listing == "public")
    hosted = ", ".join(public) or "none yet"
    return NotFound(f'There is no benchmark "{printable(slug)}". This site has: {hosted}.')


def find_benchmark(session: Session, slug: str) -> Benchmark:
    return _cached(session, find_record(session, slug))


def benchmark_by_id(session: Session, benchmark_id: int) -> Benchmark:
    return _cached(session, session.get_one(BenchmarkRecord, benchmark_id))


def benchmark_of_phase(session: Session, phase_id: int) -> Benchmark:
    return _cached(session, session.scalars(_BY_PHASE, {"id": phase_id}).one())


def submission_with_benchmark(session: Session, id: str) -> tuple[Submission, Benchmark] | None:
    row = session.execute(_BY_SUBMISSION, {"id": printable(id)}).first()
    return row and (row[1], _cached(session, row[0]))


def open_rows(session: Session, benchmark: Benchmark, phase: Phase) -> dict[str, Rows]:
    revisions = [phase.revisions[task.name] for task in benchmark.open_tasks(phase)]

    def load() -> dict[str, Rows]:
        return {revision.task: rows_of(session, revision) for revision in revisions}

    return _rows.get(phase.id, load, version=tuple(revisions))


def rows_of(session: Session, revision: LabelRevision) -> Rows:
    packed = session.scalars(select(Revision.packed_rows).where(Revision.id == revision.id))
    return unpack_rows(packed.one(), revision.split)


def unpack_rows(packed: bytes, split: str) -> Rows:
    arrays = unpack(packed)
    [id_name] = arrays.pop("id_name", [None])
    [is_reordered] = arrays.pop("is_reordered", [False])
    arrays["input_names"] = tuple(arrays.get("input_names", ()))
    return Rows(**arrays, id_name=id_name, is_reordered=bool(is_reordered), split=split)


def pack_rows(rows: Rows) -> bytes:
    id_name = None if rows.id_name is None else np.array([rows.id_name], object)
    of_the_file = {
        "id_name": id_name,
        "input_names": np.array(rows.input_names, object),
        "is_reordered": np.array([rows.is_reordered]),
    }
    return pack(vars(rows) | of_the_file | {"split": None})


def _cached(session: Session, record: BenchmarkRecord) -> Benchmark:
    return _benchmarks.get(record.id, lambda: _load(session, record), version=record.version_token)


def stored_phases(session: Session, benchmark_id: int) -> dict[str, StoredPhase]:
    """Load every phase with every revision, also those that the file no longer has."""
    in_benchmark = PhaseRecord.benchmark_id == benchmark_id
    history = defaultdict(list)
    revisions = select(Revision.phase_id, *_REVISION_COLUMNS).join(PhaseRecord).where(in_benchmark)
    for phase_id, *columns in session.execute(revisions.order_by(Revision.number, Revision.task)):
        history[phase_id].append(LabelRevision(*columns))
    return {
        each.name: StoredPhase(each.id, each.revealed_at, each.kept_share, tuple(history[each.id]))
        for each in session.scalars(select(PhaseRecord).where(in_benchmark))
    }


def _load(session: Session, record: BenchmarkRecord) -> Benchmark:
    spec, stored = stored_spec(record.source), stored_phases(session, record.id)
    names = {task.name: task.name for task in spec.tasks}
    phases = {phase.name: stored[phase.name].with_tasks(names) for phase in spec.phases}
    return assemble(record.id, spec, record.source, record.version_token, phases)
