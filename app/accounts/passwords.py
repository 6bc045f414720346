"""Signing in with a password, and setting one. `origin` is the caller's network address."""

from contextlib import suppress

from sqlalchemy.orm import Session

from ..core.errors import Forbidden, NotFound, NotSignedIn, TooOften
from ..core.settings import Settings
from ..db.account_tables import SecondFactor
from ..db.base import now
from ..db.engine import Database
from ..db.tables import User
from ..mail.outbox import Letter, Recipient, post
from . import throttle
from .addresses import MAILS_PER_HOUR, normal_address, user_with_address
from .callers import Caller, require_fresh_sign_in
from .links import LINK_LIFETIME, find_link, revoke_password_link, store_link
from .names import name_key
from .secrets import hash_password, password_matches
from .sign_ins import JUST_NOW, Started, defer_reset, end_sign_ins, start_sign_in
from .users import user_named

# One stranger's guesses must not lock a user out, nor one user's typos a whole campus.
SHARED_LIMIT_FACTOR = 10

_WRONG = "The name or the password is wrong."


def require_passwords(settings: Settings) -> None:
    if settings.passwords == "off":
        raise Forbidden(f"This site has no passwords. Sign in with {settings.oidc_name}.")


def sign_in(
    database: Database, settings: Settings, name: str, password: str, origin: str
) -> Started:
    require_passwords(settings)
    with database.read() as session:
        user = _user_called(session, name)
    password_hash = user.password_hash if user else None
    # With the hash in the key, a new password starts the count afresh.
    limit, account = settings.sign_in_failures_per_hour, f"{name_key(name)} {password_hash}"
    limits = {
        f"sign-in {origin} as {account}": limit,
        f"sign-in {origin}": limit * SHARED_LIMIT_FACTOR,
        f"sign-in as {account}": limit * SHARED_LIMIT_FACTOR,
    }
    # Counted before the check, or parallel guesses would all pass under the limit.
    throttle.count_attempt(database, "failed sign-ins", limits)
    if not password_matches(password, password_hash):
        raise NotSignedIn(_WRONG)
    throttle.take_back(database, limits)
    with database.write(changes_pages=False) as session:
        user = _user_called(session, name)
        if user is None or user.password_hash != password_hash:
            raise NotSignedIn(_WRONG)
        return start_sign_in(session, user)


def change_password(
    database: Database, settings: Settings, caller: Caller, old: str, new: str
) -> Started:
    require_passwords(settings)
    limits = {f"password of {caller.user_id}": settings.sign_in_failures_per_hour}
    throttle.count_attempt(database, "attempts to change the password", limits)
    with database.read() as session:
        old_hash = session.get_one(User, caller.user_id).password_hash
    if old_hash is None:
        require_fresh_sign_in(caller)
    elif not password_matches(old, old_hash):
        raise Forbidden("The current password is wrong.")
    password_hash = hash_password(new)
    with database.write(changes_pages=False) as session:
        user = session.get_one(User, caller.user_id)
        _replace_password(session, user, password_hash)
        # The password alone must not open the way to turning the second factor off.
        is_fresh = caller.has_fresh_sign_in or not session.get(SecondFactor, user.id)
        return start_sign_in(session, user, has_given_code=True, is_fresh=is_fresh)


def forget_password(database: Database, settings: Settings, name: str, origin: str) -> None:
    """Mail a reset link. It does the same work, and says nothing, if no such account exists."""
    require_passwords(settings)
    if not settings.smtp_url:
        raise Forbidden("This site sends no mail. Ask the organiser for a link.")
    limits = {f"forgot {origin}": settings.sign_ups_per_hour}
    throttle.count_attempt(database, "requests for a link", limits)
    with database.read() as session:
        user = _user_called(session, name)
    with suppress(TooOften):
        key = f"forgot of {user.id if user else 'nobody ' + name_key(name)}"
        throttle.count_attempt(database, "", {key: MAILS_PER_HOUR})
        with database.write(changes_pages=False) as session:
            mail_forgotten_password(session, _user_called(session, name))


def mail_forgotten_password(session: Session, user: User | None) -> None:
    if user and user.email and not user.disabled:
        text = (
            f"The link below sets a new password for your account, {user.name}. It works once, "
            "within two hours. If you did not ask for it, ignore this mail."
        )
        letter = Letter("Set a new password", text, link="forgotten_password")
        post(session, [(Recipient(user.id, user.email), letter)])


def letter_from_admin(settings: Settings, name: str) -> Letter:
    does = "sets its password" if settings.passwords == "on" else f"ties it to {settings.oidc_name}"
    text = (
        f"You have the account {name} on {settings.site_name}. The link below {does}. It works "
        f"once, within {LINK_LIFETIME.days} days."
    )
    return Letter("Your account", text, link="password")


def set_password_by_link(
    database: Database, settings: Settings, link_secret: str, password: str, origin: str
) -> Started:
    require_passwords(settings)
    try:
        return _use_password_link(database, link_secret, password)
    except NotFound:
        # The second click of two finds the link just used, and the password set.
        with database.read() as session:
            link = find_link(session, "used_password", link_secret)
            name = session.get_one(User, link.user_id).name
        with suppress(NotSignedIn):
            return sign_in(database, settings, name, password, origin)
        raise


def _use_password_link(database: Database, link_secret: str, password: str) -> Started:
    with database.read() as session:
        find_link(session, "password", link_secret)
    password_hash = hash_password(password)
    with database.write(changes_pages=False) as session:
        user = session.get_one(User, find_link(session, "password", link_secret).user_id)
        started = start_sign_in(session, user)
        if started.needs_code:
            defer_reset(session, started, user, {"password_hash": password_hash})
        else:
            reset_password(session, user, password_hash, started.secret)
            store_link(session, "used_password", link_secret, now() + JUST_NOW, user_id=user.id)
        return started


def reset_password(session: Session, user: User, password_hash: str, sign_in_secret: str) -> None:
    """Set the password that was chosen through a reset link, and keep only that sign-in."""
    user.unverified_email = None  # it may be that of whoever knew the old password
    _replace_password(session, user, password_hash, sign_in_secret)


def _replace_password(
    session: Session, user: User, password_hash: str, kept_secret: str = ""
) -> None:
    user.password_hash = password_hash
    end_sign_ins(session, user.id, kept_secret)
    revoke_password_link(session, user.id)


def _user_called(session: Session, name: str) -> User | None:
    """Find a user by address, and only then by name: anyone could take an address as a name."""
    address = normal_address(name)
    return (user_with_address(session, address) if address else None) or user_named(session, name)
