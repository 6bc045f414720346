"""The boards that a request means: one, or where tasks are ranked apart maybe one for each."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from .references import references_of
from .standings import Board
from .views import BoardView, Standings
from .visibility import Viewer


def boards_for(
    session: Session, viewer: Viewer, benchmark: Benchmark, view: BoardView
) -> list[Board]:
    if benchmark.spec.overall:
        return [Board(session, viewer, benchmark, view)]
    # The phase is named, so that one that opens meanwhile does not get some of the boards.
    sort = None if view.sort_task else view.sort
    shared = {"sort": sort, "phase": benchmark.phase(view.phase).name}
    named = view.task or view.sort_task
    boards = [
        Board(session, viewer, benchmark, view.model_copy(update=shared | {"task": task}))
        for task in ([named] if named else benchmark.contests)
    ]
    if len(boards) > 1:
        Board.load_together(boards)
    return boards


def heading_of(boards: Sequence[Board]) -> Standings:
    """All but the rows."""
    first = boards[0]
    heading = first.heading()
    if len(boards) > 1:
        heading.task = None
        heading.totals = {str(board.task): board.total for board in boards}
        heading.total = sum(heading.totals.values())
        heading.references = references_of(first.session, first.benchmark)
    return heading


def standings_of(boards: Sequence[Board]) -> Standings:
    standings = heading_of(boards)
    standings.rows = [row for board in boards for row in board.page()]
    return standings
