"""A published report, and the files of any."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Response
from sqlalchemy.orm import Session

from ...access import benchmark_to_see
from ...benchmarks.model import Benchmark, Phase
from ...core.errors import NotFound
from ...http.concurrency import limit_concurrency
from ...http.page_cache import cache_for_visitors
from ...http.spool import Spool, saved_as
from ...organising.reports import editions
from ...organising.reports.editions import Edition
from ..page import CurrentPage

PhaseId = Annotated[int, Path(ge=1, lt=2**31)]

_ZIP = "report.zip"
_MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "csv": "text/csv",
    "json": "application/json",
}
_FILE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; sandbox"

router = APIRouter(prefix="/benchmarks/{slug}/report")


@router.get("")
@limit_concurrency("boards")
def show_published_report(slug: str, page: CurrentPage, phase: str = "") -> Response:
    with page.read_benchmark(slug) as (session, benchmark):
        cache_for_visitors(page.request, benchmark)
        published = editions.published_phases(session, benchmark)
        shown = benchmark.phase(phase or (published[-1].name if published else None))
        if shown not in published:
            raise NotFound(f'The organisers have not published a report of "{shown.name}".')
        is_current = editions.published_findings(session, benchmark, shown) is not None
        body = editions.body_of(session, shown, "public") if is_current else ""
    return page.render("report.html", phase=shown, published=published, body=body)


@router.get("/{phase_id}/{name}")
@limit_concurrency("boards")
def download_published_file(slug: str, phase_id: PhaseId, name: str, page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmark = benchmark_to_see(session, page.caller, slug)
        phase = phase_with_id(benchmark, phase_id)
        if editions.published_findings(session, benchmark, phase) is None:
            raise NotFound("This report is not published, or is being made anew.")
        return file_response(session, slug, phase, "public", name)


def phase_with_id(benchmark: Benchmark, phase_id: int) -> Phase:
    if phase := next((each for each in benchmark.phases if each.id == phase_id), None):
        return phase
    raise NotFound(f"{benchmark.spec.title} has no such report.")


def file_response(
    session: Session, slug: str, phase: Phase, edition: Edition, name: str
) -> Response:
    if name == _ZIP:
        (spool := Spool()).fill(partial(editions.write_zip, session, phase, edition))
        return spool.response("application/zip", saved_as(f"{slug}-{_ZIP}"))
    content = editions.file_of(session, phase, edition, name)
    media_type = _MEDIA_TYPES.get(name.rpartition(".")[2], "application/octet-stream")
    headers = saved_as(name) | {"Content-Security-Policy": _FILE_POLICY}
    return Response(content, media_type=media_type, headers=headers)
