"""The organisers' report, and the similar entries on their dashboard."""

import time

from fastapi import APIRouter, Response

from ...benchmarks.model import Benchmark, Phase
from ...http.concurrency import limit_concurrency
from ...organising.reports import editions
from ..benchmark.reports import PhaseId, file_response, phase_with_id
from ..page import CurrentPage, Page, refused_on
from .answers import OWN_PAGES, back_to

_LONGEST_WAIT, _PAUSE = 2.0, 0.05  # in seconds, for a small contest's similar entries

router = APIRouter(prefix=OWN_PAGES + "/report")


@router.get("")
@limit_concurrency("organising")
def show_report(slug: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        phase = benchmark.phase(
            page.typed("phase") or page.request.query_params.get("phase") or None
        )
        edition = editions.own_edition(session)
        own, public = (
            editions.status_of(session, benchmark, phase, x) for x in (edition, "public")
        )
        return page.render(
            "organiser/report.html",
            phase=phase,
            own=own,
            public=public,
            has_entries=editions.has_entries(session, benchmark, phase, edition),
            body=editions.body_of(session, phase, edition) if own.is_made else "",
        )


@router.post("")
@refused_on(show_report)
def make_report(slug: str, page: CurrentPage) -> Response:
    with page.database.write(changes_pages=False) as session:
        editions.ask_for_report(session, page.user, slug, page.typed("phase"))
    return _back(page, slug)


@router.post("/publish")
@refused_on(show_report)
def publish_report(slug: str, page: CurrentPage) -> Response:
    with page.database.write() as session:
        editions.publish(session, page.user, slug, page.typed("phase"))
    return _back(page, slug)


@router.post("/unpublish")
@refused_on(show_report)
def unpublish_report(slug: str, page: CurrentPage) -> Response:
    with page.database.write() as session:
        editions.unpublish(session, page.user, slug, page.typed("phase"))
    return _back(page, slug)


@router.get("/{phase_id}/{name}")
@limit_concurrency("boards")
def download_own_file(slug: str, phase_id: PhaseId, name: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        phase = phase_with_id(benchmark, phase_id)
        return file_response(session, slug, phase, editions.own_edition(session), name)


def _back(page: Page, slug: str) -> Response:
    page.site.jobs.wake()
    return back_to(slug, f"/report?phase={page.typed('phase')}")


def similar_entries(page: Page, benchmark: Benchmark) -> list[tuple[Phase, editions.Status]]:
    """Return what is known of the running phases' similar entries, and have it renewed."""

    def statuses() -> list[tuple[Phase, editions.Status]]:
        with page.database.read() as session:
            return [
                (phase, editions.status_of(session, benchmark, phase, "similar"))
                for phase in benchmark.phases
                if not (phase.is_revealed or benchmark.closed_reason)
                if editions.has_entries(session, benchmark, phase, "similar")
            ]

    found, ends_at = statuses(), time.monotonic() + _LONGEST_WAIT
    if outdated := [phase for phase, own in found if not (own.is_current or own.is_queued)]:
        with page.database.write(changes_pages=False) as session:
            for phase in outdated:
                editions.ask_for(session, phase, "similar")
        page.site.jobs.wake()
        while time.monotonic() < ends_at:
            time.sleep(_PAUSE)
            found = statuses()
            if not any(own.is_queued for _, own in found):
                break
    return found
