"""Appointing a benchmark's organisers."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise, require_admin
from ...accounts.callers import Caller
from ...accounts.users import find_user
from ...benchmarks.model import Benchmark
from ...core.errors import Conflict
from ...db.organiser_tables import Organiser
from ...db.tables import User


def organisers_of(session: Session, benchmark: Benchmark) -> Sequence[User]:
    query = select(User).join(Organiser).filter_by(benchmark_id=benchmark.id)
    return session.scalars(query.order_by(User.name_key)).all()


def add_organiser(
    session: Session, actor: Caller, slug: str, name: str, external_ids: bool | None = None
) -> str:
    """Return the name as its user spells it. Only an admin decides who sees external ids."""
    benchmark, user = benchmark_to_organise(session, actor, slug), find_user(session, name)
    key = {"user_id": user.id, "benchmark_id": benchmark.id}
    if (found := session.get(Organiser, key)) is None:
        session.add(found := Organiser(**key, sees_external_ids=False))
        audit.record(session, actor, "add organiser", user.name, benchmark)
    if external_ids not in (None, found.sees_external_ids):
        require_admin(session, actor)
        found.sees_external_ids = bool(external_ids)
        action = "show external ids" if external_ids else "hide external ids"
        audit.record(session, actor, action, user.name, benchmark)
    return user.name


def chosen_for_external_ids(session: Session, benchmark: Benchmark) -> Sequence[int]:
    """List the organisers whom an admin lets see a roster's external ids, by user id."""
    chosen = select(Organiser.user_id).filter_by(benchmark_id=benchmark.id, sees_external_ids=True)
    return session.scalars(chosen).all()


def remove_organiser(session: Session, actor: Caller, slug: str, name: str) -> bool:
    """Remove the user from the organisers, and tell whether they were one."""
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
