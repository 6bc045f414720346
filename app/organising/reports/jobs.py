"""Makes the editions that were asked for, and keeps the published ones true."""

import threading
from contextlib import suppress

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from ...benchmarks.store import benchmark_of_phase
from ...core.errors import ChangedMeanwhile, Refusal
from ...core.settings import MIB, Settings
from ...db.base import now
from ...db.engine import Database, settings_of
from ...db.page_versions import version_of
from ...db.tables import PageVersion, PhaseRecord
from ...db.text import printable
from ...vault.tables import Edition, ReportFile, StoredReport
from ...workers.pool import Budget, CallFailed, call_in_process
from ...workers.queues import DueJob
from ..scorers.probes import is_left_to_others
from .making import Made, make_in_the_pool, material_of

BUDGET = Budget(seconds=3600, memory_bytes=8192 * MIB)
MAX_STARTS = 3

_BY_COMMAND = "`goldboard report` has no such limit."
_FAILURES = {
    "time": f"It took over an hour. {_BY_COMMAND}",
    "memory": f"It took over 8 GiB of memory. {_BY_COMMAND}",
    "died": "The process that made it has stopped.",
    "error": "Something went wrong on the server. Its log says where.",
}


def due_reports(session: Session) -> list[DueJob]:
    """List what was asked for, and the published editions whose benchmark has had a write."""
    is_unchecked = PageVersion.version.is_distinct_from(StoredReport.checked_version)
    query = (
        select(StoredReport.phase_id, StoredReport.edition, StoredReport.asked_at)
        .join(PhaseRecord)
        .outerjoin(PageVersion, PageVersion.benchmark_id == PhaseRecord.benchmark_id)
        .where(
            StoredReport.asked_at.is_not(None) | (is_unchecked & (StoredReport.edition == "public"))
        )
    )
    rows = session.execute(query)
    jobs = (
        DueJob(key := f"{id} {edition}", f"report {key}", at or now()) for id, edition, at in rows
    )
    return sorted(jobs, key=lambda each: each.since)


def run_report(database: Database, key: str, _: threading.Event) -> None:
    phase_id, edition = key.split()
    with database.read() as session:
        if (row := session.get(StoredReport, (int(phase_id), edition))) is None:
            return
        settings, benchmark = settings_of(session), benchmark_of_phase(session, row.phase_id)
        version = version_of(session, benchmark.id)[1]
        runs_metrics = any(task.program and task.has_rows for task in benchmark.spec.tasks)
        if runs_metrics and is_left_to_others(session):
            return
        made: Made | str | None = None
        try:
            phase = benchmark.phase_by_id(row.phase_id)
            basis = material_of(session, benchmark, phase, row.edition).basis
        except (Refusal, StopIteration):  # it is closed, or its file has dropped the phase
            basis, made = "", "This phase cannot be scored just now."
    is_as_made = basis == row.basis and not (row.asked_at and row.failure)
    with database.write(changes_pages=False) as session:
        if (own := _still_ours(session, row)) is None:
            return
        if is_as_made:
            own.asked_at, own.checked_version = None, version
            return
        own.starts = row.starts = row.starts + 1
    if row.starts > MAX_STARTS:
        made = f"It was interrupted {MAX_STARTS} times."
    with suppress(ChangedMeanwhile):  # it is then still due
        made = made or _made((settings, row.phase_id, row.edition))
        with database.write(changes_pages=row.edition == "public") as session:
            if own := _still_ours(session, row):
                store(session, own, Made(basis, {}) if isinstance(made, str) else made)
                own.failure = printable(made) if isinstance(made, str) else None


def _made(request: tuple[Settings, int, Edition]) -> Made | str:
    try:
        return call_in_process(make_in_the_pool, request, {}, BUDGET)
    except CallFailed as failure:
        return _FAILURES[failure.cause]
    except ChangedMeanwhile:
        raise
    except Refusal as refusal:
        return str(refusal)


def store(session: Session, row: StoredReport, made: Made) -> None:
    benchmark_of_phase(session, row.phase_id)  # so that this write renews only its pages
    row.asked_at, row.starts, row.made_at, row.failure = None, 0, now(), None
    row.basis, row.findings, row.body = made.basis, made.findings, printable(made.body)
    session.flush()
    own = {"phase_id": row.phase_id, "edition": row.edition}
    session.execute(delete(ReportFile).filter_by(**own))
    if files := [own | {"name": name, "content": each} for name, each in made.files.items()]:
        session.connection().execute(insert(ReportFile), files)


def _still_ours(session: Session, row: StoredReport) -> StoredReport | None:
    """Return the row, unless it was unpublished, or another worker has taken it up."""
    own = session.get(StoredReport, (row.phase_id, row.edition))
    return own if own and own.starts == row.starts else None
