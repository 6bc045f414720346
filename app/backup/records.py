"""What the blocks hold: records, each a line of JSON.

The first is an object with the schema's revision. After it, an object names a table and its
columns, and each array is a row of that table. In a row, {"bytes": N} stands for N bytes that
follow the line, and {"time": …} and {"date": …} hold ISO 8601. The format is stored.
"""

import json
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from typing import Any

from .blocks import Damaged

Record = dict[str, Any] | list[Any]


def encode(records: Iterable[Record]) -> Iterator[bytes]:
    for record in records:
        yield json.dumps(record, default=_tagged).encode() + b"\n"
        if isinstance(record, list):
            yield from (value for value in record if isinstance(value, bytes))


def decode(blocks: Iterator[bytes]) -> Iterator[Record]:
    stream = _Stream(blocks)
    while line := stream.line():
        record = json.loads(line)
        yield [_untagged(each, stream) for each in record] if isinstance(record, list) else record


def _tagged(value: object) -> dict[str, Any]:
    if isinstance(value, bytes):
        return {"bytes": len(value)}
    if isinstance(value, datetime):
        # SQLite keeps UTC without saying so.
        in_utc = value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
        return {"time": in_utc.isoformat()}
    if isinstance(value, date):
        return {"date": value.isoformat()}
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def _untagged(value: Any, stream: "_Stream") -> Any:
    match value:
        case {"bytes": size}:
            return stream.take(size)
        case {"time": text}:
            return datetime.fromisoformat(text)
        case {"date": text}:
            return date.fromisoformat(text)
    return value


class _Stream:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._waiting = blocks, bytearray()

    def line(self) -> bytes:
        """Return the next line, or no bytes at the end."""
        while (end := self._waiting.find(b"\n")) < 0:
            if not self._fill():
                return self.take(len(self._waiting))
        return self.take(end + 1)

    def take(self, size: int) -> bytes:
        while len(self._waiting) < size:
            if not self._fill():
                raise Damaged("a row is cut short")
        taken = bytes(memoryview(self._waiting)[:size])
        del self._waiting[:size]
        return taken

    def _fill(self) -> bool:
        block = next(self._blocks, b"")
        self._waiting += block
        return bool(block)
