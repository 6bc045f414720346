"""Who is asking."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from ..db.tables import Team, User
from ..errors import NotSignedIn


@dataclass(frozen=True)
class Caller:
    user_id: int
    name: str
    is_admin: bool
    team_id: int
    team_name: str


def find_caller(session: Session, condition: ColumnElement[bool]) -> Caller | None:
    columns = select(User.id, User.name, User.is_admin, Team.id, Team.name)
    row = session.execute(columns.join_from(User, Team).where(condition, ~User.disabled)).first()
    return None if row is None else Caller(*row)


def current(session: Session, caller: Caller) -> Caller:
    """The same user as of this transaction: they may have changed teams since they called."""
    found = find_caller(session, (User.id == caller.user_id) & (User.name == caller.name))
    if found is None:
        raise NotSignedIn("This account has been disabled or deleted.")
    return found
