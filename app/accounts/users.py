"""Making and finding users."""

from sqlalchemy import Select, or_, select
from sqlalchemy.orm import Session, aliased

from ..core.errors import Conflict, NotFound
from ..core.text import quoted
from ..db.account_tables import Membership
from ..db.search import holds_text
from ..db.tables import Team, User
from .names import checked_name, name_key
from .teams import add_member, create_team


def create_user(
    session: Session,
    name: str,
    password_hash: str | None = None,
    *,
    is_admin: bool = False,
) -> User:
    name = checked_name(name, "user")
    if user_named(session, name) is not None:
        raise Conflict(f'The name "{name}" is taken. Choose another.')
    user = User(
        name=name,
        name_key=name_key(name),
        password_hash=password_hash,
        is_admin=is_admin,
        team_id=create_team(session, name).id,
    )
    session.add(user)
    session.flush()
    add_member(session, user.team_id, user.id)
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
    """Return a user and a team for each membership."""
    query = select(User, Team).join_from(User, Membership).join_from(Membership, Team)
    rows = session.execute(query.order_by(Team.name_key, User.name_key))
    return [(user, team) for user, team in rows]


def users_matching(search: str) -> Select[User, Team]:
    """Select users by a part of a name, a team, an address or an external id.

    Each comes with their default team.
    """
    key, other = name_key(search), aliased(Team)
    teams = select(other.id).where(other.name_key.contains(key, autoescape=True))
    is_in_team = User.id.in_(select(Membership.user_id).where(Membership.team_id.in_(teams)))
    is_named = User.name_key.contains(key, autoescape=True)
    others = (holds_text(each, search.strip()) for each in (User.email, User.external_id))
    query = select(User, Team).join_from(User, Team).order_by(User.name_key)
    return query.where(or_(is_in_team, is_named, *others))
