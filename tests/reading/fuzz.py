"""Mutated files must give a result or a refusal.

python -m tests.reading.fuzz SECONDS [FIRST_SEED]
"""

import faulthandler
import io
import itertools
import sys
import tempfile
import time
import traceback
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import pyarrow
import pyarrow.parquet

from goldboard.core.errors import InvalidFiles
from goldboard.labels.loading import read_labels
from goldboard.spec.writing import sample_zip
from tests.kinds import fuzz as own_layouts
from tests.reading.cast import SPEC, only, read
from tests.reading.forms import random_upload
from tests.support.files import json_lines, zipped

_HANG_SECONDS = 20
_TOKENS = [
    *(bytes([byte]) for byte in b"\"'\t\n\r,;[]{}:\\ 019-.\0\xff\x81"),
    *b'null true NaN 1e999 -1 [] {} "" \\ud800 \\u0000 idx label usage qas questions'.split(),
    *(
        b"\xef\xbb\xbf",
        b"\xff\xfe",
        b"PK\x03\x04",
        b"9" * 30,
        b"9" * 5000,
        b"[" * 300,
        "²".encode(),
    ),
]
_ANSWERS = [{"idx": id_, "label": id_ % 2} for id_ in range(3)]
_EXPORTED = [{"idx": {"paragraph": 0, "question": 0, "answer": n}, "label": 1} for n in range(3)]
_LABEL_FILES = [
    (SPEC, "Multi.jsonl", json_lines(*_EXPORTED)),
    (SPEC, "Multi.json", json_lines({"passage": {"questions": [{"idx": 0, "answers": _ANSWERS}]}})),
    (SPEC, "Multi.csv", "id,question,label,usage\n1,a,0,public\n2,a,1,public\n3,b,1,private\n"),
    (SPEC, "Multi.tsv", "idx\tlabel\n" + "".join(f"{each['idx']}\t1\n" for each in _EXPORTED)),
    (SPEC, "QA.jsonl", json_lines({"qas": [{"idx": 0, "answers": [{"text": "a"}, "b"]}]})),
    (SPEC, "QA.csv", 'id,answers\nx,[\'a\' \'b\']\ny,"[""c""]"\n'),
    (
        only("Spam", pairs=True, diagnostic=True, tags=("Logic",)),
        "Spam.tsv",
        "index\tlabel\tlogic\tusage\n0\t1\ta;b\tpublic\n1\t0\t\tpublic\n",
    ),
]


def mutated(random, content):
    for _ in range(random.choice([1, 1, 2, 3, 8])):
        start = random.randrange(len(content) + 1)
        end = start + random.choice([0, 0, 1, 1, 2, 5, 20, len(content)])
        other = random.randrange(len(content) + 1)
        piece = random.choice(
            [b"", random.randbytes(1), content[other : other + 30], *random.sample(_TOKENS, 3)]
        )
        content = content[:start] + piece + content[end:]
    return content


@cache
def _parquet():
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(_EXPORTED), out)
    return out.getvalue()


def run_case(seed, folder):
    """What was read and how it ended. Anything but a result or a refusal is raised."""
    if seed % 6 >= 4:
        return own_layouts.run_case(seed, folder, mutated)
    random = Random(seed)
    task, rows, _, files = random_upload(random)
    ((name, content),) = files.items()
    spec, is_labels = SPEC, seed % 2
    if is_labels and random.random() < 0.5:
        spec, name, content = random.choice([*_LABEL_FILES, (SPEC, "Multi.parquet", _parquet())])
        content = content.encode() if isinstance(content, str) else content
    elif random.random() < 0.1:
        spec = only(task, ids="column" if task == "Multi" else "position")
    if random.random() < 0.15:
        # Pushes the later rows into a block of their own.
        head, newline, last = content.rstrip().rpartition(b"\n")
        content = mutated(random, head) + newline * 5000 + mutated(random, last)
    else:
        content = mutated(random, content)
    if random.random() < 0.2:
        name, content = "upload.zip", zipped({name: content, "NLI/notes.txt": content})
    order = "reverse" if spec is SPEC and random.random() < 0.3 else None
    try:
        if is_labels:
            found = _load(spec, folder / name.replace("/", "_"), content, order)
        else:
            reading = read({name: content}, rows=rows, spec=spec, label_order=order)
            assert {len(each) for each in reading.predictions.values()} == {len(rows.ids)}
            found = reading.warnings
        outcome = "read"
    except InvalidFiles as refusal:
        assert refusal.problems
        found, outcome = refusal.problems + refusal.warnings, "refused"
    for problem in found:
        shown = str(problem).encode()
        assert len(shown) < 3000
        assert min(shown) >= ord(" ")
    return f"{'labels' if is_labels else 'predictions'} {outcome}"


def _load(spec, path, content, order):
    path.write_bytes(content)
    reading = read_labels(spec, [path], label_order=order)
    rows = {name: labels.rows for name, labels in reading.labels.items()}
    try:
        sample = read({"sample.zip": sample_zip(spec, rows)}, rows=rows, spec=spec)
    except InvalidFiles as refusal:
        raise AssertionError("labels were loaded whose sample does not pass") from refusal
    assert sample.predictions.keys() == rows.keys()
    return reading.warnings


def main(seconds, first_seed=0):
    outcomes = Counter()
    deadline, slowest = time.monotonic() + seconds, 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count(first_seed):
            if (start := time.monotonic()) > deadline:
                break
            faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
            try:
                outcomes[run_case(seed, Path(folder))] += 1
            except Exception:
                outcomes["failed"] += 1
                print(f"Seed {seed}: {traceback.format_exc()}", flush=True)
            slowest = max(slowest, time.monotonic() - start)
    faulthandler.cancel_dump_traceback_later()
    print(f"{outcomes.total():,} cases, the slowest {slowest:.2f} s: {dict(outcomes)}")
    return bool(outcomes["failed"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
