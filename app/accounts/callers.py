"""Who is asking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import SQLColumnExpression, Text, bindparam, cast, func, select
from sqlalchemy.orm import Session

from ..core.errors import Forbidden, NotSignedIn
from ..db.account_tables import Enrolment, SecondFactor
from ..db.engine import settings_of
from ..db.organiser_tables import Organiser
from ..db.tables import User


@dataclass(frozen=True)
class Caller:
    user_id: int
    name: str
    is_admin: bool
    default_team_id: int
    may_host: bool = False
    organises: frozenset[int] = frozenset()
    """The ids of the benchmarks that they were appointed to."""
    entered: Mapping[int, int] = field(default_factory=dict, hash=False)
    """The id of their team, by that of each benchmark that they have entered."""
    has_plain_token: bool = False
    """One that was not made for organising."""
    has_fresh_sign_in: bool = False
    lacks_second_factor: bool = False
    """The site requires one of their role, so for now they have none of its rights."""

    @property
    def has_role(self) -> bool:
        return self.is_admin or self.may_host or bool(self.organises)


# Whoever runs the commands. No user can take this name: names cannot start with a bracket.
COMMAND_LINE = Caller(user_id=0, name="(command line)", is_admin=True, default_team_id=0)


def _of_user(column: SQLColumnExpression[str], user_id: SQLColumnExpression[int]) -> Any:
    return select(func.aggregate_strings(column, " ")).where(user_id == User.id).scalar_subquery()


_ENTERED = cast(Enrolment.benchmark_id, Text) + " " + cast(Enrolment.team_id, Text)
CALLERS = select(
    *(User.id, User.name, User.is_admin, User.team_id, User.may_host),
    _of_user(cast(Organiser.benchmark_id, Text), Organiser.user_id),
    _of_user(_ENTERED, Enrolment.user_id),
).where(~User.disabled)
"""One row for each user, so that a request learns all about its caller from one query."""
_CALLER = CALLERS.where(User.id == bindparam("id"))


def find_caller(session: Session, user_id: int | None) -> Caller | None:
    row = session.execute(_CALLER, {"id": user_id}).first()
    return row and caller_of(session, row)


def caller_of(session: Session, row: Sequence[Any]) -> Caller:
    """Return the caller of a row that starts with the columns of `CALLERS`."""
    user_id, name, is_admin, team_id, may_host = row[:5]
    organises, pairs = ([int(id) for id in (ids or "").split()] for ids in row[5:7])
    entered = dict(zip(pairs[::2], pairs[1::2], strict=True))
    caller = Caller(user_id, name, is_admin, team_id, may_host, frozenset(organises), entered)
    is_required = caller.has_role and settings_of(session).second_factor == "required"
    if is_required and not session.get(SecondFactor, caller.user_id):
        return replace(
            caller, is_admin=False, may_host=False, organises=frozenset(), lacks_second_factor=True
        )
    return caller


def current(session: Session, caller: Caller) -> Caller:
    """Return the caller as of this transaction, since their teams or role may have changed."""
    if caller is COMMAND_LINE:
        return caller
    found = find_caller(session, caller.user_id)
    if found is None or found.name != caller.name:
        raise NotSignedIn("This account has been disabled or deleted.")
    return replace(
        found, has_plain_token=caller.has_plain_token, has_fresh_sign_in=caller.has_fresh_sign_in
    )


def require_second_factor(caller: Caller) -> None:
    if caller.lacks_second_factor:
        raise Forbidden(
            "Admins and organisers of this site need a second factor. Set one up on your account "
            "page first."
        )


def require_fresh_sign_in(caller: Caller) -> None:
    """Refuse an old sign-in, or whoever finds a browser signed in could take the account."""
    if not caller.has_fresh_sign_in:
        raise Forbidden("To change this, sign in again first.")
