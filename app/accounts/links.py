"""Secret links, which stand in for a mail server: to sign up, set a password or join a team."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ..db.base import now
from ..db.batches import insert_many
from ..db.tables import Link, LinkPurpose
from ..errors import NotFound
from .secrets import Receipt, digest, new_secret

LINK_LIFETIME = timedelta(days=14)
PASSWORD_PATH = "/password/"
_JOIN_PATH = "/join/"


def sign_up_links(session: Session, count: int) -> list[str]:
    secrets = dict.fromkeys(new_secret() for _ in range(count))
    store_links(session, "sign_up", secrets)
    return [f"/signup?invitation={secret}" for secret in secrets]


def password_link(session: Session, user_id: int) -> str:
    """Replaces the user's earlier links."""
    revoke_password_link(session, user_id)
    store_links(session, "password", {(secret := new_secret()): user_id})
    return PASSWORD_PATH + secret


def sign_in_link(session: Session, user_id: int) -> str:
    """For the demo alone: it works again and again, with no password."""
    store_links(session, "sign_in", {(secret := new_secret()): user_id})
    return f"/signin/link/{secret}"


def revoke_password_link(session: Session, user_id: int) -> None:
    session.execute(delete(Link).where(Link.user_id == user_id))


def team_link(session: Session, team_id: int, receipt: Receipt | None = None) -> str:
    """Serves any number of people, and replaces the team's earlier link."""
    if receipt and (earlier := team_link_for(session, team_id, receipt)):
        return earlier
    revoke_team_link(session, team_id)
    made_at = now()
    secret = receipt.secret(made_at) if receipt else new_secret()
    store_links(session, "team", {secret: team_id}, made_at + LINK_LIFETIME)
    return _JOIN_PATH + secret


def team_link_for(session: Session, team_id: int, receipt: Receipt) -> str | None:
    if link := live_team_link(session, team_id):
        secret = receipt.recall(link.expires_at - LINK_LIFETIME)
        if secret and digest(secret) == link.digest:
            return _JOIN_PATH + secret
    return None


def live_team_link(session: Session, team_id: int) -> Link | None:
    return session.scalar(select(Link).where(Link.team_id == team_id, Link.expires_at > now()))


def revoke_team_link(session: Session, team_id: int) -> None:
    session.execute(delete(Link).where(Link.team_id == team_id))


def find_link(session: Session, purpose: LinkPurpose, secret: str) -> Link:
    link = session.get(Link, digest(secret))
    if link is None or link.purpose != purpose or link.expires_at < now():
        sender = "the team" if purpose == "team" else "the organiser"
        raise NotFound(
            f"This link has been used, replaced or has expired. Ask {sender} for another."
        )
    return link


def store_links(
    session: Session,
    purpose: LinkPurpose,
    owners: Mapping[str, int | None],
    expires_at: datetime | None = None,
) -> None:
    """`owners` gives each secret's user, or for a team's link its team."""
    session.execute(delete(Link).where(Link.expires_at < now()))
    shared = {"purpose": purpose, "expires_at": expires_at or now() + LINK_LIFETIME}
    column = "team_id" if purpose == "team" else "user_id"
    rows = [shared | {"digest": digest(secret), column: owner} for secret, owner in owners.items()]
    insert_many(session, Link, rows)
