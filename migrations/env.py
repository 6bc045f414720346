"""Runs the migrations on Goldboard's connection, or for `alembic` on the configured database."""

from alembic import context
from sqlalchemy import Connection

import goldboard.db.account_tables
import goldboard.db.organiser_tables
import goldboard.vault.tables  # noqa: F401  (they add their tables to the metadata)
from goldboard.core.settings import Settings
from goldboard.db.base import Base
from goldboard.db.engine import Database
from goldboard.db.schema import is_ours, schema_lock


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=Base.metadata, include_name=is_ours)
    context.run_migrations()


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    with schema_lock(Database(Settings())) as own_connection:
        migrate(own_connection)
