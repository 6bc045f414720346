"""A team's choice of finals."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..core.errors import Conflict, PhaseClosed
from ..core.text import listed, shortened
from ..db.tables import OVERALL, Prediction, Submission
from ..leaderboard.finals import CONTENDS, finals_of

_Choices = dict[str, set[str]]
"""By id, the contests in which a chosen entry is a final."""


def choose_final(
    session: Session, benchmark: Benchmark, submission: Submission, chosen: bool
) -> None:
    phase = benchmark.phase_by_id(submission.phase_id)
    if phase.is_over():
        if chosen == submission.chosen_as_final:
            return
        raise PhaseClosed(f'The phase "{phase.name}" has closed, so the finals are fixed.')
    if chosen and (submission.withdrawn or submission.hidden or submission.state == "failed"):
        raise Conflict("A withdrawn, hidden or failed entry cannot be a final.")
    if chosen and submission.is_baseline:
        raise Conflict("An official baseline is a final already, beside those of its team.")
    choices = _choices(session, benchmark, phase, submission.team_id)
    if chosen and submission.id not in choices:
        _require_room(session, phase, _contests_of(session, benchmark, submission), choices)
    # A choice that a merge left over must not come back when another is given up.
    left_over = update(Submission).where(
        Submission.team_id == submission.team_id,
        Submission.phase_id == phase.id,
        Submission.chosen_as_final & CONTENDS,
        Submission.id.not_in([*choices, submission.id]),
    )
    session.execute(left_over.values(chosen_as_final=False))
    submission.chosen_as_final = chosen


def give_up_place_if_taken(session: Session, benchmark: Benchmark, submission: Submission) -> None:
    """Keep what a team chose while this entry, which comes back, was out of the running."""
    phase = benchmark.phase_by_id(submission.phase_id)
    choices = _choices(session, benchmark, phase, submission.team_id)
    choices.pop(submission.id, None)
    if _full(phase, _contests_of(session, benchmark, submission), choices):
        submission.chosen_as_final = False


def _require_room(session: Session, phase: Phase, contests: list[str], choices: _Choices) -> None:
    if not contests:
        raise Conflict("This entry answers only diagnostic tasks, which have no finals.")
    if not (full := _full(phase, contests, choices)):
        return
    # Only those of the first such contest: any one of them frees a place there.
    contest, others = next(iter(full.items()))
    query = select(Submission.name, Submission.id).where(Submission.id.in_(others))
    rows = session.execute(query.order_by(Submission.submitted_at))
    names = [f'"{shortened(name, 40)}" ({entry_id})' for name, entry_id in rows]
    where = "" if contest == OVERALL else f" for {contest}"
    also = [task for task, ids in full.items() if ids != others]
    raise Conflict(
        f"Your team has chosen as many finals{where} as it may ({phase.spec.finals}). "
        f"Unchoose {listed(names, 'or')} first."
        + (f" Other entries fill the places for {listed(also)}." if also else "")
    )


def _choices(session: Session, benchmark: Benchmark, phase: Phase, team_id: int) -> _Choices:
    finals = finals_of(session, benchmark, phase, [team_id])
    return {entry_id: final.contests for entry_id, final in finals.items() if final.is_chosen}


def _contests_of(session: Session, benchmark: Benchmark, submission: Submission) -> list[str]:
    answered = select(Prediction.task).where(Prediction.submission_id == submission.id)
    entered = {OVERALL, *session.scalars(answered)}
    return [each for each in benchmark.contests if each in entered]


def _full(phase: Phase, contests: list[str], choices: _Choices) -> dict[str, set[str]]:
    """Return the contests in which these choices hold all the team's places, with those entries."""
    holders = {contest: {id for id in choices if contest in choices[id]} for contest in contests}
    return {contest: ids for contest, ids in holders.items() if len(ids) >= phase.spec.finals}
