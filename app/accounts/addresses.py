"""An account's mail address. It counts only once it is verified."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ..core.errors import Conflict, Forbidden, NotSignedIn, Refusal
from ..core.network import ascii_domain
from ..core.settings import Settings
from ..core.text import quoted
from ..db.account_tables import Mail
from ..db.engine import Database, settings_of
from ..db.tables import User
from ..mail.outbox import Letter, Recipient, post
from . import throttle
from .callers import Caller, require_fresh_sign_in
from .enrolments import claim_entries
from .links import DeadLink, find_link, revoke_password_link

MAILS_PER_HOUR = 5
"""That a stranger can cause to one address."""

_ADDRESS = re.compile(
    r"[\w!#$&'*+/=?^`{|}~-]+(\.[\w!#$&'*+/=?^`{|}~-]+)*@([a-z0-9-]+\.)+[a-z0-9-]+", re.ASCII
)


class AddressToVerify(NamedTuple):
    user: User
    address: str
    needs_sign_in: bool
    """Whether it was asked for by a sign-in that has since been shut out, as an intruder's is."""


def normal_address(typed: str) -> str | None:
    """Return the address in lower case, with its domain as mail servers spell it.

    Return None if the text is no address.
    """
    text = typed[:1000].strip().removeprefix("mailto:")
    in_brackets = re.fullmatch(r"[^<>]*<([^<>]*)>", text)
    mailbox, _, domain = (in_brackets[1] if in_brackets else text).rpartition("@")
    try:
        address = f"{mailbox}@{ascii_domain(domain)}"
    except UnicodeError:
        return None
    is_address = len(address) <= 254 and _ADDRESS.fullmatch(address) and "=?" not in address
    return address.lower() if is_address else None


def checked_address(typed: str) -> str:
    if address := normal_address(typed):
        return address
    raise Refusal(f"{quoted(typed)} is not a mail address such as name@example.org.")


def require_listed_domain(settings: Settings, address: str | None) -> None:
    domain, listed = (address or "").rpartition("@")[2], settings.signup_domains
    patterns = map(ascii_domain, listed.split(", "))
    if listed and not (domain and any(fnmatchcase(domain, each) for each in patterns)):
        raise Forbidden(f"This site is for people with a verified address at {listed}.")


def user_with_address(session: Session, address: str) -> User | None:
    return session.scalar(select(User).filter_by(email=address))


def set_address(session: Session, user: User, address: str | None) -> None:
    """Set the user's address, as verified. What was sent to an earlier one no longer works."""
    if address and user_with_address(session, address) not in (None, user):
        raise Conflict(f"Another account has the address {address}.")
    user.unverified_email = None
    if address == user.email:
        return
    if earlier := user.email:
        revoke_password_link(session, user.id)
        session.execute(delete(Mail).filter_by(user_id=user.id))
        text = (
            f"This is no longer the address of the account {user.name}. If that was not your "
            "doing, tell the site's admin."
        )
        post(session, [(Recipient(user.id, earlier), Letter("Your address was changed", text))])
    user.email = address
    if address:
        claim_entries(session, user.id, address)


def change_address(database: Database, settings: Settings, caller: Caller, typed: str) -> None:
    """Ask the caller to verify a new address. An empty one takes the address away."""
    require_fresh_sign_in(caller)
    address = checked_address(typed) if typed.strip() else None
    if address:
        if not settings.smtp_url:
            raise Forbidden("This site sends no mail, so it cannot verify an address.")
        require_listed_domain(settings, address)
        limits = {
            f"mail by {caller.user_id}": 2 * MAILS_PER_HOUR,
            f"verify {address}": MAILS_PER_HOUR,
        }
        throttle.count_attempt(database, "mails to verify an address", limits)
    elif settings.signup_domains:
        raise Forbidden("Accounts on this site keep an address. You can change it.")
    with database.write(changes_pages=False) as session:
        user = session.get_one(User, caller.user_id)
        if address in (None, user.email):
            set_address(session, user, address)
        else:
            ask_to_verify(session, user, str(address))


def ask_to_verify(session: Session, user: User, address: str) -> None:
    """Mail a link that verifies the address.

    Whether another account has the address is told only to whoever follows the link.
    """
    user.unverified_email = address
    session.execute(delete(Mail).filter_by(user_id=user.id, link="address"))
    text = (
        f"To make this the address of the account {user.name} on {settings_of(session).site_name}, "
        "open the link below. If the account is not yours, ignore this mail."
    )
    post(
        session,
        [(Recipient(user.id, address), Letter("Verify your address", text, link="address"))],
    )


def address_to_verify(session: Session, secret: str, caller: Caller | None) -> AddressToVerify:
    """Return what the link would verify, if this caller may use it."""
    link = find_link(session, "address", secret)
    user, details = session.get_one(User, link.user_id), link.details or {}
    address = details["address"]
    if address not in (user.unverified_email, user.email):
        raise DeadLink("address")
    needs_sign_in = "needs_sign_in" in details and address != user.email
    if needs_sign_in and not (caller and caller.user_id == user.id):
        raise NotSignedIn("Sign in to this account first.")
    return AddressToVerify(user, address, needs_sign_in)


def verify_address(session: Session, secret: str, caller: Caller | None) -> None:
    user, address, _ = address_to_verify(session, secret, caller)
    if address != user.email:
        set_address(session, user, address)


def set_wants_notices(session: Session, user_id: int, wants: bool) -> None:
    session.get_one(User, user_id).wants_notices = wants
    if not wants:
        session.execute(delete(Mail).filter_by(user_id=user_id, link="unsubscribe"))
