"""An upload's files, read against a hosted benchmark, at a cost that other users do not bear."""

import time
from collections.abc import Mapping

from ..access import benchmarks_to_list
from ..accounts import throttle
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark
from ..db.engine import Database
from ..errors import InvalidFiles, TooOften
from ..findings import names_limit
from ..kinds.rows import Rows
from ..reading.apart import Job, read_apart
from ..reading.predictions import Reading, read_predictions
from ..settings import MIB, Limits, Settings
from .upload import Upload

# Unpacked. A table of ids and answers takes less, and no file of this size takes long to refuse.
ORDINARY_BYTES, ORDINARY_BYTES_PER_ROW = 4 * MIB, 16
COSTLY_SECONDS = 0.5  # of processor time


class MustBeReadApart(Exception):
    """The caller should wait for its turn among such uploads, and try again with `is_apart`."""


def read_upload(
    database: Database,
    settings: Settings,
    caller: Caller,
    benchmark: Benchmark,
    rows: Mapping[str, Rows],
    upload: Upload,
) -> Reading:
    """A user who has had too many costly refusals can still send files of an ordinary size."""

    def others() -> list[Benchmark]:
        with database.read() as session:
            return benchmarks_to_list(session, caller)

    key, most = f"costly refusals of {caller.user_id}", settings.costly_refusals_per_hour
    wait_seconds = throttle.seconds_to_wait(database, key, most)
    if wait_seconds and not upload.is_apart:
        raise MustBeReadApart
    is_large_allowed = upload.is_apart and not wait_seconds
    limits = _limits(settings, None if is_large_allowed else rows)
    order, started = upload.options.label_order, time.thread_time()
    try:
        if upload.is_apart:
            sources = [each.source for each in others()]
            return read_apart(Job(benchmark.source, rows, upload.files, order, limits, sources))
        return read_predictions(
            benchmark.spec,
            rows,
            upload.files,
            label_order=order,
            limits=limits,
            others=lambda: [each.spec for each in others()],
        )
    except InvalidFiles as refusal:
        if limits.max_inflated_bytes < settings.max_inflated_bytes and _is_past_size(refusal):
            if not wait_seconds:
                raise MustBeReadApart from None
            raise _too_many_costly(wait_seconds) from None
        if is_large_allowed or time.thread_time() - started > COSTLY_SECONDS:
            throttle.count_past_attempt(database, key)
        raise


def _limits(settings: Settings, ordinary_for: Mapping[str, Rows] | None) -> Limits:
    """Without the other settings, which hold secrets."""
    values = {name: getattr(settings, name) for name in Limits.model_fields}
    if ordinary_for is not None:
        row_count = sum(len(each.ids) for each in ordinary_for.values())
        ordinary = ORDINARY_BYTES + ORDINARY_BYTES_PER_ROW * row_count
        values["max_inflated_bytes"] = min(ordinary, settings.max_inflated_bytes)
    return Limits.model_construct(**values)


def _is_past_size(refusal: InvalidFiles) -> bool:
    return any(names_limit(each, "max_inflated_bytes") for each in refusal.problems)


def _too_many_costly(wait_seconds: int) -> TooOften:
    refusal = throttle.too_many("large uploads of yours were refused", wait_seconds)
    advice = "Files with only ids and predictions are still taken."
    return TooOften(f"{refusal} {advice}", wait_seconds)
