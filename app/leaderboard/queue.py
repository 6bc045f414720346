"""The entries that wait for an organiser's scorer, in the order in which teams take turns."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..db.tables import IS_WAITING, EntryState, PhaseRecord, Submission


class Waiting(NamedTuple):
    id: str
    team_id: int
    benchmark_id: int
    state: EntryState
    submitted_at: datetime


def waiting_entries(session: Session) -> list[Waiting]:
    """List the site's: each team's next entry, and then each team's second, and so on."""
    columns = Submission.id, Submission.team_id, PhaseRecord.benchmark_id, Submission.state
    query = select(*columns, Submission.submitted_at).join(PhaseRecord).where(IS_WAITING)
    order = Submission.state.desc(), Submission.queued_at, Submission.submitted_at
    earlier, rounds = Counter[int](), {}
    for entry in map(Waiting._make, session.execute(query.order_by(*order))):
        rounds[entry] = earlier[entry.team_id]
        earlier[entry.team_id] += 1
    return sorted(rounds, key=rounds.__getitem__)


def place_in_queue(session: Session, entry_id: str) -> int:
    queued = [each.id for each in waiting_entries(session) if each.state == "queued"]
    return queued.index(entry_id) + 1
