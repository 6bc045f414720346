"""What the acts on a team share."""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy.orm import Session

from .. import audit, notices
from ..access import may_see
from ..accounts.callers import Caller
from ..accounts.enrolments import benchmarks_entered
from ..accounts.links import live_team_link
from ..accounts.teams import is_captain, members, own_team
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import all_benchmarks
from ..core.errors import Conflict, Forbidden
from ..core.text import counted
from ..db.tables import Team
from ..submissions.rules.quota import Quota, quota_of_team


def entered_by(session: Session, caller: Caller, team_id: int) -> list[Benchmark]:
    """Return the benchmarks in which the team has entries, and that the caller may know of."""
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


def quotas_of(
    session: Session, benchmark: Benchmark, team_id: int, at: datetime, joining: int | None = None
) -> dict[str, Quota]:
    """Return the team's quota in each phase that is not over."""
    phases = (each for each in benchmark.phases if not each.is_over(at))
    return {p.name: quota_of_team(session, benchmark, p, team_id, at, joining) for p in phases}


def quota_lost(
    benchmark: Benchmark, earlier: Mapping[str, Quota], later: Mapping[str, Quota]
) -> list[str]:
    """Say what a team loses by a new entrant's earlier entries."""
    sentences = []
    for phase, old in earlier.items():
        new = later[phase]
        pairs = {f" on {task}": (old.tasks[task], slots) for task, slots in new.tasks.items()}
        lost = [
            (after.remaining or 0, before.remaining or 0, on_task)
            for on_task, (before, after) in (pairs or {"": (old, new)}).items()
            if after.remaining != before.remaining
        ]
        if lost:
            left, had, on_task = min(lost)
            where = f', phase "{phase}",' if len(benchmark.phases) > 1 else ""
            others = f", and lowers it on {counted(len(lost) - 1, 'other task')}" * (len(lost) > 1)
            sentences.append(
                f"In {benchmark.spec.title}{where} that takes the team's quota{on_task} from "
                f"{had} to {left}{others}."
            )
    return sentences


def tell_of_departure(
    session: Session, actor: Caller, team: Team, action: str, sentence: str
) -> None:
    """Tell the team that a member goes, and that its link therefore ends. Call it beforehand."""
    if live_team_link(session, team.id):
        sentence += " That ends the team's invitation link. Any member can make a new one."
    tell_team(session, actor, team, action, sentence)


def tell_team(session: Session, actor: Caller, team: Team, action: str, sentence: str) -> None:
    """Record the sentence in the team's history and the audit trail; mail the other members."""
    audit.record(session, actor, action, sentence, team_id=team.id)
    others = [each.id for each in members(session, team.id) if each.id != actor.user_id]
    notices.of_team(session, others, team.name, sentence)
