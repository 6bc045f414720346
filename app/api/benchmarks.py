"""Benchmarks and their boards."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ..access import benchmark_to_see, benchmarks_to_list
from ..http.callers import TokenViewer
from ..http.concurrency import limit_concurrency
from ..http.page_cache import cache_for_visitors
from ..http.site import CurrentSite, Site
from ..http.spool import attachment, saved_as, streamed
from ..leaderboard.boards import boards_for, standings_of
from ..leaderboard.downloads.bibtex import benchmark_bibtex
from ..leaderboard.downloads.latex import standings_latex
from ..leaderboard.downloads.shown_json import shown_json
from ..leaderboard.downloads.spreadsheet import shown_csv, standings_csv
from ..leaderboard.standings import Board
from ..leaderboard.views import BoardView, Standings
from ..leaderboard.visibility import Viewer
from ..submissions.check import sample
from ..submissions.overview import BenchmarkOverview, overview
from .schema import download, errors

router = APIRouter(prefix="/benchmarks", tags=["Benchmarks"], responses=errors(401, 404, 422, 503))

View = Annotated[BoardView, Query()]


@router.get("")
def list_benchmarks(site: CurrentSite, viewer: TokenViewer) -> list[BenchmarkOverview]:
    """The public benchmarks, and with a token those that you organise or have entered."""
    with site.database.read() as session:
        benchmarks = benchmarks_to_list(session, viewer.caller)
        return [overview(session, viewer.caller, each, each.phase()) for each in benchmarks]


@router.get("/{slug}", responses=errors(403, 409))
def read_benchmark(
    slug: str,
    site: CurrentSite,
    viewer: TokenViewer,
    phase: str | None = None,
    team: str | None = None,
) -> BenchmarkOverview:
    """Tasks, metrics, phases and rules. With a token, the quota that your team has left."""
    with site.database.read() as session:
        benchmark = benchmark_to_see(session, viewer.caller, slug)
        return overview(session, viewer.caller, benchmark, benchmark.phase(phase or None), team)


@router.get("/{slug}/sample.zip", **download("application/zip", 403))
@limit_concurrency("boards")
def download_sample(
    slug: str, site: CurrentSite, viewer: TokenViewer, phase: str | None = None
) -> Response:
    """A valid submission with constant predictions."""
    content = sample(site.database, viewer.caller, slug, phase or None)
    return attachment(content, "application/zip", f"{slug}-sample.zip")


@router.get("/{slug}/leaderboard", response_model=Standings)
@limit_concurrency("boards")
def read_leaderboard(
    slug: str, view: View, site: CurrentSite, viewer: TokenViewer, request: Request
) -> Standings | Response:
    """Each team's best public entry, or all of them, a page at a time.

    Here and in the downloads, `fields.NAME=VALUE` keeps the rows that made this choice.
    """
    with _boards(request, site, viewer, slug, view) as boards:
        if view.as_shown:
            return streamed(shown_json(boards, _is_paged(request)), "application/json")
        return standings_of(boards)


@router.get("/{slug}/leaderboard.csv", **download("text/csv"))
@limit_concurrency("downloads")
def download_leaderboard_csv(
    slug: str, view: View, site: CurrentSite, viewer: TokenViewer, request: Request
) -> Response:
    """The board as CSV: every row, unless `limit` or `offset` is given."""
    write = shown_csv if view.as_shown else standings_csv
    with _boards(request, site, viewer, slug, view) as boards:
        return streamed(write(boards, _is_paged(request)), "text/csv", saved_as(f"{slug}.csv"))


@router.get("/{slug}/leaderboard.tex", **download("text/x-tex"))
@limit_concurrency("downloads")
def download_leaderboard_latex(
    slug: str, view: View, site: CurrentSite, viewer: TokenViewer, request: Request
) -> Response:
    """The board as LaTeX: every row, unless `limit` or `offset` is given."""
    with _boards(request, site, viewer, slug, view) as boards:
        tables = standings_latex(boards, _is_paged(request))
        return streamed(tables, "text/x-tex", saved_as(f"{slug}.tex"))


@router.get("/{slug}/citations.bib", **download("text/x-bibtex"))
def download_citations(slug: str, site: CurrentSite, viewer: TokenViewer) -> Response:
    """BibTeX for the benchmark and its datasets."""
    with site.database.read() as session:
        spec = benchmark_to_see(session, viewer.caller, slug).spec
    return attachment(benchmark_bibtex(spec), "text/x-bibtex", f"{slug}.bib")


def _is_paged(request: Request) -> bool:
    return not {"limit", "offset"}.isdisjoint(request.query_params)


@contextmanager
def _boards(
    request: Request, site: Site, viewer: Viewer, slug: str, view: BoardView
) -> Iterator[list[Board]]:
    with site.database.read() as session:
        benchmark = benchmark_to_see(session, viewer.caller, slug)
        cache_for_visitors(request, benchmark)
        yield boards_for(session, viewer, benchmark, view)
