"""What organisers keep beside a benchmark: people, files, announcements and changes under way."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, ForeignKey, Text, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from .base import Base, now
from .tables import owned_by

JobState = Literal["previewing", "needs_confirmation", "running", "done", "failed"]


class Organiser(Base):
    __tablename__ = "organisers"
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    sees_external_ids: Mapped[bool] = mapped_column(default=False, server_default=false())


class EarlierSource(Base):
    """A benchmark file that was replaced, and that an editor's tab may still be based on."""

    __tablename__ = "earlier_sources"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    version: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str]
    replaced_at: Mapped[datetime]


class Registration(Base):
    """A person's standing with a benchmark. An organiser may decide on it before they register."""

    __tablename__ = "registrations"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    user_id: Mapped[int] = owned_by("users.id", primary_key=True)
    registered_at: Mapped[datetime | None]
    answers: Mapped[dict[str, str]] = mapped_column(JSON)
    needed_no_approval: Mapped[bool] = mapped_column(default=False, server_default=false())
    """If so, a later `approve_entrants` does not shut them out."""
    was_turned_away: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether they came as a stranger once the strangers' share was spent."""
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
    """The phases, parted by spaces, whose labels came after the file and are in it."""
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
    """A change that rescores entries. Any worker can take it up from this row."""

    __tablename__ = "jobs"
    id: Mapped[str] = mapped_column(primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id")
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    """Who asked for it, and later who confirmed it."""
    title: Mapped[str]
    source: Mapped[str | None]
    """A new benchmark file. New labels wait in the vault."""
    base_source: Mapped[str | None]
    """The file that `source` was made from."""
    phase: Mapped[str | None]
    note: Mapped[str]
    basis: Mapped[str]
    """A digest of what its preview rests on."""
    state: Mapped[JobState] = mapped_column(Text)
    preview: Mapped[list[Any]] = mapped_column(JSON)
    """Empty if it was confirmed as it was sent."""
    warnings: Mapped[list[Any]] = mapped_column(JSON, default=list, server_default="[]")
    failure: Mapped[str | None]
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    starts: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)


class SandboxHeartbeat(Base):
    """One row, with when a process that takes jobs last said that its sandbox works."""

    __tablename__ = "sandbox_heartbeat"
    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
