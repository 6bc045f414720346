"""How many more submissions a team may make."""

from datetime import datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..benchmarks.model import Phase
from ..db.tables import QuotaGrant, Submission
from ..spec.benchmark import Rules


class Quota(BaseModel):
    remaining: int | None = Field(description="With the extra slots. Null where there is no limit.")
    extra: int = Field(default=0, description="Granted by an admin, and used last.")
    next_slot_at: datetime | None = Field(
        default=None, description="When `remaining` next rises. Null if it will not."
    )


def limits_of(rules: Rules) -> list[tuple[int, timedelta | None, str]]:
    """Each limit that is set, with its rolling window and the words for that."""
    limits = (
        (rules.per_day, timedelta(days=1), "in 24 hours"),
        (rules.per_30_days, timedelta(days=30), "in 30 days"),
        (rules.total, None, "in all"),
    )
    return [(limit, window, words) for limit, window, words in limits if limit is not None]


def describe_limits(rules: Rules) -> str:
    return ", ".join(f"{limit} {words}" for limit, _, words in limits_of(rules))


def quota_of(session: Session, caller: Caller, phase: Phase, at: datetime) -> Quota:
    limits = limits_of(phase.rules)
    if caller.is_admin or not limits:
        return Quota(remaining=None)
    spent = session.scalars(
        select(Submission.submitted_at)
        .where(Submission.team_id == caller.team_id, Submission.phase_id == phase.id)
        .where(Submission.spends_quota)
        .order_by(Submission.submitted_at)
    ).all()
    states = []
    for limit, window, _ in limits:
        # No upper bound: an upload that arrived after this one may have committed before it.
        counted = [time for time in spent if window is None or time > at - window]
        frees = counted[-limit:][0] + window if window and limit and counted else None
        states.append((max(0, limit - len(counted)), frees))
    left = min(each for each, _ in states)
    tightest = [frees for each, frees in states if each == left]
    next_slot = None if None in tightest else max(filter(None, tightest))
    if next_slot and phase.is_after_close(next_slot) and not phase.spec.late_entries:
        next_slot = None
    grant = session.get(QuotaGrant, (caller.team_id, phase.id))
    extra = grant.slots if grant else 0
    return Quota(remaining=left + extra, extra=extra, next_slot_at=next_slot)


def spend_slot(session: Session, caller: Caller, phase: Phase, quota: Quota) -> bool:
    """Uses an extra slot if no other is left. Returns whether the submission counts instead."""
    if quota.extra and quota.remaining == quota.extra:
        session.get_one(QuotaGrant, (caller.team_id, phase.id)).slots -= 1
        return False
    return not caller.is_admin


def add_slots(session: Session, team_id: int, phase_id: int, slots: int) -> None:
    if grant := session.get(QuotaGrant, (team_id, phase_id)):
        grant.slots += slots
    else:
        session.add(QuotaGrant(team_id=team_id, phase_id=phase_id, slots=slots))
