"""An upload's files, read against a hosted benchmark."""

from collections.abc import Mapping

from ..benchmarks.model import Benchmark
from ..benchmarks.store import all_benchmarks
from ..db.engine import Database
from ..kinds.rows import Rows
from ..reading.predictions import Reading, read_predictions
from ..settings import Limits
from ..spec.benchmark import BenchmarkSpec
from .upload import Upload


def read_upload(
    database: Database,
    limits: Limits,
    benchmark: Benchmark,
    rows: Mapping[str, Rows],
    upload: Upload,
) -> Reading:
    def others() -> list[BenchmarkSpec]:
        with database.read() as session:
            return [each.spec for each in all_benchmarks(session)]

    order = upload.options.label_order
    return read_predictions(
        benchmark.spec, rows, upload.files, label_order=order, limits=limits, others=others
    )
