"""Who sees the same page of a board, so that one rendering can serve them all."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark
from ..db.tables import Submission
from .visibility import SHOWN_IN_PART


def teams_with_more_to_see(session: Session, benchmark: Benchmark) -> frozenset[int]:
    """Return the teams that have a row which is nameless to others."""
    in_benchmark = Submission.phase_id.in_([phase.id for phase in benchmark.phases])
    query = select(Submission.team_id).where(in_benchmark, SHOWN_IN_PART)
    return frozenset(session.scalars(query.distinct()))


def stand_in(caller: Caller, name: str, benchmark_id: int, teams: frozenset[int]) -> Caller:
    """Return a caller with the same rights on this board, and with nothing else of the user's.

    A page that is rendered for it can be shared, since it cannot hold anything of one user's own.
    """
    team = caller.entered.get(benchmark_id)
    return Caller(
        user_id=0,
        name=name,
        is_admin=caller.is_admin,
        default_team_id=0,
        may_host=caller.has_role,
        organises=caller.organises & {benchmark_id},
        entered={benchmark_id: team} if team in teams else {},
        lacks_second_factor=caller.lacks_second_factor,
    )
