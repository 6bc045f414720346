"""Parquet files. Their size is checked first, since they unpack inside their library."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...core.findings import Unreadable, past_limit
from ..expectation import Expectation
from .json_text import Records

_BATCH_ROWS = 4096
_BYTES_PER_VALUE = 32  # once it is an object of Python's


def parquet_records(data: bytes, expected: Expectation) -> Iterator[Records]:
    """Yield the rows in batches. Their numbers from 1 stand in for lines."""
    from pyarrow.parquet import ParquetFile  # slow to import

    try:
        facts = ParquetFile(pa.BufferReader(data)).metadata
        if facts.num_rows > expected.max_records:
            raise expected.too_many_rows()
        groups = map(facts.row_group, range(facts.num_row_groups))
        parts = [group.column(at) for group in groups for at in range(facts.num_columns)]
        size = sum(p.total_uncompressed_size + _BYTES_PER_VALUE * p.num_values for p in parts)
        _check_size(size, expected)
        # As dictionaries, so that a text which is repeated is measured before it is copied.
        file = ParquetFile(pa.BufferReader(data), read_dictionary=range(facts.num_columns))
        classes, end = _class_names(file.schema_arrow, expected), 1
        indexes = _range_indexes(file.schema_arrow, facts.num_rows)
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            _check_size(size := size + sum(map(repeated_bytes, batch.columns)), expected)
            rows = batch.to_pylist()
            for column, names in classes.items():
                for row in rows:
                    row[column] = _named(row[column], names)
            for column, index in indexes.items():
                rows = [{column: index[at]} | row for at, row in enumerate(rows, end - 1)]
            yield range(end, end := end + len(rows)), rows
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        message = "The Parquet file is damaged or cut short. Download or export it again."
        raise Unreadable("unreadable_file", message) from None


def _range_indexes(schema: pa.Schema, count: int) -> dict[str, range]:
    """Return evenly spaced ids, which pandas stores as a range and not as a column."""
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        (index,) = schema.pandas_metadata["index_columns"]
        ids = range(index["start"], index["stop"], index["step"])
        # Without a name, a rising one says no more than the order of the rows.
        if len(ids) == count and (index["name"] or ids.step < 0):
            return {str(index["name"] or ""): ids}
    return {}


def _named(value: Any, names: dict[int, str]) -> Any:
    if isinstance(value, list):
        return [names.get(each, each) for each in value]
    return names.get(value, value)


def _check_size(size: int, expected: Expectation) -> None:
    if size > expected.max_bytes:
        what = "The file holds more than {} when unpacked. Send only the ids and the predictions"
        raise Unreadable("too_large", past_limit(what, "max_inflated_bytes", expected.max_bytes))


def repeated_bytes(column: Any) -> int:
    if pa.types.is_dictionary(column.type):
        return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0)
    if pa.types.is_struct(column.type):
        return sum(map(repeated_bytes, column.flatten()))
    return repeated_bytes(column.values) if pa.types.is_nested(column.type) else int(column.nbytes)


def _class_names(schema: pa.Schema, expected: Expectation) -> dict[str, dict[int, str]]:
    """Return what Hugging Face's integers mean, for columns where nothing else says it."""
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        # A list of tags has its names one level down.
        flat = {
            name: own.get("feature", own) for name, own in features.items() if type(own) is dict
        }
        types = {own.name: own.type for own in schema}
        types |= {name: own.value_type for name, own in types.items() if pa.types.is_list(own)}
        return {
            column: dict(enumerate(feature["names"]))
            for column, feature in flat.items()
            if "names" in feature
            and pa.types.is_integer(types[column])
            and all(map(expected.is_valid, feature["names"]))
            and not expected.is_valid("0")
        }
    return {}
