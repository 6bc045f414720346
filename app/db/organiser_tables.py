"""What organisers keep beside a benchmark: people, files, announcements and changes under way."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, ForeignKey, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from .base import Base, now
from .tables import owned_by

JobState = Literal["previewing", "needs_confirmation", "running", "done", "failed"]


class Organiser(Base):
    __tablename__ = "organisers"
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)


class EarlierSource(Base):
    """A benchmark file that was replaced, and that an editor's tab may still be based on."""

    __tablename__ = "earlier_sources"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    version: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str]
    replaced_at: Mapped[datetime]


class Registration(Base):
    __tablename__ = "registrations"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    registered_at: Mapped[datetime] = mapped_column(default=now)
    answers: Mapped[dict[str, str]] = mapped_column(JSON)
    approved: Mapped[bool | None]
    """None until an organiser decides."""
    reason: Mapped[str | None]


class TermsText(Base):
    """Terms as someone accepted them. The benchmark's file has only the present ones."""

    __tablename__ = "terms_texts"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    version: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str]


class Acceptance(Base):
    __tablename__ = "acceptances"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    version: Mapped[str] = mapped_column(primary_key=True)
    accepted_at: Mapped[datetime] = mapped_column(default=now)


class Announcement(Base):
    __tablename__ = "announcements"
    id: Mapped[str] = mapped_column(primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id")
    text: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class DataFile(Base):
    __tablename__ = "data_files"
    __table_args__ = (UniqueConstraint("benchmark_id", "name"),)
    id: Mapped[str] = mapped_column(primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", index=False)
    name: Mapped[str | None]
    """None while its pieces are being written or deleted."""
    size: Mapped[int] = mapped_column(BigInteger)
    sha256: Mapped[str]
    phase: Mapped[str | None]
    public: Mapped[bool]
    holds_labels_of: Mapped[str | None]
    """A phase whose labels came after the file. It is withheld while they are hidden."""
    added_at: Mapped[datetime] = mapped_column(default=now)


class DataPiece(Base):
    __tablename__ = "data_pieces"
    file_id: Mapped[str] = owned_by("data_files.id", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class RefusedUploads(Base):
    """How often a user's uploads were refused for one reason."""

    __tablename__ = "refused_uploads"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    code: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    count: Mapped[int]
    last_at: Mapped[datetime]
    last_message: Mapped[str]


class Job(Base):
    """A change that rescores entries. Any server process can take it up from this row."""

    __tablename__ = "jobs"
    id: Mapped[str] = mapped_column(primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id")
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    """Who asked for it, and later who confirmed it."""
    title: Mapped[str]
    source: Mapped[str | None]
    """A new benchmark file. New labels wait in the vault."""
    phase: Mapped[str | None]
    note: Mapped[str]
    basis: Mapped[str]
    """A digest of what its preview rests on."""
    state: Mapped[JobState] = mapped_column(Text)
    preview: Mapped[list[Any]] = mapped_column(JSON)
    failure: Mapped[str | None]
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    starts: Mapped[int] = mapped_column(default=0)
    held_until: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
