"""Earlier versions of a benchmark's file, on which an editor's tab may still be based."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ...benchmarks.model import Benchmark
from ...core.errors import Conflict
from ...db.base import now
from ...db.organiser_tables import EarlierSource
from ...db.text import printable
from ...spec.file import version_of

_VERSIONS_KEPT = 50


def keep_earlier_source(session: Session, benchmark: Benchmark) -> None:
    source = benchmark.source
    key = {"benchmark_id": benchmark.id, "version": version_of(source)}
    session.merge(EarlierSource(**key, source=source, replaced_at=now()))
    session.flush()
    own = EarlierSource.benchmark_id == benchmark.id
    newest = select(EarlierSource.version).where(own).order_by(EarlierSource.replaced_at.desc())
    if oldest := session.scalars(newest.offset(_VERSIONS_KEPT)).all():
        session.execute(delete(EarlierSource).where(own, EarlierSource.version.in_(oldest)))


def source_at(session: Session, benchmark: Benchmark, version: str) -> str:
    if version == version_of(benchmark.source):
        return benchmark.source
    earlier = session.get(EarlierSource, (benchmark.id, printable(version)))
    if not earlier:
        raise Conflict(
            "The benchmark has changed too often since you opened this page. Copy what you "
            "typed, load the page again, and repeat your change."
        )
    return earlier.source
