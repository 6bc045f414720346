"""Who may make an account. Every way to one goes through `admit_user`."""

from contextlib import suppress
from typing import NamedTuple

from sqlalchemy.orm import Session

from ..core.errors import Conflict, Forbidden, NotFound, NotSignedIn, TooOften
from ..core.settings import Settings
from ..db.base import now
from ..db.engine import Database, settings_of
from ..db.tables import Link, User
from ..mail.outbox import Letter, Recipient, post
from . import throttle
from .addresses import (
    MAILS_PER_HOUR,
    ask_to_verify,
    checked_address,
    require_listed_domain,
    set_address,
    user_with_address,
)
from .links import DeadLink, live_link
from .names import checked_name
from .passwords import mail_forgotten_password, require_passwords, sign_in
from .secrets import digest, hash_password
from .sign_ins import JUST_NOW, Started, start_sign_in
from .users import create_user, user_named


class Newcomer(NamedTuple):
    name: str
    password: str
    email: str
    invitation: str
    origin: str
    """Their network address."""


def admit_user(
    session: Session, name: str, invitation: str, address: str | None, *, by_sso: bool = False
) -> User:
    """Make the account, and use up the invitation, given as its digest. The address is verified."""
    settings = settings_of(session)
    require_listed_domain(settings, address)
    link = require_invitation(session, invitation, by_sso=by_sso)
    by_an_admin = link is not None and link.purpose == "sign_up"
    if by_an_admin:
        session.delete(link)
    user = create_user(session, name)
    user.came_unasked = not (by_an_admin or settings.signup_domains)
    return user


def takes_strangers(settings: Settings) -> bool:
    """Tell whether anyone can get an account without an admin or a listed domain."""
    ways = settings.signup == "open", settings.team_signup == "on", settings.oidc_signup == "on"
    return any(ways) and not settings.signup_domains


def require_invitation(session: Session, invitation: str, *, by_sso: bool = False) -> Link | None:
    settings = settings_of(session)
    link = live_link(session, invitation, "sign_up", "team")
    if invitation and not link:
        raise DeadLink("sign_up")
    is_invited = link and (link.purpose == "sign_up" or settings.team_signup == "on")
    if not (is_invited or settings.signup == "open" or (by_sso and settings.oidc_signup == "on")):
        raise Forbidden("Sign-up here is by invitation. Ask the organiser for a link.")
    return link


def mailed_address(session: Session, secret: str) -> tuple[str | None, str]:
    """Return the address that a link was mailed to, if it was, and the invitation's digest."""
    link = live_link(session, digest(secret), "mailed_sign_up")
    if link and link.details:
        return link.details["address"], link.details["invitation"]
    return None, secret and digest(secret)


def mail_sign_up_link(database: Database, settings: Settings, newcomer: Newcomer) -> None:
    """Mail a link to sign up, since an address in a listed domain comes before the account.

    An address that has an account is mailed as for a forgotten password.
    """
    require_passwords(settings)
    if not settings.smtp_url:
        raise Forbidden(f"Sign up with {settings.oidc_name}.")
    address = checked_address(newcomer.email)
    require_listed_domain(settings, address)
    _count(database, settings, newcomer, address)
    with database.write(changes_pages=False) as session:
        _, invitation = mailed_address(session, newcomer.invitation)
        require_invitation(session, invitation)
        if user := user_with_address(session, address):
            mail_forgotten_password(session, user)
            return
        text = (
            f"The link below makes your account on {settings.site_name}. It works once, within "
            "two hours. If you did not ask for it, ignore this mail."
        )
        letter = Letter("Finish signing up", text, link="sign_up", invitation=invitation)
        post(session, [(Recipient(None, address), letter)])


def sign_up(database: Database, settings: Settings, newcomer: Newcomer) -> Started:
    require_passwords(settings)
    try:
        return _add_user(database, settings, newcomer)
    except (Conflict, NotFound, TooOften):
        # The second click of two finds the name taken or the invitation used, by the first.
        with database.read() as session:
            user = user_named(session, newcomer.name)
        if user and now() - user.created_at < JUST_NOW:
            with suppress(NotSignedIn):
                return sign_in(database, settings, user.name, newcomer.password, newcomer.origin)
        raise


def _add_user(database: Database, settings: Settings, newcomer: Newcomer) -> Started:
    with database.read() as session:
        require_invitation(session, mailed_address(session, newcomer.invitation)[1])
    checked_name(newcomer.name, "user")
    typed = (
        checked_address(newcomer.email) if newcomer.email.strip() and settings.smtp_url else None
    )
    _count(database, settings, newcomer, typed)
    password_hash = hash_password(newcomer.password)
    with database.write(changes_pages=False) as session:
        verified, invitation = mailed_address(session, newcomer.invitation)
        user = admit_user(session, newcomer.name, invitation, verified)
        user.password_hash = password_hash
        if verified:
            set_address(session, user, verified)
            session.delete(session.get_one(Link, digest(newcomer.invitation)))
        elif typed:
            ask_to_verify(session, user, typed)
        return start_sign_in(session, user)


def _count(database: Database, settings: Settings, newcomer: Newcomer, address: str | None) -> None:
    limits = {f"sign-up {newcomer.origin}": settings.sign_ups_per_hour}
    limits |= {f"verify {address}": MAILS_PER_HOUR} if address else {}
    throttle.count_attempt(database, "sign-ups", limits)
