"""What belongs to a person beside their user: teams, ways to sign in, and mail."""

from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, Text
from sqlalchemy.orm import Mapped, mapped_column

from .base import Base, now
from .tables import owned_by

MailedLink = Literal["password", "forgotten_password", "address", "sign_up", "unsubscribe"]


class Membership(Base):
    __tablename__ = "memberships"
    team_id: Mapped[int] = owned_by("teams.id", primary_key=True)
    user_id: Mapped[int] = owned_by("users.id", primary_key=True, index=True)
    joined_at: Mapped[datetime] = mapped_column(default=now)
    is_captain: Mapped[bool] = mapped_column(default=False)
    """Where nobody is, or they are blocked, the longest-standing member leads."""


class Enrolment(Base):
    """The one team with which a person has entered a benchmark."""

    __tablename__ = "enrolments"
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    team_id: Mapped[int] = owned_by("teams.id")


class CarriedEntry(Base):
    """An entry of a team that someone has left. It still counts against their quota."""

    __tablename__ = "carried_entries"
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    submission_id: Mapped[str] = owned_by("submissions.id", primary_key=True, index=True)


class UnclaimedEntry(Base):
    """An entry that a deleted account carried, until the same person makes another account."""

    __tablename__ = "unclaimed_entries"
    identity: Mapped[str] = mapped_column(primary_key=True)
    """A digest of their address, or of who they are to the provider of single sign-on."""
    submission_id: Mapped[str] = owned_by("submissions.id", primary_key=True, index=True)


class MergeRequest(Base):
    __tablename__ = "merge_requests"
    team_id: Mapped[int] = owned_by("teams.id", primary_key=True)
    host_id: Mapped[int] = owned_by("teams.id")
    user_id: Mapped[int] = owned_by("users.id")
    """The captain who asked."""


class SsoIdentity(Base):
    __tablename__ = "sso_identities"
    issuer: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = owned_by("users.id")


class SecondFactor(Base):
    __tablename__ = "second_factors"
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    key: Mapped[str]
    last_step: Mapped[int]
    """Of the last code that was used, so that none works twice."""
    recovery_digests: Mapped[list[str]] = mapped_column(JSON)
    recovery_made_at: Mapped[datetime]


class Mail(Base):
    """A message in the outbox. It is deleted once the mail server has taken it."""

    __tablename__ = "outbox"
    id: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = owned_by("users.id")
    address: Mapped[str]
    subject: Mapped[str]
    text: Mapped[str]
    path: Mapped[str | None]
    """Of a page that tells more."""
    link: Mapped[MailedLink | None] = mapped_column(Text)
    """The kind of secret link that is made as it is sent."""
    invitation: Mapped[str | None]
    """The digest of the one with which a newcomer came."""
    created_at: Mapped[datetime]
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """None once it is given up, as when its recipient does not exist."""
    tries: Mapped[int]
    failure: Mapped[str | None]
