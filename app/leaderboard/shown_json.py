"""A board as JSON, with the scores that its page shows."""

from collections.abc import Iterator

from ..scoring.results import Scores
from .standings import Board
from .views import Row


class ShownRow(Row):
    live: Scores | None = None
    """Where `overall` and `tasks` are the held-out scores."""


def shown_json(board: Board, paged: bool) -> Iterator[str]:
    yield board.heading().model_dump_json(exclude={"rows"}).removesuffix("}") + ',"rows":['
    for at, row in enumerate(board.rows(paged=paged)):
        deciding = board.scores_of(row)
        shown = ShownRow.model_construct(**dict(row))
        if deciding is not row and row.tasks:
            shown.live = Scores(overall=row.overall, tasks=row.tasks)
        shown.overall, shown.tasks = deciding.overall, deciding.tasks
        yield ("," if at else "") + shown.model_dump_json()
    yield "]}"
