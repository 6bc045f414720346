"""A team's choice of finals."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.tables import Submission
from ..errors import Conflict, PhaseClosed
from ..leaderboard.finals import finals_of
from ..text import listed, shortened


def choose_final(
    session: Session, benchmark: Benchmark, submission: Submission, chosen: bool
) -> None:
    phase = benchmark.phase_by_id(submission.phase_id)
    if phase.is_over():
        if chosen == submission.chosen_as_final:
            return
        raise PhaseClosed(f'The phase "{phase.name}" has closed, so the finals are fixed.')
    if chosen and (submission.withdrawn or submission.hidden):
        raise Conflict("A withdrawn or hidden entry cannot be a final.")
    others = _other_choices(session, benchmark, phase, submission)
    if chosen and len(others) >= phase.spec.finals:
        query = select(Submission.name, Submission.id).where(Submission.id.in_(others))
        rows = session.execute(query.order_by(Submission.submitted_at))
        names = [f'"{shortened(name, 40)}" ({entry_id})' for name, entry_id in rows]
        raise Conflict(
            f"Your team has chosen as many finals as it may ({phase.spec.finals}). "
            f"Unchoose {listed(names, 'or')} first."
        )
    # A choice that a merge left over must not come back when another is given up.
    left_over = update(Submission).where(
        Submission.team_id == submission.team_id,
        Submission.phase_id == phase.id,
        Submission.chosen_as_final & ~Submission.withdrawn & ~Submission.hidden,
        Submission.id.not_in([*others, submission.id]),
    )
    session.execute(left_over.values(chosen_as_final=False))
    submission.chosen_as_final = chosen


def give_up_place_if_taken(session: Session, benchmark: Benchmark, submission: Submission) -> None:
    """Before a withdrawn or hidden entry comes back: what its team chose meanwhile stands."""
    phase = benchmark.phase_by_id(submission.phase_id)
    if len(_other_choices(session, benchmark, phase, submission)) >= phase.spec.finals:
        submission.chosen_as_final = False


def _other_choices(
    session: Session, benchmark: Benchmark, phase: Phase, submission: Submission
) -> list[str]:
    finals = finals_of(session, benchmark, phase, [submission.team_id])
    return [each for each, is_chosen in finals.items() if is_chosen and each != submission.id]
