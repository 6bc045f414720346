"""How many more submissions a team may make."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from ..access import oversees
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark, Phase
from ..db.tables import EVERY_TASK, Prediction, QuotaGrant, Submission, UsedGrant
from ..spec.benchmark import Rules

_NEVER = datetime.max.replace(tzinfo=UTC)


class Slots(BaseModel):
    remaining: int | None = Field(description="With the extra slots. Null where there is no limit.")
    extra: int = Field(default=0, description="Granted by an organiser, and used last.")
    next_slot_at: datetime | None = Field(
        default=None, description="When `remaining` next rises. Null if it will not."
    )


class Quota(Slots):
    tasks: dict[str, Slots] = Field(
        default_factory=dict,
        exclude_if=lambda tasks: not tasks,
        description="Each open task's own, only where `overall` is false. The other fields are "
        "then those of the task with the most left.",
    )

    def without_slot(self, tasks: Collection[str]) -> dict[str, Slots]:
        return {
            task: slots
            for task, slots in self.tasks.items()
            if task in tasks and slots.remaining == 0
        }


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


def quota_of(
    session: Session, caller: Caller, benchmark: Benchmark, phase: Phase, at: datetime
) -> Quota:
    if oversees(caller, benchmark.id) or not limits_of(phase.rules):
        return Quota(remaining=None)
    own = (Submission.team_id == caller.team_id) & (Submission.phase_id == phase.id)
    grants = select(QuotaGrant.task, QuotaGrant.slots).filter_by(
        team_id=caller.team_id, phase_id=phase.id
    )
    granted = Counter(dict(session.execute(grants).all()))
    if benchmark.spec.overall or not phase.revisions:
        times = select(Submission.submitted_at).where(own, Submission.spends_quota)
        spent = session.scalars(times.order_by(Submission.submitted_at)).all()
        return Quota(**dict(_slots(phase, spent, granted[EVERY_TASK], at)))
    spent_on, used = _spent_by_task(session, own)
    tasks = {
        name: _slots(phase, spent_on[name], granted[EVERY_TASK] + granted[name] - used[name], at)
        for name in (task.name for task in benchmark.open_tasks(phase))
    }
    most = min(
        tasks.values(), key=lambda each: (-(each.remaining or 0), each.next_slot_at or _NEVER)
    )
    return Quota(**dict(most), tasks=tasks)


def _spent_by_task(
    session: Session, own: ColumnElement[bool]
) -> tuple[dict[str, list[datetime]], Counter[str]]:
    """When each task's ordinary slots were spent, and how many of its extra ones."""
    on_grant = (UsedGrant.submission_id == Submission.id) & (UsedGrant.task == Prediction.task)
    query = (
        select(Prediction.task, Submission.submitted_at, UsedGrant.task)
        .join_from(Submission, Prediction)
        .outerjoin(UsedGrant, on_grant)
        .where(own, Submission.spends_quota)
        .order_by(Submission.submitted_at)
    )
    spent, used = defaultdict(list), Counter[str]()
    for task, time, extra in session.execute(query):
        if extra:
            used[task] += 1
        else:
            spent[task].append(time)
    return spent, used


def _slots(phase: Phase, spent: Sequence[datetime], extra: int, at: datetime) -> Slots:
    states = []
    for limit, window, _ in limits_of(phase.rules):
        # No upper bound: an upload that arrived after this one may have committed before it.
        counted = [time for time in spent if window is None or time > at - window]
        frees = counted[-limit:][0] + window if window and limit and counted else None
        states.append((max(0, limit - len(counted)), frees))
    left = min(each for each, _ in states)
    tightest = [frees for each, frees in states if each == left]
    next_slot = None if None in tightest else max(filter(None, tightest))
    if next_slot and phase.is_after_close(next_slot) and not phase.spec.late_entries:
        next_slot = None
    extra = max(0, extra)
    return Slots(remaining=left + extra, extra=extra, next_slot_at=next_slot)


def spend_slots(
    session: Session, submission: Submission, quota: Quota, tasks: Collection[str]
) -> None:
    """An entry counts against the limits, but for where only extra slots were left."""
    if quota.tasks:
        # A grant may serve every task, so it stays whole, and its uses are counted.
        on_grant = (task for task in tasks if _has_only_extra(quota.tasks[task]))
        session.add_all(UsedGrant(submission_id=submission.id, task=task) for task in on_grant)
    elif _has_only_extra(quota):
        key = submission.team_id, submission.phase_id, EVERY_TASK
        session.get_one(QuotaGrant, key).slots -= 1
        submission.spends_quota = False


def _has_only_extra(slots: Slots) -> bool:
    return slots.remaining == slots.extra > 0


def add_slots(session: Session, team_id: int, phase_id: int, task: str, slots: int) -> None:
    if grant := session.get(QuotaGrant, (team_id, phase_id, task)):
        grant.slots += slots
    else:
        session.add(QuotaGrant(team_id=team_id, phase_id=phase_id, task=task, slots=slots))
