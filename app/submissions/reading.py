"""Reads and grades an upload in the pool, at a cost that other users do not bear."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

from ..access import benchmarks_to_list
from ..accounts import throttle
from ..accounts.callers import Caller
from ..benchmarks.assembly import assemble
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import PHASES_IN_MEMORY, find_benchmark
from ..core.errors import GradingFailed, InvalidFiles, Problem, Refusal, TooOften, Unavailable
from ..core.files import NamedFile
from ..core.findings import names_limit, past_limit
from ..core.rows import Rows
from ..core.settings import MIB, Limits, Settings
from ..db.engine import Database
from ..db.recent import Recent
from ..reading.predictions import Reading
from ..scorers.whole_uploads import read_entry_files
from ..spec.file import stored_spec
from ..vault.grades import grade, refuse_copied_gold
from ..vault.pending import PendingScores, new_scores
from ..vault.preparing import PreparedTask, prepare_sealed, sealed_labels
from ..workers.pool import Ask, Budget, CallFailed, call_in_process
from .predictions import pack_predictions
from .upload import Upload

# Unpacked. A table of ids and answers takes less, and no file of this size takes long to refuse.
ORDINARY_BYTES, ORDINARY_BYTES_PER_ROW = 4 * MIB, 16
COSTLY_SECONDS = 0.5  # of processor time

# Filled only in the pool's processes.
_phases: Recent[tuple[Benchmark, dict[str, Rows]]] = Recent(PHASES_IN_MEMORY)
_prepared: Recent[dict[str, PreparedTask]] = Recent(PHASES_IN_MEMORY)


class ReadUpload(NamedTuple):
    tasks: list[str]
    reading: Reading
    """Without its predictions."""
    packed_predictions: dict[str, bytes]
    scores: PendingScores | None
    """None after a check, and where the upload must wait for an organiser's scorer."""


class _Request(NamedTuple):
    version_token: str
    phase_id: int
    files: Sequence[NamedFile]
    label_order: str | None
    limits: Limits
    is_graded: bool


class _Refused(NamedTuple):
    refusal: InvalidFiles
    seconds: float


def read_upload(
    database: Database,
    settings: Settings,
    caller: Caller,
    benchmark: Benchmark,
    phase: Phase,
    rows: Mapping[str, Rows],
    upload: Upload,
    *,
    is_graded: bool,
) -> ReadUpload:
    """Read the upload in another process, within a budget of time and memory.

    A user who has had too many costly refusals can still send files of an ordinary size.
    """

    def labels() -> object:
        with database.read() as session:
            find_benchmark(session, benchmark.slug)  # unless it was removed meanwhile
            return sealed_labels(session, benchmark, phase)

    def others() -> list[str]:
        with database.read() as session:
            return [each.source for each in benchmarks_to_list(session, caller)]

    def public_facts() -> object:
        return benchmark.id, benchmark.source, benchmark.stored_phases, rows

    key, most = f"costly refusals of {caller.user_id}", settings.costly_refusals_per_hour
    wait_seconds = throttle.seconds_to_wait(database, key, most)
    limits, order = _limits(settings, rows if wait_seconds else None), upload.options.label_order
    request = _Request(benchmark.version_token, phase.id, upload.files, order, limits, is_graded)
    answers = {"phase": public_facts, "others": others} | ({"labels": labels} if is_graded else {})
    budget = Budget(settings.max_upload_seconds, settings.max_upload_memory_bytes)
    try:
        outcome = call_in_process(_read_in_the_pool, request, answers, budget)
    except CallFailed as failure:
        throttle.count_past_attempt(database, key)
        raise _refusal_of(failure, settings) from None
    if isinstance(outcome, ReadUpload):
        return outcome
    is_large = any(names_limit(each, "max_inflated_bytes") for each in outcome.refusal.problems)
    if is_large and limits.max_inflated_bytes < settings.max_inflated_bytes:
        refusal = throttle.too_many("large uploads of yours were refused", wait_seconds)
        raise TooOften(
            f"{refusal} Files with only ids and predictions are still taken.", wait_seconds
        )
    if outcome.seconds > COSTLY_SECONDS:
        throttle.count_past_attempt(database, key)
    raise outcome.refusal


def _read_in_the_pool(request: _Request, ask: Ask) -> ReadUpload | _Refused:
    def load_phase() -> tuple[Benchmark, dict[str, Rows]]:
        id, source, phases, rows = ask("phase")
        return assemble(id, stored_spec(source), source, request.version_token, phases), rows

    def prepare() -> dict[str, PreparedTask]:
        return prepare_sealed(
            ask("labels"), benchmark, benchmark.phase_by_id(request.phase_id), rows
        )

    benchmark, rows = _phases.get(request.phase_id, load_phase, request.version_token)
    spec, started = benchmark.spec, time.process_time()
    try:
        reading = read_entry_files(
            spec,
            rows,
            request.files,
            label_order=request.label_order,
            limits=request.limits,
            others=lambda: map(stored_spec, ask("others")),
        )
    except InvalidFiles as refusal:
        return _Refused(refusal, time.process_time() - started)
    read = ReadUpload(list(reading.predictions), replace(reading, predictions={}), {}, None)
    if not request.is_graded:
        return read
    waits = any(benchmark.task(name).is_slow for name in read.tasks)
    needs_labels = reading.if_perfect or not waits
    prepared = (
        _prepared.get(request.phase_id, prepare, request.version_token) if needs_labels else {}
    )
    refuse_copied_gold(prepared, reading)
    with ThreadPoolExecutor(1) as meanwhile:  # compressing a model's replies needs no GIL
        packed = meanwhile.submit(pack_predictions, spec, reading.predictions)
        scores = None if waits else new_scores(spec, grade(prepared, reading.predictions))
    return read._replace(packed_predictions=packed.result(), scores=scores)


def _limits(settings: Settings, ordinary_for: Mapping[str, Rows] | None) -> Limits:
    """Return the reader's limits without the other settings, which hold secrets."""
    values: dict[str, Any] = {name: getattr(settings, name) for name in Limits.model_fields}
    if ordinary_for is not None:
        row_count = sum(len(each.ids) for each in ordinary_for.values())
        ordinary = ORDINARY_BYTES + ORDINARY_BYTES_PER_ROW * row_count
        values["max_inflated_bytes"] = min(ordinary, settings.max_inflated_bytes)
    return Limits.model_construct(**values)


def _refusal_of(failure: CallFailed, settings: Settings) -> Refusal:
    kept = "Nothing was stored, and no quota was spent."
    if failure.cause == "died":
        return Unavailable(f"The process that read the upload has stopped. {kept} Send it again.")
    if failure.cause == "error":
        return GradingFailed(f"Something went wrong on the server. {kept} Its log says where.")
    amount, setting = {
        "time": ("{} seconds", "max_upload_seconds"),
        "memory": ("{} of memory", "max_upload_memory_bytes"),
    }[failure.cause]
    what = f"The upload takes more than {amount} to score. Send only ids and predictions"
    message = f"{past_limit(what, setting, getattr(settings, setting))} {kept}"
    return InvalidFiles([Problem("too_large", None, None, message)])
