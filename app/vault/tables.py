"""The tables that give gold labels away."""

from sqlalchemy.orm import Mapped, mapped_column

from ..db.base import Base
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
