"""A benchmark's stamp tells work in flight that what it read is out of date.

Its row is also the benchmark's lock, which is taken before the site's and never after it.
"""

import secrets

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..db.tables import BenchmarkRecord
from ..errors import Conflict


def new_stamp() -> str:
    return secrets.token_hex(16)


def replace_stamp(session: Session, benchmark: Benchmark) -> None:
    unchanged = update(BenchmarkRecord).where(BenchmarkRecord.stamp == benchmark.stamp)
    if not session.connection().execute(unchanged.values(stamp=new_stamp())).rowcount:
        raise Conflict("Someone else changed this benchmark meanwhile. Run the command again.")


def lock_benchmarks(session: Session, slug: str | None = None) -> None:
    """Before entries are deleted, whose scores a rescore or a reveal may be writing."""
    query = select(BenchmarkRecord.id).order_by(BenchmarkRecord.id).with_for_update(key_share=True)
    session.execute(query.where(BenchmarkRecord.slug == slug) if slug else query).all()
