"""The site no longer counts its writes, since nothing is cached for one user."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.drop_column("site", "writes")
