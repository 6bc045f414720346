"""Secret links, which stand in for a mail server: to sign up, set a password or join a team."""

from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from ..db.base import now
from ..db.tables import Link, LinkPurpose
from ..errors import NotFound
from .secrets import digest, new_secret

LINK_LIFETIME = timedelta(days=14)


def sign_up_link(session: Session) -> str:
    return f"/signup?invitation={_issue(session, Link(purpose='sign_up'))}"


def password_link(session: Session, user_id: int) -> str:
    """Replaces the user's earlier links."""
    revoke_password_link(session, user_id)
    return f"/password/{_issue(session, Link(purpose='password', user_id=user_id))}"


def revoke_password_link(session: Session, user_id: int) -> None:
    session.execute(delete(Link).where(Link.user_id == user_id))


def team_link(session: Session, team_id: int) -> str:
    """Serves any number of people, and replaces the team's earlier link."""
    revoke_team_link(session, team_id)
    return f"/join/{_issue(session, Link(purpose='team', team_id=team_id))}"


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


def _issue(session: Session, link: Link) -> str:
    session.execute(delete(Link).where(Link.expires_at < now()))
    secret = new_secret()
    link.digest, link.expires_at = digest(secret), now() + LINK_LIFETIME
    session.add(link)
    return secret
