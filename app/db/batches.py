"""Long lists, in pieces that fit a query and memory."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import Executable
from sqlalchemy.orm import Session

Item = TypeVar("Item")


def batches(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def in_batches(session: Session, query: Executable, size: int) -> Iterator[Sequence[Any]]:
    """The database keeps the rest of the rows until they are asked for."""
    with session.connection().execute(query.execution_options(yield_per=size)) as rows:
        yield from rows.partitions()
