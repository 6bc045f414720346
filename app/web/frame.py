"""What stands at the top of each of a benchmark's pages."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from ..access import oversees
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark
from ..db.organiser_tables import Announcement
from ..organising.announcements import announcements_of
from ..submissions.data_files import files_to_list
from ..submissions.registration import OwnRegistration, registration_of


@dataclass(frozen=True)
class Frame:
    announcement: Announcement | None
    """The latest."""
    has_files: bool
    registration: OwnRegistration | None
    """None for a visitor and for an organiser."""


def frame_of(session: Session, caller: Caller | None, benchmark: Benchmark) -> Frame:
    is_entrant = caller and not oversees(caller, benchmark.id)
    return Frame(
        announcement=next(iter(announcements_of(session, benchmark, limit=1)), None),
        has_files=bool(files_to_list(session, caller, benchmark)),
        registration=registration_of(session, caller, benchmark) if caller and is_entrant else None,
    )
