"""A leaderboard: which entries it shows, their ranks, and one page of them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from sqlalchemy import ColumnElement, SQLColumnExpression, func, select, true
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..db.tables import Part, Score, Submission, Team
from ..db.text import printable
from ..errors import NotFound
from ..kinds.rows import Mask, Positions
from ..scoring.results import Scores
from .entries import ENTRIES_IN_MEMORY, entries_by_id
from .ranked_entries import RankedEntries, load_ranked_entries
from .ranks import Floats, Ranks, rank_ranges, ranks
from .references import references_of
from .views import MAX_PAGE_ROWS, BoardView, Entry, Row, Standings
from .visibility import LISTED, Viewer, sees_scores


class Board:
    """Ranks are given before search, sorting and paging, so none of them changes a rank."""

    def __init__(
        self, session: Session, viewer: Viewer, benchmark: Benchmark, view: BoardView
    ) -> None:
        self.session, self.viewer, self.benchmark, self.view = session, viewer, benchmark, view
        benchmark.require_not_closed()
        self.phase = benchmark.phase(view.phase)
        self.task = benchmark.task(view.task).name if view.task else None
        self.is_apart = not benchmark.spec.overall
        """If so, it has a task, and tells nothing of the others: that could name a private row."""
        self.is_final = view.standings == "final" if view.standings else self.phase.is_revealed
        if self.is_final and not self.phase.is_revealed:
            raise NotFound(f'The final standings of "{self.phase.name}" are not published yet.')
        self.scores_withheld = not sees_scores(viewer.caller, self.phase)

    @property
    def higher_is_better(self) -> bool:
        return self.benchmark.higher_is_better(self.task)

    @property
    def has_slices(self) -> bool:
        """Whether its rows come with those that the viewer may see."""
        return self.view.as_shown and bool(self.task and self.benchmark.task(self.task).tags)

    @cached_property
    def entries(self) -> RankedEntries:
        return self._load(self.task, self._deciding_part(self.task))

    @property
    def total(self) -> int:
        return len(self._found)

    def heading(self) -> Standings:
        """All but the rows."""
        return Standings(
            total=self.total,
            rows=[],
            references=references_of(self.session, self.benchmark, self.task),
            phase=self.phase.name,
            standings="final" if self.is_final else "live",
            task=self.task,
            split=self.phase.split,
            scores_withheld=self.scores_withheld,
        )

    def page(self) -> list[Row]:
        return list(map(self._with_others, self.rows(paged=True), self._positions(paged=True)))

    def scores_of(self, entry: Entry) -> Scores:
        """Those that it is ranked on here."""
        return entry.deciding if self.is_final else entry

    def count_leaders(self) -> int:
        """How many rows share the first place."""
        return int(np.count_nonzero(self._placings()[:, 0] == 1))

    def ranks_by_id(self) -> dict[str, tuple[int, int, int]]:
        """Each ranked entry's rank, and the best and worst that the intervals allow."""
        placings = self._placings()
        ranked = np.flatnonzero(placings[:, 0])
        ranks = map(tuple, placings[ranked, :3].tolist())
        return dict(zip(self.entries.ids_at(ranked), ranks, strict=True))

    def rows(self, *, paged: bool) -> Iterator[Row]:
        """A few at a time, and without each team's other entries."""
        placings, positions = self._placings(), self._positions(paged)
        for start in range(0, len(positions), ENTRIES_IN_MEMORY):
            batch = positions[start : start + ENTRIES_IN_MEMORY]
            for entry, placing in zip(self._details(batch), placings[batch].tolist(), strict=True):
                yield _row(entry, self.task, placing)

    def shows_holdout(self, *, paged: bool) -> bool:
        """Whether any of these rows has held-out scores."""
        if not self.phase.is_revealed:
            return False
        held_out = select(Score.submission_id).where(Score.part == "holdout").distinct()
        return bool(self.entries.are_among(self.session, held_out)[self._positions(paged)].any())

    def _positions(self, paged: bool) -> Positions:
        return self._found[self.view.offset :][: self.view.limit] if paged else self._found

    @cached_property
    def _found(self) -> Positions:
        return self._sorted(self._searched(self._with_extras()))

    @cached_property
    def _best_first(self) -> Positions:
        order = self.entries.best_first()
        if self.is_final and self.task and not self.is_apart:
            # The same entry on every board: a team's other final may be an anonymous one.
            overall = self._load(None, self._deciding_part(None))
            order = order[np.isin(order, overall.first_of_each_team(overall.best_first()))]
        if self._hides_private_scores(self.task):
            order = order[self._matches(order, true())]
        # A task's board has no place for an entry that left the task out.
        if self.task and not self.scores_withheld:
            return order[~np.isnan(self.entries.values[order])]
        return order

    @property
    def _one_row_per_team(self) -> bool:
        return self.is_final or self.view.entries == "best"

    @cached_property
    def _shown(self) -> Positions:
        if not self._one_row_per_team:
            return self._best_first
        return self.entries.first_of_each_team(self._best_first)

    def _placings(self) -> Ranks:
        """For each of the entries: rank, best, worst and live rank; 0 where it has none."""
        entries = self.entries
        ranked = self._shown[entries.ranked[self._shown]]
        placings = np.zeros((len(entries.ids), 4), np.intp)
        placings[ranked, 0] = ranks(entries.values[ranked])
        placings[ranked, 1], placings[ranked, 2] = rank_ranges(
            entries.lows[ranked], entries.highs[ranked]
        )
        if self._deciding_part(self.task) == "holdout":
            # Among these same entries. A team's rank on the public board would name a nameless row.
            placings[ranked, 3] = ranks(self._load(self.task, "live").values[ranked])
        return placings

    def _searched(self, shown: Positions) -> Positions:
        if not self.view.q.strip():
            return shown
        by_team = self._holds_search(Team.name) & ~Submission.anonymous
        return shown[self._matches(shown, self._holds_search(Submission.name) | by_team)]

    def _holds_search(self, name: SQLColumnExpression[str]) -> ColumnElement[bool]:
        return func.lower(name).contains(printable(self.view.q.strip()).lower(), autoescape=True)

    def _with_extras(self) -> Positions:
        """Each team's row, the baselines, and what a search names or a sort would put first."""
        if not self.view.as_shown or not self._one_row_per_team or self.is_final:
            return self._shown
        order, wanted = self._best_first, [self._shown]
        wanted.append(order[self._matches(order, Submission.is_baseline.is_(True))])
        if self.view.q.strip():
            wanted.append(order[self._matches(order, self._holds_search(Submission.name))])
        if self.view.sort:
            values = self._sort_values[order]
            by_task = order[np.argsort(-values, kind="stable")][: np.isfinite(values).sum()]
            wanted.append(self.entries.first_of_each_team(by_task[self.entries.on_time[by_task]]))
        return order[np.isin(order, np.concatenate(wanted))]

    def _matches(self, positions: Positions, condition: ColumnElement[bool]) -> Mask:
        """Which of these entries are public and meet the condition."""
        query = select(Submission.id).join(Team).where(Submission.phase_id == self.phase.id, LISTED)
        return self.entries.are_among(self.session, query.where(condition))[positions]

    def _sorted(self, shown: Positions) -> Positions:
        """Rows without a score come last either way."""
        if self.view.sort is None and not self.view.reverse:
            return shown
        values = self._sort_values[shown]
        return shown[np.argsort(values if self.view.reverse else -values, kind="stable")]

    @cached_property
    def _sort_values(self) -> Floats:
        if self.view.sort is None:
            return np.where(self.entries.on_time, self.entries.values, np.nan)
        task = self.benchmark.task(self.view.sort).name
        values = self._load(task, self._deciding_part(task)).values
        if self._hides_private_scores(task):
            values[~self._matches(np.arange(len(values)), true())] = np.nan
        return values

    def _with_others(self, row: Row, at: int) -> Row:
        if self._one_row_per_team and not self.is_final:
            team = self._best_first[self._teams_best_first == self.entries.teams[at]]
            row.is_extra = bool(team[0] != at)
            row.other_entries = 0 if row.is_extra else len(team) - 1
            if self.view.open == row.id and not row.is_extra:
                row.others = self._details(team[1 : MAX_PAGE_ROWS + 1])
        return row

    @cached_property
    def _teams_best_first(self) -> Ranks:
        return self.entries.teams[self._best_first]

    def _details(self, positions: Positions) -> list[Entry]:
        ids = self.entries.ids_at(positions)
        return entries_by_id(
            self.session,
            self.viewer,
            self.benchmark,
            ids,
            with_slices=self.has_slices,
            only_task=self.task if self.is_apart else None,
        )

    def _hides_private_scores(self, task: str | None) -> bool:
        """A private final shows only held-out scores, and a diagnostic task has none."""
        return self.is_final and self.phase.holds_out and self._deciding_part(task) == "live"

    def _deciding_part(self, task: str | None) -> Part:
        may_hold_out = task is None or self.benchmark.task(task).may_hold_out
        return "holdout" if self.is_final and self.phase.holds_out and may_hold_out else "live"

    def _load(self, task: str | None, part: Part) -> RankedEntries:
        return load_ranked_entries(
            self.session,
            self.viewer,
            self.benchmark,
            self.phase,
            task,
            final=self.is_final,
            part=part,
        )


def _row(entry: Entry, task: str | None, placing: list[int]) -> Row:
    row = Row.model_construct(**dict(entry), task=task, others=[])
    rank, best, worst, live_rank = placing
    if rank:
        row.rank, row.rank_range = rank, (best, worst)
        row.rank_change = live_rank - rank if live_rank else None
    return row
