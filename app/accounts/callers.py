"""Who is asking."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sqlalchemy import BindParameter, bindparam, null, select, true, union_all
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


# A row for each benchmark that they have entered, with its team, and for each that they organise.
_USER_ID: BindParameter[int] = bindparam("id")
_ROLES = union_all(
    select(Enrolment.benchmark_id, Enrolment.team_id.label("entered")).filter_by(user_id=_USER_ID),
    select(Organiser.benchmark_id, null()).filter_by(user_id=_USER_ID),
).subquery()
_CALLER = (
    select(User.id, User.name, User.is_admin, User.team_id, User.may_host, _ROLES)
    .outerjoin_from(User, _ROLES, true())
    .where(User.id == _USER_ID, ~User.disabled)
)


def find_caller(session: Session, user_id: int | None) -> Caller | None:
    if not (rows := session.execute(_CALLER, {"id": user_id}).all()):
        return None
    caller = replace(
        Caller(*rows[0][:-2]),
        organises=frozenset(row.benchmark_id for row in rows if row.entered is None) - {None},
        entered={row.benchmark_id: row.entered for row in rows if row.entered is not None},
    )
    is_required = caller.has_role and settings_of(session).second_factor == "required"
    if is_required and not session.get(SecondFactor, caller.user_id):
        return replace(
            caller, is_admin=False, may_host=False, organises=frozenset(), lacks_second_factor=True
        )
    return caller


def current(session: Session, caller: Caller) -> Caller:
    """The same user as of this transaction: their teams or role may have changed meanwhile."""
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
    """Or whoever finds a browser signed in could make the account their own."""
    if not caller.has_fresh_sign_in:
        raise Forbidden("To change this, sign in again first.")
