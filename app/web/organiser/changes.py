"""A change's preview, its confirmation and its progress."""

from fastapi import APIRouter, Response

from ...access import benchmark_to_organise
from ...core.errors import NotFound, Problem, Refusal
from ...organising.jobs import cancel_job, confirm_job, find_job
from ..page import CurrentPage, Page
from .answers import OWN_PAGES, back_to

router = APIRouter(prefix=OWN_PAGES + "/changes/{id}")


@router.get("")
def show_change(slug: str, id: str, page: CurrentPage) -> Response:
    return _change(page, slug, id)


@router.post("/confirm")
def confirm_change(slug: str, id: str, page: CurrentPage) -> Response:
    try:
        with page.database.write(changes_pages=False) as session:
            confirm_job(session, page.user, slug, id)
    except Refusal as refusal:
        return _change(page, slug, id, refusal)
    page.site.jobs.wake()
    return back_to(slug, f"/changes/{id}")


@router.post("/cancel")
def cancel_change(slug: str, id: str, page: CurrentPage) -> Response:
    try:
        with page.database.write(changes_pages=False) as session:
            cancel_job(session, page.user, slug, id)
    except NotFound:
        pass  # a second click
    except Refusal as refusal:
        return _change(page, slug, id, refusal)
    return back_to(slug, "", "cancelled")


def _change(page: Page, slug: str, job_id: str, refusal: Refusal | None = None) -> Response:
    with page.database.read() as session:
        benchmark = benchmark_to_organise(session, page.user, slug)
        job = find_job(session, page.user, slug, job_id)
    warnings = [Problem(**each) for each in job.warnings]
    response = page.render(
        "organiser/change.html", refusal, benchmark=benchmark, job=job, warnings=warnings
    )
    if job.state in ("previewing", "running") and not refusal:
        response.headers["Refresh"] = "2" if job.done else "1"
    return response
