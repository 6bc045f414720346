"""What organisers give their entrants: pages, data files and announcements."""

import re
from typing import Any

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from ...access import benchmark_to_see
from ...benchmarks.model import Benchmark
from ...core.errors import NotFound, Refusal
from ...core.text import folded, quoted
from ...http.concurrency import limit_concurrency
from ...http.data_files import file_response
from ...organising.content.announcements import announcements_of, count_announcements
from ...submissions.data_files import files_to_list, require_may_download
from ..page import CurrentPage
from ..pager import Offset, Pager
from ..rendering import templates

FEED_LENGTH = 50  # and that of a page, so that the feed's links lead to the first

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

router = APIRouter(prefix="/benchmarks/{slug}")


@router.get("/pages/{name}")
@limit_concurrency("boards")
def show_page(slug: str, name: str, page: CurrentPage) -> Response:
    with page.read_benchmark(slug) as (_, benchmark):
        shown = next((each for each in benchmark.spec.pages if each.name == folded(name)), None)
    if shown is None:
        raise NotFound(f"{benchmark.spec.title} has no page called {quoted(name)}.")
    return page.render("page.html", phase=benchmark.phase(), shown=shown)


@router.get("/files")
def show_files(slug: str, page: CurrentPage) -> Response:
    obstacles = {}
    with page.read_benchmark(slug) as (session, benchmark):
        files = files_to_list(session, page.caller, benchmark)
        for file in files:
            try:
                require_may_download(session, page.caller, benchmark, file)
            except Refusal as refusal:
                obstacles[file.name] = refusal.code
    return page.render("files.html", phase=benchmark.phase(), files=files, obstacles=obstacles)


@router.get("/files/{name}")
def download_file(slug: str, name: str, page: CurrentPage) -> Response:
    return file_response(page.request, page.caller, slug, name)


def page_of_announcements(session: Session, benchmark: Benchmark, offset: int) -> dict[str, Any]:
    """Return what a template needs to list one page of them."""
    pager = Pager("offset", offset, FEED_LENGTH, count_announcements(session, benchmark))
    found = announcements_of(session, benchmark, FEED_LENGTH, pager.rows.start)
    return {"announcements": found, "pager": pager}


@router.get("/announcements")
@limit_concurrency("boards")
def show_announcements(slug: str, page: CurrentPage, offset: Offset = 0) -> Response:
    with page.read_benchmark(slug) as (session, benchmark):
        found = page_of_announcements(session, benchmark, offset)
    return page.render("announcements.html", phase=benchmark.phase(), **found)


@router.get("/announcements.atom")
@limit_concurrency("boards")
def announcements_feed(slug: str, page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmark = benchmark_to_see(session, page.caller, slug)
        found = announcements_of(session, benchmark, FEED_LENGTH)
    feed = templates.get_template("announcements.xml").render(
        benchmark=benchmark, announcements=found, site_url=page.site.settings.url
    )
    return Response(_NOT_IN_XML.sub("\ufffd", feed), media_type="application/atom+xml")
