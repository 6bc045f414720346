"""A leaderboard: which entries it shows, their ranks, and one page of them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..core.errors import NotFound
from ..core.rows import Mask, Positions
from ..db.batches import batches
from ..db.search import holds_text
from ..db.tables import Part, Score, Submission, Team
from ..scoring.results import Figure, Scores
from ..spec.fields import FieldSpec
from .entries import ENTRIES_IN_MEMORY, entries_by_id
from .field_columns import FieldColumn, choice_asked, field_by_key, load_column
from .ranked_entries import RankedEntries, load_ranked_entries
from .rankings import Ranking
from .ranks import Floats, Ranks, rank_ranges, ranks
from .views import MAX_PAGE_ROWS, BoardView, Entry, Row
from .visibility import LISTED, Viewer, sees_scores


class Place(NamedTuple):
    """A row's standing. Its entry may be one whose id the viewer must not learn."""

    entry_id: str
    task: str | None
    rank: int | None
    figure: Figure | None


class RowRank(NamedTuple):
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    rank_change: int | None = None


class Board:
    """A leaderboard as one viewer sees it.

    Ranks are given before search, filters, sorting and paging, so none changes a rank.
    """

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
        self.ranking = self._ranking_by(self.task)
        self._loaded: dict[Hashable, RankedEntries] = {}

    @property
    def higher_is_better(self) -> bool:
        return self.benchmark.higher_is_better(self.task)

    @property
    def has_intervals(self) -> bool:
        return self.benchmark.has_intervals(self.task)

    @property
    def scored_on(self) -> Part | None:
        """Return the part whose scores rank this board, or None where it holds no rows out."""
        may_hold_out = self.task is None or self.benchmark.task(self.task).may_hold_out
        return self.ranking.part if self.phase.holds_out and may_hold_out else None

    @property
    def has_slices(self) -> bool:
        """Tell whether this board's rows come with the slices that the viewer may see."""
        return self.view.as_shown and bool(self.task and self.benchmark.task(self.task).tags)

    @cached_property
    def entries(self) -> RankedEntries:
        return self._load(self.ranking)

    @property
    def total(self) -> int:
        return len(self._found)

    def page(self) -> list[Row]:
        return list(map(self._with_others, self.rows(paged=True), self.positions(paged=True)))

    def scores_of(self, entry: Entry) -> Scores:
        """Return the scores that rank this entry on this board."""
        return entry.deciding if self.is_final else entry

    def count_leaders(self) -> int:
        """Count the rows that share the first place."""
        return int(np.count_nonzero(self._placings[:, 0] == 1))

    def top(self, count: int) -> list[Place]:
        """Return the first rows' standings, for which no entry need be read."""
        entries, first = self.entries, self._shown[:count]
        figures = entries.figures_at(first, self.higher_is_better)
        plain = np.where(np.isnan(figures), np.array(None), figures).T
        rows = zip(entries.ids_at(first), self._placings[first, 0].tolist(), plain, strict=True)
        places = []
        for id, rank, (value, low, high) in rows:
            figure = None if value is None else Figure(value=value, low=low, high=high)
            places.append(Place(id, self.task, rank or None, figure))
        return places

    def ranks_by_id(self) -> dict[str, tuple[int, int, int]]:
        """Return each ranked entry's rank, and the best and worst that the intervals allow."""
        placings = self._placings
        ranked = np.flatnonzero(placings[:, 0])
        ranks = map(tuple, placings[ranked, :3].tolist())
        return dict(zip(self.entries.ids_at(ranked), ranks, strict=True))

    def rows(self, *, paged: bool) -> Iterator[Row]:
        """Yield the rows, loaded a few at a time and without each team's other entries."""
        for batch in batches(self.positions(paged=paged), ENTRIES_IN_MEMORY):
            entries = self._details(self.entries.ids_at(batch))
            for entry, placing in zip(entries, self.ranks_at(batch), strict=True):
                yield Row.model_construct(
                    **dict(entry), **placing._asdict(), task=self.task, others=[]
                )

    def positions(self, *, paged: bool) -> Positions:
        """Return the rows' places in `entries`, some of whose ids the viewer must not learn."""
        return self._found[self.view.offset :][: self.view.limit] if paged else self._found

    def ranks_at(self, positions: Positions) -> list[RowRank]:
        return list(map(_row_rank, self._placings[positions].tolist()))

    def overall_at(self, positions: Positions, part: Part) -> Floats:
        """Return these entries' overall figures, also those that the viewer must not see."""
        entries = self._load(replace(self.ranking, task=None, part=part))
        return entries.figures_at(positions, self.benchmark.higher_is_better(None))

    def shows_holdout(self, *, paged: bool) -> bool:
        """Tell whether any of these rows has held-out scores."""
        if not self.phase.is_revealed:
            return False
        held_out = select(Score.submission_id).where(Score.part == "holdout").distinct()
        return bool(
            self.entries.are_among(self.session, held_out)[self.positions(paged=paged)].any()
        )

    def column(self, field: FieldSpec) -> FieldColumn:
        return load_column(self.session, self.ranking, self.entries, field)

    def contenders(self) -> Positions:
        """Return the entries that the filters keep and a plot may weigh up, the best first."""
        order = self._filtered(self._shown if self.is_final else self._best_first)
        return order[self.entries.ranked[order]]

    @cached_property
    def _found(self) -> Positions:
        return self._sorted(self._searched(self._filtered(self._with_extras())))

    @cached_property
    def _best_first(self) -> Positions:
        order = self.entries.best_first()
        if self.is_final and self.task and not self.is_apart:
            # The same entry on every board: a team's other final may be an anonymous one.
            overall = self._load(self._ranking_by(None))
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

    @cached_property
    def _placings(self) -> Ranks:
        """Return each entry's rank, best, worst and live rank, with 0 where it has none."""
        entries = self.entries
        ranked = self._shown[entries.ranked[self._shown]]
        placings = np.zeros((len(entries.ids), 4), np.intp)
        placings[ranked, 0] = ranks(entries.values[ranked])
        if self.has_intervals:
            ends = entries.lows[ranked], entries.highs[ranked]
            placings[ranked, 1], placings[ranked, 2] = rank_ranges(*ends)
        if self.ranking.part == "holdout":
            # Among these same entries. A team's rank on the public board would name a nameless row.
            placings[ranked, 3] = ranks(
                self._load(replace(self.ranking, part="live")).values[ranked]
            )
        return placings

    def _filtered(self, shown: Positions) -> Positions:
        for key, text in self.view.filters.items():
            field = field_by_key(self.benchmark.spec.fields, key)
            choice = choice_asked(field, text)
            shown = shown[self.column(field).has(choice)[shown]]
        return shown

    def _searched(self, shown: Positions) -> Positions:
        if not (text := self.view.q.strip()):
            return shown
        by_team = holds_text(Team.name, text) & ~Submission.anonymous
        return shown[self._matches(shown, holds_text(Submission.name, text) | by_team)]

    def _with_extras(self) -> Positions:
        """Return each team's row, and what a search names or a view would put first."""
        if not self.view.as_shown or not self._one_row_per_team or self.is_final:
            return self._shown
        order = self._filtered(self._best_first)
        wanted = [self.entries.first_of_each_team(order)]
        if text := self.view.q.strip():
            wanted.append(order[self._matches(order, holds_text(Submission.name, text))])
        if self.view.sort_task:
            values = self._sort_values[order]
            by_task = order[np.argsort(-values, kind="stable")][: np.isfinite(values).sum()]
            wanted.append(self.entries.first_of_each_team(by_task[self.entries.on_time[by_task]]))
        return order[np.isin(order, np.concatenate(wanted))]

    def _matches(self, positions: Positions, condition: ColumnElement[bool]) -> Mask:
        """Tell which of these entries are public and meet the condition."""
        query = select(Submission.id).join(Team).where(Submission.phase_id == self.phase.id, LISTED)
        return self.entries.are_among(self.session, query.where(condition))[positions]

    def _sorted(self, shown: Positions) -> Positions:
        """Sort the rows as the view asks. Rows without a value come last either way."""
        if self.view.sort is None and not self.view.reverse:
            return shown
        values = self._sort_values[shown]
        return shown[np.argsort(values if self.view.reverse else -values, kind="stable")]

    @cached_property
    def _sort_values(self) -> Floats:
        if self.view.sort is None:
            return np.where(self.entries.on_time, self.entries.values, np.nan)
        if self.view.sort_task is None:  # the least comes first, as the best does of a score
            return -self.column(field_by_key(self.benchmark.spec.fields, self.view.sort)).keys
        task = self.benchmark.task(self.view.sort).name
        values = self._load(self._ranking_by(task)).values.copy()
        if self._hides_private_scores(task):
            values[~self._matches(np.arange(len(values)), true())] = np.nan
        return values

    def _with_others(self, row: Row, at: int) -> Row:
        if self._one_row_per_team and not self.is_final:
            team = self._best_first[self._teams_best_first == self.entries.teams[at]]
            row.is_extra = bool(team[0] != at)
            row.other_entries = 0 if row.is_extra else len(team) - 1
            if self.view.open == row.id and not row.is_extra:
                row.others = self._details(self.entries.ids_at(team[1 : MAX_PAGE_ROWS + 1]))
        return row

    @cached_property
    def _teams_best_first(self) -> Ranks:
        return self.entries.teams[self._best_first]

    def _details(self, ids: list[str]) -> list[Entry]:
        return entries_by_id(
            self.session,
            self.viewer,
            self.benchmark,
            ids,
            with_slices=self.has_slices,
            only_task=self.task if self.is_apart else None,
        )

    def _hides_private_scores(self, task: str | None) -> bool:
        """Tell whether private finals have no score to show for this task.

        A private final shows only held-out scores, and a diagnostic task has none.
        """
        return self.is_final and self.phase.holds_out and self._ranking_by(task).part == "live"

    def _ranking_by(self, task: str | None) -> Ranking:
        return Ranking.deciding(self.viewer, self.benchmark, self.phase, task, final=self.is_final)

    def _load(self, ranking: Ranking) -> RankedEntries:
        if ranking.key not in self._loaded:
            self._loaded |= load_ranked_entries(self.session, [ranking])
        return self._loaded[ranking.key]

    @staticmethod
    def load_together(boards: Sequence["Board"]) -> None:
        """Load what these boards rank in a few queries, however many they are."""
        if boards:
            deciding = [board.ranking for board in boards]
            live = [replace(each, part="live") for each in deciding]
            loaded = load_ranked_entries(boards[0].session, deciding + live)
            for board in boards:
                board._loaded = loaded


def _row_rank(placing: list[int]) -> RowRank:
    rank, best, worst, live_rank = placing
    change = live_rank - rank if live_rank else None
    return RowRank(rank, (best, worst) if best else None, change) if rank else RowRank()
