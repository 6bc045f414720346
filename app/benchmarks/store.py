"""Reads hosted benchmarks and their public rows."""

from dataclasses import fields

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..db.packing import pack, unpack
from ..db.recent import Recent
from ..db.tables import BenchmarkRecord, PhaseRecord, Revision
from ..db.text import printable
from ..errors import NotFound, Refusal, Unavailable
from ..scoring.rows import Rows
from ..scoring.spec_file import parse_spec
from .model import Benchmark, LabelRevision, Phase

_REVISION_COLUMNS = [getattr(Revision, field.name) for field in fields(LabelRevision)]
_benchmarks: Recent[Benchmark] = Recent(64)
_rows: Recent[Rows] = Recent(128)


def all_benchmarks(session: Session) -> list[Benchmark]:
    records = session.scalars(select(BenchmarkRecord).order_by(BenchmarkRecord.id)).all()
    return [_assemble(session, record) for record in records]


def find_record(session: Session, slug: str) -> BenchmarkRecord:
    slug = printable(slug)
    record = session.scalar(select(BenchmarkRecord).where(BenchmarkRecord.slug == slug))
    if record is None:
        hosted = ", ".join(session.scalars(select(BenchmarkRecord.slug))) or "none yet"
        raise NotFound(f'There is no benchmark "{slug}". This site has: {hosted}.')
    return record


def find_benchmark(session: Session, slug: str) -> Benchmark:
    return _assemble(session, find_record(session, slug))


def benchmark_of_phase(session: Session, phase_id: int) -> Benchmark:
    query = select(BenchmarkRecord).join(PhaseRecord).where(PhaseRecord.id == phase_id)
    return _assemble(session, session.scalars(query).one())


def open_rows(session: Session, benchmark: Benchmark, phase: Phase) -> dict[str, Rows]:
    tasks = benchmark.open_tasks(phase)
    return {task.name: rows_of(session, phase.revisions[task.name]) for task in tasks}


def rows_of(session: Session, revision: LabelRevision) -> Rows:
    def load() -> Rows:
        packed = session.scalars(select(Revision.packed_rows).where(Revision.id == revision.id))
        return Rows(**unpack(packed.one()), split=revision.split)

    return _rows.get(revision.id, load)


def pack_rows(rows: Rows) -> bytes:
    return pack({name: getattr(rows, name) for name in ("ids", "questions", "passages", "dropped")})


def _assemble(session: Session, record: BenchmarkRecord) -> Benchmark:
    return _benchmarks.get(record.stamp, lambda: _load(session, record))


def _load(session: Session, record: BenchmarkRecord) -> Benchmark:
    try:
        spec = parse_spec(record.source, f'The benchmark "{record.slug}"')
    except Refusal as refusal:
        # It was valid when it was added, so a metric's package has gone since.
        raise Unavailable(str(refusal)) from None
    in_benchmark = PhaseRecord.benchmark_id == record.id
    stored = {
        phase.name: phase for phase in session.scalars(select(PhaseRecord).where(in_benchmark))
    }
    history: dict[int, list[LabelRevision]] = {phase.id: [] for phase in stored.values()}
    revisions = select(Revision.phase_id, *_REVISION_COLUMNS).join(PhaseRecord).where(in_benchmark)
    for phase_id, *columns in session.execute(revisions.order_by(Revision.number, Revision.task)):
        history[phase_id].append(LabelRevision(*columns))
    phases = (
        Phase(
            id=stored[phase.name].id,
            spec=phase,
            rules=spec.rules_in(phase),
            revealed_at=stored[phase.name].revealed_at,
            history=tuple(history[stored[phase.name].id]),
            diagnostics=frozenset(task.name for task in spec.tasks if task.diagnostic),
        )
        for phase in spec.phases
    )
    return Benchmark(record.id, spec, record.source, record.stamp, tuple(phases))
