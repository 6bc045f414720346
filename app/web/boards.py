"""The home page, a leaderboard, and a benchmark's own page."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..benchmarks.store import all_benchmarks, find_benchmark, open_rows
from ..http.lanes import in_lane
from ..http.page_cache import cache_for_visitors
from ..leaderboard.progress import progress
from ..leaderboard.references import human_baseline
from ..leaderboard.standings import Board
from ..leaderboard.views import BoardView, Row
from ..leaderboard.visibility import Viewer
from .charts import time_chart
from .page import CurrentPage

LEADERS_ON_HOME_PAGE = 5

router = APIRouter()


@router.get("/")
@in_lane("boards")
def home(page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmarks = all_benchmarks(session)
        cache_for_visitors(page.request, benchmarks)
        boards = [(each, *_leaders(session, page.viewer, each)) for each in benchmarks]
    return page.render("home.html", boards=boards)


def _leaders(
    session: Session, viewer: Viewer, benchmark: Benchmark
) -> tuple[Board | None, list[Row]]:
    """Of the current phase or, while that has none to show, of the latest one that has."""
    if benchmark.spec.closed_reason:
        return None, []
    boards = [
        Board(session, viewer, benchmark, BoardView(phase=phase.name, limit=LEADERS_ON_HOME_PAGE))
        for phase in benchmark.latest_phases()
    ]
    for board in boards:
        if not board.scores_withheld and (rows := list(board.rows(paged=True))):
            return board, rows
    return boards[0], []


@router.get("/benchmarks/{slug}")
@in_lane("boards")
def leaderboard(slug: str, view: Annotated[BoardView, Query()], page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmark = find_benchmark(session, slug)
        cache_for_visitors(page.request, [benchmark])
        board = Board(session, page.viewer, benchmark, view.model_copy(update={"as_shown": True}))
        standings, points = board.standings(), progress(board)
    human = human_baseline(standings.references)
    baseline = human and human.figure(board.task)
    return page.render(
        "board.html",
        benchmark=benchmark,
        phase=board.phase,
        view=view,
        standings=standings,
        board=board,
        baseline=baseline,
        chart=time_chart(points, baseline.value if baseline else None),
    )


@router.get("/benchmarks/{slug}/about")
def about(slug: str, page: CurrentPage, phase: str | None = None) -> Response:
    with page.database.read() as session:
        benchmark = find_benchmark(session, slug)
        cache_for_visitors(page.request, [benchmark])
        shown = benchmark.phase(phase or None)
        rows = {} if shown.state() == "upcoming" else open_rows(session, benchmark, shown)
    return page.render("about.html", benchmark=benchmark, phase=shown, rows=rows)
