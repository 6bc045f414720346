"""The tables that give gold labels away."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from ..db.base import Base, now
from ..db.tables import owned_by


class BenchmarkSecret(Base):
    """Decides which rows are held out, and seeds the bootstrap."""

    __tablename__ = "vault_secrets"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    secret: Mapped[bytes]


class GoldLabels(Base):
    __tablename__ = "vault_labels"
    revision_id: Mapped[str] = owned_by("label_revisions.id", primary_key=True)
    packed: Mapped[bytes]


class ExactGrades(Base):
    __tablename__ = "vault_grades"
    submission_id: Mapped[str] = owned_by("submissions.id", primary_key=True)
    grades: Mapped[str]
    """Grades as JSON: unrounded, live and held-out."""


class StagedLabels(Base):
    """A fix that waits for its confirmation or its rescoring."""

    __tablename__ = "vault_staged_labels"
    job_id: Mapped[str] = owned_by("jobs.id", primary_key=True)
    task: Mapped[str] = mapped_column(primary_key=True)
    split: Mapped[str]
    packed_rows: Mapped[bytes]
    packed: Mapped[bytes]


class StoredScorer(Base):
    """One version of an organiser's scorer. The benchmark's file says which are in force."""

    __tablename__ = "vault_scorers"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    version: Mapped[str] = mapped_column(primary_key=True)
    functions: Mapped[dict[str, Any]] = mapped_column(JSON)
    added_at: Mapped[datetime] = mapped_column(default=now)
    packed: Mapped[bytes] = mapped_column(deferred=True)


class ScorerRun(Base):
    __tablename__ = "vault_scorer_runs"
    id: Mapped[int] = mapped_column(primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id")
    submission_id: Mapped[str] = owned_by("submissions.id")
    is_rescoring: Mapped[bool]
    ended_at: Mapped[datetime] = mapped_column(default=now)
    program: Mapped[str]
    version: Mapped[str]
    seconds: Mapped[float]
    memory_bytes: Mapped[int] = mapped_column(BigInteger)
    failure: Mapped[str | None]
    has_details: Mapped[bool]
    log: Mapped[str] = mapped_column(deferred=True)
    details: Mapped[str | None] = mapped_column(deferred=True)


class ScorerProbe(Base):
    """A file of metrics that a process without a sandbox has asked a worker to look into."""

    __tablename__ = "vault_scorer_probes"
    id: Mapped[str] = mapped_column(primary_key=True)
    task: Mapped[dict[str, Any]] = mapped_column(JSON)
    packed: Mapped[bytes]
    functions: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    failure: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
