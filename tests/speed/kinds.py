"""Ten times the rows, twice over, for each kind of task."""

from itertools import pairwise

import numpy as np

from goldboard.benchmarks.store import find_benchmark
from goldboard.kinds.registry import KINDS
from goldboard.kinds.rows import Labels, placed
from goldboard.organising.labels import LabelLoad
from goldboard.spec.file import parse_spec
from goldboard.spec.writing import write_submission
from tests.kinds.test_contract import source
from tests.speed.measuring import ms, report, upload_seconds

SIZES = (10_000, 100_000, 1_000_000)


def ten_times_the_rows(new_site):
    for kind in KINDS:
        times = [_upload_seconds(new_site(), kind, rows) for rows in SIZES]
        worst = max(larger / smaller for smaller, larger in pairwise(times))
        report(f"Ten times the rows: {kind}", worst, ", ".join(map(ms, times)), at_most=12)


def _upload_seconds(site, kind, count):
    site.ok("benchmark", "add", site.write("toy.toml", source(kind)))
    spec, random = parse_spec(source(kind)), np.random.default_rng(0)
    (task,) = spec.tasks
    rows, truth = task.made_up_rows(count), task.random_answers(count, random)
    with site.database() as database:
        with database.read() as session:
            benchmark = find_benchmark(session, spec.slug)
        labels = {task.name: Labels(rows, task.as_labels(truth))}
        LabelLoad(database, benchmark, benchmark.phase(), labels).commit()
    known = np.arange(0, count, 2)
    answers = placed(truth.take(known), known, task.random_answers(count, random))
    content = write_submission(spec, {task.name: rows}, {task.name: answers})
    with site.serve() as server:
        return upload_seconds(site.user("entrant").on(server), spec.slug, content, 5)
