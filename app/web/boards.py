"""The home page, a leaderboard, and a benchmark's own page."""

from itertools import islice
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response
from sqlalchemy.orm import Session

from ..access import benchmark_to_see, benchmarks_to_list
from ..benchmarks.model import Benchmark
from ..benchmarks.store import open_rows
from ..http.lanes import in_lane
from ..http.page_cache import cache_for_visitors
from ..http.spool import saved_as
from ..leaderboard.boards import boards_for, standings_of
from ..leaderboard.progress import progress
from ..leaderboard.references import human_baseline
from ..leaderboard.standings import Board
from ..leaderboard.views import BoardView, Row
from ..leaderboard.visibility import Viewer
from ..submissions.check import sample
from .charts import time_chart
from .page import CurrentPage, Page

LEADERS_ON_HOME_PAGE = 5

_EMBED_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors *"
)

router = APIRouter()


class Leader(NamedTuple):
    """Of a task that is ranked alone."""

    board: Board
    row: Row | None
    total: int
    ties: int


@router.get("/")
@in_lane("boards")
def home(page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmarks = benchmarks_to_list(session, page.caller)
        cache_for_visitors(page.request, benchmarks)
        boards = [(each, *_leaders(session, page.viewer, each)) for each in benchmarks]
    return page.render("home.html", boards=boards)


def _leaders(
    session: Session, viewer: Viewer, benchmark: Benchmark
) -> tuple[Board | None, list[Row]]:
    """Of the current phase or, while that has none to show, of the latest one that has."""
    if benchmark.spec.closed_reason:
        return None, []
    first = None
    for phase in benchmark.latest_phases():
        view = BoardView(
            phase=phase.name, limit=1 if benchmark.has_many_boards else LEADERS_ON_HOME_PAGE
        )
        boards = boards_for(session, viewer, benchmark, view)
        first = first or boards[0]
        found = (
            row
            for board in boards
            if not board.scores_withheld
            for row in board.rows(paged=True)
            if row.rank or not benchmark.has_many_boards
        )
        if rows := list(islice(found, LEADERS_ON_HOME_PAGE)):
            return boards[0], rows
    return first, []


@router.get("/benchmarks/{slug}")
@in_lane("boards")
def leaderboard(slug: str, view: Annotated[BoardView, Query()], page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmark = page.benchmark(session, slug)
        cache_for_visitors(page.request, [benchmark])
        boards = boards_for(
            session, page.viewer, benchmark, view.model_copy(update={"as_shown": True})
        )
        if len(boards) > 1:
            return _overview(page, boards)
        board = boards[0]
        standings, points = standings_of(boards), progress(board)
    human = human_baseline(standings.references)
    baseline = human and human.figure(board.task)
    return page.render(
        "board.html",
        benchmark=benchmark,
        phase=board.phase,
        view=board.view.model_copy(update={"as_shown": view.as_shown}),
        standings=standings,
        board=board,
        baseline=baseline,
        chart=time_chart(points, baseline.value if baseline else None),
    )


@router.get("/benchmarks/{slug}/embed")
@in_lane("boards")
def embedded_board(slug: str, view: Annotated[BoardView, Query()], page: CurrentPage) -> Response:
    """The one page that other sites may frame, so it is the same for everyone and has no form."""
    visitor = Page(page.request, page.site)
    with page.database.read() as session:
        benchmark = benchmark_to_see(session, None, slug)
        cache_for_visitors(page.request, [benchmark])
        boards = boards_for(
            session, visitor.viewer, benchmark, view.model_copy(update={"as_shown": True})
        )
        rows = [(board, board.page()) for board in boards]
    response = visitor.render("embed.html", benchmark=benchmark, phase=boards[0].phase, boards=rows)
    response.headers["Content-Security-Policy"] = _EMBED_POLICY
    return response


@router.get("/benchmarks/{slug}/sample.zip")
@in_lane("boards")
def download_sample(slug: str, page: CurrentPage, phase: str = "") -> Response:
    """The API's, for an organiser whose draft or phase no visitor may see yet."""
    content = sample(page.database, page.caller, slug, phase or None)
    return Response(content, media_type="application/zip", headers=saved_as(f"{slug}-sample.zip"))


def _overview(page: Page, boards: list[Board]) -> Response:
    leaders = []
    for board in boards:
        view = BoardView(**board.view.model_dump(include={"phase", "standings", "task"}), limit=1)
        top = Board(board.session, board.viewer, board.benchmark, view)
        row = next(top.rows(paged=True), None)
        leaders.append(
            Leader(top, row if row and row.rank else None, top.total, top.count_leaders() - 1)
        )
    first = boards[0]
    return page.render(
        "task_leaders.html",
        benchmark=first.benchmark,
        phase=first.phase,
        board=first,
        leaders=leaders,
    )


@router.get("/benchmarks/{slug}/about")
def about(slug: str, page: CurrentPage, phase: str | None = None) -> Response:
    with page.database.read() as session:
        benchmark = page.benchmark(session, slug)
        cache_for_visitors(page.request, [benchmark])
        shown = benchmark.phase(phase or None)
        rows = {} if shown.state() == "upcoming" else open_rows(session, benchmark, shown)
    return page.render("about.html", benchmark=benchmark, phase=shown, rows=rows)
