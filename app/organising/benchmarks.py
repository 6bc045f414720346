"""Adding and removing benchmarks."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import ColumnElement, delete, select, true
from sqlalchemy.orm import Session

from .. import audit
from ..access import benchmark_to_organise, require_host
from ..accounts.callers import COMMAND_LINE, Caller
from ..benchmarks.model import Benchmark
from ..benchmarks.store import find_benchmark, find_record
from ..db.batches import batches
from ..db.engine import Database
from ..db.organiser_tables import Organiser
from ..db.tables import BenchmarkRecord, PhaseRecord, Submission
from ..errors import ChangedMeanwhile, Conflict
from ..spec.file import parse_spec
from ..text import counted
from ..vault.labels import create_secret
from .data_files import remove_every_file
from .stamps import lock_benchmarks, new_stamp

IS_TRIAL = (
    Submission.by_organiser
    & (Submission.visibility == "private")
    & Submission.final_of_team.is_(None)
)
"""An organiser's own upload that is on no board."""

_ENTRIES_AT_A_TIME = 200


def add_benchmark(session: Session, actor: Caller, source: str) -> Benchmark:
    """Whoever adds it organises it."""
    require_host(session, actor)
    spec = parse_spec(source)
    if session.scalar(select(BenchmarkRecord.id).where(BenchmarkRecord.slug == spec.slug)):
        advice = (
            "Change it with `goldboard benchmark update`, or add this one under another name "
            "with --slug."
            if actor is COMMAND_LINE
            else "Give this one another slug."
        )
        raise Conflict(f'There is a benchmark "{spec.slug}" already. {advice}')
    record = BenchmarkRecord(slug=spec.slug, source=source, stamp=new_stamp())
    session.add(record)
    session.flush()
    session.add_all(PhaseRecord(benchmark_id=record.id, name=phase.name) for phase in spec.phases)
    create_secret(session, record.id)
    if actor is not COMMAND_LINE:
        session.add(Organiser(benchmark_id=record.id, user_id=actor.user_id))
    session.flush()
    benchmark = find_benchmark(session, spec.slug)
    audit.record(session, actor, "add benchmark", benchmark=benchmark)
    return benchmark


def entry_ids(
    session: Session, slug: str, condition: ColumnElement[bool] | None = None
) -> Sequence[str]:
    in_benchmark = PhaseRecord.benchmark_id == find_record(session, slug).id
    query = select(Submission.id).join(PhaseRecord).where(in_benchmark)
    return session.scalars(query.where(true() if condition is None else condition)).all()


def discard_trials(database: Database, actor: Caller, slug: str) -> int:
    """Entries pin a task's rows and kind, which an organiser must be free to change before the
    start. Returns how many there were."""
    with database.write(first=partial(lock_benchmarks, slug=slug)) as session:
        benchmark = benchmark_to_organise(session, actor, slug)
        ids = entry_ids(session, slug, IS_TRIAL)
        for batch in batches(ids):
            session.execute(delete(Submission).where(Submission.id.in_(batch)))
        if ids:
            detail = counted(len(ids), "entry", "entries")
            audit.record(session, actor, "discard trials", detail, benchmark)
    return len(ids)


def remove_unused_benchmark(database: Database, actor: Caller, slug: str) -> None:
    """Other people's entries are not an organiser's to delete."""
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
    """A few entries at a time, since their uploads may be gigabytes."""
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
