"""Counts why uploads are refused, so that organisers can mend their instructions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from ..accounts.callers import Caller
from ..db.base import now
from ..db.engine import Database
from ..db.organiser_tables import RefusedUploads
from ..db.tables import BenchmarkRecord
from ..db.text import printable
from ..errors import Forbidden, InvalidFiles, QuotaSpent
from ..text import shortened
from .upload import Upload

_MESSAGE_LENGTH = 300


@contextmanager
def counting_refusals(database: Database, caller: Caller, upload: Upload) -> Iterator[None]:
    try:
        yield
    except (InvalidFiles, Forbidden, QuotaSpent) as refusal:
        reasons = {each.code: each.message for each in reversed(refusal.problems)}
        with suppress(SQLAlchemyError):  # the sender needs the refusal more than we the count
            _count(database, caller, upload.slug, reasons or {refusal.code: str(refusal)})
        raise


def _count(database: Database, caller: Caller, slug: str, reasons: dict[str, str]) -> None:
    with database.write(changes_pages=False) as session:
        benchmark_id = session.scalars(select(BenchmarkRecord.id).filter_by(slug=slug)).one()
        for code, message in reasons.items():
            key = {"benchmark_id": benchmark_id, "code": code, "user_id": caller.user_id}
            row = session.get(RefusedUploads, key) or RefusedUploads(**key, count=0)
            row.count += 1
            row.last_at, row.last_message = now(), printable(shortened(message, _MESSAGE_LENGTH))
            session.add(row)
