"""A phase's reports, and their files."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "vault_reports",
        sa.Column("phase_id", sa.Integer, primary_key=True),
        sa.Column("edition", sa.Text, primary_key=True),
        sa.Column("asked_at", sa.DateTime(timezone=True)),
        sa.Column("starts", sa.Integer, nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True)),
        sa.Column("basis", sa.Text, nullable=False),
        sa.Column("checked_version", sa.Text),
        sa.Column("failure", sa.Text),
        sa.Column("findings", sa.JSON, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["phase_id"], ["phases.id"], name="fk_vault_reports_phase_id", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "vault_report_files",
        sa.Column("phase_id", sa.Integer, primary_key=True),
        sa.Column("edition", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["phase_id", "edition"],
            ["vault_reports.phase_id", "vault_reports.edition"],
            name="fk_vault_report_files_phase_id",
            ondelete="CASCADE",
        ),
    )
