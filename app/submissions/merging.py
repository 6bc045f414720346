"""Joining a team, which merges two teams with their entries and their spent quota."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from ..accounts.callers import Caller, current
from ..accounts.links import find_link
from ..accounts.teams import members
from ..benchmarks.store import all_benchmarks
from ..db.tables import QuotaGrant, Submission, Team, User
from ..errors import Conflict
from .quota import add_slots


def invited_team(session: Session, link_secret: str) -> Team:
    return session.get_one(Team, find_link(session, "team", link_secret).team_id)


def join_team(session: Session, caller: Caller, link_secret: str) -> None:
    host, joining = invited_team(session, link_secret).id, current(session, caller).team_id
    if host != joining:  # as it is at the second click of two
        merge_teams(session, joining, host)


def merge_teams(session: Session, joining: int, host: int) -> None:
    _require_phases_allow(session, joining, host)
    for grant in session.scalars(select(QuotaGrant).where(QuotaGrant.team_id == joining)).all():
        add_slots(session, host, grant.phase_id, grant.task, grant.slots)
    session.execute(update(User).where(User.team_id == joining).values(team_id=host))
    session.execute(update(Submission).where(Submission.team_id == joining).values(team_id=host))
    session.execute(delete(Team).where(Team.id == joining))


def _require_phases_allow(session: Session, *teams: int) -> None:
    size = sum(len(members(session, team)) for team in teams)
    with_entries = select(Submission.phase_id).where(Submission.team_id.in_(teams)).distinct()
    entered = set(session.scalars(with_entries))
    phases = [
        (each.spec.title, phase)
        for each in all_benchmarks(session)
        for phase in each.phases
        if each.spec.listing == "public" or (each.spec.listing != "draft" and phase.id in entered)
    ]
    ahead = [(title, phase) for title, phase in phases if phase.state() in ("upcoming", "open")]
    too_big = [
        (title, phase) for title, phase in ahead if size > (phase.rules.max_team_size or size)
    ]
    # Teams serve the whole site, so one benchmark's limit binds only those who need it.
    for title, phase in too_big:
        if phase.id in entered or len(too_big) == len(ahead):
            raise Conflict(
                f"Together you would be {size}, and {title} allows teams of "
                f"{phase.rules.max_team_size} at most."
            )
    for title, phase in phases:
        awaits_reveal = phase.state() == "closed" and (phase.holds_out or phase.spec.blind)
        if phase.id in entered and awaits_reveal:
            raise Conflict(
                f"Teams with entries in {title} cannot merge between its deadline and its final "
                "standings."
            )
