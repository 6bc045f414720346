"""Connections, in a pool for each purpose: writers that wait can then hold up nobody else."""

from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.schema import CreateIndex, CreateTable

from .base import Base
from .tables import Attempt
from .watchdog import StatementWatchdog

READERS, WRITERS, THROTTLES = 10, 3, 2
POOL_WAIT_SECONDS = 5
_USES_BEFORE_PREPARING = 2


class Pools(NamedTuple):
    readers: Engine
    writers: Engine
    throttles: Engine


def postgres_pools(url: URL, watch: StatementWatchdog | None) -> Pools:
    def pool(size: int, isolation: str) -> Engine:
        engine = _engine(url, size, {"prepare_threshold": None}, isolation_level=isolation)
        if watch:
            event.listen(engine, "do_connect", watch.connect)
            event.listen(engine, "connect", _prepare_unless_pooled)
        return engine

    readers = pool(READERS, "REPEATABLE READ")
    event.listen(readers, "connect", lambda connection, _: connection.set_read_only(True))
    # A writer must see what the one before it committed while it waited.
    return Pools(readers, pool(WRITERS, "READ COMMITTED"), pool(THROTTLES, "READ COMMITTED"))


def _prepare_unless_pooled(connection: Any, _record: object) -> None:
    """Have Postgres keep the plans of repeated statements, which cost more to plan than to run.

    A pooler may run each transaction on another connection, where nothing is prepared. It shows
    by announcing a process id of its own making.
    """
    [process_id] = connection.execute("SELECT pg_backend_pid()").fetchone()
    connection.rollback()
    if process_id == connection.info.backend_pid:
        connection.prepare_threshold = _USES_BEFORE_PREPARING


def sqlite_pools(url: URL, lock_wait_seconds: int) -> Pools:
    def pool(url: URL, size: int, begin: str, synchronous: str = "FULL") -> Engine:
        engine = _engine(url, size, {"timeout": lock_wait_seconds})

        @event.listens_for(engine, "connect")
        def configure(connection: Any, _record: object) -> None:
            # Left to itself, the driver starts no transaction for a SELECT or a schema change.
            connection.isolation_level = None
            connection.execute("PRAGMA foreign_keys=ON")
            connection.execute(f"PRAGMA synchronous={synchronous}")

        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
        return engine

    # A file has one writer at a time, so throttles count in a file of their own.
    beside = Path(f"{url.database}-throttles")
    throttles = pool(url.set(database=str(beside)), THROTTLES, "BEGIN IMMEDIATE", "NORMAL")
    event.listen(throttles, "do_connect", lambda *_: _make_private(beside))
    event.listen(throttles, "connect", lambda connection, _: _make_attempts(connection, throttles))
    return Pools(pool(url, READERS, "BEGIN"), pool(url, WRITERS, "BEGIN IMMEDIATE"), throttles)


def _engine(url: URL, size: int, connect_args: dict[str, Any], **options: Any) -> Engine:
    return create_engine(
        url,
        hide_parameters=True,
        pool_pre_ping=True,
        pool_size=size,
        max_overflow=0,
        pool_timeout=POOL_WAIT_SECONDS,
        pool_use_lifo=True,
        connect_args=connect_args,
        **options,
    )


def _make_private(path: Path) -> None:
    # Opening and closing a file that SQLite has open would drop this process's locks on it.
    if not path.exists():
        path.touch(mode=0o600)


def _make_attempts(connection: Any, engine: Engine) -> None:
    table = Base.metadata.tables[Attempt.__tablename__]
    connection.execute(str(CreateTable(table, if_not_exists=True).compile(engine)))
    for index in table.indexes:
        connection.execute(str(CreateIndex(index, if_not_exists=True).compile(engine)))
