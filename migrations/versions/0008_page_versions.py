"""Each benchmark's pages have a version of their own, and the site counts every write."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("site", sa.Column("writes", sa.BigInteger, nullable=False, server_default="0"))
    op.create_table(
        "page_versions",
        sa.Column("benchmark_id", sa.Integer, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("benchmark_id", name="pk_page_versions"),
        sa.ForeignKeyConstraint(
            ["benchmark_id"],
            ["benchmarks.id"],
            name="fk_page_versions_benchmark_id",
            ondelete="CASCADE",
        ),
    )
