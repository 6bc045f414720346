"""Loading, fixing and putting back labels."""

from fastapi import APIRouter, Response

from ...http.concurrency import limit_concurrency
from ...http.problems import validated
from ...organising.jobs import open_jobs, start_change
from ...organising.labels.loading import LabelLoad
from ...organising.labels.uploads import (
    LabelOptions,
    PlannedLabels,
    plan_labels,
    plan_restore,
    unpacked_labels,
)
from ..page import CurrentPage, Page, refused_on
from .answers import OWN_PAGES, back_to

router = APIRouter(prefix=OWN_PAGES + "/labels")


def _labels(
    page: Page, slug: str, planned: PlannedLabels | None = None, job_id: str | None = None
) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        others = [job for job in open_jobs(session, benchmark) if job.phase and job.id != job_id]
    return page.render("organiser/labels.html", planned=planned, job_id=job_id, other_fixes=others)


@router.get("")
def show_labels(slug: str, page: CurrentPage) -> Response:
    return _labels(page, slug)


@router.post("")
@limit_concurrency("organising")
@refused_on(_labels)
def upload_labels(slug: str, page: CurrentPage) -> Response:
    """Load labels, or preview a fix. Counts and warnings are in this answer, and stored nowhere."""
    labels = unpacked_labels(page.site.settings, page.upload.files() if page.upload else [])
    planned = plan_labels(
        page.database, page.user, slug, labels, validated(LabelOptions, page.fields)
    )
    return _labels(page, slug, planned=planned, job_id=_start(page, planned.plan))


@router.post("/{phase}/{task}/{revision}")
@limit_concurrency("organising")
@refused_on(_labels)
def put_back(slug: str, phase: str, task: str, revision: int, page: CurrentPage) -> Response:
    plan = plan_restore(page.database, page.user, slug, phase, task, revision)
    if job_id := _start(page, plan):
        return back_to(slug, f"/changes/{job_id}")
    return back_to(slug, "/labels", "put_back", *(each.code for each in plan.warnings))


def _start(page: Page, plan: LabelLoad) -> str | None:
    """Return the id of the job that previews a fix. Anything else is loaded at once."""
    job_id = start_change(plan, is_confirmed=False)
    page.site.jobs.wake()
    return job_id
