"""Signing up, in and out, and changing a password. Each returns the secret for the cookie."""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ..db.base import now
from ..db.engine import Database
from ..db.tables import SignIn, User
from ..errors import Conflict, Forbidden, NotFound, NotSignedIn, TooOften
from ..settings import Settings
from . import throttle
from .callers import Caller, find_caller
from .links import find_link, revoke_password_link, store_links
from .names import checked_name, name_key
from .secrets import digest, hash_password, new_secret, password_matches
from .users import create_user, user_named

SIGN_IN_LIFETIME = timedelta(days=30)
# One stranger's guesses must not lock a user out, nor one user's typos a whole campus.
SHARED_LIMIT_FACTOR = 10

_JUST_NOW = timedelta(minutes=2)
_WRONG = "The name or the password is wrong."


def sign_up(
    database: Database, settings: Settings, name: str, password: str, invitation: str, address: str
) -> str:
    if settings.signup == "invite" and not invitation:
        raise Forbidden("Sign-up here is by invitation. Ask the organiser for a link.")
    checked_name(name, "user")
    try:
        return _add_user(database, settings, name, password, invitation, address)
    except (Conflict, NotFound, TooOften):
        # The second click of two finds the name taken or the invitation used, by the first.
        with database.read() as session:
            user = user_named(session, name)
        if user and now() - user.created_at < _JUST_NOW:
            with suppress(NotSignedIn):
                return sign_in(database, settings, name, password, address)
        raise


def _add_user(
    database: Database, settings: Settings, name: str, password: str, invitation: str, address: str
) -> str:
    throttle.count_attempt(database, "sign-ups", {f"sign-up {address}": settings.sign_ups_per_hour})
    password_hash = hash_password(password)
    with database.write(changes_pages=False) as session:
        if invitation:
            session.delete(find_link(session, "sign_up", invitation))
        return _start(session, create_user(session, name, password_hash))


def sign_in(database: Database, settings: Settings, name: str, password: str, address: str) -> str:
    with database.read() as session:
        user = user_named(session, name)
    password_hash = user.password_hash if user else None
    # With the hash in the key, a new password starts the count afresh.
    limit, account = settings.sign_in_failures_per_hour, f"{name_key(name)} {password_hash}"
    limits = {
        f"sign-in {address} as {account}": limit,
        f"sign-in {address}": limit * SHARED_LIMIT_FACTOR,
        f"sign-in as {account}": limit * SHARED_LIMIT_FACTOR,
    }
    # Counted before the check, or parallel guesses would all pass under the limit.
    throttle.count_attempt(database, "failed sign-ins", limits)
    if not password_matches(password, password_hash):
        raise NotSignedIn(_WRONG)
    throttle.take_back(database, limits)
    with database.write(changes_pages=False) as session:
        user = user_named(session, name)
        if user is None or user.password_hash != password_hash:
            raise NotSignedIn(_WRONG)
        return _start(session, user)


def sign_out(session: Session, secret: str) -> None:
    session.execute(delete(SignIn).where(SignIn.digest == digest(secret)))


def change_password(
    database: Database, settings: Settings, caller: Caller, old: str, new: str
) -> str:
    limits = {f"password of {caller.user_id}": settings.sign_in_failures_per_hour}
    throttle.count_attempt(database, "attempts to change the password", limits)
    with database.read() as session:
        old_hash = session.get_one(User, caller.user_id).password_hash
    if not password_matches(old, old_hash):
        raise Forbidden("The current password is wrong.")
    password_hash = hash_password(new)
    with database.write(changes_pages=False) as session:
        return _replace_password(session, session.get_one(User, caller.user_id), password_hash)


def set_password_by_link(
    database: Database, settings: Settings, link_secret: str, password: str, address: str
) -> str:
    try:
        return _use_password_link(database, link_secret, password)
    except NotFound:
        # The second click of two finds the link just used, and the password set.
        with database.read() as session:
            link = find_link(session, "used_password", link_secret)
            name = session.get_one(User, link.user_id).name
        with suppress(NotSignedIn):
            return sign_in(database, settings, name, password, address)
        raise


def _use_password_link(database: Database, link_secret: str, password: str) -> str:
    with database.read() as session:
        find_link(session, "password", link_secret)
    password_hash = hash_password(password)
    with database.write(changes_pages=False) as session:
        user = session.get_one(User, find_link(session, "password", link_secret).user_id)
        signed_in = _replace_password(session, user, password_hash)
        store_links(session, "used_password", {link_secret: user.id}, now() + _JUST_NOW)
        return signed_in


def sign_in_by_link(session: Session, link_secret: str) -> str:
    user_id = find_link(session, "sign_in", link_secret).user_id
    return _start(session, session.get_one(User, user_id))


def caller_signed_in(session: Session, secret: str) -> Caller | None:
    owner = select(SignIn.user_id).where(SignIn.digest == digest(secret), SignIn.expires_at > now())
    return find_caller(session, User.id == owner.scalar_subquery())


def end_sign_ins(session: Session, user_id: int) -> None:
    session.execute(delete(SignIn).where(SignIn.user_id == user_id))


def _replace_password(session: Session, user: User, password_hash: str) -> str:
    user.password_hash = password_hash
    end_sign_ins(session, user.id)
    revoke_password_link(session, user.id)
    return _start(session, user)


def _start(session: Session, user: User) -> str:
    if user.disabled:
        raise Forbidden("This account is disabled. Ask the organiser.")
    session.execute(delete(SignIn).where(SignIn.expires_at < now()))
    secret = new_secret()
    session.add(SignIn(digest=digest(secret), user_id=user.id, expires_at=now() + SIGN_IN_LIFETIME))
    return secret
