"""A board as JSON, with the scores that its page shows."""

from collections.abc import Iterator, Sequence

from ...scoring.results import Scores
from ..boards import heading_of
from ..standings import Board
from ..views import Row


class ShownRow(Row):
    live: Scores | None = None
    """Where `overall` and `tasks` are the held-out scores."""


def shown_json(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    yield heading_of(boards).model_dump_json(exclude={"rows"}).removesuffix("}") + ',"rows":['
    for at, row in enumerate(row for board in boards for row in board.rows(paged=paged)):
        deciding = boards[0].scores_of(row)
        shown = ShownRow.model_construct(**dict(row))
        if deciding is not row and row.tasks:
            shown.live = Scores(overall=row.overall, tasks=row.tasks)
        shown.overall, shown.tasks = deciding.overall, deciding.tasks
        yield ("," if at else "") + shown.model_dump_json()
    yield "]}"
