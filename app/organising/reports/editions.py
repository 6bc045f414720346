"""Asking for a report, publishing it, and reading what was made."""

import zipfile
from datetime import datetime
from typing import Any, BinaryIO, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise
from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark, Phase
from ...core.errors import Conflict, NotFound
from ...db.base import now
from ...db.engine import settings_of
from ...db.page_versions import version_of
from ...db.recent import Recent
from ...db.text import printable
from ...vault.tables import Edition as Edition
from ...vault.tables import ReportFile, StoredReport
from .making import material_of

_bases: Recent[tuple[str, bool]] = Recent(1024)


class Status(NamedTuple):
    exists: bool = False
    is_queued: bool = False
    is_current: bool = False
    """Whether it was made from the entries, the labels and the names as they are now."""
    made_at: datetime | None = None
    failure: str | None = None
    findings: dict[str, Any] = {}  # noqa: RUF012

    @property
    def is_made(self) -> bool:
        return self.made_at is not None and self.failure is None


def own_edition(session: Session) -> Edition:
    """Return the organisers' edition. Suspect rows give labels away, which a site may forbid."""
    return "organisers" if settings_of(session).label_uploads == "on" else "without_rows"


def status_of(session: Session, benchmark: Benchmark, phase: Phase, edition: Edition) -> Status:
    if (row := session.get(StoredReport, (phase.id, edition))) is None:
        return Status()
    is_current = row.basis == _present(session, benchmark, phase, edition)[0]
    return Status(True, bool(row.asked_at), is_current, row.made_at, row.failure, row.findings)


def has_entries(session: Session, benchmark: Benchmark, phase: Phase, edition: Edition) -> bool:
    return _present(session, benchmark, phase, edition)[1]


def _present(
    session: Session, benchmark: Benchmark, phase: Phase, edition: Edition
) -> tuple[str, bool]:
    def load() -> tuple[str, bool]:
        material = material_of(session, benchmark, phase, edition)
        return material.basis, bool(material.contests)

    return _bases.get((phase.id, edition), load, version_of(session, benchmark.id))


def ask_for(session: Session, phase: Phase, edition: Edition) -> StoredReport:
    """Queue an edition. A second time, it does nothing."""
    if (row := session.get(StoredReport, (phase.id, edition))) is None:
        session.add(row := StoredReport(phase_id=phase.id, edition=edition))
    row.asked_at = row.asked_at or now()
    return row


def ask_for_report(session: Session, actor: Caller, slug: str, phase_name: str | None) -> None:
    benchmark = benchmark_to_organise(session, actor, slug)
    benchmark.require_not_closed()
    phase, edition = benchmark.phase(phase_name), own_edition(session)
    if not ((row := session.get(StoredReport, (phase.id, edition))) and row.asked_at):
        ask_for(session, phase, edition)
        audit.record(session, actor, "make report", phase.name, benchmark)


def publishable(
    session: Session, actor: Caller, slug: str, phase_name: str | None
) -> tuple[Benchmark, Phase]:
    benchmark = benchmark_to_organise(session, actor, slug)
    if not (phase := benchmark.phase(phase_name)).is_revealed:
        raise Conflict(f'The report of "{phase.name}" can be published once the phase is revealed.')
    return benchmark, phase


def publish(session: Session, actor: Caller, slug: str, phase_name: str | None) -> StoredReport:
    benchmark, phase = publishable(session, actor, slug, phase_name)
    if not session.get(StoredReport, (phase.id, "public")):
        audit.record(session, actor, "publish report", phase.name, benchmark)
    return ask_for(session, phase, "public")


def unpublish(session: Session, actor: Caller, slug: str, phase_name: str | None) -> None:
    benchmark = benchmark_to_organise(session, actor, slug)
    phase = benchmark.phase(phase_name)
    if row := session.get(StoredReport, (phase.id, "public")):
        session.delete(row)
        audit.record(session, actor, "unpublish report", phase.name, benchmark)


def published_phases(session: Session, benchmark: Benchmark) -> list[Phase]:
    if not (revealed := {each.id: each for each in benchmark.phases if each.is_revealed}):
        return []
    query = select(StoredReport.phase_id).where(StoredReport.phase_id.in_(revealed))
    ids = set(session.scalars(query.where(StoredReport.edition == "public")))
    return [each for each in revealed.values() if each.id in ids]


def published_findings(
    session: Session, benchmark: Benchmark, phase: Phase
) -> dict[str, Any] | None:
    """Return them only while they are current: an entry may since have been made private."""
    status = status_of(session, benchmark, phase, "public") if phase.is_revealed else Status()
    return status.findings if status.is_made and status.is_current else None


def body_of(session: Session, phase: Phase, edition: Edition) -> str:
    return session.get_one(StoredReport, (phase.id, edition)).body


def file_of(session: Session, phase: Phase, edition: Edition, name: str) -> bytes:
    if (file := session.get(ReportFile, (phase.id, edition, printable(name)))) is None:
        raise NotFound("The report has no such file. It may have been made anew.")
    return file.content


def write_zip(session: Session, phase: Phase, edition: Edition, target: BinaryIO) -> None:
    names = select(ReportFile.name).filter_by(phase_id=phase.id, edition=edition)
    if not (found := session.scalars(names.order_by(ReportFile.name)).all()):
        raise NotFound("This report has not been made yet.")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in found:
            archive.writestr(name, file_of(session, phase, edition, name))
