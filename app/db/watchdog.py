"""Gives up on a Postgres that has stopped answering.

A frozen server's machine still acknowledges every packet, so no time-out of TCP or libpq ends the
wait. A thread here shuts the socket of any statement that has waited too long.
"""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

SILENCE_SECONDS = 10
_LOOK_SECONDS = 0.25
_REST_SECONDS = 1  # after a silence, so that the requests queued behind it fail at once


class StatementWatchdog:
    def __init__(self) -> None:
        self._deadlines: dict[_Connection, float] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._rests_until = 0.0
        threading.Thread(target=self._cut_off_silent, name="silence", daemon=True).start()

    def connect(
        self, _dialect: object, _record: object, args: Any, options: dict[str, Any]
    ) -> psycopg.Connection[Any]:
        """Open a watched connection, for SQLAlchemy's do_connect event."""
        if time.monotonic() < self._rests_until:
            raise psycopg.OperationalError("the server did not answer a moment ago")
        try:
            connection = _Connection.connect(*args, **options, cursor_factory=_Cursor)
        except psycopg.errors.ConnectionTimeout:
            self._rests_until = time.monotonic() + _REST_SECONDS
            raise
        connection.watch, connection.server_cursor_factory = self, _ServerCursor
        return connection

    @contextmanager
    def awaiting(self, connection: "_Connection") -> Iterator[None]:
        with self._lock:
            self._deadlines[connection] = time.monotonic() + SILENCE_SECONDS
        try:
            yield
        finally:
            with self._lock:
                del self._deadlines[connection]

    def close(self) -> None:
        self._closed.set()

    def _cut_off_silent(self) -> None:
        while not self._closed.wait(_LOOK_SECONDS):
            with self._lock:
                for connection, deadline in self._deadlines.items():
                    if time.monotonic() > deadline:
                        self._rests_until = time.monotonic() + _REST_SECONDS
                        _shut(connection)


def _shut(connection: psycopg.Connection[Any]) -> None:
    with (
        suppress(OSError, psycopg.Error),
        socket.socket(fileno=socket.dup(connection.fileno())) as copy,
    ):
        copy.shutdown(socket.SHUT_RDWR)


def _watched(method: Callable[..., Any]) -> Any:
    def call(self: Any, *args: Any, **options: Any) -> Any:
        connection: _Connection = self.connection
        with connection.watch.awaiting(connection):
            return method(self, *args, **options)

    return call


class _Connection(psycopg.Connection[Any]):
    watch: StatementWatchdog
    commit = _watched(psycopg.Connection.commit)
    _rollback = _watched(psycopg.Connection.rollback)

    def rollback(self) -> None:
        """End the transaction. One that only read commits, so that its statements stay prepared."""
        if self.read_only and self.info.transaction_status == TransactionStatus.INTRANS:
            self.commit()
        else:
            self._rollback()


class _Cursor(psycopg.Cursor[Any]):
    execute = _watched(psycopg.Cursor.execute)
    executemany = _watched(psycopg.Cursor.executemany)


class _ServerCursor(psycopg.ServerCursor[Any]):
    execute = _watched(psycopg.ServerCursor.execute)
    fetchmany = _watched(psycopg.ServerCursor.fetchmany)
    fetchall = _watched(psycopg.ServerCursor.fetchall)
    close = _watched(psycopg.ServerCursor.close)
