"""Brings a database's schema up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, inspect, select

from ..core.errors import Refusal
from ..core.settings import Settings, bundled
from .base import Base
from .engine import COMMAND_LOCK_WAIT_SECONDS, Database

_MIGRATION_LOCK = int.from_bytes(b"goldbrd")
_IN_EVERY_SCHEMA = {"site", "vault_labels"}


def open_database(settings: Settings, *, for_requests: bool = False) -> Database:
    with closing(Database(settings)) as database:
        with database.pools.readers.connect() as connection:
            require_unicode(connection)
            is_current = schema_revision(connection) == known_revisions()[0]
        if not is_current:
            with schema_lock(database) as connection:
                upgrade(connection)
    return Database(settings, for_requests=for_requests)


@contextmanager
def schema_lock(database: Database) -> Iterator[Connection]:
    """Open one transaction, which processes that start together take in turn."""
    if database.is_postgres:
        with database.pools.writers.begin() as connection:
            require_unicode(connection)
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            yield connection
        return
    _enable_wal(database)
    with database.pools.writers.connect() as connection:
        # SQLite alters a table by dropping it, and that would cascade to every row that it owns.
        connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
        connection.detach()  # so that the pool never hands it out
        with connection.begin():
            yield connection
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise Refusal("This would leave rows without their owners, so nothing was changed.")


def is_ours(name: str | None, *_: object) -> bool:
    """Tell Alembic's comparisons to leave out the tables of the job queue."""
    return not (name or "").startswith("procrastinate_")


def require_unicode(connection: Connection) -> None:
    if connection.dialect.name != "postgresql":
        return
    encoding = connection.scalar(select(func.current_setting("server_encoding")))
    if encoding != "UTF8":
        raise Refusal(
            f"This database's encoding is {encoding}, and names need UTF8. Make one with "
            "`createdb --encoding UTF8 --locale C --template template0 NAME`. If this one holds "
            "a site, `goldboard backup` and `goldboard restore` move it."
        )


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
    """Return the schema's revision, or None before the first migration.

    Refuse another application's database. Others keep their revision in a table of the same name.
    """
    revisions = MigrationContext.configure(connection).get_current_heads()
    tables = set(inspect(connection).get_table_names())
    if revisions and (len(revisions) > 1 or not tables >= _IN_EVERY_SCHEMA):
        raise _belongs_to_another(f"its table alembic_version says {revisions[0]}")
    if not revisions and (taken := sorted(tables.intersection(Base.metadata.tables))):
        raise _belongs_to_another(f"it has a table called {taken[0]}")
    return revisions[0] if revisions else None


def _belongs_to_another(sign: str) -> Refusal:
    return Refusal(
        f"This database belongs to another application: {sign}. Nothing was changed. "
        "Give Goldboard a database of its own."
    )


def known_revisions() -> list[str]:
    """Return the migrations' revisions, newest first."""
    scripts = ScriptDirectory.from_config(_alembic_config())
    return [script.revision for script in scripts.walk_revisions()]


def _alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def _enable_wal(database: Database) -> None:
    """Turn on WAL, which lets readers go on during a write. The file remembers it."""
    deadline = time.monotonic() + COMMAND_LOCK_WAIT_SECONDS
    with closing(database.pools.writers.raw_connection()) as connection:
        while True:
            try:
                connection.cursor().execute("PRAGMA journal_mode=WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                # This pragma fails at once where other statements wait for the lock.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
