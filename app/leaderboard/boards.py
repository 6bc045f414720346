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
    """Return the boards' standings without their rows."""
    first, has_many = boards[0], len(boards) > 1
    task = None if has_many else first.task
    return Standings(
        total=sum(board.total for board in boards),
        rows=[],
        references=references_of(first.session, first.benchmark, task),
        phase=first.phase.name,
        standings="final" if first.is_final else "live",
        task=task,
        split=first.phase.split,
        scores_withheld=first.scores_withheld,
        totals={str(board.task): board.total for board in boards} if has_many else {},
    )


def standings_of(boards: Sequence[Board]) -> Standings:
    standings = heading_of(boards)
    standings.rows = [row for board in boards for row in board.page()]
    return standings
