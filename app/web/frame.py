"""What stands at the top of each of a benchmark's pages."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from ..access import oversees
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark
from ..db.organiser_tables import Announcement
from ..db.page_versions import version_of
from ..db.recent import Recent
from ..http.signed_in_pages import Audience
from ..organising.content.announcements import announcements_of
from ..organising.reports.editions import published_phases
from ..submissions.data_files import files_to_list
from ..submissions.rules.registration import OwnRegistration, registration_of


@dataclass(frozen=True)
class Frame:
    announcement: Announcement | None
    """The latest."""
    has_files: bool
    has_report: bool
    registration: OwnRegistration | None
    """None for a visitor and for an organiser."""


_shared: Recent[tuple[Announcement | None, bool, bool]] = Recent(1024)


def frame_of(
    session: Session, caller: Caller | None, benchmark: Benchmark, audience: Audience | None
) -> Frame:
    def load() -> tuple[Announcement | None, bool, bool]:
        latest = next(iter(announcements_of(session, benchmark, limit=1)), None)
        if latest:
            session.expunge(latest)  # other requests will read it
        files = files_to_list(session, caller, benchmark)
        return latest, bool(files), bool(published_phases(session, benchmark))

    is_organiser = oversees(caller, benchmark.id)
    shared = _shared.get((benchmark.id, is_organiser), load, version_of(session, benchmark.id))
    if caller is None or is_organiser:
        return Frame(*shared, None)
    if audience:
        return Frame(*shared, OwnRegistration(state=audience.registration, reason=audience.reason))
    return Frame(*shared, registration_of(session, caller, benchmark))
