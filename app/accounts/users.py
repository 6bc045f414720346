"""Making and finding users."""

from sqlalchemy import Select, func, or_, select
from sqlalchemy.orm import Session

from ..db.tables import Team, User
from ..errors import Conflict, NotFound
from ..text import quoted
from .names import checked_name, name_key
from .teams import create_team


def create_user(
    session: Session,
    name: str,
    password_hash: str | None = None,
    *,
    is_admin: bool = False,
    team: Team | None = None,
) -> User:
    name = checked_name(name, "user")
    if user_named(session, name) is not None:
        raise Conflict(f'The name "{name}" is taken. Choose another.')
    user = User(
        name=name,
        name_key=name_key(name),
        password_hash=password_hash,
        is_admin=is_admin,
        team_id=(team or create_team(session, name)).id,
    )
    session.add(user)
    session.flush()
    return user


def user_named(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.name_key == name_key(name)))


def find_user(session: Session, name: str) -> User:
    user = user_named(session, name)
    if user is None:
        raise NotFound(
            f"No user is called {quoted(name)}. They need an account first (`goldboard user add`)."
        )
    return user


def users_with_teams(session: Session) -> list[tuple[User, Team]]:
    query = select(User, Team).join_from(User, Team).order_by(Team.name_key, User.name_key)
    return [(user, team) for user, team in session.execute(query)]


def users_matching(search: str) -> Select[User, Team]:
    """By a part of their name, their team's or their external id."""
    query = select(User, Team).join_from(User, Team).order_by(User.name_key)
    columns = User.name_key, Team.name_key, func.lower(User.external_id)
    return query.where(or_(*(each.contains(name_key(search), autoescape=True) for each in columns)))
