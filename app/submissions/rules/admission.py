"""Whether a team may submit now: one check for the form and the API."""

import math
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from sqlalchemy.orm import Session

from ...access import oversees
from ...accounts.callers import Caller
from ...accounts.enrolments import entrants_of_teams, team_id_for
from ...benchmarks.model import Benchmark, Phase
from ...core.errors import Forbidden, PhaseClosed, QuotaSpent, StrangersShareSpent
from ...core.text import counted, listed
from .quota import Quota, carried_into, describe_limits, quota_of, unscored_lately
from .registration import require_entrant
from .strangers import share_for

MAX_FAILURES_A_DAY = 10


def require_eligible(
    session: Session,
    caller: Caller,
    benchmark: Benchmark,
    phase: Phase,
    at: datetime,
    team: str | None,
) -> None:
    """Refuse a sender who may not even check a file for this phase."""
    benchmark.require_not_closed()
    require_entrant(session, caller, benchmark)
    require_started(caller, phase, at)
    if (limit := phase.rules.max_team_size) and not oversees(caller, benchmark.id):
        team_id = team_id_for(session, caller, benchmark.id, team)
        size = len(entrants_of_teams(session, [team_id], benchmark.id, caller.user_id))
        if size > limit:
            raise Forbidden(
                f"Teams here have at most {limit} members, and yours has {size}. "
                "Someone must leave it, or you can enter with another team."
            )


def require_may_submit(
    session: Session,
    caller: Caller,
    benchmark: Benchmark,
    phase: Phase,
    at: datetime,
    team: str | None = None,
) -> Quota:
    """Return the team's quota if an upload would be taken now, and refuse otherwise."""
    require_eligible(session, caller, benchmark, phase, at, team)
    if phase.is_over(at) and not (phase.spec.late_entries or oversees(caller, benchmark.id)):
        when = f" {in_utc(phase.spec.closes)}" if phase.spec.closes else ""
        raise PhaseClosed(f'The phase "{phase.name}" closed{when}.')
    quota = quota_of(session, caller, benchmark, phase, at, team)
    if quota.remaining == 0:
        where = " on every task" if quota.tasks else ""
        count = carried_into(session, team_id_for(session, caller, benchmark.id, team), phase)
        entries = counted(count, "entry", "entries")
        cause = f" That counts {entries} from its members' earlier teams." if count else ""
        raise _spent(phase, where, quota.next_slot_at, at, cause)
    if quota.strangers_remaining == 0 and (share := share_for(session, caller, phase, at)):
        wait = f", or a slot opens {in_utc(share.next_slot_at)}" if share.next_slot_at else ""
        raise StrangersShareSpent(
            f"People who signed up uninvited share {counted(share.limit, 'upload')} in 30 days "
            f"here, and none is left. An organiser must approve you first{wait}."
        )
    if benchmark.spec.scorers and not oversees(caller, benchmark.id):
        _require_few_failures(session, caller, phase, at, team)
    return quota


def _require_few_failures(
    session: Session, caller: Caller, phase: Phase, at: datetime, team: str | None
) -> None:
    """Bound what a team can learn from failures, which cost it no slot."""
    team_id = team_id_for(session, caller, phase.benchmark_id, team)
    if len(times := unscored_lately(session, caller, team_id, phase, at)) >= MAX_FAILURES_A_DAY:
        again = times[-MAX_FAILURES_A_DAY] + timedelta(days=1)
        raise QuotaSpent(
            f"{MAX_FAILURES_A_DAY} of your team's uploads in 24 hours have failed or still wait "
            f"for their scores. Send the next once one is scored, or else {in_utc(again)}.",
            max(1, math.ceil((again - at).total_seconds())),
        )


def require_task_slots(quota: Quota, phase: Phase, tasks: Collection[str], at: datetime) -> None:
    """Refuse the whole upload if one of its tasks has no slot, where each has its own quota."""
    if spent := quota.without_slot(tasks):
        times = [slots.next_slot_at for slots in spent.values()]
        all_free_at = None if None in times else max(filter(None, times))
        those = "that task" if len(spent) == 1 else "those tasks"
        advice = f" Leave {those} out to send the rest now." if len(spent) < len(tasks) else ""
        raise _spent(phase, f" on {listed(spent)}", all_free_at, at, advice)


def _spent(
    phase: Phase, where: str, next_slot_at: datetime | None, at: datetime, advice: str = ""
) -> QuotaSpent:
    spent = f"Your team has used its quota of submissions{where} ({describe_limits(phase.rules)})."
    if next_slot_at is None:
        return QuotaSpent(f"{spent} Only an organiser can grant more.{advice}", None)
    wait_seconds = max(1, math.ceil((next_slot_at - at).total_seconds()))
    return QuotaSpent(f"{spent} The next slot opens {in_utc(next_slot_at)}.{advice}", wait_seconds)


def require_started(caller: Caller | None, phase: Phase, at: datetime) -> None:
    """Refuse a phase that has not started or has no labels.

    Until a phase opens, even its ids are for organisers only. While it waits for another phase's
    reveal, organisers are refused too.
    """
    if phase.waits_for or (at < phase.opens_at and not oversees(caller, phase.benchmark_id)):
        raise PhaseClosed(f'The phase "{phase.name}" opens {when_it_opens(phase)}.')
    if not phase.revisions:
        raise PhaseClosed(f'The phase "{phase.name}" is not open yet: it has no labels.')


def when_it_opens(phase: Phase) -> str:
    if phase.waits_for:
        return f'once the final standings of "{phase.waits_for}" are out'
    return in_utc(phase.opens_at)


def in_utc(time: datetime) -> str:
    return f"on {time.astimezone(UTC):%Y-%m-%d at %H:%M:%S} UTC"
