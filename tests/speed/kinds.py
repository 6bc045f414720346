"""Ten times the rows, twice over, for each kind of task."""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

from goldboard.accounts.callers import COMMAND_LINE
from goldboard.benchmarks.store import find_benchmark
from goldboard.core.rows import Labels, placed
from goldboard.demo.random_answers import as_labels, made_up_rows, random_answers
from goldboard.kinds.metric import plugin_names
from goldboard.organising.changes import apply_change
from goldboard.organising.labels.loading import LabelLoad
from goldboard.spec.file import parse_spec
from goldboard.spec.writing import write_submission
from tests.kinds.test_contract import source
from tests.speed.measuring import memory_mb, ms, report, upload_seconds
from tests.support.grading import KINDS_WITH_ROWS
from tests.support.plugins import USUAL, write_package

SIZES = (10_000, 100_000, 1_000_000)
# A row of these is a sentence, a list or a text, so a million would pass the limits of an upload.
FEWER = dict.fromkeys(["sequence", "spans", "multi_label", "probability", "ranking", "custom"], 10)
FEWER["generation"] = 100


def ten_times_the_rows(new_site):
    with tempfile.TemporaryDirectory() as folder:
        sys.path.append(plugins := write_package(Path(folder), USUAL, "same"))
        plugin_names.cache_clear()
        for kind in KINDS_WITH_ROWS:
            sizes = [rows // FEWER.get(kind, 1) for rows in SIZES]
            times, memory = zip(*(_cost(new_site(), kind, n, plugins) for n in sizes), strict=True)
            detail = f"{', '.join(map(ms, times))}; {', '.join(f'{mb:.0f}' for mb in memory)} MB"
            report(f"Ten times the rows: {kind}", _worst_step(times), detail, at_most=12)
            if _worst_step(memory) > 10:
                print(f"The memory of {kind} grows faster than its rows: MISSED")


def _worst_step(costs):
    return max(larger / smaller for smaller, larger in pairwise(costs))


def _cost(site, kind, count, plugins):
    """An upload's seconds, and the server's peak memory above its idle size."""
    site.env["PYTHONPATH"] = plugins
    site.ok("benchmark", "add", site.write("toy.toml", source(kind)))
    spec, random = parse_spec(source(kind)), np.random.default_rng(0)
    (task,) = spec.tasks
    rows, truth = made_up_rows(task, count), random_answers(task, count, random)
    with site.database() as database:
        with database.read() as session:
            benchmark = find_benchmark(session, spec.slug)
        labels = {task.name: Labels(rows, as_labels(task, truth))}
        apply_change(LabelLoad(database, COMMAND_LINE, benchmark, benchmark.phase(), labels))
    known = np.arange(0, count, 2)
    answers = placed(truth.take(known), known, random_answers(task, count, random))
    content = write_submission(spec, {task.name: rows}, {task.name: answers})
    with site.serve() as server:
        idle = memory_mb(server, "VmRSS")
        duration = upload_seconds(site.user("entrant").on(server), spec.slug, content, 3)
        return duration, memory_mb(server) - idle
