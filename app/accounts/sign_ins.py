"""Being signed in. Every way in ends at `start_sign_in`, which asks for the second factor."""

from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from ..core.errors import Forbidden
from ..db.account_tables import SecondFactor
from ..db.base import now
from ..db.tables import Link, SignIn, User
from .callers import CALLERS, Caller, caller_of
from .links import find_link, restrict_address_links, store_link
from .secrets import digest, new_secret

SIGN_IN_LIFETIME = timedelta(days=30)
FRESH_FOR = timedelta(minutes=15)
JUST_NOW = timedelta(minutes=2)
"""Within which a repeated form is taken for a second click."""

SIGNED_IN = (
    CALLERS.join_from(User, SignIn)
    .add_columns(SignIn.digest, SignIn.expires_at)
    .where(SignIn.digest.in_(bindparam("digests")), ~SignIn.needs_code)
    .where(SignIn.expires_at > bindparam("now", callable_=now))
)
"""The callers whose cookies have these digests."""


class Started(NamedTuple):
    secret: str
    """For the cookie."""
    needs_code: bool


def start_sign_in(
    session: Session, user: User, *, has_given_code: bool = False, is_fresh: bool = True
) -> Started:
    if user.disabled:
        raise Forbidden("This account is disabled. Ask the organiser.")
    session.execute(delete(SignIn).where(SignIn.expires_at < now()))
    started = Started(new_secret(), not has_given_code and bool(session.get(SecondFactor, user.id)))
    stored = SignIn(digest=digest(started.secret), user_id=user.id, needs_code=started.needs_code)
    lifetime = SIGN_IN_LIFETIME if is_fresh else SIGN_IN_LIFETIME - FRESH_FOR
    stored.expires_at = now() + (FRESH_FOR if started.needs_code else lifetime)
    session.add(stored)
    return started


def defer_reset(session: Session, started: Started, user: User, change: dict[str, str]) -> None:
    """Keep what a reset link would change until this sign-in has given its second factor."""
    until = now() + FRESH_FOR
    store_link(session, "used_password", started.secret, until, user_id=user.id, details=change)


def deferred_reset(session: Session, secret: str) -> Link | None:
    """Return the change that waits for this sign-in's second factor, if there is one."""
    return session.get(Link, digest(secret))


def sign_in_by_link(session: Session, link_secret: str) -> Started:
    user_id = find_link(session, "sign_in", link_secret).user_id
    return start_sign_in(session, session.get_one(User, user_id))


def find_sign_in(session: Session, secret: str) -> SignIn | None:
    own = SignIn.digest == digest(secret), SignIn.expires_at > now()
    return session.scalar(select(SignIn).where(*own))


def caller_signed_in(session: Session, secret: str) -> Caller | None:
    row = session.execute(SIGNED_IN, {"digests": [digest(secret)]}).first()
    if row is None:
        return None
    is_fresh = now() - (row.expires_at - SIGN_IN_LIFETIME) < FRESH_FOR
    return replace(caller_of(session, row), has_fresh_sign_in=is_fresh)


def sign_out(session: Session, secret: str) -> None:
    session.execute(delete(SignIn).where(SignIn.digest == digest(secret)))


def end_sign_ins(session: Session, user_id: int, kept_secret: str = "") -> None:
    """End the user's other sign-ins, and their power to verify an address that they asked for."""
    restrict_address_links(session, user_id)
    # The form that has just named the account would sign in again, as at a second click.
    session.execute(delete(Link).filter_by(user_id=user_id, purpose="sso_sign_up"))
    others = SignIn.user_id == user_id, SignIn.digest != digest(kept_secret)
    session.execute(delete(SignIn).where(*others))
