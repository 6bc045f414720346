"""Brings a database's schema up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from ..errors import Refusal
from ..settings import Settings, bundled
from .engine import LOCK_WAIT_SECONDS, Database

_MIGRATION_LOCK = int.from_bytes(b"goldbrd")


def open_database(settings: Settings) -> Database:
    database = Database(settings)
    with database.engine.connect() as connection:
        is_current = schema_revision(connection) == known_revisions()[0]
    if not is_current:
        with schema_lock(database) as connection:
            upgrade(connection)
    return database


@contextmanager
def schema_lock(database: Database) -> Iterator[Connection]:
    """One transaction, which processes that start together take in turn."""
    if database.is_postgres:
        with database.engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            yield connection
        return
    _enable_wal(database)
    with database.engine.execution_options(begin="BEGIN IMMEDIATE").connect() as connection:
        # SQLite alters a table by dropping it, and that would cascade to every row that it owns.
        connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
        connection.detach()  # so that the pool never hands it out
        with connection.begin():
            yield connection
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise Refusal("This would leave rows without their owners, so nothing was changed.")


def upgrade(connection: Connection, target: str = "head") -> None:
    require_known(schema_revision(connection))
    config = _alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, target)


def require_known(revision: str | None) -> None:
    if revision is not None and revision not in known_revisions():
        raise Refusal(
            f"This database's schema ({revision}) is from a newer Goldboard. Upgrade Goldboard."
        )


def schema_revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def known_revisions() -> list[str]:
    """Newest first."""
    scripts = ScriptDirectory.from_config(_alembic_config())
    return [script.revision for script in scripts.walk_revisions()]


def _alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def _enable_wal(database: Database) -> None:
    """Lets readers go on during a write. The file remembers it."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    with closing(database.engine.raw_connection()) as connection:
        while True:
            try:
                connection.cursor().execute("PRAGMA journal_mode=WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                # This pragma fails at once where other statements wait for the lock.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
