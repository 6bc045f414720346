"""The whole site to a file, from one snapshot."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from importlib.metadata import version
from typing import IO

from sqlalchemy import JSON, Connection, LargeBinary, Table, Text, cast, select

from ..core.errors import Refusal
from ..db.base import now
from ..db.engine import Database
from ..db.schema import require_known, schema_revision
from .blocks import write_blocks
from .records import Record, encode
from .tables import tables_at

_ROWS_PER_FETCH = 200


def save(database: Database, file: IO[bytes]) -> Counter[str]:
    """Write a backup, and return each table's row count. It never migrates or blocks a write."""
    saved: Counter[str] = Counter()
    with database.read() as session:
        connection = session.connection()
        revision = schema_revision(connection)
        if revision is None:
            raise Refusal(
                "This database holds no site to back up. "
                "Check GOLDBOARD_DATABASE_URL or GOLDBOARD_DATA_DIR."
            )
        require_known(revision)
        # If a write fails, the open cursor must close before its connection does.
        with closing(_records(connection, revision, saved)) as records:
            write_blocks(file, encode(records))
    return saved


def _records(connection: Connection, revision: str, saved: Counter[str]) -> Generator[Record]:
    yield {"schema": revision, "goldboard": version("goldboard"), "made": now().isoformat()}
    for table in tables_at(connection, revision):
        yield {"table": table.name, "columns": table.columns.keys()}
        for row in _rows(connection, table):
            saved[table.name] += 1
            yield row


def _rows(connection: Connection, table: Table) -> Iterator[Record]:
    # As text, JSON keeps its spelling, and its null stays apart from SQL's.
    columns = [cast(each, Text) if isinstance(each.type, JSON) else each for each in table.columns]
    # One value may be as large as an upload.
    has_bytes = any(isinstance(each.type, LargeBinary) for each in table.columns)
    query = select(*columns).order_by(*table.primary_key)
    query = query.execution_options(yield_per=1 if has_bytes else _ROWS_PER_FETCH)
    with connection.execute(query) as rows:
        yield from map(list, rows)
