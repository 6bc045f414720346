"""The admins' page: entries that wait for review, the latest entries, and the audit trail."""

from fastapi import APIRouter, Response
from sqlalchemy import select

from ..benchmarks.store import all_benchmarks
from ..db import audit
from ..db.tables import Submission
from ..leaderboard.entries import entries_where
from ..organising.moderation import Decision, moderate
from .page import CurrentPage, redirect

LIST_LENGTH = 50

router = APIRouter(prefix="/admin")


@router.get("")
def show_admin(page: CurrentPage) -> Response:
    page.require_admin()
    ids = select(Submission.id).order_by(Submission.submitted_at.desc())
    lists = {
        "waiting": ids.where(Submission.visibility == "pending", ~Submission.hidden),
        "hidden": ids.where(Submission.hidden),
        "latest": ids.limit(LIST_LENGTH),
    }
    with page.database.read() as session:
        specs = {benchmark.slug: benchmark.spec for benchmark in all_benchmarks(session)}
        events = audit.recent(session, LIST_LENGTH)
        entries = {
            name: entries_where(session, page.viewer, Submission.id.in_(query))
            for name, query in lists.items()
        }
    return page.render("admin.html", specs=specs, events=events, entries=entries)


@router.post("/submissions/{id}/{decision}")
def decide(id: str, decision: Decision, page: CurrentPage) -> Response:
    admin = page.require_admin()
    with page.database.write() as session:
        moderate(session, id, decision, admin.name, page.typed("stamp") or None)
    return redirect("/admin?done=saved")
