"""Teams and their members."""

from collections.abc import Iterator, Sequence
from itertools import count

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..db.tables import Team, User
from ..errors import Conflict, NotFound
from ..text import quoted
from .names import checked_name, name_key


def create_team(session: Session, name: str) -> Team:
    """Under this name, or with a number after it where the name is taken."""
    free = next(each for each in numbered(name) if team_named(session, each) is None)
    team = Team(name=free, name_key=name_key(free))
    session.add(team)
    session.flush()
    return team


def numbered(name: str) -> Iterator[str]:
    return (name if number == 1 else f"{name} {number}" for number in count(1))


def team_named(session: Session, name: str) -> Team | None:
    return session.scalar(select(Team).where(Team.name_key == name_key(name)))


def find_team(session: Session, name: str) -> Team:
    team = team_named(session, name)
    if team is None:
        raise NotFound(f"No team is called {quoted(name)}. Check its name (`goldboard user list`).")
    return team


def members(session: Session, team_id: int) -> Sequence[User]:
    return session.scalars(select(User).where(User.team_id == team_id).order_by(User.id)).all()


def rename_team(session: Session, team_id: int, name: str) -> None:
    name = checked_name(name, "team")
    holder = team_named(session, name)
    if holder is not None and holder.id != team_id:
        raise Conflict(f'Another team is called "{holder.name}". Choose another name.')
    team = session.get_one(Team, team_id)
    team.name, team.name_key = name, name_key(name)
