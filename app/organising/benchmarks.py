"""Adding and removing benchmarks."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ..benchmarks.store import find_record
from ..db import audit
from ..db.tables import BenchmarkRecord, PhaseRecord, Submission
from ..errors import Conflict
from ..spec.benchmark import BenchmarkSpec
from ..spec.file import parse_spec
from ..vault.labels import create_secret
from .stamps import new_stamp


def add_benchmark(session: Session, source: str) -> BenchmarkSpec:
    spec = parse_spec(source)
    if session.scalar(select(BenchmarkRecord.id).where(BenchmarkRecord.slug == spec.slug)):
        raise Conflict(
            f'There is a benchmark "{spec.slug}" already. Change it with `goldboard benchmark '
            "update`, or add this one under another name with --slug."
        )
    record = BenchmarkRecord(slug=spec.slug, source=source, stamp=new_stamp())
    session.add(record)
    session.flush()
    session.add_all(PhaseRecord(benchmark_id=record.id, name=phase.name) for phase in spec.phases)
    create_secret(session, record.id)
    audit.record(session, "add benchmark", spec.slug)
    return spec


def count_entries(session: Session, slug: str) -> int:
    in_benchmark = PhaseRecord.benchmark_id == find_record(session, slug).id
    query = select(func.count()).select_from(Submission).join(PhaseRecord).where(in_benchmark)
    return session.scalars(query).one()


def remove_benchmark(session: Session, slug: str, confirmed_entries: int) -> None:
    if count_entries(session, slug) > confirmed_entries:
        raise Conflict("An entry arrived meanwhile. Run the command again.")
    audit.record(session, "remove benchmark", f"{slug}, with {confirmed_entries} entries")
    session.delete(find_record(session, slug))
