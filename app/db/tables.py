"""Users, benchmarks and entries. The other tables are in the files beside it, and the vault."""

from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, Text, UniqueConstraint, false, true
from sqlalchemy.orm import Mapped, MappedColumn, mapped_column

from .base import Base, now

PublicationState = Literal["private", "pending", "public"]
EntryState = Literal["queued", "running", "scored", "failed"]
Part = Literal["live", "holdout"]
LinkPurpose = Literal[
    "sign_up",
    "mailed_sign_up",
    "sso_sign_up",
    "password",
    "used_password",
    "address",
    "unsubscribe",
    "team",
    "sign_in",
]

OVERALL = ""  # Score.task of an overall score
EVERY_TASK = ""  # QuotaGrant.task of a grant that names none


def owned_by(
    target: str, *, primary_key: bool = False, index: bool | None = None
) -> MappedColumn[Any]:
    """Declare a foreign key whose row is deleted with its target."""
    owner = ForeignKey(target, ondelete="CASCADE")
    return mapped_column(
        owner, primary_key=primary_key, index=not primary_key if index is None else index
    )


class Site(Base):
    """The site's one row. Each `Database.write` locks it.

    A write that could change a page also raises the revision.
    """

    __tablename__ = "site"
    id: Mapped[int] = mapped_column(primary_key=True)
    revision: Mapped[int] = mapped_column(BigInteger)


class Team(Base):
    __tablename__ = "teams"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)


class User(Base):
    __tablename__ = "users"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)
    """Their default team, of which they are a member."""
    password_hash: Mapped[str | None]
    email: Mapped[str | None] = mapped_column(unique=True, index=True)
    """Verified, and in lower case."""
    unverified_email: Mapped[str | None]
    wants_notices: Mapped[bool] = mapped_column(default=True, server_default=true())
    external_id: Mapped[str | None]
    came_unasked: Mapped[bool | None] = mapped_column(default=False)
    """Whether they signed up with nobody's leave. None if an older release did not note it."""
    is_admin: Mapped[bool] = mapped_column(default=False)
    may_host: Mapped[bool] = mapped_column(default=False, server_default=false())
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Token(Base):
    __tablename__ = "tokens"
    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = owned_by("users.id")
    label: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    for_organising: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]
    last_used_at: Mapped[datetime | None]


class SignIn(Base):
    __tablename__ = "sign_ins"
    digest: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = owned_by("users.id")
    expires_at: Mapped[datetime]
    needs_code: Mapped[bool] = mapped_column(default=False, server_default=false())
    """It counts for nothing until the second factor is given."""


class Link(Base):
    __tablename__ = "links"
    digest: Mapped[str] = mapped_column(primary_key=True)
    purpose: Mapped[LinkPurpose] = mapped_column(Text)
    user_id: Mapped[int | None] = owned_by("users.id")
    """Whom it is for. Of a team's invitation, who made it."""
    team_id: Mapped[int | None] = owned_by("teams.id")
    expires_at: Mapped[datetime] = mapped_column(index=True)
    details: Mapped[dict[str, str] | None] = mapped_column(JSON(none_as_null=True))
    """What it vouches for, such as an address."""


class Attempt(Base):
    """One use of something that is throttled."""

    __tablename__ = "attempts"
    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime] = mapped_column(index=True)


class BenchmarkRecord(Base):
    __tablename__ = "benchmarks"
    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(unique=True)
    source: Mapped[str]
    version_token: Mapped[str] = mapped_column("stamp")
    """Replaced with every change to the file, the labels or a reveal. Caches rely on that."""


class PageVersion(Base):
    """The version of a benchmark's pages, replaced by each write that could change them.

    See `page_versions.py`. It is no column of the benchmark, whose row must not be locked after the
    site's.
    """

    __tablename__ = "page_versions"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    version: Mapped[str]


class PhaseRecord(Base):
    __tablename__ = "phases"
    __table_args__ = (UniqueConstraint("benchmark_id", "name"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", index=False)
    name: Mapped[str]
    """Once the file drops the phase, this is a name that no file can have: see `identities.py`."""
    former_names: Mapped[list[str]] = mapped_column(JSON, default=list, server_default="[]")
    revealed_at: Mapped[datetime | None]
    kept_share: Mapped[float | None]
    """The held-out share that its entries were scored with, and that no default may replace."""


class TaskRecord(Base):
    """A task's identity, whatever it is called. The other tables know it by `name`."""

    __tablename__ = "tasks"
    id: Mapped[int] = mapped_column(primary_key=True)
    benchmark_id: Mapped[int] = owned_by("benchmarks.id")
    name: Mapped[str]
    """Once the file drops the task, this is a name that no file can have: see `identities.py`."""
    former_names: Mapped[list[str]] = mapped_column(JSON, default=list)
    keys: Mapped[dict[str, Any] | None] = mapped_column("task_keys", JSON(none_as_null=True))
    """Those under which its labels and answers were stored. None means the file's."""


class Revision(Base):
    """The public side of one immutable version of a task's labels."""

    __tablename__ = "label_revisions"
    __table_args__ = (UniqueConstraint("phase_id", "task", "number"),)
    id: Mapped[str] = mapped_column(primary_key=True)
    phase_id: Mapped[int] = owned_by("phases.id", index=False)
    task: Mapped[str]
    number: Mapped[int]
    split: Mapped[str]
    row_count: Mapped[int]
    has_usage: Mapped[bool]
    """Whether the label file itself said which rows are held out."""
    note: Mapped[str]
    created_at: Mapped[datetime]
    draw_name: Mapped[str] = mapped_column(server_default="")
    repeats: Mapped[list[str]] = mapped_column(JSON, server_default="[]")
    packed_rows: Mapped[bytes] = mapped_column(deferred=True)


class Submission(Base):
    __tablename__ = "submissions"
    __table_args__ = (
        Index(None, "phase_id", "submitted_at"),
        Index(None, "team_id", "phase_id"),
        UniqueConstraint("user_id", "idempotency_key"),
    )
    id: Mapped[str] = mapped_column(primary_key=True)
    phase_id: Mapped[int] = owned_by("phases.id", index=False)
    team_id: Mapped[int] = owned_by("teams.id", index=False)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    submitted_at: Mapped[datetime]
    name: Mapped[str]
    description: Mapped[str]
    model_url: Mapped[str | None]
    parameter_count: Mapped[int | None] = mapped_column(BigInteger)
    fields: Mapped[dict[str, str]] = mapped_column(JSON, default=dict, server_default="{}")
    """As text, by name. The file may have changed or dropped a field since: see spec/fields.py."""
    visibility: Mapped[PublicationState] = mapped_column(Text)
    anonymous: Mapped[bool]
    hidden: Mapped[bool] = mapped_column(default=False)
    reason: Mapped[str | None]
    """Why an organiser hid or rejected it, for its team."""
    withdrawn: Mapped[bool] = mapped_column(default=False)
    is_baseline: Mapped[bool] = mapped_column(default=False, server_default=false())
    by_organiser: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Kept here, so that a trial of the gold labels stays one when its sender steps down."""
    is_exempt: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether it was sent with an organiser's freedom from the quota and the deadline."""
    chosen_as_final: Mapped[bool] = mapped_column(default=False)
    final_of_team: Mapped[int | None]
    """Set at the reveal. Not a foreign key: a later merge of teams leaves the standings alone."""
    after_reveal: Mapped[bool] = mapped_column(default=False)
    spends_quota: Mapped[bool] = mapped_column(default=True)
    warnings: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    label_order: Mapped[str | None]
    """What the upload's integers meant, without which its files cannot be read again."""
    files: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list, deferred=True)
    """The name, size and checksum of each uploaded file."""
    read_as: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict, deferred=True)
    """By task, how its file was understood. Empty for entries from before this was recorded."""
    idempotency_key: Mapped[str | None]
    content_digest: Mapped[str | None]
    state: Mapped[EntryState] = mapped_column(Text, server_default="scored", index=True)
    queued_at: Mapped[datetime | None]
    """When it joined the queue, or its team's last run ended. So teams take turns."""
    starts: Mapped[int] = mapped_column(server_default="0")
    failure: Mapped[str | None]
    """The kind of failure, which its team may see."""
    is_log_released: Mapped[bool] = mapped_column(server_default=false())


IS_SCORED = Submission.state == "scored"
IS_WAITING = Submission.state.in_(("queued", "running"))


class UploadedFile(Base):
    __tablename__ = "uploaded_files"
    submission_id: Mapped[str] = owned_by("submissions.id", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    content: Mapped[bytes]
    """See stored_files.py."""


class Prediction(Base):
    __tablename__ = "predictions"
    submission_id: Mapped[str] = owned_by("submissions.id", primary_key=True)
    task: Mapped[str] = mapped_column(primary_key=True)
    packed: Mapped[bytes]


class Score(Base):
    """An entry's score, rounded by the vault, which writes no held-out one before the reveal."""

    __tablename__ = "scores"
    __table_args__ = (Index(None, "task", "part"),)
    submission_id: Mapped[str] = owned_by("submissions.id", primary_key=True)
    part: Mapped[Part] = mapped_column(Text, primary_key=True)
    task: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[float]
    low: Mapped[float | None]
    high: Mapped[float | None]
    result: Mapped[str | None]
    """A TaskResult as JSON, without its slices, which a board does not need."""
    slices: Mapped[str | None]


class TaskFinal(Base):
    """A task of which the reveal made an entry a final, where tasks are ranked apart."""

    __tablename__ = "task_finals"
    submission_id: Mapped[str] = owned_by("submissions.id", primary_key=True)
    task: Mapped[str] = mapped_column(primary_key=True)


class QuotaGrant(Base):
    __tablename__ = "quota_grants"
    team_id: Mapped[int] = owned_by("teams.id", primary_key=True)
    phase_id: Mapped[int] = owned_by("phases.id", primary_key=True)
    task: Mapped[str] = mapped_column(primary_key=True)
    slots: Mapped[int]


class UsedGrant(Base):
    """Where tasks are ranked apart, a task that an entry answered on an extra slot."""

    __tablename__ = "used_grants"
    submission_id: Mapped[str] = owned_by("submissions.id", primary_key=True)
    task: Mapped[str] = mapped_column(primary_key=True)


class StrangerUpload(Base):
    """One use of the strangers' share. It outlives its entry and its sender."""

    __tablename__ = "stranger_uploads"
    id: Mapped[int] = mapped_column(primary_key=True)
    phase_id: Mapped[int] = owned_by("phases.id")
    at: Mapped[datetime]


class ReferenceRecord(Base):
    __tablename__ = "reference_results"
    benchmark_id: Mapped[int] = owned_by("benchmarks.id", primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str]
    reported_on: Mapped[date | None]
    overall: Mapped[float | None]
    values: Mapped[dict[str, dict[str, float]]] = mapped_column("metric_values", JSON)
    """By task, then by metric."""


class AuditEvent(Base):
    __tablename__ = "audit_events"
    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    actor: Mapped[str]
    action: Mapped[str]
    detail: Mapped[str]
    benchmark_id: Mapped[int | None] = mapped_column(
        ForeignKey("benchmarks.id", ondelete="SET NULL"), index=True
    )
    slug: Mapped[str | None]
    """The benchmark's. It outlives the benchmark, as the entry's id does the entry."""
    submission_id: Mapped[str | None]
    team_id: Mapped[int | None] = mapped_column(
        ForeignKey("teams.id", ondelete="SET NULL"), index=True
    )
