"""Who sees the same rows on a board's page, so that one rendering can serve them all."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..access import oversees
from ..benchmarks.model import Phase
from ..db.page_versions import version_of
from ..db.recent import Recent
from ..db.tables import Submission
from .visibility import SHOWN_IN_PART, Viewer

_teams_with_more_to_see: Recent[frozenset[int]] = Recent(1024)


class Audience(NamedTuple):
    key: Hashable
    viewer: Viewer
    """The rows are read as this viewer. For the public that is a visitor, whoever asked first."""


def audience_of(session: Session, viewer: Viewer, phase: Phase) -> Audience:
    """Return the organisers, a team that has a nameless row, or else the public."""

    def find_teams() -> frozenset[int]:
        query = select(Submission.team_id).where(Submission.phase_id == phase.id, SHOWN_IN_PART)
        return frozenset(session.scalars(query.distinct()))

    if oversees(viewer.caller, phase.benchmark_id):
        return Audience("organisers", viewer)
    if team := viewer.caller and viewer.caller.entered.get(phase.benchmark_id):
        version = version_of(session, phase.benchmark_id)
        if team in _teams_with_more_to_see.get(phase.id, find_teams, version):
            return Audience(team, viewer)
    return Audience("public", replace(viewer, caller=None))
