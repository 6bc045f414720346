"""What organisers give their entrants: pages, data files and announcements."""

import re

from fastapi import APIRouter, Response

from ..access import benchmark_to_see
from ..errors import NotFound, Refusal
from ..http.data_files import file_response
from ..organising.announcements import announcements_of
from ..submissions.data_files import files_to_list, require_may_download
from ..text import folded, quoted
from .page import CurrentPage
from .rendering import templates

FEED_LENGTH = 50

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

router = APIRouter(prefix="/benchmarks/{slug}")


@router.get("/pages/{name}")
def show_page(slug: str, name: str, page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmark = page.benchmark(session, slug)
    shown = next((each for each in benchmark.spec.pages if each.name == folded(name)), None)
    if shown is None:
        raise NotFound(f"{benchmark.spec.title} has no page called {quoted(name)}.")
    return page.render("page.html", benchmark=benchmark, phase=benchmark.phase(), shown=shown)


@router.get("/files")
def show_files(slug: str, page: CurrentPage) -> Response:
    obstacles = {}
    with page.database.read() as session:
        benchmark = page.benchmark(session, slug)
        files = files_to_list(session, page.caller, benchmark)
        for file in files:
            try:
                require_may_download(session, page.caller, benchmark, file)
            except Refusal as refusal:
                obstacles[file.name] = refusal.code
    return page.render(
        "files.html", benchmark=benchmark, phase=benchmark.phase(), files=files, obstacles=obstacles
    )


@router.get("/files/{name}")
def download_file(slug: str, name: str, page: CurrentPage) -> Response:
    return file_response(page.request, page.caller, slug, name)


@router.get("/announcements")
def show_announcements(slug: str, page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmark = page.benchmark(session, slug)
        found = announcements_of(session, benchmark)
    return page.render(
        "announcements.html", benchmark=benchmark, phase=benchmark.phase(), announcements=found
    )


@router.get("/announcements.atom")
def announcements_feed(slug: str, page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmark = benchmark_to_see(session, page.caller, slug)
        found = announcements_of(session, benchmark, FEED_LENGTH)
    feed = templates.get_template("announcements.xml").render(
        benchmark=benchmark, announcements=found, site_url=page.site.settings.url
    )
    return Response(_NOT_IN_XML.sub("\ufffd", feed), media_type="application/atom+xml")
