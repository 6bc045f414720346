"""Publishing a phase's final standings."""

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from ... import audit, notices
from ...access import benchmark_to_organise, require_organiser
from ...accounts.callers import COMMAND_LINE, Caller
from ...benchmarks.model import Benchmark, Phase
from ...core.errors import Conflict
from ...core.text import counted, listed
from ...db.base import now
from ...db.batches import batches
from ...db.engine import Database
from ...db.tables import IS_WAITING, PhaseRecord, Score, Submission, TaskFinal
from ...leaderboard.deadlines import on_time
from ...leaderboard.entries import count_where
from ...leaderboard.finals import finals_of
from ...leaderboard.visibility import IN_REVIEW
from ...submissions.rules.admission import in_utc
from ...vault.grades import stored_grades
from ...vault.pending import PendingScores, held_out, write_pending
from ..benchmark.hosting import IS_TRIAL, entry_ids, name_entries
from ..version_tokens import replace_version_token


def revealable(
    session: Session, actor: Caller, slug: str, phase_name: str | None
) -> tuple[Benchmark, Phase]:
    benchmark = benchmark_to_organise(session, actor, slug)
    benchmark.require_not_closed()
    phase = benchmark.phase(phase_name)
    if phase.revealed_at:
        raise Conflict(f'The phase "{phase.name}" was revealed {in_utc(phase.revealed_at)}.')
    if phase.state() != "closed":
        closes = phase.spec.closes
        until = f"closes {in_utc(closes)}" if closes else "has no closing date"
        how = " with `goldboard benchmark update`" if actor is COMMAND_LINE else ""
        raise Conflict(
            f'The phase "{phase.name}" is still open: it {until}. To end it sooner, '
            f"set `closes`{how}."
        )
    if phase.waits_for:
        raise Conflict(f'Reveal the phase "{phase.waits_for}" first: this one shares its labels.')
    _require_empty_queue(session, phase)
    return benchmark, phase


def _require_empty_queue(session: Session, phase: Phase) -> None:
    unscored = (Submission.phase_id == phase.id) & IS_WAITING & on_time(phase)
    if count := count_where(session, unscored):
        raise Conflict(
            f"The reveal waits for {counted(count, 'entry', 'entries')} in the queue, which came "
            "in time. Try again once the queue is through."
        )


def describe_reveal(session: Session, benchmark: Benchmark, phase: Phase) -> list[str]:
    what = "the held-out and blind scores"
    if sliced := benchmark.tasks_with_withheld_slices(phase):
        scores = what if phase.holds_out or phase.spec.blind else "the final standings"
        what = f"the slices of {listed(sliced)} with {scores}"
    lines = [f'This publishes {what} of "{phase.name}". It cannot be undone.']
    own = (Submission.phase_id == phase.id) & ~Submission.withdrawn & ~Submission.hidden & ~IS_TRIAL
    if late := name_entries(session, own & ~on_time(phase)):
        lines.append(f"These came after the deadline, and stay out of the standings: {late}.")
    if failed := name_entries(session, own & on_time(phase) & (Submission.state == "failed")):
        lines.append(f"These failed, and stay out unless you run them again first: {failed}.")
    return lines + [
        f'The phase "{each.name}" then has the same labels.' for each in benchmark.sharers_of(phase)
    ]


def waiting_warning(session: Session, phase: Phase) -> str | None:
    if not (waiting := count_where(session, (Submission.phase_id == phase.id) & IN_REVIEW)):
        return None
    entries = counted(waiting, "entry", "entries")
    return f"{entries} still in review would be nameless in the standings until approved."


def reveal(database: Database, actor: Caller, slug: str, phase_name: str | None) -> int:
    """Fix each team's finals, release their held-out scores, and return the number of teams."""

    def finals(session: Session) -> dict[str, set[str]]:
        return {id: final.contests for id, final in finals_of(session, benchmark, phase).items()}

    def scores_of(session: Session, finals: dict[str, set[str]]) -> list[PendingScores]:
        grades = (stored_grades(session, batch) for batch in batches(list(finals), 100))
        return [held_out(benchmark.spec, each, finals) for each in grades]

    with database.read() as session:
        benchmark, phase = revealable(session, actor, slug, phase_name)
        expected = finals(session)
        pending = scores_of(session, expected)

    def write_expected(session: Session) -> None:
        replace_version_token(session, benchmark)
        write_pending(session, pending, expected.keys() & entry_ids(session, slug))

    with database.write(first=write_expected) as session:
        require_organiser(session, actor, benchmark)
        _require_empty_queue(session, phase)
        # An entry may have arrived in the last second, or been hidden, or changed teams.
        actual = finals(session)
        for batch in batches([each for each in expected if expected[each] != actual.get(each)]):
            withdrawn = Score.submission_id.in_(batch), Score.part == "holdout"
            session.connection().execute(delete(Score).where(*withdrawn))
        unexpected = {each: actual[each] for each in actual if actual[each] != expected.get(each)}
        write_pending(session, scores_of(session, unexpected), actual)
        if actual and not benchmark.spec.overall:
            rows = [{"submission_id": id, "task": task} for id in actual for task in actual[id]]
            session.connection().execute(insert(TaskFinal), rows)
        for batch in batches(list(actual)):
            fix = update(Submission).where(Submission.id.in_(batch))
            session.connection().execute(fix.values(final_of_team=Submission.team_id))
        of_teams = Submission.phase_id == phase.id, ~Submission.is_baseline
        count = select(func.count(Submission.final_of_team.distinct())).where(*of_teams)
        teams = session.scalars(count).one()
        session.get_one(PhaseRecord, phase.id).revealed_at = now()
        detail = f"{phase.name}: {counted(teams, 'team')}"
        audit.record(session, actor, "reveal", detail, benchmark)
        notices.of_reveal(session, benchmark, phase)
    return teams
