"""Secret links: to sign up, set a password, verify an address or join a team."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ..core.errors import NotFound
from ..db.account_tables import Mail, MailedLink
from ..db.base import now
from ..db.batches import insert_many
from ..db.tables import Link, LinkPurpose, SignIn
from .secrets import FormNonce, digest, new_secret

LINK_LIFETIME = timedelta(days=14)
PASSWORD_PATH, JOIN_PATH = "/password/", "/join/"
SHORT_LIFETIME = timedelta(hours=2)
"""Of a link that anyone can have mailed."""

_SIGN_UP_PATH = "/signup?invitation="
_MAILED: dict[MailedLink | None, tuple[LinkPurpose, str, timedelta]] = {
    "password": ("password", PASSWORD_PATH, LINK_LIFETIME),
    "forgotten_password": ("password", PASSWORD_PATH, SHORT_LIFETIME),
    "address": ("address", "/email/", LINK_LIFETIME),
    "sign_up": ("mailed_sign_up", _SIGN_UP_PATH, SHORT_LIFETIME),
    "unsubscribe": ("unsubscribe", "/unsubscribe/", timedelta(days=90)),
}
_AFTER_A_DEAD_LINK: dict[LinkPurpose, str] = {
    "password": "If you have set your password, sign in with it. Otherwise, ask for a new link.",
    "address": "Your account page shows whether the address is verified, and mails a new link.",
    "unsubscribe": "You can stop the notices on your account page.",
    "sign_up": "If you have made your account, sign in. Otherwise, ask the organiser for another.",
    "team": "Ask the team for another.",
}


class DeadLink(NotFound):
    code = "dead_link"

    def __init__(self, purpose: LinkPurpose) -> None:
        advice = _AFTER_A_DEAD_LINK.get(purpose, "Ask for another.")
        super().__init__(f"This link has been used, replaced or has expired. {advice}")


def sign_up_links(session: Session, count: int) -> list[str]:
    secrets = dict.fromkeys(new_secret() for _ in range(count))
    store_links(session, "sign_up", secrets)
    return [_SIGN_UP_PATH + secret for secret in secrets]


def password_link(session: Session, user_id: int) -> str:
    """Return the path of a new password link, which replaces the user's earlier ones."""
    revoke_password_link(session, user_id)
    store_links(session, "password", {(secret := new_secret()): user_id})
    return PASSWORD_PATH + secret


def sign_in_link(session: Session, user_id: int) -> str:
    """Return the path of a link that signs in repeatedly with no password, for the demo only."""
    store_links(session, "sign_in", {(secret := new_secret()): user_id})
    return f"/signin/link/{secret}"


def revoke_password_link(session: Session, user_id: int) -> None:
    """End the user's reset links, with those to be mailed and the sign-ins that wait with one."""
    own = Link.user_id == user_id, Link.purpose.in_(("password", "used_password"))
    session.execute(delete(SignIn).where(SignIn.digest.in_(select(Link.digest).where(*own))))
    session.execute(delete(Link).where(*own))
    unsent = Mail.user_id == user_id, Mail.link.in_(("password", "forgotten_password"))
    session.execute(delete(Mail).where(*unsent))


def restrict_address_links(session: Session, user_id: int) -> None:
    """Make the links that verify the user's address need their sign-in, and drop unsent ones."""
    for link in session.scalars(select(Link).filter_by(user_id=user_id, purpose="address")):
        link.details = {**(link.details or {}), "needs_sign_in": "true"}
    session.execute(delete(Mail).filter_by(user_id=user_id, link="address"))


def mailed_link(session: Session, mail: Mail) -> str:
    """Store a new link for this mail, and return its path.

    Earlier ones stay, or a stranger who asks for a link would end the one in use.
    """
    purpose, path, lifetime = _MAILED[mail.link]
    details = {"address": mail.address, "invitation": mail.invitation or ""}
    secret = new_secret()
    store_link(session, purpose, secret, now() + lifetime, user_id=mail.user_id, details=details)
    return path + secret


def team_link(session: Session, team_id: int, user_id: int, form_nonce: FormNonce | None) -> str:
    """Replace the team's link, and return its path. Any number of people can join by it."""
    revoke_team_link(session, team_id)
    made_at = now()
    secret = form_nonce.secret(made_at) if form_nonce else new_secret()
    store_link(session, "team", secret, made_at + LINK_LIFETIME, team_id=team_id, user_id=user_id)
    return JOIN_PATH + secret


def team_link_for(session: Session, team_id: int, form_nonce: FormNonce) -> str | None:
    if link := live_team_link(session, team_id):
        secret = form_nonce.recall(link.expires_at - LINK_LIFETIME)
        if secret and digest(secret) == link.digest:
            return JOIN_PATH + secret
    return None


def live_team_link(session: Session, team_id: int) -> Link | None:
    return session.scalar(select(Link).where(Link.team_id == team_id, Link.expires_at > now()))


def revoke_team_link(session: Session, team_id: int) -> None:
    session.execute(delete(Link).where(Link.team_id == team_id))


def live_link(session: Session, secret_digest: str, *purposes: LinkPurpose) -> Link | None:
    link = session.get(Link, secret_digest)
    return link if link and link.purpose in purposes and link.expires_at >= now() else None


def find_link(session: Session, purpose: LinkPurpose, secret: str) -> Link:
    if link := live_link(session, digest(secret), purpose):
        return link
    raise DeadLink(purpose)


def store_link(
    session: Session, purpose: LinkPurpose, secret: str, expires_at: datetime, **columns: Any
) -> None:
    session.execute(delete(Link).where(Link.expires_at < now()))
    session.merge(Link(digest=digest(secret), purpose=purpose, expires_at=expires_at, **columns))


def store_links(session: Session, purpose: LinkPurpose, users: Mapping[str, int | None]) -> None:
    """Store a link for each secret in `users`, which maps it to a user's id."""
    session.execute(delete(Link).where(Link.expires_at < now()))
    shared = {"purpose": purpose, "expires_at": now() + LINK_LIFETIME}
    rows = [shared | {"digest": digest(secret), "user_id": user} for secret, user in users.items()]
    insert_many(session, Link, rows)
