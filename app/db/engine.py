"""Connections and transactions, with the same guarantees on Postgres and SQLite."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, select, update
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from ..errors import Refusal
from ..settings import Settings
from .tables import Site

LOCK_WAIT_SECONDS = 60
_POSTGRES_DEFAULTS = {"connect_timeout": "3", "tcp_user_timeout": "5000"}


class Database:
    def __init__(self, settings: Settings, *, may_create: bool = True) -> None:
        url = _database_url(settings, may_create)
        self.is_postgres = url.get_backend_name() == "postgresql"
        self.engine = create_engine(
            url, hide_parameters=True, pool_pre_ping=True, pool_size=5, max_overflow=10
        )
        self.snapshots = self.engine
        self._frozen: Connection | None = None
        if self.is_postgres:
            self.snapshots = self.engine.execution_options(isolation_level="REPEATABLE READ")
        else:
            _tame_sqlite(self.engine)
        self.own_writes = 0
        """Changes after each write of this process that a page could show."""

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One snapshot, so that a page never mixes the states before and after a write."""
        with Session(self._frozen or self.snapshots) as session:
            yield session

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """All reads share one snapshot, and so one connection: they must come one at a time."""
        with self.snapshots.begin() as self._frozen:
            try:
                yield
            finally:
                self._frozen = None

    @contextmanager
    def write(self, *, changes_pages: bool = True) -> Iterator[Session]:
        """A transaction that runs alone: what it checks still holds when it commits."""
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            # SQLite ignores FOR UPDATE; a write takes the lock on both databases.
            session.connection().execute(
                update(Site).values(revision=Site.revision + int(changes_pages))
            )
            yield session
        self.own_writes += changes_pages

    def revision(self) -> int:
        with self.engine.connect() as connection:
            return connection.execute(select(Site.revision)).scalar_one()

    def close(self) -> None:
        self.engine.dispose()


def make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things is the operator's own, and keeps its mode.
        if not any(folder.iterdir()):
            (folder / ".gitignore").write_text("*\n")
            folder.chmod(0o700)
    except OSError as error:
        raise Refusal(f"Cannot use the folder {folder}: {error.strerror}.") from None


def _database_url(settings: Settings, may_create: bool) -> URL:
    if settings.database_url is None:
        if may_create:
            make_private_folder(settings.data_dir)
        return _sqlite_url(settings.data_dir / "goldboard.db", may_create)
    # The rest of such a password would be read as the host, and quoted in the error about it.
    if re.match(r"postgres[^@]*://[^@]*:[^@]*@[^?]*@", settings.database_url):
        raise Refusal("GOLDBOARD_DATABASE_URL: write each @ in the password as %40.")
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg", query=_POSTGRES_DEFAULTS | dict(url.query))
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite_url(Path(str(url.database)), may_create)
    raise Refusal(
        "GOLDBOARD_DATABASE_URL must look like postgresql://user:password@host/database. "
        "Leave it unset to use SQLite."
    )


def _sqlite_url(path: Path, may_create: bool) -> URL:
    if not may_create and not path.exists():
        raise Refusal(
            f"There is no database at {path}. Check GOLDBOARD_DATABASE_URL or GOLDBOARD_DATA_DIR."
        )
    try:
        # SQLite gives its journal files the mode of this one.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise Refusal(f"Cannot make the database {path}: {error.strerror}.") from None
    return URL.create("sqlite", database=str(path), query={"timeout": str(LOCK_WAIT_SECONDS)})


def _tame_sqlite(engine: Engine) -> None:
    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        # Left to itself, the driver starts no transaction for a SELECT or a schema change.
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA synchronous=FULL")
        # The built-in one knows ASCII only.
        connection.create_function("lower", 1, lambda text: text and text.lower())

    @event.listens_for(engine, "begin")
    def begin(connection: Any) -> None:
        connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))
