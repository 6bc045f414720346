"""The first rows of many boards, in a number of queries that does not grow with the boards."""

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from ...benchmarks.model import Benchmark, Phase
from ...db.page_versions import versions_of
from ...db.recent import Recent
from ...db.tables import PublicationState, Submission, Team
from ...scoring.results import Figure
from ..rankings import Ranking, boards_with_rows
from ..standings import Board, Place
from ..views import BoardView
from ..visibility import Viewer, sees_scores, visibility_of

LEADERS_OF_A_BENCHMARK = 5

_Top = tuple[Phase, list[Place]]
"""The phase that is shown, and the first places of its boards."""


class Leader(NamedTuple):
    """A row as the viewer may see it. A private final has no id, name or team."""

    task: str | None
    rank: int | None
    figure: Figure | None
    id: str | None = None
    name: str | None = None
    team: str | None = None
    visibility: PublicationState = "private"
    anonymous: bool = False
    baseline: bool = False


class Podium(NamedTuple):
    """A benchmark's best entries or, where it has many boards, its first tasks' leaders."""

    phase: Phase
    scores_withheld: bool
    leaders: list[Leader]


class TaskLead(NamedTuple):
    task: str | None
    leader: Leader | None
    total: int
    ties: int


_kept: Recent[_Top] = Recent(4096)


def task_leads(boards: Sequence[Board]) -> list[TaskLead]:
    """Return who leads each of these boards, which are of one phase."""
    first = boards[0]
    places = [each for board in boards for each in board.top(1) if each.rank]
    [leaders] = _leaders(first.session, first.viewer, [(first.phase, places)])
    by_task = {each.task: each for each in leaders}
    return [
        TaskLead(board.task, by_task.get(board.task), board.total, board.count_leaders() - 1)
        for board in boards
    ]


def podiums(session: Session, viewer: Viewer, benchmarks: Sequence[Benchmark]) -> dict[int, Podium]:
    """Return each benchmark's podium, from the latest phase that has rows to show."""
    phases = {each.id: each.latest_phases() for each in benchmarks}
    versions = versions_of(session, phases)

    def key(id: int) -> Hashable:
        return tuple((each.id, sees_scores(viewer.caller, each)) for each in phases[id])

    found = {id: kept for id in phases if (kept := _kept.find(key(id), versions[id]))}
    missing = [(each, phases[each.id]) for each in benchmarks if each.id not in found]
    for id, top in _top_places(session, viewer, missing).items():
        found[id] = _kept.keep(key(id), top, versions[id])
    shown = [found[each.id] for each in benchmarks]
    return {
        phase.benchmark_id: Podium(phase, not sees_scores(viewer.caller, phase), leaders)
        for (phase, _), leaders in zip(shown, _leaders(session, viewer, shown), strict=True)
    }


def _top_places(
    session: Session, viewer: Viewer, benchmarks: Sequence[tuple[Benchmark, list[Phase]]]
) -> dict[int, _Top]:
    """Return a phase and its top places for each benchmark. No empty board is built."""
    rankings = (
        Ranking.deciding(viewer, each, phase, each.contests[0] or None, final=phase.is_revealed)
        for each, phases in benchmarks
        for phase in phases
    )
    with_rows = boards_with_rows(session, (each for each in rankings if each.with_scores))
    boards, top = [], dict[int, _Top]()
    for benchmark, phases in benchmarks:
        views = (
            _views(benchmark, each, with_rows[each.id]) for each in phases if with_rows[each.id]
        )
        own = [Board(session, viewer, benchmark, view) for view in next(filter(None, views), [])]
        top[benchmark.id] = own[0].phase if own else phases[0], []
        boards += own
    Board.load_together(boards)
    for board in boards:
        places = board.top(1 if board.benchmark.has_many_boards else LEADERS_OF_A_BENCHMARK)
        top[board.benchmark.id][1].extend(places)
    return top


def _views(benchmark: Benchmark, phase: Phase, on_time: dict[str | None, bool]) -> list[BoardView]:
    """Choose the boards to show. Of many, only those count that have a leader."""
    is_shown = on_time.get if benchmark.has_many_boards else on_time.__contains__
    tasks = filter(is_shown, (contest or None for contest in benchmark.contests))
    return [
        BoardView(phase=phase.name, task=each) for each in islice(tasks, LEADERS_OF_A_BENCHMARK)
    ]


def _leaders(session: Session, viewer: Viewer, groups: Sequence[_Top]) -> list[list[Leader]]:
    ids = {place.entry_id for _, places in groups for place in places}
    query = select(Submission, Team.name).join(Team).where(Submission.id.in_(ids))
    entries = {entry.id: (entry, team) for entry, team in session.execute(query)}

    def leader(phase: Phase, place: Place) -> Leader:
        entry, team = entries[place.entry_id]
        sees = visibility_of(viewer.caller, entry, phase)
        if not sees.entry:
            return Leader(place.task, place.rank, place.figure)
        names = entry.id, entry.name, team if sees.team else None
        marks = entry.visibility, entry.anonymous, entry.is_baseline
        return Leader(place.task, place.rank, place.figure, *names, *marks)

    return [[leader(phase, each) for each in places] for phase, places in groups]
