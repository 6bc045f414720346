"""The home page, a leaderboard, and a benchmark's own page."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ...access import benchmark_to_see, benchmarks_to_list
from ...benchmarks.store import open_rows
from ...http.concurrency import limit_concurrency
from ...http.page_cache import cache_for_visitors
from ...http.spool import attachment
from ...leaderboard.boards import boards_for
from ...leaderboard.summaries.leaders import podiums, task_leads
from ...leaderboard.views import BoardView
from ...submissions.check import sample
from ..page import CurrentPage, Page
from .board_body import board_body

_EMBED_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors *"
)

router = APIRouter()


@router.get("/")
@limit_concurrency("boards")
def home(page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmarks = benchmarks_to_list(session, page.caller)
        cache_for_visitors(page.request, benchmarks)
        found = podiums(
            session, page.viewer, [each for each in benchmarks if not each.closed_reason]
        )
    return page.render("home.html", benchmarks=benchmarks, podiums=found)


@router.get("/benchmarks/{slug}")
@limit_concurrency("boards")
def leaderboard(slug: str, view: Annotated[BoardView, Query()], visit: CurrentPage) -> Response:
    page = visit.for_audience()
    with page.read_benchmark(slug) as (session, benchmark):
        cache_for_visitors(page.request, benchmark)
        shown = view.model_copy(update={"as_shown": True})
        if benchmark.has_many_boards and not (view.task or view.sort_task):
            shown = BoardView(phase=view.phase, standings=view.standings)
        boards = boards_for(session, page.viewer, benchmark, shown)
        context = {"phase": boards[0].phase, "board": boards[0]}
        if len(boards) > 1:
            return page.render("task_leaders.html", leads=task_leads(boards), **context)
        body = board_body(page, boards[0], view)
    return page.render("board.html", body=body, **context)


@router.get("/benchmarks/{slug}/embed")
@limit_concurrency("boards")
def embedded_board(slug: str, view: Annotated[BoardView, Query()], page: CurrentPage) -> Response:
    """Show the board for other sites to frame.

    It is the one page that they may frame, so it is the same for everyone and has no form.
    """
    visitor = Page(page.request, page.site)
    with page.database.read() as session:
        benchmark = benchmark_to_see(session, None, slug)
        cache_for_visitors(page.request, benchmark)
        boards = boards_for(
            session, visitor.viewer, benchmark, view.model_copy(update={"as_shown": True})
        )
        rows = [(board, board.page()) for board in boards]
    response = visitor.render("embed.html", benchmark=benchmark, phase=boards[0].phase, boards=rows)
    response.headers["Content-Security-Policy"] = _EMBED_POLICY
    return response


@router.get("/benchmarks/{slug}/sample.zip")
@limit_concurrency("boards")
def download_sample(slug: str, page: CurrentPage, phase: str = "") -> Response:
    """Send the API's sample, for an organiser whose draft or phase no visitor may see yet."""
    content = sample(page.database, page.caller, slug, phase or None)
    return attachment(content, "application/zip", f"{slug}-sample.zip")


@router.get("/benchmarks/{slug}/about")
@limit_concurrency("boards")
def about(slug: str, page: CurrentPage, phase: str | None = None) -> Response:
    with page.read_benchmark(slug) as (session, benchmark):
        cache_for_visitors(page.request, benchmark)
        shown = benchmark.phase(phase or None)
        rows = {} if shown.state() == "upcoming" else open_rows(session, benchmark, shown)
    return page.render("about.html", phase=shown, rows=rows)
