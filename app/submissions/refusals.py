"""Counts why uploads are refused, so that organisers can mend their instructions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from ..accounts.callers import Caller
from ..core.errors import Forbidden, InvalidFiles, QuotaSpent, Refusal, StrangersShareSpent
from ..core.text import shortened
from ..db.base import now
from ..db.engine import Database
from ..db.organiser_tables import RefusedUploads
from ..db.tables import BenchmarkRecord
from ..db.text import printable
from .rules.strangers import wait_for_approval
from .upload import Upload

_MESSAGE_LENGTH = 300


@contextmanager
def counting_refusals(database: Database, caller: Caller, upload: Upload) -> Iterator[None]:
    try:
        yield
    except (InvalidFiles, Forbidden, QuotaSpent) as refusal:
        with suppress(SQLAlchemyError):  # the sender needs the refusal more than we the count
            _count(database, caller, upload.slug, refusal)
        raise


def _count(database: Database, caller: Caller, slug: str, refusal: Refusal) -> None:
    reasons = {each.code: each.message for each in reversed(refusal.problems)}
    with database.write(changes_pages=False) as session:
        benchmark_id = session.scalars(select(BenchmarkRecord.id).filter_by(slug=slug)).one()
        if isinstance(refusal, StrangersShareSpent):
            wait_for_approval(session, caller.user_id, benchmark_id)
        for code, message in (reasons or {refusal.code: str(refusal)}).items():
            key = {"benchmark_id": benchmark_id, "code": code, "user_id": caller.user_id}
            row = session.get(RefusedUploads, key) or RefusedUploads(**key, count=0)
            row.count += 1
            row.last_at, row.last_message = now(), printable(shortened(message, _MESSAGE_LENGTH))
            session.add(row)
