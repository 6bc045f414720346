"""Long lists, in pieces that fit a query and memory."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from numpy.typing import NDArray
from pydantic_core import to_json
from sqlalchemy import (
    JSON,
    ColumnElement,
    Executable,
    SQLColumnExpression,
    any_,
    cast,
    func,
    insert,
    literal,
    select,
    text,
)
from sqlalchemy.orm import Session

from .base import Base

Items = TypeVar("Items", bound=Sequence[Any] | NDArray[Any])


def batches(items: Items, size: int = 500) -> Iterator[Items]:
    return (items[start : start + size] for start in range(0, len(items), size))  # type: ignore[misc]


def in_batches(session: Session, query: Executable, size: int) -> Iterator[Sequence[Any]]:
    """Yield the query's rows in batches. The database keeps the rest until they are asked for."""
    if session.connection().dialect.name == "postgresql":
        # Or it would choose the plan that is quickest for the first tenth of the rows.
        session.connection().exec_driver_sql("SET LOCAL cursor_tuple_fraction = 1")
    with session.connection().execute(query.execution_options(yield_per=size)) as rows:
        yield from rows.partitions()


def is_among(
    session: Session, column: SQLColumnExpression[str], ids: Sequence[str]
) -> ColumnElement[bool]:
    """Match ids that have no spaces. Postgres gets one text, as its driver is slow with many."""
    if session.connection().dialect.name != "postgresql":
        return column.in_(ids)
    # A plan kept from when the table was small would split the text again for each of its rows.
    session.connection().exec_driver_sql("SET LOCAL plan_cache_mode = force_custom_plan")
    return column == any_(func.string_to_array(" ".join(ids), " "))


def insert_many(session: Session, table: type[Base], rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows. Postgres gets one JSON text, as its driver is slow with many parameters."""
    if not rows:
        return
    connection = session.connection()
    if connection.dialect.name != "postgresql":
        connection.execute(insert(table), rows)
        return
    names, row_type = list(rows[0]), text(f"NULL::{table.__tablename__}")
    records = func.json_populate_recordset(row_type, cast(literal(to_json(rows).decode()), JSON))
    connection.execute(insert(table).from_select(names, select(records.table_valued(*names))))
