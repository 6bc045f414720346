"""A board's rows as plain values. For thousands of rows, models would take most of the time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import case, func, null, select

from ...db.batches import is_among
from ...db.tables import OVERALL, Part, Score, Submission, Team
from ...kinds.contract import Task
from ...spec.fields import values_of
from ..deadlines import is_late
from ..standings import Board, RowRank
from ..visibility import Visibility, is_listed, visibility_of
from .score_columns import PlainScores

DETAILS = ("name", "team", "id", "submitted_at", "late", "parameter_count", "model_url")
MARKS = ("baseline", "anonymous", "private")

_ROWS_AT_ONCE = 500
_FIGURE = Score.value, Score.low, Score.high
_ENTRIES = select(
    *(Submission.id, Submission.name, Team.name.label("team"), Submission.submitted_at),
    *(Submission.parameter_count, Submission.model_url, Submission.after_reveal),
    *(Submission.team_id, Submission.visibility, Submission.anonymous, Submission.hidden),
    *(Submission.withdrawn, Submission.final_of_team, Submission.state, Submission.is_baseline),
).join(Team)


class Line(NamedTuple):
    """One row, with nothing that is withheld from the viewer."""

    ranks: RowRank
    details: Sequence[object]
    """Those that `DETAILS` names, and then the values of the benchmark's fields."""
    marks: Sequence[bool]
    """Those that `MARKS` names."""
    live: PlainScores
    holdout: PlainScores

    @property
    def deciding(self) -> PlainScores:
        """Return what the final standings rank it on, as `Entry.deciding` does."""
        if not self.holdout:
            return self.live
        return {task: each for task, each in self.live.items() if task != OVERALL} | self.holdout


def lines_of(board: Board, paged: bool) -> Iterator[Iterator[Line]]:
    """Yield the board's rows in batches. Each row is parsed only as it is taken."""
    for ids, ranks in board.batches(_ROWS_AT_ONCE, paged=paged):
        yield _lines(board, ids, ranks)


def _lines(board: Board, ids: Sequence[str], ranks: Sequence[RowRank]) -> Iterator[Line]:
    query = _ENTRIES.where(is_among(board.session, Submission.id, ids))
    if board.benchmark.spec.fields:
        query = query.add_columns(Submission.fields)
    entries = {row[0]: row for row in board.session.connection().execute(query).all()}
    scores = _stored_scores(board, ids)
    for id, own_ranks in zip(ids, ranks, strict=True):
        live, held = _parsed(scores.get((id, "live"))), _parsed(scores.get((id, "holdout")))
        yield _line(board, entries[id], own_ranks, live, held)


def _line(board: Board, entry: Any, ranks: RowRank, live: PlainScores, held: PlainScores) -> Line:
    sees = visibility_of(board.viewer.caller, entry, board.phase)
    id, name, team, submitted_at, *more = entry[:6]
    details: Sequence[object] = None, None, None, None, False, None, None
    if sees.entry:
        late = is_late(entry, board.phase)
        details = name, team if sees.team else None, id, submitted_at, late, *more
    if fields := board.benchmark.spec.fields:
        values = values_of(fields, entry.fields) if sees.entry else {}
        details = *details, *(values.get(field.name) for field in fields)
    marks = sees.entry and entry.is_baseline, sees.entry and entry.anonymous, not is_listed(entry)
    line = Line(ranks, details, marks, live if sees.scores else {}, held if sees.holdout else {})
    if board.has_slices or not sees.entry:
        for task, result in (*line.live.items(), *line.holdout.items()):
            if task != OVERALL:
                _keep_what_is_shown(sees, board.benchmark.task(task), result)
    return line


def _keep_what_is_shown(sees: Visibility, task: Task, result: dict[str, Any]) -> None:
    if not sees.shows_slices(task):
        result.pop("slices", None)
    for part in (result, *result.get("slices", {}).values()):
        figures = part.get("metrics", {}).items()
        part["metrics"] = {name: each for name, each in figures if sees.shows_metric(task, name)}


def _stored_scores(board: Board, ids: Sequence[str]) -> dict[tuple[str, Part], Sequence[Any]]:
    """Let the database join each entry's results, since a row costs more than its parsing."""
    slices = _json_items(Score.slices) if board.has_slices else null()
    query = (
        select(Score.submission_id, Score.part, func.aggregate_strings(Score.task, "\n"))
        .add_columns(_json_items(Score.result), slices)
        .add_columns(*(func.max(case((Score.task == OVERALL, each))) for each in _FIGURE))
        .where(is_among(board.session, Score.submission_id, ids))
        .group_by(Score.submission_id, Score.part)
    )
    if board.is_apart:
        query = query.where(Score.task == board.task)
    return {row[:2]: row[2:] for row in board.session.connection().execute(query).all()}


def _parsed(stored: Sequence[Any] | None) -> PlainScores:
    if stored is None:
        return {}
    names, results, slices, value, low, high = stored
    tasks = names.split("\n")
    scores = dict(zip(tasks, from_json(f"[{results}]", cache_strings="keys"), strict=True))
    if value is not None:
        scores[OVERALL] = {"score": {"value": value, "low": low, "high": high}}
    if slices:
        for task, own in zip(tasks, from_json(f"[{slices}]"), strict=True):
            scores[task]["slices"] = own
    return scores


def _json_items(column: Any) -> Any:
    return func.aggregate_strings(func.coalesce(column, "{}"), ",")
