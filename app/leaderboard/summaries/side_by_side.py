"""On which rows entries are compared. Scores on different rows do not compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from sqlalchemy.orm import Session

from ...benchmarks.model import Benchmark, Phase
from ...db.tables import OVERALL
from ...scoring.results import Scores
from ..views import Entry
from ..visibility import Viewer
from .placings import Placing, placings_of


@dataclass
class SideBySide:
    """A comparison of entries, whose lists follow the entries' order.

    The keys are contests: the overall score's, or tasks'.
    """

    scores: list[Scores]
    placings: dict[str, list[Placing | None]] = field(default_factory=dict)
    held_out: list[str] = field(default_factory=list)
    not_finals: dict[str, Entry] = field(default_factory=dict)
    """After the reveal, an entry for whose sake a contest is compared on the live rows."""


def compare(
    session: Session,
    viewer: Viewer,
    benchmark: Benchmark,
    phase: Phase,
    entries: Sequence[Entry],
    *,
    live: bool,
) -> SideBySide:
    """Compare the entries in each contest, on the held-out rows only where all are finals.

    Only finals are scored on those rows, and an entry may be one for only some tasks.
    """

    @cache
    def placings(is_live: bool) -> list[Placing]:
        return placings_of(session, viewer, benchmark, phase, entries, live=is_live)

    found = SideBySide([Scores(overall=each.overall, tasks=each.tasks) for each in entries])
    for contest in benchmark.contests:
        rivals = [each for each in entries if contest in (OVERALL, *each.answered)]
        if not rivals:
            continue
        not_finals = [each for each in rivals if phase.holds_out and not _is_final(each, contest)]
        if not_finals and phase.is_revealed:
            found.not_finals[contest] = not_finals[0]
        is_live = live or bool(not_finals)
        here = placings(is_live)
        found.placings[contest] = [
            each if contest == OVERALL else each.tasks.get(contest) for each in here
        ]
        if phase.holds_out and not is_live:
            found.held_out.append(contest)
            for scores, entry in zip(found.scores, entries, strict=True):
                deciding = entry.deciding
                if contest == OVERALL:
                    scores.overall, scores.tasks = deciding.overall, deciding.tasks
                elif contest in deciding.tasks:
                    scores.tasks = scores.tasks | {contest: deciding.tasks[contest]}
    return found


def _is_final(entry: Entry, contest: str) -> bool:
    return entry.holdout is not None and contest in (OVERALL, *entry.holdout.tasks)
