"""Entries hold what their teams state for the benchmark's fields."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("fields", sa.JSON, nullable=False, server_default="{}"))
