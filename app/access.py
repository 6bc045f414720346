"""Who may see a benchmark, and who may act on it. Pages, the API and the commands all ask here."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from .accounts.callers import Caller, current, require_second_factor
from .benchmarks.model import Benchmark
from .benchmarks.store import all_benchmarks, find_benchmark, no_such_benchmark
from .core.errors import Forbidden
from .db.organiser_tables import Registration


def oversees(caller: Caller | None, benchmark_id: int) -> bool:
    """Tell whether the caller oversees the benchmark, as an organiser or an admin.

    They then see its drafts, private entries and blind scores, and submit without limits.
    """
    if caller is None:
        return False
    return caller.is_admin or (benchmark_id in caller.organises and not caller.has_plain_token)


def may_see(caller: Caller | None, benchmark: Benchmark) -> bool:
    return benchmark.spec.listing != "draft" or oversees(caller, benchmark.id)


def benchmark_to_see(session: Session, caller: Caller | None, slug: str) -> Benchmark:
    benchmark = find_benchmark(session, slug)
    if may_see(caller, benchmark):
        return benchmark
    if caller and benchmark.id in caller.organises:
        raise _needs_other_token()
    raise no_such_benchmark(session, slug)


def benchmark_to_organise(session: Session, actor: Caller, slug: str) -> Benchmark:
    benchmark = benchmark_to_see(session, current(session, actor), slug)
    require_organiser(session, actor, benchmark)
    return benchmark


def require_organiser(session: Session, actor: Caller, benchmark: Benchmark) -> None:
    """Refuse an actor who is neither an organiser nor an admin as of this transaction.

    An act thus fails if its actor was removed while it ran.
    """
    require_second_factor(actor := current(session, actor))
    if not actor.is_admin and benchmark.id not in actor.organises:
        raise Forbidden(f"Only the organisers of {benchmark.spec.title} can do this.")
    if actor.has_plain_token:
        raise _needs_other_token()


def require_host(session: Session, actor: Caller) -> None:
    require_second_factor(actor := current(session, actor))
    if not (actor.is_admin or actor.may_host):
        raise Forbidden("You cannot add a benchmark yet. Ask an admin to let you host.")
    if actor.has_plain_token:
        raise _needs_other_token()


def require_admin(session: Session, actor: Caller) -> None:
    require_second_factor(actor := current(session, actor))
    if not actor.is_admin or actor.has_plain_token:
        raise Forbidden("Only an admin can do this.")


def benchmarks_to_list(session: Session, caller: Caller | None) -> list[Benchmark]:
    """Return public benchmarks, the caller's own, and unlisted ones entered or registered for."""
    benchmarks = [each for each in all_benchmarks(session) if may_see(caller, each)]
    unlisted = {
        each.id
        for each in benchmarks
        if each.spec.listing == "unlisted" and not oversees(caller, each.id)
    }
    if caller and unlisted:
        registered = select(Registration.benchmark_id).filter_by(user_id=caller.user_id)
        unlisted.difference_update(caller.entered, session.scalars(registered))
    return [each for each in benchmarks if each.id not in unlisted]


def _needs_other_token() -> Forbidden:
    return Forbidden(
        "This needs a token that was made for organising. Make one on your account page, or with "
        "`goldboard token create NAME --organiser`."
    )
