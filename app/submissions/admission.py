"""Whether a team may submit now: one check for the form and the API."""

import math
from datetime import UTC, datetime

from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..accounts.teams import members
from ..benchmarks.model import Phase
from ..errors import Forbidden, PhaseClosed, QuotaSpent
from .quota import Quota, describe_limits, quota_of


def admit(session: Session, caller: Caller, phase: Phase, at: datetime) -> Quota:
    """The team's quota, which has room. Refuses otherwise."""
    require_started(caller, phase, at)
    if not caller.is_admin:
        _require_not_over(phase, at)
        _require_team_fits(session, caller, phase)
    quota = quota_of(session, caller, phase, at)
    if quota.remaining == 0:
        spent = f"Your team has used its quota of submissions ({describe_limits(phase.rules)})."
        if quota.next_slot_at is None:
            raise QuotaSpent(f"{spent} Only an admin can grant more.", None)
        wait_seconds = max(1, math.ceil((quota.next_slot_at - at).total_seconds()))
        raise QuotaSpent(f"{spent} The next slot opens {in_utc(quota.next_slot_at)}.", wait_seconds)
    return quota


def require_started(caller: Caller | None, phase: Phase, at: datetime) -> None:
    """Until a phase opens, even its ids are for admins only."""
    if phase.spec.opens and at < phase.spec.opens and not (caller and caller.is_admin):
        raise PhaseClosed(f'The phase "{phase.name}" opens {in_utc(phase.spec.opens)}.')
    if not phase.revisions:
        raise PhaseClosed(f'The phase "{phase.name}" is not open yet: it has no labels.')


def in_utc(time: datetime) -> str:
    return f"on {time.astimezone(UTC):%Y-%m-%d at %H:%M:%S} UTC"


def _require_not_over(phase: Phase, at: datetime) -> None:
    if phase.is_over(at) and not phase.spec.late_entries:
        when = f" {in_utc(phase.spec.closes)}" if phase.spec.closes else ""
        raise PhaseClosed(f'The phase "{phase.name}" closed{when}.')


def _require_team_fits(session: Session, caller: Caller, phase: Phase) -> None:
    limit = phase.rules.max_team_size
    if limit and (size := len(members(session, caller.team_id))) > limit:
        raise Forbidden(
            f"Teams here have at most {limit} members, and yours has {size}. "
            "Ask an admin to remove a member."
        )
