"""Organisers' own scorers, their runs, and entries that wait for them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    for column in (
        sa.Column("state", sa.Text, nullable=False, server_default="scored"),
        sa.Column("queued_at", _TIME),
        sa.Column("starts", sa.Integer, nullable=False, server_default="0"),
        sa.Column("failure", sa.Text),
        sa.Column("is_log_released", sa.Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("submissions", column)
    op.create_index("ix_submissions_state", "submissions", ["state"])
    with op.batch_alter_table("scores") as scores:
        scores.alter_column("low", nullable=True)
        scores.alter_column("high", nullable=True)
    op.create_table(
        "sandbox_heartbeat",
        *_required(id=sa.Integer, at=_TIME),
        sa.PrimaryKeyConstraint("id", name="pk_sandbox_heartbeat"),
    )
    op.create_table(
        "vault_scorers",
        *_required(benchmark_id=sa.Integer, version=sa.Text, functions=sa.JSON, added_at=_TIME),
        *_required(packed=sa.LargeBinary),
        sa.PrimaryKeyConstraint("benchmark_id", "version", name="pk_vault_scorers"),
        _owner("vault_scorers", "benchmark"),
    )
    op.create_table(
        "vault_scorer_runs",
        *_required(id=sa.Integer, benchmark_id=sa.Integer, submission_id=sa.Text),
        *_required(is_rescoring=sa.Boolean, ended_at=_TIME, program=sa.Text, version=sa.Text),
        *_required(seconds=sa.Double, memory_bytes=sa.BigInteger),
        *_required(has_details=sa.Boolean, log=sa.Text),
        sa.Column("failure", sa.Text),
        sa.Column("details", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_vault_scorer_runs"),
        _owner("vault_scorer_runs", "benchmark"),
        _owner("vault_scorer_runs", "submission"),
    )
    for owner in ("benchmark_id", "submission_id"):
        op.create_index(f"ix_vault_scorer_runs_{owner}", "vault_scorer_runs", [owner])
    op.create_table(
        "vault_scorer_probes",
        *_required(id=sa.Text, task=sa.JSON, packed=sa.LargeBinary, created_at=_TIME),
        sa.Column("functions", sa.JSON),
        sa.Column("failure", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_vault_scorer_probes"),
    )


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, type_, nullable=False) for name, type_ in types.items()]


def _owner(table: str, owner: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{owner}_id"
    return sa.ForeignKeyConstraint([f"{owner}_id"], [f"{owner}s.id"], name, ondelete="CASCADE")
