"""Teams and their members."""

from collections.abc import Iterator, Sequence
from itertools import count

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..core.errors import Conflict, NotFound
from ..core.text import quoted
from ..db.account_tables import Membership
from ..db.tables import Team, User
from .names import checked_name, name_key

MAX_TEAMS = 20


def create_team(session: Session, name: str) -> Team:
    """Create a team under this name, or with a number after it where the name is taken."""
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


def own_team(session: Session, user_id: int, team_id: int) -> Team:
    if found := next((each for each in teams_of(session, user_id) if each.id == team_id), None):
        return found
    raise NotFound("You are not in this team, or no longer.")


def teams_of(session: Session, user_id: int) -> Sequence[Team]:
    query = select(Team).join(Membership).where(Membership.user_id == user_id)
    return session.scalars(query.order_by(Membership.joined_at, Team.id)).all()


def members(session: Session, team_id: int) -> Sequence[User]:
    """Return the team's members, the captain first."""
    query = select(User).join(Membership).where(Membership.team_id == team_id)
    order = User.disabled, Membership.is_captain.desc(), Membership.joined_at, User.id
    return session.scalars(query.order_by(*order)).all()


def is_captain(session: Session, user_id: int, team_id: int) -> bool:
    return [each.id for each in members(session, team_id)[:1]] == [user_id]


def add_member(session: Session, team_id: int, user_id: int) -> None:
    session.add(Membership(team_id=team_id, user_id=user_id))
    session.flush()


def require_room_for_a_team(session: Session, user_id: int) -> None:
    if len(teams_of(session, user_id)) >= MAX_TEAMS:
        raise Conflict(f"You can be in {MAX_TEAMS} teams at most. Leave one first.")


def start_team(session: Session, user_id: int, name: str) -> Team:
    name = checked_name(name, "team")
    if holder := team_named(session, name):
        if holder in teams_of(session, user_id):
            return holder  # a second click
        raise _taken(holder)
    require_room_for_a_team(session, user_id)
    team = create_team(session, name)
    add_member(session, team.id, user_id)
    return team


def make_default(session: Session, user_id: int, team_id: int) -> None:
    session.get_one(User, user_id).team_id = own_team(session, user_id, team_id).id


def rename_team(session: Session, team_id: int, name: str) -> None:
    name = checked_name(name, "team")
    holder = team_named(session, name)
    if holder is not None and holder.id != team_id:
        raise _taken(holder)
    team = session.get_one(Team, team_id)
    team.name, team.name_key = name, name_key(name)


def _taken(holder: Team) -> Conflict:
    return Conflict(f'Another team is called "{holder.name}". Choose another name.')
