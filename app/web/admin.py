"""The admins' page: entries that wait for review, the latest entries, and the audit trail."""

from fastapi import APIRouter, Response
from sqlalchemy import true

from .. import audit
from ..benchmarks.store import all_benchmarks
from ..db.tables import Submission
from ..leaderboard.entries import count_where, entries_where
from ..leaderboard.visibility import IN_REVIEW
from ..organising.moderation import Decision, moderate
from .page import CurrentPage, redirect
from .pager import Offset, Pager

LIST_LENGTH = 50

router = APIRouter(prefix="/admin")


@router.get("")
def show_admin(page: CurrentPage, waiting: Offset = 0, hidden: Offset = 0) -> Response:
    page.require_admin()
    lists = {
        "waiting": (IN_REVIEW & ~Submission.hidden, waiting),
        "hidden": (Submission.hidden.is_(True), hidden),
        "latest": (true(), 0),
    }
    pagers, entries = {}, {}
    with page.database.read() as session:
        benchmarks = {benchmark.slug: benchmark for benchmark in all_benchmarks(session)}
        events = audit.events(session, slice(0, LIST_LENGTH))
        for name, (condition, offset) in lists.items():
            pagers[name] = pager = Pager(name, offset, LIST_LENGTH, count_where(session, condition))
            found = entries_where(
                session, page.viewer, condition, oldest_first=name == "waiting", page=pager.rows
            )
            entries[name] = list(found)
    return page.render(
        "admin.html", benchmarks=benchmarks, events=events, entries=entries, pagers=pagers
    )


@router.post("/submissions/{id}/{decision}")
def decide(id: str, decision: Decision, page: CurrentPage) -> Response:
    admin = page.require_admin()
    with page.database.write() as session:
        moderate(session, admin, id, decision, page.typed("reason"), page.typed("stamp") or None)
    return redirect(page.link("/admin", done="saved"))
