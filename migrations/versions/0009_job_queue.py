"""On Postgres, Procrastinate's tables take the place of the jobs' leases."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

# The queue holds nothing that our own rows lack. A restore finds that of an empty site here.
_EARLIER_QUEUE = """
SELECT 'TABLE', oid::regclass::text FROM pg_class WHERE relkind = 'r'
AND relname ~ '^procrastinate_' AND relnamespace = current_schema()::regnamespace
UNION ALL SELECT 'FUNCTION', proname FROM pg_proc
WHERE proname ~ '^procrastinate_' AND pronamespace = current_schema()::regnamespace
UNION ALL SELECT 'TYPE', typname FROM pg_type
WHERE typname ~ '^procrastinate_' AND typnamespace = current_schema()::regnamespace
"""


def upgrade() -> None:
    with op.batch_alter_table("jobs") as jobs:
        jobs.drop_column("held_until")
    if (connection := op.get_bind()).dialect.name != "postgresql":
        return
    from procrastinate.schema import SchemaManager

    found = connection.execute(sa.text(_EARLIER_QUEUE)).all()
    for kind, name in sorted(found, key=lambda each: each[0] != "TABLE"):
        op.execute(f"DROP {kind} IF EXISTS {name} CASCADE")
    connection.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))
