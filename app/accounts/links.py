"""Secret links, which stand in for a mail server: to sign up, set a password or join a team."""

from collections.abc import Mapping
from datetime import timedelta

from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from ..db.base import now
from ..db.tables import Link, LinkPurpose
from ..errors import NotFound
from .secrets import digest, new_secret

LINK_LIFETIME = timedelta(days=14)
PASSWORD_PATH = "/password/"


def sign_up_links(session: Session, count: int) -> list[str]:
    secrets = dict.fromkeys(new_secret() for _ in range(count))
    store_links(session, "sign_up", secrets)
    return [f"/signup?invitation={secret}" for secret in secrets]


def password_link(session: Session, user_id: int) -> str:
    """Replaces the user's earlier links."""
    revoke_password_link(session, user_id)
    store_links(session, "password", {(secret := new_secret()): user_id})
    return PASSWORD_PATH + secret


def revoke_password_link(session: Session, user_id: int) -> None:
    session.execute(delete(Link).where(Link.user_id == user_id))


def team_link(session: Session, team_id: int) -> str:
    """Serves any number of people, and replaces the team's earlier link."""
    revoke_team_link(session, team_id)
    store_links(session, "team", {(secret := new_secret()): team_id})
    return f"/join/{secret}"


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


def store_links(session: Session, purpose: LinkPurpose, owners: Mapping[str, int | None]) -> None:
    """`owners` gives each secret's user, or for a team's link its team."""
    session.execute(delete(Link).where(Link.expires_at < now()))
    shared = {"purpose": purpose, "expires_at": now() + LINK_LIFETIME}
    column = "team_id" if purpose == "team" else "user_id"
    rows = [shared | {"digest": digest(secret), column: owner} for secret, owner in owners.items()]
    if rows:
        session.connection().execute(insert(Link), rows)
