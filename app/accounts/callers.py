"""Who is asking."""

from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from ..db.organiser_tables import Organiser
from ..db.tables import Team, User
from ..errors import NotSignedIn


@dataclass(frozen=True)
class Caller:
    user_id: int
    name: str
    is_admin: bool
    team_id: int
    team_name: str
    may_host: bool = False
    organises: frozenset[int] = frozenset()
    """The ids of the benchmarks that they were appointed to."""
    has_plain_token: bool = False
    """One that was not made for organising."""


# Whoever runs the commands. No user can take this name: names cannot start with a bracket.
COMMAND_LINE = Caller(user_id=0, name="(command line)", is_admin=True, team_id=0, team_name="")


def find_caller(session: Session, condition: ColumnElement[bool]) -> Caller | None:
    columns = select(User.id, User.name, User.is_admin, Team.id, Team.name, User.may_host)
    query = columns.add_columns(Organiser.benchmark_id).join_from(User, Team)
    query = query.outerjoin(Organiser, Organiser.user_id == User.id)
    if not (rows := session.execute(query.where(condition, ~User.disabled)).all()):
        return None
    organises = frozenset(row.benchmark_id for row in rows) - {None}
    return replace(Caller(*rows[0][:-1]), organises=organises)


def current(session: Session, caller: Caller) -> Caller:
    """The same user as of this transaction: their team or role may have changed meanwhile."""
    if caller is COMMAND_LINE:
        return caller
    found = find_caller(session, (User.id == caller.user_id) & (User.name == caller.name))
    if found is None:
        raise NotSignedIn("This account has been disabled or deleted.")
    return replace(found, has_plain_token=caller.has_plain_token)
