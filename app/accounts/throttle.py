"""Hourly limits on attempts, counted in the database so that all processes share them."""

import math
from collections.abc import Iterable, Mapping
from datetime import timedelta

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from ..core.errors import TooOften
from ..db.base import now
from ..db.engine import Database
from ..db.tables import Attempt
from .secrets import digest

WINDOW = timedelta(hours=1)
_RECENT = select(func.count(), func.min(Attempt.at)).where(
    Attempt.key == bindparam("key"), Attempt.at >= bindparam("since")
)


def count_attempt(database: Database, what: str, limits: Mapping[str, int]) -> None:
    """Count one attempt under each key, or refuse it if any key has reached its limit."""
    with database.write_throttles() as session:
        session.execute(delete(Attempt).where(Attempt.at < now() - WINDOW))
        for key, limit in limits.items():
            if seconds := _seconds_to_wait(session, key, limit):
                raise too_many(what, seconds)
            session.add(Attempt(key=digest(key), at=now()))


def count_past_attempt(database: Database, key: str) -> None:
    with database.write_throttles() as session:
        session.add(Attempt(key=digest(key), at=now()))


def seconds_to_wait(database: Database, key: str, limit: int) -> int:
    """Return the seconds until the next attempt is allowed, or 0 under the key's limit."""
    pools = database.pools  # SQLite has the attempts in a file of their own
    with Session(pools.readers if database.is_postgres else pools.throttles) as session:
        return _seconds_to_wait(session, key, limit)


def too_many(what: str, seconds: int) -> TooOften:
    return TooOften(f"Too many {what}. Try again in {math.ceil(seconds / 60)} min.", seconds)


def take_back(database: Database, keys: Iterable[str]) -> None:
    """Uncount the latest attempt under each key."""
    with database.write_throttles() as session:
        for key in keys:
            latest = select(func.max(Attempt.id)).where(Attempt.key == digest(key))
            session.execute(delete(Attempt).where(Attempt.id == latest.scalar_subquery()))


def _seconds_to_wait(session: Session, key: str, limit: int) -> int:
    attempts, oldest = session.execute(_RECENT, {"key": digest(key), "since": now() - WINDOW}).one()
    return max(1, math.ceil((oldest + WINDOW - now()).total_seconds())) if attempts >= limit else 0
