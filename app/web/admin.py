"""The admins' pages: every benchmark's entries, the audit trail, and the users."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from sqlalchemy import func, select, true

from .. import audit
from ..accounts.links import LINK_LIFETIME
from ..accounts.single_sign_on import users_with_identities
from ..accounts.users import users_matching
from ..benchmarks.store import all_benchmarks
from ..db.tables import Submission
from ..mail.outbox import backlog
from ..organising.entries.moderation import Decision, moderate
from ..organising.people import users
from .entries.lists import WAITING, entry_list, pager_for
from .page import CurrentPage, Page, redirect, refused_on

router = APIRouter(prefix="/admin")

Search = Annotated[str, Query(max_length=200)]


@router.get("")
def show_admin(page: CurrentPage) -> Response:
    page.require_admin()
    conditions = {"waiting": WAITING, "hidden": Submission.hidden.is_(True), "latest": true()}
    with page.database.read() as session:
        benchmarks = {benchmark.slug: benchmark for benchmark in all_benchmarks(session)}
        pager = pager_for(page, "events", audit.count_events(session))
        events = audit.events(session, pager.rows)
        lists = {name: entry_list(session, page, name, each) for name, each in conditions.items()}
        jobs, mail = page.site.jobs.status(session), backlog(session)
    return page.render(
        "admin.html",
        benchmarks=benchmarks,
        events=events,
        pager=pager,
        lists=lists,
        jobs=jobs,
        mail=mail,
    )


@router.post("/submissions/{id}/{decision}")
def decide(id: str, decision: Decision, page: CurrentPage) -> Response:
    admin = page.require_admin()
    with page.database.write() as session:
        moderate(session, admin, id, decision, page.typed("reason"), page.typed("stamp") or None)
    return redirect(page.link("/admin", done="saved"))


def _users_page(
    page: Page, q: str, link: str | None = None, mailed_to: str | None = None
) -> Response:
    page.require_admin()
    matching = users_matching(q)
    with page.database.read() as session:
        total = session.scalars(select(func.count()).select_from(matching.subquery())).one()
        pager = pager_for(page, "offset", total)
        users = session.execute(matching.slice(pager.rows.start, pager.rows.stop)).all()
        linked = users_with_identities(session, [user.id for user, _ in users])
    return page.render(
        "admin_users.html",
        users=users,
        linked=linked,
        search=q,
        pager=pager,
        link=link and page.site.settings.url + link,
        mailed_to=mailed_to,
        link_days=LINK_LIFETIME.days,
    )


@router.get("/users")
def show_users(page: CurrentPage, q: Search = "") -> Response:
    return _users_page(page, q)


@router.post("/users/{action}")
@refused_on(_users_page)
def act_on_user(
    action: Literal["block", "unblock", "let-host", "stop-hosting", "reset", "unlink", "invite"],
    page: CurrentPage,
    q: Search = "",
) -> Response:
    admin, name, link, mailed_to = page.require_admin(), page.typed("name"), None, None
    with page.database.write(changes_pages=False) as session:
        match action:
            case "block" | "unblock":
                users.set_disabled(session, admin, name, action == "block")
            case "let-host" | "stop-hosting":
                users.set_may_host(session, admin, name, action == "let-host")
            case "reset":
                link, mailed_to = users.reset_password(session, admin, name)
            case "unlink":
                users.unlink_sign_on(session, admin, name)
            case "invite":
                (link,) = users.invite(session, admin, 1)
    if link:
        return _users_page(page, q, link, mailed_to)
    return redirect(page.link("/admin/users", done="saved"))
