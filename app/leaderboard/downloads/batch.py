"""Some of a board's rows, by column. Any work for each score would take most of a CSV's time."""

from collections import defaultdict, namedtuple
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from sqlalchemy import func, literal_column, null, select

from ...core.rows import Positions
from ...db.batches import batches, is_among
from ...db.tables import OVERALL, Part, Score, Submission, Team
from ...spec.fields import values_of
from ..deadlines import is_late
from ..ranks import Floats
from ..standings import Board
from ..visibility import Visibility, is_listed, visibility_of
from .score_columns import Column

DETAILS = ("name", "team", "id", "submitted_at", "late", "parameter_count", "model_url")
MARKS = ("baseline", "anonymous", "private")

_ROWS_AT_ONCE, _RESULTS_AT_ONCE = 5000, 60_000  # a smaller batch costs Postgres nearly as much
_ENDS = "value", "low", "high"
_ENTRIES: Any = select(
    *(Submission.id, Submission.name, Team.name.label("team"), Submission.submitted_at),
    *(Submission.parameter_count, Submission.model_url, Submission.after_reveal),
    *(Submission.team_id, Submission.visibility, Submission.anonymous, Submission.hidden),
    *(Submission.withdrawn, Submission.final_of_team, Submission.state, Submission.is_baseline),
).join(Team)
# Its attributes are read several times as fast as those of SQLAlchemy's rows.
_Entry = namedtuple("_Entry", [*_ENTRIES.selected_columns.keys(), "fields"])  # type: ignore[misc]


def batches_of(board: Board, paged: bool) -> Iterator["Batch"]:
    tasks = 1 if board.is_apart else len(board.benchmark.spec.tasks)
    size = min(_ROWS_AT_ONCE, _RESULTS_AT_ONCE // tasks)
    return (Batch(board, positions) for positions in batches(board.positions(paged=paged), size))


class Batch:
    """Some of a board's rows, as columns that hold nothing that is withheld from its viewer."""

    def __init__(self, board: Board, positions: Positions) -> None:
        self._board, self._positions = board, positions
        self._ids = board.entries.ids_at(positions)
        self.ranks = board.ranks_at(positions)
        query = _ENTRIES.where(is_among(board.session, Submission.id, self._ids))
        query = query.add_columns(Submission.fields if board.benchmark.spec.fields else null())
        rows = board.session.connection().execute(query).all()
        found = {row[0]: _Entry._make(row) for row in rows}
        self._entries: list[Any] = [found[id] for id in self._ids]
        caller, phase = board.viewer.caller, board.phase
        self._sees = [visibility_of(caller, entry, phase) for entry in self._entries]

    def details(self) -> Iterator[Sequence[object]]:
        """Yield what `DETAILS` names, and then the values of the benchmark's fields."""
        fields, phase = self._board.benchmark.spec.fields, self._board.phase
        for entry, sees in zip(self._entries, self._sees, strict=True):
            if not sees.entry:
                yield None, None, None, None, False, None, None, *(None for _ in fields)
                continue
            id, name, team, submitted_at, *more = entry[:6]
            if fields:
                more += map(values_of(fields, entry.fields).get, (each.name for each in fields))
            yield name, team if sees.team else None, id, submitted_at, is_late(entry, phase), *more

    def marks(self) -> list[Sequence[bool]]:
        """Return what `MARKS` names."""
        return [
            (sees.entry and entry.is_baseline, sees.entry and entry.anonymous, not is_listed(entry))
            for entry, sees in zip(self._entries, self._sees, strict=True)
        ]

    def scores(self, columns: Sequence[Column]) -> Floats:
        """Return one row of the array for each column, with NaN where a cell is empty."""
        figures = np.full((len(columns), len(self._ids)), np.nan)
        # In this order, since a held-out score replaces the live one among those that decide.
        self._read_scores("live", columns, figures)
        self._read_scores("holdout", columns, figures)
        for sees in set(self._sees):
            withheld = [not self._shows(sees, column) for column in columns]
            figures[np.ix_(withheld, [each == sees for each in self._sees])] = np.nan
        return figures

    def _shows(self, sees: Visibility, column: Column) -> bool:
        if column.metric is None:
            return True
        task = self._board.benchmark.task(self._task_of(column))
        has_metric = sees.shows_metric(task, column.metric)
        return has_metric and (column.slice_name is None or sees.shows_slices(task))

    def _read_scores(self, part: Part, columns: Sequence[Column], figures: Floats) -> None:
        board = self._board
        # By task, and by whether they lie in its slices.
        groups: dict[tuple[str | None, bool], list[int]] = defaultdict(list)
        for at, column in enumerate(columns):
            if column.part in (part, None):
                groups[self._task_of(column), column.slice_name is not None].append(at)
        is_shown = (sees.holdout if part == "holdout" else sees.scores for sees in self._sees)
        shown = list(compress(self._ids, is_shown))
        if not groups or not shown:
            return
        every_id = board.entries.ids.take(self._positions)
        # Most tasks have the same entries in the same order.
        rows_of = cache(lambda ids: pc.index_in(pc.split_pattern([ids], " ").flatten(), every_id))
        has_scores = np.zeros(len(every_id), np.bool_)
        for task, ids, *texts in _stored(board, part, shown):
            has_scores[rows := rows_of(ids).to_numpy()] = True
            for in_slices, text in zip((False, True), texts, strict=False):
                if own := groups[task, in_slices]:
                    figures[np.ix_(own, rows)] = _numbers_at([columns[at].path for at in own], text)
        for at in groups[OVERALL, False]:
            overall = board.overall_at(self._positions[has_scores], part)
            figures[at, has_scores] = overall[_ENDS.index(columns[at].end)]

    def _task_of(self, column: Column) -> str:
        return str(self._board.task) if column.task is None else column.task


def _stored(board: Board, part: Part, ids: Sequence[str]) -> Iterable[Any]:
    """Return each task's ids, results and slices as three texts, since rows would cost more."""
    # As an expression, or SQLite would walk through the whole site's scores in their order.
    task = Score.task.concat(literal_column("''"))
    texts = [Score.result, *[func.coalesce(Score.slices, "{}")] * board.has_slices]
    query = (
        select(task, func.aggregate_strings(Score.submission_id, " "))
        .add_columns(*(func.aggregate_strings(each, "\n") for each in texts))
        .where(is_among(board.session, Score.submission_id, ids), Score.part == part)
        .where(Score.task == board.task if board.is_apart else task != OVERALL)
        .group_by(task)
    )
    return board.session.connection().execute(query)


def _numbers_at(paths: Sequence[Sequence[str]], json_lines: str) -> list[Floats]:
    """Return what each line has at each path, or NaN."""
    data = json_lines.encode()
    table = pyarrow.json.read_json(
        pa.BufferReader(data),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(data)),
        pyarrow.json.ParseOptions(pa.schema(_type_of(paths)), unexpected_field_behavior="ignore"),
    )
    return [pc.struct_field(table[first], rest).to_numpy() for first, *rest in paths]


def _type_of(paths: Sequence[Sequence[str]]) -> pa.DataType:
    below = defaultdict(list)
    for first, *rest in filter(None, paths):
        below[first].append(rest)
    fields = {key: _type_of(each) for key, each in below.items()}
    return pa.struct(fields) if fields else pa.float64()
