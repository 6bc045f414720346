"""Adding and removing benchmarks."""

from collections.abc import Mapping, Sequence
from functools import partial

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise, require_host
from ...accounts.callers import COMMAND_LINE, Caller
from ...benchmarks.model import Benchmark
from ...benchmarks.store import find_benchmark, find_record
from ...core.errors import ChangedMeanwhile, Conflict
from ...core.text import counted, quoted
from ...db.batches import batches
from ...db.engine import Database
from ...db.organiser_tables import Organiser
from ...db.tables import BenchmarkRecord, PhaseRecord, Submission, Team
from ...scorers.uploads import with_versions
from ...spec.file import parse_spec
from ...vault.labels import create_secret
from ...vault.scorers import NewScorer
from ..content.data_files import remove_every_file
from ..scorers.versions import keep, versions_of
from ..version_tokens import lock_benchmarks, new_version_token

IS_TRIAL = (
    Submission.is_exempt
    & (Submission.visibility == "private")
    & ~Submission.chosen_as_final
    & Submission.final_of_team.is_(None)
)
"""An upload that an organiser sent outside the quota, and that is on no board and no final."""

_ENTRIES_NAMED = 20
_ENTRIES_AT_A_TIME = 200


def add_benchmark(
    session: Session, actor: Caller, source: str, scorers: Mapping[str, NewScorer] = {}
) -> Benchmark:
    """Add a benchmark with the scorers that it names. Whoever adds it organises it."""
    require_host(session, actor)
    spec = parse_spec(source := with_versions(source, versions_of(scorers)))
    if session.scalar(select(BenchmarkRecord.id).where(BenchmarkRecord.slug == spec.slug)):
        advice = (
            "Change it with `goldboard benchmark update`, or add this one under another name "
            "with --slug."
            if actor is COMMAND_LINE
            else "Give this one another slug."
        )
        raise Conflict(f'There is a benchmark "{spec.slug}" already. {advice}')
    record = BenchmarkRecord(slug=spec.slug, source=source, version_token=new_version_token())
    session.add(record)
    session.flush()
    session.add_all(PhaseRecord(benchmark_id=record.id, name=phase.name) for phase in spec.phases)
    create_secret(session, record.id)
    if actor is not COMMAND_LINE:
        session.add(Organiser(benchmark_id=record.id, user_id=actor.user_id))
    session.flush()
    benchmark = find_benchmark(session, spec.slug)
    audit.record(session, actor, "add benchmark", benchmark=benchmark)
    keep(session, actor, benchmark, scorers)
    return benchmark


def entry_ids(session: Session, slug: str, *conditions: ColumnElement[bool]) -> Sequence[str]:
    in_benchmark = PhaseRecord.benchmark_id == find_record(session, slug).id
    query = select(Submission.id).join(PhaseRecord).where(in_benchmark, *conditions)
    return session.scalars(query).all()


def name_entries(session: Session, condition: ColumnElement[bool]) -> str:
    """List the first few such entries with their teams, for a question. Chosen finals lead."""
    query = select(Submission.name, Team.name, Submission.chosen_as_final).join(Team)
    order = Submission.chosen_as_final.desc(), Submission.submitted_at, Submission.id
    names = [
        f"{quoted(name)} of {team}{' (a chosen final)' if is_chosen else ''}"
        for name, team, is_chosen in session.execute(query.where(condition).order_by(*order))
    ]
    more = len(names) - _ENTRIES_NAMED
    return "; ".join(names[:_ENTRIES_NAMED]) + (f"; and {more:,} more" if more > 0 else "")


def remove_unused_benchmark(database: Database, actor: Caller, slug: str) -> None:
    """Remove a benchmark unless it has entrants' entries, which an organiser may not delete."""
    with database.read() as session:
        benchmark_to_organise(session, actor, slug)
        if entries := entry_ids(session, slug, ~Submission.by_organiser):
            raise Conflict(
                f"It has {counted(len(entries), 'entry', 'entries')} from entrants. Make it "
                "unlisted or a draft, or ask whoever runs the site to remove it."
            )
        own = len(entry_ids(session, slug))
    remove_benchmark(database, actor, slug, own)


def remove_benchmark(database: Database, actor: Caller, slug: str, confirmed_entries: int) -> None:
    """Remove a benchmark, a few entries at a time, since their uploads may be gigabytes."""
    lock = partial(lock_benchmarks, slug=slug)
    with database.read() as session:
        benchmark, ids = benchmark_to_organise(session, actor, slug), entry_ids(session, slug)
    if len(ids) > confirmed_entries:
        raise ChangedMeanwhile("An entry arrived meanwhile. Try again.")
    for batch in batches(ids[_ENTRIES_AT_A_TIME:], _ENTRIES_AT_A_TIME):
        with database.write(first=lock) as session:
            session.execute(delete(Submission).where(Submission.id.in_(batch)))
        database.give_way()
    remove_every_file(database, benchmark)
    with database.write(first=lock) as session:
        if not confirmed_entries and entry_ids(session, slug):
            raise ChangedMeanwhile("An entry arrived meanwhile. Try again.")
        detail = f"with {confirmed_entries} entries"
        audit.record(session, actor, "remove benchmark", detail, benchmark)
        session.flush()
        session.delete(find_record(session, slug))
