"""Long lists, in pieces that fit a query and memory."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pydantic_core import to_json
from sqlalchemy import (
    ARRAY,
    JSON,
    ColumnElement,
    Executable,
    SQLColumnExpression,
    Text,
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

Item = TypeVar("Item")


def batches(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def in_batches(session: Session, query: Executable, size: int) -> Iterator[Sequence[Any]]:
    """The database keeps the rest of the rows until they are asked for."""
    with session.connection().execute(query.execution_options(yield_per=size)) as rows:
        yield from rows.partitions()


def is_among(
    session: Session, column: SQLColumnExpression[str], ids: Sequence[str]
) -> ColumnElement[bool]:
    """Match ids that have no spaces. Postgres gets one text, as its driver is slow with many."""
    if session.connection().dialect.name != "postgresql":
        return column.in_(ids)
    # In a subquery, or the planner would count them and scan the whole table for each batch.
    array = select(func.string_to_array(" ".join(ids), " ")).scalar_subquery()
    return column == any_(cast(array, ARRAY(Text)))


def insert_many(session: Session, table: type[Base], rows: Sequence[dict[str, Any]]) -> None:
    """Postgres gets one JSON text, since its driver is slow with many parameters."""
    if not rows:
        return
    connection = session.connection()
    if connection.dialect.name != "postgresql":
        connection.execute(insert(table), rows)
        return
    names, row_type = list(rows[0]), text(f"NULL::{table.__tablename__}")
    records = func.json_populate_recordset(row_type, cast(literal(to_json(rows).decode()), JSON))
    connection.execute(insert(table).from_select(names, select(records.table_valued(*names))))
