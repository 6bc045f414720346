"""The tables that give gold labels away."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, ForeignKeyConstraint, Text
from sqlalchemy.orm import Mapped, mapped_column

from ..db.base import Base, now
from ..db.tables import owned_by

Edition = Literal["organisers", "without_rows", "public", "similar"]
"""`without_rows` lists no suspect rows, and `similar` is only the dashboard's similar entries."""


class BenchmarkSecret(Base):
    """The secret that decides which rows are held out, and seeds the bootstrap."""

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


class StoredReport(Base):
    """One edition of a phase's report. A row of the public edition means that it is published."""

    __tablename__ = "vault_reports"
    phase_id: Mapped[int] = owned_by("phases.id", primary_key=True)
    edition: Mapped[Edition] = mapped_column(Text, primary_key=True)
    asked_at: Mapped[datetime | None]
    """Set while a job is to make it anew."""
    starts: Mapped[int] = mapped_column(default=0)
    made_at: Mapped[datetime | None]
    basis: Mapped[str] = mapped_column(default="")
    """A digest of what it was made from, or failed on."""
    checked_version: Mapped[str | None]
    """The version of the benchmark's pages at which `basis` last held."""
    failure: Mapped[str | None]
    findings: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    """What other pages show of it."""
    body: Mapped[str] = mapped_column(default="", deferred=True)


class ReportFile(Base):
    __tablename__ = "vault_report_files"
    __table_args__ = (
        ForeignKeyConstraint(
            ["phase_id", "edition"],
            ["vault_reports.phase_id", "vault_reports.edition"],
            ondelete="CASCADE",
        ),
    )
    phase_id: Mapped[int] = mapped_column(primary_key=True)
    edition: Mapped[Edition] = mapped_column(Text, primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]
