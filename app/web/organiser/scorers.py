"""A benchmark's own scorers: their versions, their runs and their logs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Response

from ...http.concurrency import limit_concurrency
from ...http.spool import attachment
from ...organising.scorers.overview import scorers_in_force, text_of_run, upload_scorer
from ...organising.scorers.probes import missing_sandbox
from ..page import CurrentPage, refused_on
from .answers import OWN_PAGES, after_saving

router = APIRouter(prefix=OWN_PAGES + "/scorers")


@router.get("")
def show_scorers(slug: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        scorers, advice = scorers_in_force(session, benchmark), missing_sandbox(session)
    return page.render("organiser/scorers.html", scorers=scorers, missing_sandbox=advice)


@router.post("")
@limit_concurrency("organising")
@refused_on(show_scorers)
def send_scorer(slug: str, page: CurrentPage) -> Response:
    files = page.upload.files() if page.upload else []
    task, metrics = page.typed("task"), page.typed("metrics").replace(",", " ").split()
    saved = upload_scorer(page.database, page.site.settings, page.user, slug, task, metrics, files)
    return after_saving(page, saved, "/scorers")


@router.get("/runs/{run}/{part}")
def download_run(
    slug: str,
    run: Annotated[int, Path(ge=1, lt=2**31)],
    part: Literal["log", "details"],
    page: CurrentPage,
) -> Response:
    with page.database.read() as session:
        text = text_of_run(session, page.user, slug, run, part)
    name = f"run-{run}.log" if part == "log" else "detailed_results.html"
    return attachment(text, "application/octet-stream", name)
