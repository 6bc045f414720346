"""Transactions, with the same guarantees on Postgres and SQLite."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Engine, bindparam, func, select, update
from sqlalchemy.orm import Session

from ..core.settings import Settings
from .address import database_url
from .page_versions import WriteScope
from .pools import postgres_pools, sqlite_pools
from .tables import Site
from .watchdog import StatementWatchdog

COMMAND_LOCK_WAIT_SECONDS = 60
REQUEST_LOCK_WAIT_SECONDS = 8  # less than the silence that is taken for a frozen server
IDLE_WRITER_SECONDS = 30  # after which Postgres takes the lock from a suspended or lost process

_LOCK = update(Site).values(revision=Site.revision + bindparam("step"))
_THROTTLE_LOCK = int.from_bytes(b"goldthr")
_SQLITE_RETRY_SECONDS = 0.11  # a waiting writer asks again every tenth of a second


def settings_of(session: Session) -> Settings:
    """Return the settings, whose rules about accounts and mail every kind of act must keep."""
    settings: Settings = session.info["settings"]
    return settings


class Database:
    def __init__(
        self, settings: Settings, *, may_create: bool = True, for_requests: bool = False
    ) -> None:
        """Set up the connection pools.

        A request gives up soon. A command waits longer for a lock, and always for an answer.
        """
        self.url = url = database_url(settings, may_create)
        self.is_postgres = url.get_backend_name() == "postgresql"
        self._lock_wait = REQUEST_LOCK_WAIT_SECONDS if for_requests else COMMAND_LOCK_WAIT_SECONDS
        self._watch = StatementWatchdog() if for_requests and self.is_postgres else None
        if self.is_postgres:
            self.pools = postgres_pools(url, self._watch)
        else:
            self.pools = sqlite_pools(url, self._lock_wait)
        self._frozen: Connection | None = None
        self._info = {"settings": settings}
        self.own_writes = 0
        """Changes after each write of this process that a page could show."""

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Open one snapshot, so that a page never mixes the states before and after a write."""
        info = {**self._info, "versions": {}}
        with Session(self._frozen or self.pools.readers, info=info) as session:
            yield session

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Make all reads share one snapshot and one connection, so they must come one at a time."""
        with self.pools.readers.begin() as self._frozen:
            try:
                yield
            finally:
                self._frozen = None

    @contextmanager
    def write(
        self, *, changes_pages: bool = True, first: Callable[[Session], object] | None = None
    ) -> Iterator[Session]:
        """Open a transaction that runs alone: what it checks still holds when it commits.

        `first` is the same transaction's bulk work. On Postgres other writers go on meanwhile, so
        it locks its benchmark, and changes only rows that are changed under that lock.
        """
        with self._transaction(self.pools.writers) as session:
            scope = WriteScope(session) if changes_pages else None
            if first:
                first(session)
                session.flush()
            session.connection().execute(_LOCK, {"step": int(changes_pages)})
            yield session
            if scope:
                scope.renew_pages()
        self.own_writes += changes_pages

    @contextmanager
    def write_without_site_lock(self) -> Iterator[Session]:
        """Open one of a long series of writes, on rows that nobody else reads yet.

        It leaves the site unlocked.
        """
        with self._transaction(self.pools.writers) as session:
            yield session
        self.give_way()

    @contextmanager
    def write_throttles(self) -> Iterator[Session]:
        """Open a transaction for the table of attempts alone.

        These take turns with each other, and with no write.
        """
        with self._transaction(self.pools.throttles) as session:
            if self.is_postgres:
                session.execute(select(func.pg_advisory_xact_lock(_THROTTLE_LOCK)))
            yield session

    def give_way(self) -> None:
        """Let other writers in during a long series. Postgres keeps a queue; SQLite does not."""
        if not self.is_postgres:
            time.sleep(_SQLITE_RETRY_SECONDS)

    def revision(self) -> int:
        with self.pools.readers.connect() as connection:
            return connection.execute(select(Site.revision)).scalar_one()

    def close(self) -> None:
        for pool in self.pools:
            pool.dispose()
        if self._watch:
            self._watch.close()

    @contextmanager
    def _transaction(self, pool: Engine) -> Iterator[Session]:
        with Session(pool, expire_on_commit=False, info=self._info) as session, session.begin():
            if self.is_postgres:
                # For this transaction alone, since a pooler lends the connection to others.
                session.connection().exec_driver_sql(
                    f"SET LOCAL lock_timeout = '{self._lock_wait}s'; "
                    f"SET LOCAL idle_in_transaction_session_timeout = '{IDLE_WRITER_SECONDS}s'"
                )
            yield session
