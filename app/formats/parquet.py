"""Parquet label files, through the optional pyarrow."""

from collections.abc import Iterator

from .files import Source
from .findings import Unreadable
from .json_text import Records


def parquet_records(source: Source) -> Iterator[Records]:
    """Row numbers from 1 stand in for lines."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        message = (
            "Reading Parquet needs an extra: pip install 'goldboard[parquet]'. "
            "Or export the split as JSON Lines or CSV."
        )
        raise Unreadable("unreadable_file", message) from None
    content = pyarrow.BufferReader(b"".join(source.chunks()))
    first = 1
    try:
        for batch in pyarrow.parquet.ParquetFile(content).iter_batches(2048, use_threads=False):
            yield range(first, first + batch.num_rows), batch.to_pylist()
            first += batch.num_rows
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        message = "The Parquet file is damaged or cut short. Download or export it again."
        raise Unreadable("unreadable_file", message) from None
