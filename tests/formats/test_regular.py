import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldboard.formats.files import NamedFile, in_memory
from goldboard.formats.findings import Findings
from goldboard.formats.regular import read_regular
from goldboard.formats.tolerant import TaskReader
from goldboard.scoring.rows import Rows
from tests.formats.cast import LIMITS, SPEC
from tests.formats.fuzz import mutated

LAYOUTS = [
    ("index\tprediction\n", "%d\t%s\n"),
    ("id,label\r\n", "%d,%s\r\n"),
    ("", '{"idx": %d, "label": "%s"}\n'),
    ("", '{"idx":"%d","prediction":"%s"}\r\n'),
]


def both_ways(task, rows, content, label_order=None):
    reader = TaskReader(SPEC.tasks_by_name[task], rows, label_order, LIMITS)
    source = in_memory(NamedFile("file.txt", content))
    fast = read_regular(source, rows, reader.index, reader.expected)
    findings, tolerant = Findings(source.name), None
    with findings.recording():
        tolerant = reader.read(source, findings)
    return fast, tolerant, findings


@pytest.mark.parametrize(("header", "row"), LAYOUTS)
def test_a_regular_file_of_many_blocks_takes_the_fast_path(header, row):
    random = np.random.default_rng(0)
    ids = np.unique((10 ** random.uniform(0, 8, 30_000)).astype(np.int64))
    meant = random.integers(3, size=len(ids))
    classes = SPEC.tasks_by_name["NLI"].classes
    lines = (row % (ids[n], classes[meant[n]]) for n in random.permutation(len(ids)))
    fast, _, _ = both_ways("NLI", Rows(ids), (header + "".join(lines)).strip().encode())
    assert fast.tolist() == meant.tolist()


@settings(derandomize=True, max_examples=1500, deadline=None)
@given(st.randoms(use_true_random=True))
def test_whatever_the_fast_path_accepts_the_tolerant_reader_reads_alike(random):
    task, words, order = random.choice(
        [
            ("NLI", ["entailment", "NEUTRAL", "contradiction"], None),
            ("NLI", ["0", "1", "2.0", "neutral"], "reverse"),
            ("Spam", ["0", "1", "1.0", "ham", "true"], None),
            ("Flag", ["0", "1", "true", "False"], None),
        ]
    )
    first, count = random.choice([0, 8, 95, 99_999_995]), random.randint(2, 9)
    ids = np.arange(count) * random.choice([1, 1, 7]) + first
    dropped = random.choice([None, np.arange(count) == 1])
    header, row = random.choice([*LAYOUTS, ("", '{"idx": %d, "label": %s}\n')])
    sent = random.sample(ids.tolist(), count - (random.random() < 0.2))
    content = (header + "".join(row % (id_, random.choice(words)) for id_ in sent)).encode()
    if random.random() < 0.6:
        content = mutated(random, content)
    fast, tolerant, findings = both_ways(task, Rows(ids, dropped=dropped), content, order)
    if fast is not None:
        assert findings.problems.summary() == findings.warnings.summary() == []
        assert (fast.tolist(), fast.dtype) == (tolerant.tolist(), tolerant.dtype)
