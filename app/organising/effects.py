"""Says what new scores would do to a phase's board, and to its final standings once public."""

from collections.abc import Hashable, Iterator, Mapping
from operator import itemgetter
from typing import TypeVar

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..core.text import counted, listed, quoted
from ..db.tables import Part, Score, Submission, TaskFinal, Team
from ..leaderboard.ranks import ranks

Key = TypeVar("Key", bound=Hashable)


class Effects:
    def __init__(
        self, before: Benchmark, after: Benchmark, phase_id: int, stored_names: Mapping[str, str]
    ) -> None:
        self._before, self._after, self._stored_names = before, after, stored_names
        self._old, self._new = before.phase_by_id(phase_id), after.phase_by_id(phase_id)
        self.parts: set[Part] = {"live", _deciding_part(self._new)}
        self.values: dict[str, dict[Part, dict[str, float]]] = {}
        """Of every entry that is graded again: by id, by part and by contest."""

    def on_live_board(self, session: Session) -> list[str]:
        """Count among all entries, private ones too, and on any task where there is no overall."""
        if not self.values:
            return []
        rescored: set[str] = set()
        moved: set[str] = set()
        for contest in self._after.contests:
            old, new = self._old_and_new(session, contest, "live", "live")
            rescored |= _differing(old, new)
            moved |= _differing(*map(_ranks, self._higher_first(contest, old, new)))
        is_overall = self._after.spec.overall
        score, rank = (
            ("overall score", "rank") if is_overall else ("score on a task", "rank on one")
        )
        rows = ", on the live rows" if "holdout" in self.parts else ""
        entries = counted(len(self.values), "rescored entry", "rescored entries")
        return [
            f'Phase "{self._new.name}"{rows}: of {entries}, {len(rescored):,} would change {score} '
            f"and {len(moved):,} would change {rank}."
        ]

    def on_final_standings(self, session: Session) -> list[str]:
        if not (self.values and self._new.is_revealed):
            return []
        lines = [line for each in self._after.contests for line in self._on_finals(session, each)]
        moves = {old: new for new, old in self._stored_names.items()}
        which = "other final" if lost_contests(self._before, self._after, moves) else "final"
        return lines or [f'The {which} standings of "{self._new.name}" would stay as they are.']

    def _on_finals(self, session: Session, contest: str) -> Iterator[str]:
        query = select(Submission.id, Submission.final_of_team, Team.name.label("team")).join(Team)
        query = query.add_columns(Submission.name, Submission.is_baseline)
        query = query.where(Submission.phase_id == self._new.id, ~Submission.hidden)
        if contest:
            query = query.join(TaskFinal).where(TaskFinal.task == self._stored_name(contest))
        finals = [
            (each.id, each.id, each.name) if each.is_baseline else each[:3]
            for each in session.execute(query.where(Submission.final_of_team.is_not(None)))
        ]
        names = {team: name for _, team, name in finals}

        def best_of_teams(values: Mapping[str, float]) -> dict[object, float]:
            scored = ((team, values[id]) for id, team, _ in finals if id in values)
            return dict(sorted(scored, key=itemgetter(1)))

        def leaders(places: Mapping[object, int]) -> str:
            first = sorted(names[team] for team in names if places.get(team) == 1)
            return listed(map(quoted, first)) if first else "nobody"

        parts = _deciding_part(self._old), _deciding_part(self._new)
        scores = self._higher_first(contest, *self._old_and_new(session, contest, *parts))
        old, new = map(best_of_teams, scores)
        old_places, new_places = _ranks(old), _ranks(new)
        if old == new:
            return
        yield (
            f'The final standings of {f"{contest} in " if contest else ""}"{self._new.name}" would '
            f"change: of {counted(len(names), 'team')}, {len(_differing(old, new)):,} in score "
            f"and {len(_differing(old_places, new_places)):,} in rank."
        )
        if leaders(old_places) != leaders(new_places):
            yield f"The first place would go from {leaders(old_places)} to {leaders(new_places)}."

    def _old_and_new(
        self, session: Session, contest: str, old_part: Part, new_part: Part
    ) -> tuple[dict[str, float], dict[str, float]]:
        def stored(part: Part) -> dict[str, float]:
            query = select(Score.submission_id, Score.value).join(Submission)
            own = Submission.phase_id == self._new.id, Score.task == self._stored_name(contest)
            return dict(session.execute(query.where(*own, Score.part == part)).all())

        old = stored(old_part)
        changes = {id: parts[new_part].get(contest) for id, parts in self.values.items()}
        new = (old if new_part == old_part else stored(new_part)) | changes
        return old, {id: value for id, value in new.items() if value is not None}

    def _higher_first(
        self, contest: str, old: Mapping[str, float], new: Mapping[str, float]
    ) -> tuple[dict[str, float], dict[str, float]]:
        """Negate the scores where lower is better, as it may be on one side of the change alone."""
        was = self._before.spec.tasks_by_name.get(self._stored_name(contest), self._before.spec)
        old_sign = 1 if was.higher_is_better else -1
        new_sign = 1 if self._after.higher_is_better(contest) else -1
        return (
            {id: old_sign * value for id, value in old.items()},
            {id: new_sign * value for id, value in new.items()},
        )

    def _stored_name(self, contest: str) -> str:
        return self._stored_names.get(contest, contest)


def lost_contests(before: Benchmark, after: Benchmark, moves: Mapping[str, str]) -> list[str]:
    """List the tasks that have standings of their own, and would have none. `moves` renames."""
    return [
        each for each in before.contests if each and moves.get(each, each) not in after.contests
    ]


def _deciding_part(phase: Phase) -> Part:
    """Return the rows that rank the public standings. Held-out ones do only after the reveal."""
    return "holdout" if phase.is_revealed and phase.holds_out else "live"


def _ranks(values: Mapping[Key, float]) -> dict[Key, int]:
    return dict(zip(values, ranks(np.array(list(values.values()))).tolist(), strict=True))


def _differing(old: Mapping[Key, float], new: Mapping[Key, float]) -> set[Key]:
    return {each for each in old.keys() | new.keys() if old.get(each) != new.get(each)}
