"""The dashboard, and the acts on a benchmark as a whole."""

from typing import get_args

from fastapi import APIRouter, Response

from ...core.errors import Refusal
from ...http.concurrency import limit_concurrency
from ...http.downloads import Export, export_response
from ...organising.benchmark.hosting import remove_unused_benchmark
from ...organising.benchmark.saving import save
from ...organising.dashboard import dashboard
from ...organising.entries import reveal
from ...organising.entries.deletion import discard_trials, trials_of
from ...organising.jobs import open_jobs
from ...spec.benchmark import Listing
from ...spec.editing import with_value
from ..entries.lists import WAITING, entry_list, in_benchmark
from ..page import ORGANISER_PAGES, CurrentPage, redirect, refused_on
from .answers import OWN_PAGES, after_saving, back_to
from .reports import similar_entries

router = APIRouter(prefix=OWN_PAGES)


@router.get("")
@limit_concurrency("boards")
def show_dashboard(slug: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        figures, jobs = dashboard(session, benchmark), open_jobs(session, benchmark)
        waiting = entry_list(session, page, "waiting", in_benchmark(benchmark) & WAITING)
        trials = trials_of(session, page.user, slug)
    return page.render(
        "organiser/dashboard.html",
        figures=figures,
        jobs=jobs,
        similar=similar_entries(page, benchmark),
        trials=trials,
        waiting=waiting,
    )


@router.post("/listing")
@refused_on(show_dashboard)
def set_listing(slug: str, page: CurrentPage) -> Response:
    if (listing := page.typed("listing")) not in get_args(Listing):
        raise Refusal("Choose public, unlisted or draft.")
    saved = save(
        page.database, page.user, slug, lambda _, now: with_value(now.source, ["listing"], listing)
    )
    return after_saving(page, saved, "", listing)


@router.post("/discard-trials")
@limit_concurrency("organising")
@refused_on(show_dashboard)
def discard_trial_entries(slug: str, page: CurrentPage) -> Response:
    discard_trials(page.database, page.user, slug, page.typed("version") or None)
    return back_to(slug, "", "discarded")


@router.post("/delete")
@limit_concurrency("organising")
@refused_on(show_dashboard)
def delete_benchmark(slug: str, page: CurrentPage) -> Response:
    if page.typed("slug").strip().lower() != slug:
        raise Refusal(f'To delete it, type "{slug}" in the box.')
    remove_unused_benchmark(page.database, page.user, slug)
    return redirect(f"{ORGANISER_PAGES}?done=deleted")


@router.get("/reveal")
@refused_on(show_dashboard)
def show_reveal(slug: str, page: CurrentPage, phase: str = "") -> Response:
    with page.database.read() as session:
        benchmark, closed = reveal.revealable(session, page.user, slug, phase or None)
        warning = reveal.waiting_warning(session, closed)
        lines = reveal.describe_reveal(session, benchmark, closed)
    return page.render(
        "organiser/reveal.html",
        benchmark=benchmark,
        phase=closed,
        lines=lines,
        warning=warning,
    )


@router.post("/reveal")
@limit_concurrency("organising")
@refused_on(show_dashboard)
def reveal_phase(slug: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (_, benchmark):
        phase = benchmark.phase(page.typed("phase"))
    if not phase.is_revealed:  # as it is after a first click
        reveal.reveal(page.database, page.user, slug, phase.name)
    return back_to(slug, "", "revealed")


@router.get("/downloads/{name}")
@limit_concurrency("organising")
def download_export(slug: str, name: Export, page: CurrentPage, phase: str = "") -> Response:
    return export_response(page.database, page.user, slug, name, phase)
