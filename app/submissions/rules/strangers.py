"""Strangers share one allowance of uploads, so that more accounts buy no more scores."""

import math
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Boolean, ColumnElement, bindparam, func, select
from sqlalchemy.orm import Session

from ... import notices
from ...accounts.callers import Caller
from ...accounts.sign_ups import takes_strangers
from ...benchmarks.model import Benchmark, Phase
from ...core.text import counted
from ...db.engine import settings_of
from ...db.organiser_tables import Organiser, Registration
from ...db.tables import StrangerUpload, User

WINDOW = timedelta(days=30)


class Share(NamedTuple):
    limit: int
    used: int
    next_slot_at: datetime | None = None

    @property
    def remaining(self) -> int:
        return max(0, self.limit - self.used)


def is_stranger(session: Session, benchmark_id: int) -> ColumnElement[bool]:
    """Select the users who signed up unasked, and whom this benchmark has not approved."""
    return _is_stranger(benchmark_id, takes_strangers(settings_of(session)))


def share_for(session: Session, caller: Caller, phase: Phase, at: datetime) -> Share | None:
    """Return the strangers' share of this phase, if it has one and the caller is a stranger."""
    if phase.rules.strangers_per_30_days is None:
        return None
    site = {"benchmark": phase.benchmark_id, "is_open": takes_strangers(settings_of(session))}
    is_one = session.scalar(_IF_STRANGER, {"user": caller.user_id, **site})
    return _share(session, phase, at) if is_one else None


def _is_stranger(benchmark_id: object, site_is_open: object) -> ColumnElement[bool]:
    # Where nobody noted how an account came, the site's present rules are the best evidence.
    came_unasked = func.coalesce(User.came_unasked, site_is_open)
    approved = select(Registration.user_id).filter_by(benchmark_id=benchmark_id, approved=True)
    organisers = select(Organiser.user_id).filter_by(benchmark_id=benchmark_id)
    is_known = User.id.in_(approved.correlate(None)) | User.id.in_(organisers) | User.is_admin
    return came_unasked & ~is_known


_IF_STRANGER = select(User.id).where(
    User.id == bindparam("user"),
    _is_stranger(bindparam("benchmark"), bindparam("is_open", type_=Boolean)),
)


def spend_share(
    session: Session, benchmark: Benchmark, phase: Phase, at: datetime, remaining: int
) -> None:
    """Count a stranger's upload. The organisers hear when half, and when all, is spent."""
    session.add(StrangerUpload(phase_id=phase.id, at=at))
    limit = phase.rules.strangers_per_30_days or 0
    if (used := limit - remaining + 1) in (math.ceil(limit / 2), limit):
        notices.of_strangers(session, benchmark, _in_words(phase, Share(limit, used)))


def share_warning(session: Session, phase: Phase, at: datetime) -> str | None:
    """Tell an organiser that strangers have spent half of their share, or more."""
    takes_entries = phase.spec.late_entries or not phase.is_over(at)
    share = _share(session, phase, at) if takes_entries else None
    return _in_words(phase, share) if share and 0 < share.limit <= 2 * share.used else None


def wait_for_approval(session: Session, user_id: int, benchmark_id: int) -> None:
    key = {"benchmark_id": benchmark_id, "user_id": user_id}
    found = session.get(Registration, key) or Registration(**key, answers={})
    found.was_turned_away = True
    session.add(found)


def _share(session: Session, phase: Phase, at: datetime) -> Share | None:
    if (limit := phase.rules.strangers_per_30_days) is None:
        return None
    recent = select(StrangerUpload.at).filter_by(phase_id=phase.id).order_by(StrangerUpload.at)
    times = session.scalars(recent.where(StrangerUpload.at > at - WINDOW)).all()
    frees = times[-limit:][0] + WINDOW if limit and times else None
    is_too_late = frees and phase.is_after_close(frees) and not phase.spec.late_entries
    return Share(limit, len(times), None if is_too_late else frees)


def _in_words(phase: Phase, share: Share) -> str:
    then = "Once all are spent, each" if share.remaining else "Each"
    uploads = counted(share.limit, "upload")
    return (
        f"People who signed up uninvited have spent {share.used:,} of the {uploads} "
        f'that they share in 30 days in the phase "{phase.name}". {then} needs your approval to '
        "go on."
    )
