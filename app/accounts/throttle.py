"""Hourly limits on attempts, counted in the database so that all processes share them."""

import math
from collections.abc import Iterable, Mapping
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from ..db.base import now
from ..db.engine import Database
from ..db.tables import Attempt
from ..errors import TooOften
from .secrets import digest

WINDOW = timedelta(hours=1)


def count_attempt(database: Database, what: str, limits: Mapping[str, int]) -> None:
    """Counts one attempt under each key, or refuses it if any key has reached its limit."""
    with database.write(changes_pages=False) as session:
        session.execute(delete(Attempt).where(Attempt.at < now() - WINDOW))
        for key, limit in limits.items():
            earlier = select(func.count(), func.min(Attempt.at)).where(Attempt.key == digest(key))
            attempts, oldest = session.execute(earlier).one()
            if attempts >= limit:
                seconds = max(1, math.ceil((oldest + WINDOW - now()).total_seconds()))
                minutes = math.ceil(seconds / 60)
                raise TooOften(f"Too many {what}. Try again in {minutes} min.", seconds)
            session.add(Attempt(key=digest(key), at=now()))


def take_back(session: Session, keys: Iterable[str]) -> None:
    """Uncounts the latest attempt under each key."""
    for key in keys:
        latest = select(func.max(Attempt.id)).where(Attempt.key == digest(key)).scalar_subquery()
        session.execute(delete(Attempt).where(Attempt.id == latest))
