"""Who sees what. Pages, JSON, downloads, charts and the archive all ask here."""

from dataclasses import dataclass
from typing import NamedTuple

from ..access import oversees
from ..accounts.callers import COMMAND_LINE, Caller
from ..benchmarks.model import Phase
from ..db.tables import IS_SCORED, Submission
from ..kinds.contract import Task

# The entries of a live board: those for which a visitor's `visibility_of` has `entry`.
LISTED = (
    (Submission.visibility == "public") & ~Submission.hidden & ~Submission.withdrawn & IS_SCORED
)
# A withdrawn entry counts as private. It keeps its own visibility for when it is restored.
IN_REVIEW = (Submission.visibility == "pending") & ~Submission.withdrawn & IS_SCORED
# The rows of any board whose name, team or scores `visibility_of` gives only to those inside.
SHOWN_IN_PART = (LISTED & Submission.anonymous) | (Submission.final_of_team.is_not(None) & ~LISTED)


@dataclass(frozen=True)
class Viewer:
    caller: Caller | None
    site_url: str


ORGANISER = Viewer(COMMAND_LINE, "")


class Visibility(NamedTuple):
    entry: bool
    """Its id, name, details and date."""
    team: bool
    scores: bool
    holdout: bool
    all_slices: bool
    """Otherwise only those of the tasks that show theirs at once."""
    inside: bool
    """What is the team's own business, such as warnings and its choice of finals; and editing."""

    def shows_metric(self, task: Task, metric: str) -> bool:
        """Tell whether the viewer may see this metric.

        A nameless row has only what ranks it: any more would help to match it with a team's.
        """
        return self.entry or metric in task.ranking_metrics

    def shows_slices(self, task: Task) -> bool:
        is_released = self.all_slices or task.shows_slices_at_once
        return is_released and (self.entry or not task.is_counted)


def visibility_of(caller: Caller | None, submission: Submission, phase: Phase) -> Visibility:
    is_own = caller is not None and caller.entered.get(phase.benchmark_id) == submission.team_id
    inside = is_own or oversees(caller, phase.benchmark_id)
    listed = is_listed(submission)
    in_final_standings = phase.is_revealed and submission.final_of_team is not None
    # A nameless row's live scores could be matched with its team's public entries.
    is_ranked_on_live_rows = in_final_standings and not phase.holds_out
    return Visibility(
        entry=inside or listed,
        team=inside or (listed and not submission.anonymous),
        scores=(inside or listed or is_ranked_on_live_rows) and sees_scores(caller, phase),
        holdout=in_final_standings,
        all_slices=is_unsealed(caller, phase),
        inside=inside,
    )


def is_listed(submission: Submission) -> bool:
    """Tell of one entry what `LISTED` does in SQL."""
    is_shown = submission.visibility == "public" and not (submission.hidden or submission.withdrawn)
    return is_shown and submission.state == "scored"


def sees_scores(caller: Caller | None, phase: Phase) -> bool:
    return not phase.spec.blind or is_unsealed(caller, phase)


def is_unsealed(caller: Caller | None, phase: Phase) -> bool:
    return phase.is_revealed or oversees(caller, phase.benchmark_id)
