"""A benchmark's stamp tells work in flight that what it read is out of date."""

import secrets

from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..benchmarks.store import find_record
from ..errors import Conflict


def new_stamp() -> str:
    return secrets.token_hex(16)


def replace_stamp(session: Session, benchmark: Benchmark) -> None:
    record = find_record(session, benchmark.slug)
    if record.stamp != benchmark.stamp:
        raise Conflict("Someone else changed this benchmark meanwhile. Run the command again.")
    record.stamp = new_stamp()
