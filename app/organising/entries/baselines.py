"""Official baselines. Each is a system of its own, on the live board and in the final standings."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from ... import audit
from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark, Phase
from ...core.errors import ChangedMeanwhile, Conflict, NeedsConfirmation
from ...core.text import quoted
from ...db.engine import Database
from ...db.tables import OVERALL, Score, Submission, TaskFinal
from ...leaderboard.deadlines import is_late
from ...leaderboard.finals import fixed_finals
from ...leaderboard.visibility import is_listed
from ...vault.grades import stored_grades
from ...vault.pending import held_out, write_pending
from ..version_tokens import replace_version_token
from .moderation import entry_to_organise


def mark_baseline(
    database: Database, actor: Caller, submission_id: str, is_baseline: bool, *, confirm: bool
) -> None:
    """Give or take the mark. After the reveal that changes the standings, so it asks first."""
    with database.read() as session:
        entry, before = entry_to_organise(session, actor, submission_id)
        was_revealed = before.phase_by_id(entry.phase_id).is_revealed

    def stop_rescorings(session: Session) -> None:
        replace_version_token(session, before)  # one in flight has listed the finals already

    with database.write(first=stop_rescorings if was_revealed else None) as session:
        entry, benchmark = entry_to_organise(session, actor, submission_id)
        phase = benchmark.phase_by_id(entry.phase_id)
        if phase.is_revealed != was_revealed:
            raise ChangedMeanwhile("The final standings were published meanwhile. Try again.")
        if is_baseline and not is_listed(entry):
            raise Conflict("Only an entry on the public board can be a baseline. Publish it first.")
        is_new, entry.is_baseline = entry.is_baseline != is_baseline, is_baseline
        if phase.is_revealed and (is_new or is_baseline):
            benchmark.require_not_closed()
            fixed = fixed_finals(session, [entry.id]).get(entry.id, set())
            contests = _contests(session, benchmark, phase, entry, fixed)
            is_new = is_new or contests != fixed
            if is_new and not confirm:
                raise NeedsConfirmation([_preview(phase, entry, contests)])
            _fix_as_final(session, benchmark, entry, contests)
        if is_new:
            action = "mark baseline" if is_baseline else "unmark baseline"
            audit.record(session, actor, action, "", benchmark, entry.id)


def _contests(
    session: Session, benchmark: Benchmark, phase: Phase, entry: Submission, fixed: set[str]
) -> set[str]:
    """Return where it is a final now. A former baseline stays only where its team has room."""
    if entry.is_baseline:
        answered = select(Score.task).filter_by(submission_id=entry.id, part="live")
        return {OVERALL, *session.scalars(answered)}.intersection(benchmark.contests)
    if is_late(entry, phase):
        return set()
    full = (
        select(func.coalesce(TaskFinal.task, OVERALL))
        .outerjoin_from(Submission, TaskFinal)
        .where(Submission.phase_id == phase.id, Submission.final_of_team == entry.final_of_team)
        .where(Submission.id != entry.id, ~Submission.is_baseline)
        .group_by(TaskFinal.task)
        .having(func.count() >= phase.spec.finals)
    )
    return fixed.difference(session.scalars(full))


def _preview(phase: Phase, entry: Submission, contests: set[str]) -> str:
    if not entry.is_baseline:
        effect = "counts for its team alone" if contests else "has no row"
    elif entry.after_reveal:
        effect = "has a row of its own, unranked since it came after the reveal"
    else:
        effect = "has a row and a rank of its own"
    return (
        f'This changes the published final standings of "{phase.name}": {quoted(entry.name)} then '
        f"{effect}." + ("" if entry.after_reveal else " The ranks below it may move by a place.")
    )


def _fix_as_final(
    session: Session, benchmark: Benchmark, entry: Submission, contests: set[str]
) -> None:
    session.execute(delete(Score).filter_by(submission_id=entry.id, part="holdout"))
    session.execute(delete(TaskFinal).filter_by(submission_id=entry.id))
    entry.final_of_team = (entry.final_of_team or entry.team_id) if contests else None
    if contests:
        session.add_all(TaskFinal(submission_id=entry.id, task=each) for each in contests if each)
        scores = held_out(benchmark.spec, stored_grades(session, [entry.id]), {entry.id: contests})
        write_pending(session, [scores], [entry.id])
