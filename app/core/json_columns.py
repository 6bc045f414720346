"""JSON Lines parsed straight into columns, where every line has the shape of the first."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json
from pydantic_core import from_json

from .cells import Cells
from .rows import Positions, as_numpy
from .table import Table

_PLAIN_TYPES = {str: pa.string(), int: pa.int64(), bool: pa.bool_()}
_MOST_KEYS = 30
_BYTES_FOR_A_BRACE = 64  # texts may hold some, but many could be empty rows that fill the memory
_BYTES_FOR_A_NESTED_ROW = 20
_IN_ONE_THREAD = pyarrow.json.ReadOptions(use_threads=False)


def uniform_table(
    data: bytes, most_rows: int, rows_in: Callable[[Any], list[Any] | None]
) -> Table | None:
    """Return the rows if they hold only texts, integers and truth values, and otherwise None.

    `rows_in` gives the rows that a line nests, or None if the line is itself a row.
    """
    octets = np.frombuffer(data, np.uint8)
    starts = np.append(0, np.flatnonzero(octets[:-1] == ord("\n")) + 1)
    if len(starts) > most_rows or (octets[starts] != ord("{")).any():
        return None
    try:
        first = from_json(data[: starts[1]] if len(starts) > 1 else data)
        nested = rows_in(first)
        wanted = nested or [first]
        if not wanted[0] or not set(map(type, wanted[0].values())) <= _PLAIN_TYPES.keys():
            return None
        objects = min(most_rows, len(data) // _BYTES_FOR_A_NESTED_ROW) if nested else len(starts)
        if np.count_nonzero(octets == ord("{")) > objects + len(data) // _BYTES_FOR_A_BRACE:
            return None
        options = pyarrow.json.ParseOptions(pa.schema(_type_of(first)), False, "error")
        table = pyarrow.json.read_json(pa.BufferReader(data), _IN_ONE_THREAD, options)
        table.validate(full=True)  # half of a surrogate pair is no UTF-8
        rows, lines = _innermost(table.to_struct_array().combine_chunks())
    except (AttributeError, LookupError, TypeError, ValueError):
        return None  # the caller then goes row by row, which finds the words for any fault
    columns = rows.flatten()
    is_whole = len(table) == len(starts) and not any(each.null_count for each in columns)
    if not is_whole or rows[: np.searchsorted(lines, 2)].to_pylist() != wanted:
        return None
    return Table(rows.type.names, [Cells(each.cast(pa.string())) for each in columns], lines)


def _type_of(value: Any) -> pa.DataType:
    if isinstance(value, dict) and len(value) <= _MOST_KEYS:
        return pa.struct({key: _type_of(each) for key, each in value.items()})
    return pa.list_(_type_of(value[0])) if isinstance(value, list) else _PLAIN_TYPES[type(value)]


def _innermost(rows: pa.StructArray) -> tuple[pa.StructArray, Positions]:
    """Follow the one nested value of each level down to the rows, and return their lines too."""
    lines = np.arange(1, len(rows) + 1)
    while nested := [each for each in rows.flatten() if pa.types.is_nested(each.type)]:
        [rows] = nested
        if rows.null_count:
            raise ValueError("a line lacks its rows")
        if pa.types.is_list(rows.type):
            rows, lines = rows.flatten(), lines[as_numpy(rows.value_parent_indices())]
    return rows, lines
