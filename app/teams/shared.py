"""What the acts on a team share."""

from collections.abc import Collection

from sqlalchemy.orm import Session

from .. import audit, notices
from ..access import may_see
from ..accounts.callers import Caller
from ..accounts.enrolments import benchmarks_entered
from ..accounts.teams import is_captain, members, own_team
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import all_benchmarks
from ..core.errors import Conflict, Forbidden
from ..db.tables import Team


def entered_by(session: Session, caller: Caller, team_id: int) -> list[Benchmark]:
    """Those in which the team has entries, and that the caller may know of."""
    entered = benchmarks_entered(session, team_id)
    return [
        each for each in all_benchmarks(session) if each.id in entered and may_see(caller, each)
    ]


def team_to_lead(session: Session, caller: Caller, team_id: int) -> Team:
    team = own_team(session, caller.user_id, team_id)
    if not is_captain(session, caller.user_id, team.id):
        captain = members(session, team.id)[0].name
        raise Forbidden(f'Only the captain of "{team.name}", {captain}, can do this.')
    return team


def require_size_fits(benchmark: Benchmark, phase: Phase, people: Collection[int]) -> None:
    if (limit := phase.rules.max_team_size) and len(people) > limit:
        raise Conflict(
            f"Together you would be {len(people)}, and {benchmark.spec.title} allows teams of "
            f"{limit} at most."
        )


def tell_team(session: Session, actor: Caller, team: Team, action: str, sentence: str) -> None:
    """In its history and the audit trail, and by mail to the other members."""
    audit.record(session, actor, action, sentence, team_id=team.id)
    others = [each.id for each in members(session, team.id) if each.id != actor.user_id]
    notices.of_team(session, others, team.name, sentence)
