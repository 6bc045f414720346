"""Organisers, registrations, data files, announcements and jobs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_TIME = sa.DateTime(timezone=True)
_OWNERS = {
    "benchmark_id": ("benchmarks", sa.Integer()),
    "user_id": ("users", sa.Integer()),
    "file_id": ("data_files", sa.Text()),
    "job_id": ("jobs", sa.Text()),
}


def upgrade() -> None:
    _add_people()
    _add_files_and_news()
    _add_jobs()
    _add_columns()


def _add_people() -> None:
    _create("organisers", ["user_id", "benchmark_id"])
    _create(
        "registrations",
        ["benchmark_id", "user_id"],
        _required("registered_at", _TIME),
        _required("answers", sa.JSON()),
        sa.Column("approved", sa.Boolean()),
        sa.Column("reason", sa.Text()),
    )
    _create("terms_texts", ["benchmark_id", "version"], _required("text"))
    _create("acceptances", ["benchmark_id", "user_id", "version"], _required("accepted_at", _TIME))
    _create(
        "refused_uploads",
        ["benchmark_id", "code", "user_id"],
        _required("count", sa.Integer()),
        _required("last_at", _TIME),
        _required("last_message"),
    )


def _add_files_and_news() -> None:
    _create(
        "announcements",
        ["id"],
        _owner("announcements", "benchmark_id"),
        _required("text"),
        _required("created_at", _TIME),
    )
    op.create_index(op.f("ix_announcements_benchmark_id"), "announcements", ["benchmark_id"])
    _create(
        "data_files",
        ["id"],
        _owner("data_files", "benchmark_id"),
        sa.Column("name", sa.Text()),
        _required("size", sa.BigInteger()),
        _required("sha256"),
        sa.Column("phase", sa.Text()),
        _required("public", sa.Boolean()),
        sa.Column("holds_labels_of", sa.Text()),
        _required("added_at", _TIME),
        sa.UniqueConstraint("benchmark_id", "name", name=op.f("uq_data_files_benchmark_id_name")),
    )
    _create("data_pieces", ["file_id", "position"], _required("content", sa.LargeBinary()))
    if op.get_bind().dialect.name == "postgresql":  # most files are compressed already
        op.execute("ALTER TABLE data_pieces ALTER COLUMN content SET STORAGE EXTERNAL")


def _add_jobs() -> None:
    _create(
        "earlier_sources",
        ["benchmark_id", "version"],
        _required("source"),
        _required("replaced_at", _TIME),
    )
    asker = sa.ForeignKey("users.id", name=op.f("fk_jobs_user_id"), ondelete="SET NULL")
    _create(
        "jobs",
        ["id"],
        _owner("jobs", "benchmark_id"),
        sa.Column("user_id", sa.Integer(), asker),
        *map(_required, ("title", "note", "basis", "state")),
        *(sa.Column(name, sa.Text()) for name in ("source", "phase", "failure")),
        _required("preview", sa.JSON()),
        *(_required(name, sa.Integer()) for name in ("done", "total", "starts")),
        sa.Column("held_until", _TIME),
        _required("created_at", _TIME),
    )
    op.create_index(op.f("ix_jobs_benchmark_id"), "jobs", ["benchmark_id"])
    _create(
        "vault_staged_labels",
        ["job_id", "task"],
        _required("split"),
        _required("packed_rows", sa.LargeBinary()),
        _required("packed", sa.LargeBinary()),
    )


def _add_columns() -> None:
    for table, name in (
        ("users", "may_host"),
        ("tokens", "for_organising"),
        ("submissions", "is_baseline"),
        ("submissions", "by_organiser"),
    ):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("submissions", sa.Column("reason", sa.Text()))
    with op.batch_alter_table("audit_events") as events:
        events.add_column(sa.Column("benchmark_id", sa.Integer()))
        events.add_column(sa.Column("slug", sa.Text()))
        events.add_column(sa.Column("submission_id", sa.Text()))
        events.create_index(op.f("ix_audit_events_benchmark_id"), ["benchmark_id"])
        events.create_foreign_key(
            op.f("fk_audit_events_benchmark_id"),
            "benchmarks",
            ["benchmark_id"],
            ["id"],
            ondelete="SET NULL",
        )


def _create(table: str, key: list[str], *others: Any) -> None:
    key_columns = (
        _owner(table, name)
        if name in _OWNERS
        else _required(name, sa.Integer() if name == "position" else None)
        for name in key
    )
    primary_key = sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{table}"))
    op.create_table(table, *key_columns, *others, primary_key)


def _owner(table: str, name: str) -> sa.Column[Any]:
    owners, kind = _OWNERS[name]
    key = sa.ForeignKey(f"{owners}.id", name=op.f(f"fk_{table}_{name}"), ondelete="CASCADE")
    return sa.Column(name, kind, key, nullable=False)


def _required(name: str, kind: Any = None) -> sa.Column[Any]:
    return sa.Column(name, kind or sa.Text(), nullable=False)
