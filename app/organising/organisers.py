"""Appointing a benchmark's organisers."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from .. import audit
from ..access import benchmark_to_organise
from ..accounts.callers import Caller
from ..accounts.users import find_user
from ..benchmarks.model import Benchmark
from ..db.organiser_tables import Organiser
from ..db.tables import User
from ..errors import Conflict


def organisers_of(session: Session, benchmark: Benchmark) -> Sequence[User]:
    query = select(User).join(Organiser).filter_by(benchmark_id=benchmark.id)
    return session.scalars(query.order_by(User.name_key)).all()


def add_organiser(session: Session, actor: Caller, slug: str, name: str) -> str:
    """Returns the name as its user spells it."""
    benchmark, user = benchmark_to_organise(session, actor, slug), find_user(session, name)
    key = {"user_id": user.id, "benchmark_id": benchmark.id}
    if session.get(Organiser, key) is None:
        session.add(Organiser(**key))
        audit.record(session, actor, "add organiser", user.name, benchmark)
    return user.name


def remove_organiser(session: Session, actor: Caller, slug: str, name: str) -> bool:
    """Returns whether they were one."""
    benchmark, user = benchmark_to_organise(session, actor, slug), find_user(session, name)
    found = session.get(Organiser, {"user_id": user.id, "benchmark_id": benchmark.id})
    if found is None:
        return False
    others = [each for each in organisers_of(session, benchmark) if each.id != user.id]
    if not actor.is_admin and all(each.disabled for each in others):
        raise Conflict(f"{user.name} is the last organiser. Add another first.")
    session.delete(found)
    audit.record(session, actor, "remove organiser", user.name, benchmark)
    return True
