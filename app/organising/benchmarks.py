"""Adding and removing benchmarks."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ..benchmarks.store import find_record
from ..db import audit
from ..db.batches import batches
from ..db.engine import Database
from ..db.tables import BenchmarkRecord, PhaseRecord, Submission
from ..errors import Conflict
from ..spec.benchmark import BenchmarkSpec
from ..spec.file import parse_spec
from ..vault.labels import create_secret
from .stamps import lock_benchmarks, new_stamp

_ENTRIES_AT_A_TIME = 200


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


def entry_ids(session: Session, slug: str) -> Sequence[str]:
    in_benchmark = PhaseRecord.benchmark_id == find_record(session, slug).id
    return session.scalars(select(Submission.id).join(PhaseRecord).where(in_benchmark)).all()


def remove_benchmark(database: Database, slug: str, confirmed_entries: int) -> None:
    """A few entries at a time, since their uploads may be gigabytes."""
    lock = partial(lock_benchmarks, slug=slug)
    with database.read() as session:
        ids = entry_ids(session, slug)
    if len(ids) > confirmed_entries:
        raise Conflict("An entry arrived meanwhile. Run the command again.")
    for batch in batches(ids[_ENTRIES_AT_A_TIME:], _ENTRIES_AT_A_TIME):
        with database.write(first=lock) as session:
            session.execute(delete(Submission).where(Submission.id.in_(batch)))
        database.give_way()
    with database.write(first=lock) as session:
        if not confirmed_entries and entry_ids(session, slug):
            raise Conflict("An entry arrived meanwhile. Run the command again.")
        audit.record(session, "remove benchmark", f"{slug}, with {confirmed_entries} entries")
        session.delete(find_record(session, slug))
