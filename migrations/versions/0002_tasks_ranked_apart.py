"""Finals and extra slots for single tasks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for table in ("task_finals", "used_grants"):
        op.create_table(
            table,
            sa.Column("submission_id", sa.Text(), nullable=False),
            sa.Column("task", sa.Text(), nullable=False),
            sa.ForeignKeyConstraint(
                ["submission_id"],
                ["submissions.id"],
                name=op.f(f"fk_{table}_submission_id"),
                ondelete="CASCADE",
            ),
            sa.PrimaryKeyConstraint("submission_id", "task", name=op.f(f"pk_{table}")),
        )
    op.add_column("quota_grants", sa.Column("task", sa.Text(), nullable=False, server_default=""))
    with op.batch_alter_table("quota_grants") as grants:
        grants.alter_column("task", server_default=None)
        grants.drop_constraint(op.f("pk_quota_grants"), type_="primary")
        grants.create_primary_key(op.f("pk_quota_grants"), ["team_id", "phase_id", "task"])
