"""A hosted report for the command line, which makes it at once and needs no server."""

from ... import audit
from ...access import benchmark_to_organise
from ...accounts.callers import COMMAND_LINE
from ...analysis.report import Report
from ...db.engine import Database
from . import editions
from .jobs import store
from .making import make_edition, material_of, report_from, sources_of


def whole_report(database: Database, slug: str, phase_name: str | None) -> Report:
    """Return the organisers' report, with every suspect row and its label."""
    with database.read() as session:
        benchmark = benchmark_to_organise(session, COMMAND_LINE, slug)
        material = material_of(session, benchmark, benchmark.phase(phase_name), "organisers")
        sources = sources_of(database, session, material)
    report = report_from(material, sources)
    with database.write(changes_pages=False) as session:
        audit.record(session, COMMAND_LINE, "make report", material.phase.name, benchmark)
    return report


def publish_now(database: Database, slug: str, phase_name: str | None) -> str:
    """Make and publish the public edition, and return its path."""
    with database.read() as session:
        _, phase = editions.publishable(session, COMMAND_LINE, slug, phase_name)
    made = make_edition(database, phase.id, "public")
    with database.write() as session:
        store(session, editions.publish(session, COMMAND_LINE, slug, phase.name), made)
    return f"/benchmarks/{slug}/report?phase={phase.name}"
