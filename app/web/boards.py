"""The home page, a leaderboard, and a benchmark's own page."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ..benchmarks.store import all_benchmarks, find_benchmark
from ..http.lanes import in_lane
from ..http.page_cache import cache_for_visitors
from ..leaderboard.progress import progress
from ..leaderboard.references import human_baseline
from ..leaderboard.standings import Board
from ..leaderboard.views import BoardView
from .charts import time_chart
from .page import CurrentPage

LEADERS_ON_HOME_PAGE = 5

router = APIRouter()


@router.get("/")
@in_lane("boards")
def home(page: CurrentPage) -> Response:
    view = BoardView(limit=LEADERS_ON_HOME_PAGE)
    with page.database.read() as session:
        benchmarks = all_benchmarks(session)
        cache_for_visitors(page.request, benchmarks)
        boards = [
            (
                each,
                None
                if each.spec.closed_reason
                else Board(session, page.viewer, each, view).standings(),
            )
            for each in benchmarks
        ]
    return page.render("home.html", boards=boards)


@router.get("/benchmarks/{slug}")
@in_lane("boards")
def leaderboard(slug: str, view: Annotated[BoardView, Query()], page: CurrentPage) -> Response:
    with page.database.read() as session:
        benchmark = find_benchmark(session, slug)
        cache_for_visitors(page.request, [benchmark])
        board = Board(session, page.viewer, benchmark, view)
        standings, points = board.standings(), progress(board)
    human = human_baseline(standings.references)
    baseline = human and human.figure(board.task)
    return page.render(
        "board.html",
        benchmark=benchmark,
        phase=board.phase,
        view=view,
        standings=standings,
        higher_is_better=board.higher_is_better,
        baseline=baseline,
        chart=time_chart(points, baseline.value if baseline else None),
    )


@router.get("/benchmarks/{slug}/about")
def about(slug: str, page: CurrentPage, phase: str | None = None) -> Response:
    with page.database.read() as session:
        benchmark = find_benchmark(session, slug)
    cache_for_visitors(page.request, [benchmark])
    return page.render("about.html", benchmark=benchmark, phase=benchmark.phase(phase or None))
