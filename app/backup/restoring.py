"""A backup into an empty database, in one transaction: all of it, or nothing."""

from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from sqlalchemy import JSON, Connection, Table, TableClause, column, exists, func, select

from ..core.errors import Refusal
from ..db.engine import Database
from ..db.schema import known_revisions, require_known, schema_lock, schema_revision, upgrade
from .blocks import Damaged, read_blocks
from .records import Record, decode
from .tables import VERSION_TABLE, tables_at

_BATCH_ROWS = 500
_BATCH_BYTES = 4 * 1024 * 1024
# A site that has only been started, or seen a failed sign-in, has rows in these.
_NOT_DATA = ("site", "sandbox_heartbeat", "attempts")


def restore(database: Database, file: IO[bytes]) -> Counter[str]:
    """Restore a backup into an empty site, and return the number of rows of each table."""
    records = decode(read_blocks(file))
    revision = _revision_in(next(records, []))
    with schema_lock(database) as connection:
        _drop_empty_site(connection)
        # The rows fit the schema of their day. The migrations then treat them as any site's.
        upgrade(connection, revision)
        tables = tables_at(connection, revision)
        for table in reversed(tables):
            connection.execute(table.delete())  # what the migrations put in is in the backup too
        loaded = _load(connection, {table.name: table for table in tables}, records)
        if database.is_postgres:
            _reset_sequences(connection, tables)
        upgrade(connection)
    return loaded


def _revision_in(header: Record) -> str:
    if not isinstance(header, dict) or "schema" not in header:
        raise Damaged("it names no schema")
    if header["schema"] not in known_revisions():
        raise Refusal(
            f"This backup's schema ({header['schema']}) is from a newer Goldboard "
            f"({header.get('goldboard')}). Upgrade Goldboard."
        )
    return str(header["schema"])


def _drop_empty_site(connection: Connection) -> None:
    revision = schema_revision(connection)
    if revision is None:
        return
    require_known(revision)
    tables = tables_at(connection, revision)
    # Asked before the lock too, so that a refusal never holds up a site that is in use.
    _require_empty(connection, tables)
    if connection.dialect.name == "postgresql":
        # Every write starts with this table. On SQLite the schema's lock keeps them out.
        connection.exec_driver_sql("LOCK TABLE site")
        _require_empty(connection, tables)
    for table in reversed(tables):
        table.drop(connection)
    connection.execute(TableClause(VERSION_TABLE).delete())


def _require_empty(connection: Connection, tables: list[Table]) -> None:
    for table in tables:
        if table.name not in _NOT_DATA and connection.scalar(select(exists().select_from(table))):
            raise Refusal(
                f"This database already holds data (in {table.name}), so nothing was changed. "
                "Point GOLDBOARD_DATABASE_URL or GOLDBOARD_DATA_DIR at an empty one."
            )


def _load(
    connection: Connection, tables: dict[str, Table], records: Iterator[Record]
) -> Counter[str]:
    loaded: Counter[str] = Counter()
    record = next(records, None)
    while isinstance(record, dict):
        target = _target(tables.pop(record["table"], None), record)
        names = record["columns"]
        batch: list[dict[str, Any]] = []
        batch_bytes = 0
        while isinstance(record := next(records, None), list):
            batch.append(dict(zip(names, record, strict=True)))
            batch_bytes += sum(len(value) for value in record if isinstance(value, bytes | str))
            loaded[target.name] += 1
            if len(batch) >= _BATCH_ROWS or batch_bytes >= _BATCH_BYTES:
                connection.execute(target.insert(), batch)
                batch, batch_bytes = [], 0
        if batch:
            connection.execute(target.insert(), batch)
    if tables:
        raise Damaged(f"it lacks the table {next(iter(tables))}")
    return loaded


def _target(table: Table | None, heading: dict[str, Any]) -> TableClause:
    if table is None or set(heading["columns"]) != set(table.columns.keys()):
        raise Damaged(f"its table {heading['table']} does not fit its schema")
    # Without a type, JSON goes in as the text that it already is.
    columns = (column(c.name, None if isinstance(c.type, JSON) else c.type) for c in table.columns)
    return TableClause(table.name, *columns)


def _reset_sequences(connection: Connection, tables: list[Table]) -> None:
    """Advance Postgres's counters, which rows that bring their own ids leave at 1."""
    for table in tables:
        if (key := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, key.name)
            following = func.coalesce(func.max(key), 0) + 1
            connection.execute(select(func.setval(sequence, following, False)))
