"""How many more submissions a team may make."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Integer, bindparam, func, select
from sqlalchemy.orm import Session

from ...access import oversees
from ...accounts.callers import Caller
from ...accounts.enrolments import ENTRANTS, TEAMS, carried_by, team_id_for
from ...benchmarks.model import Benchmark, Phase
from ...db.tables import EVERY_TASK, IS_SCORED, Prediction, QuotaGrant, Submission, UsedGrant
from ...spec.benchmark import Rules
from .strangers import share_for

_NEVER = datetime.max.replace(tzinfo=UTC)


def _counted(which: ColumnElement[bool]) -> ColumnElement[bool]:
    """Select the teams' entries, and those that their members carry from teams that they left."""
    people = ENTRANTS.union(select(bindparam("sender", type_=Integer)))
    spending = Submission.phase_id == bindparam("phase"), which
    # As two queries, each of which has its index.
    own = select(Submission.id).where(Submission.team_id.in_(TEAMS), *spending)
    carried = select(Submission.id).where(carried_by(people), *spending)
    return Submission.id.in_(own.correlate(None).union(carried.correlate(None)))


# `_whose` gives the parameters of these.
_SPENDS = _counted(Submission.spends_quota & (Submission.state != "failed"))
_TIMES = select(Submission.submitted_at).order_by(Submission.submitted_at)
_SPENT = _TIMES.where(_SPENDS)
_UNSCORED = _TIMES.where(_counted(~IS_SCORED & (Submission.submitted_at > bindparam("since"))))
_ON_GRANT = (UsedGrant.submission_id == Submission.id) & (UsedGrant.task == Prediction.task)
_SPENT_BY_TASK = (
    _SPENT.add_columns(Prediction.task, UsedGrant.task, Submission.team_id)
    .join_from(Submission, Prediction)
    .outerjoin(UsedGrant, _ON_GRANT)
)
_GRANTS = select(QuotaGrant.task, QuotaGrant.slots).where(
    QuotaGrant.team_id.in_(TEAMS), QuotaGrant.phase_id == bindparam("phase")
)


class Slots(BaseModel):
    remaining: int | None = Field(description="With the extra slots. Null where there is no limit.")
    extra: int = Field(default=0, description="Granted by an organiser, and used last.")
    next_slot_at: datetime | None = Field(
        default=None, description="When `remaining` next rises. Null if it will not."
    )


class Quota(Slots):
    strangers_remaining: int | None = Field(
        default=None,
        exclude_if=lambda remaining: remaining is None,
        description="What is left of the uploads that all strangers share. Only for a stranger.",
    )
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
    """Return each limit that is set, with its rolling window and the words for that."""
    limits = (
        (rules.per_day, timedelta(days=1), "in 24 hours"),
        (rules.per_30_days, timedelta(days=30), "in 30 days"),
        (rules.total, None, "in all"),
    )
    return [(limit, window, words) for limit, window, words in limits if limit is not None]


def describe_limits(rules: Rules) -> str:
    return ", ".join(f"{limit} {words}" for limit, _, words in limits_of(rules))


def quota_of(
    session: Session,
    caller: Caller,
    benchmark: Benchmark,
    phase: Phase,
    at: datetime,
    team: str | None = None,
) -> Quota:
    team_id, quota = team_id_for(session, caller, benchmark.id, team), Quota(remaining=None)
    if not oversees(caller, benchmark.id):
        quota = quota_of_team(session, benchmark, phase, team_id, at, caller.user_id)
    share = share_for(session, caller, phase, at)
    return quota.model_copy(update={"strangers_remaining": share and share.remaining})


def quota_of_team(
    session: Session,
    benchmark: Benchmark,
    phase: Phase,
    team_id: int,
    at: datetime,
    member: int | None = None,
) -> Quota:
    """Return what the team has left, with this user counted among its entrants."""
    if not limits_of(phase.rules):
        return Quota(remaining=None)
    whose = _whose([team_id], phase, member)
    granted = Counter(dict(session.execute(_GRANTS, whose).all()))
    if benchmark.spec.overall or not phase.revisions:
        spent = session.scalars(_SPENT, whose).all()
        return Quota(**dict(_slots(phase, spent, granted[EVERY_TASK], at)))
    spent_on, used = _spent_by_task(session, whose, team_id)
    tasks = {
        name: _slots(phase, spent_on[name], granted[EVERY_TASK] + granted[name] - used[name], at)
        for name in (task.name for task in benchmark.open_tasks(phase))
    }
    most = min(
        tasks.values(), key=lambda each: (-(each.remaining or 0), each.next_slot_at or _NEVER)
    )
    return Quota(**dict(most), tasks=tasks)


def spent_together(
    session: Session, benchmark: Benchmark, phase: Phase, team_ids: Collection[int]
) -> Sequence[datetime]:
    """Return when these teams spent ordinary slots.

    Where each task has its own, return the times of the task with the most.
    """
    whose = _whose(team_ids, phase)
    if benchmark.spec.overall:
        return session.scalars(_SPENT, whose).all()
    return max(_spent_by_task(session, whose)[0].values(), key=len, default=[])


def carried_into(session: Session, team_id: int, phase: Phase) -> int:
    others = select(func.count(Submission.id)).where(_SPENDS, Submission.team_id != team_id)
    return session.scalars(others, _whose([team_id], phase)).one()


def unscored_lately(
    session: Session, caller: Caller, team_id: int, phase: Phase, at: datetime
) -> Sequence[datetime]:
    """Return when the team sent the entries of the last day that have failed, or may yet."""
    whose = _whose([team_id], phase, caller.user_id)
    return session.scalars(_UNSCORED, whose | {"since": at - timedelta(days=1)}).all()


def _whose(team_ids: Collection[int], phase: Phase, sender: int | None = None) -> dict[str, object]:
    """Name the teams whose entries count, and a user who counts as one of their entrants."""
    place = {"benchmark": phase.benchmark_id, "phase": phase.id}
    return {"teams": list(team_ids), "sender": sender, **place}


def _spent_by_task(
    session: Session, whose: dict[str, object], team_id: int | None = None
) -> tuple[dict[str, list[datetime]], Counter[str]]:
    """Return when each task's ordinary slots were spent, and how many of this team's extra ones."""
    spent, used = defaultdict(list), Counter[str]()
    for time, task, extra, team in session.execute(_SPENT_BY_TASK, whose):
        if not extra:
            spent[task].append(time)
        elif team == team_id:
            used[task] += 1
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
    """Spend an extra slot where only those are left. Otherwise the entry counts against limits."""
    if quota.tasks:
        # A grant may serve every task, so it stays whole, and its uses are counted.
        on_grant = (task for task in tasks if _has_only_extra(quota.tasks[task]))
        session.add_all(UsedGrant(submission_id=submission.id, task=task) for task in on_grant)
    elif _has_only_extra(quota):
        key = submission.team_id, submission.phase_id, EVERY_TASK
        session.get_one(QuotaGrant, key).slots -= 1
        submission.spends_quota = False


def give_slot_back(session: Session, submission: Submission) -> None:
    """Return an extra slot that a failed entry took. Ordinary ones come back by themselves."""
    if not (submission.spends_quota or submission.is_exempt):
        add_slots(session, submission.team_id, submission.phase_id, EVERY_TASK, 1)
        submission.spends_quota = True


def _has_only_extra(slots: Slots) -> bool:
    return slots.remaining == slots.extra > 0


def add_slots(session: Session, team_id: int, phase_id: int, task: str, slots: int) -> None:
    if grant := session.get(QuotaGrant, (team_id, phase_id, task)):
        grant.slots += slots
    else:
        session.add(QuotaGrant(team_id=team_id, phase_id=phase_id, task=task, slots=slots))
