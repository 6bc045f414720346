"""Publishing a phase's final standings."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import find_benchmark
from ..db import audit
from ..db.base import now
from ..db.batches import batches
from ..db.tables import PhaseRecord, Submission
from ..errors import Conflict
from ..submissions.admission import in_utc
from ..submissions.finals import finals_by_team
from ..vault.grades import stored_grades
from ..vault.release import release
from .stamps import replace_stamp


def revealable(session: Session, slug: str, phase_name: str | None) -> tuple[Benchmark, Phase]:
    benchmark = find_benchmark(session, slug)
    benchmark.require_not_closed()
    phase = benchmark.phase(phase_name)
    if phase.revealed_at:
        raise Conflict(f'The phase "{phase.name}" was revealed {in_utc(phase.revealed_at)}.')
    if phase.state() != "closed":
        closes = phase.spec.closes
        until = f"closes {in_utc(closes)}" if closes else "has no closing date"
        raise Conflict(
            f'The phase "{phase.name}" is still open: it {until}. To end it sooner, set `closes` '
            "with `goldboard benchmark update`."
        )
    return benchmark, phase


def count_waiting(session: Session, phase: Phase) -> int:
    in_review = Submission.phase_id == phase.id, Submission.visibility == "pending"
    return session.scalars(select(func.count()).where(*in_review)).one()


def reveal(session: Session, slug: str, phase_name: str | None) -> int:
    """Fixes each team's finals and releases their held-out scores. Returns the number of teams."""
    benchmark, phase = revealable(session, slug, phase_name)
    replace_stamp(session, benchmark)
    finals = finals_by_team(session, benchmark, phase)
    entries = [submission for submissions in finals.values() for submission in submissions]
    for submission in entries:
        submission.final_of_team = submission.team_id
    for batch in batches([submission.id for submission in entries]):
        release(session, benchmark.spec, "holdout", stored_grades(session, batch))
    session.get_one(PhaseRecord, phase.id).revealed_at = now()
    audit.record(session, "reveal", f"{slug}, {phase.name}: {len(finals)} teams")
    return len(finals)
