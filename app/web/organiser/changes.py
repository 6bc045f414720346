"""A change's preview, its confirmation and its progress."""

from contextlib import suppress

from fastapi import APIRouter, Response

from ...core.errors import NotFound, Problem
from ...organising.jobs import cancel_job, confirm_job, find_job
from ..page import CurrentPage, refused_on
from .answers import OWN_PAGES, back_to

router = APIRouter(prefix=OWN_PAGES + "/changes/{id}")


@router.get("")
def show_change(slug: str, id: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (session, _):
        job = find_job(session, page.user, slug, id)
    warnings = [Problem(**each) for each in job.warnings]
    response = page.render("organiser/change.html", job=job, warnings=warnings)
    if job.state in ("previewing", "running") and not page.refusal:
        response.headers["Refresh"] = "2" if job.done else "1"
    return response


@router.post("/confirm")
@refused_on(show_change)
def confirm_change(slug: str, id: str, page: CurrentPage) -> Response:
    with page.database.write(changes_pages=False) as session:
        confirm_job(session, page.user, slug, id)
    page.site.jobs.wake()
    return back_to(slug, f"/changes/{id}")


@router.post("/cancel")
@refused_on(show_change)
def cancel_change(slug: str, id: str, page: CurrentPage) -> Response:
    with suppress(NotFound), page.database.write(changes_pages=False) as session:  # a second click
        cancel_job(session, page.user, slug, id)
    return back_to(slug, "", "cancelled")
