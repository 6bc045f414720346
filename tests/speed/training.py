"""BERT-Tiny's published row: `python -m tests.speed.training [PART...]`, with the extra `train`.

It trains on GLUE's train files, and scores the three test sets whose labels are public.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import goldboard
from tests.support.files import write
from tests.support.real_data import DATA
from tests.support.server import GOLDBOARD
from tests.support.site import Site

TINY = "google/bert_uncased_L-2_H-128_A-2"
EPOCHS = {"SST-2": 1, "MRPC": 4, "STS-B": 4}
RATES, RATE = (5e-5, 1e-4, 3e-4, 5e-4), 3e-4
GLUE = DATA / "glue-train"


def cpu_seconds(*command):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    before = used()
    done = subprocess.run(list(map(str, command)), env=one_thread, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return used() - before


def train(output, *options, spec="glue", data=(GLUE,)):
    return cpu_seconds(
        GOLDBOARD, "train", spec, *data, "--model", TINY, "--output", output, *options
    )


def in_words(tasks):
    return "; ".join(
        f"{name} {' / '.join(f'{each.value:.1f}' for each in result.metrics.values())}"
        for name, result in tasks.items()
    )


def on_test(output):
    return in_words(goldboard.score("glue", output, DATA / "glue-test").tasks)


def search(folder):
    """On dev alone."""
    for task, epochs in EPOCHS.items():
        for rate in RATES:
            train(folder / "a.zip", "--task", task, "--epochs", epochs, "--learning-rate", rate)
            record = json.loads(zipfile.ZipFile(folder / "a.zip").comment)["goldboard_train"]
            best = max(each[task]["score"] for each in record["stages"][0]["dev"])
            print(f"{task} at {rate:g}: dev {best:.1f}")


def row(folder):
    for task, epochs in EPOCHS.items():
        plain = cpu_seconds(
            sys.executable, "-m", "tests.speed.plain_loop", TINY, GLUE / task, epochs, RATE
        )
        own = train(folder / "a.zip", "--task", task, "--epochs", epochs)
        print(f"{on_test(folder / 'a.zip')}: {own:.0f} s against {plain:.0f} s, {own / plain:.2f}")


def seeds(folder):
    for task, epochs in EPOCHS.items():
        train(folder / f"{task}.zip", "--task", task, "--epochs", epochs, "--runs", 3)
        runs = sorted(folder.glob(f"{task}-seed*.zip"))
        subprocess.run(
            [GOLDBOARD, "score", "glue", "--runs", *runs, "--labels", DATA / "glue-test"]
        )


def ways(folder):
    first = "--intermediate", "STS-B", "--task", "MRPC", "--epochs", 4
    for options in (("--multi-task", "--epochs", 1), first):
        seconds = train(folder / "a.zip", *options)
        print(f"{options}: {on_test(folder / 'a.zip')}: {seconds:.0f} s")


def superglue(folder):
    """BoolQ has no train file here, so two thirds of its dev file stand in."""
    dev = DATA / "superglue-dev"
    boolq = (dev / "BoolQ/val.jsonl").read_bytes().splitlines(keepends=True)
    parts = {"BoolQ/train.jsonl": boolq[:2180], "BoolQ/val.jsonl": boolq[2180:]}
    own = write(folder / "own", {name: b"".join(lines) for name, lines in parts.items()})
    labels = [own, *(each for each in sorted(dev.iterdir()) if each.name != "BoolQ")]
    data, output = [DATA / "superglue-train", *labels], folder / "a.zip"
    seconds = train(output, "--split", "dev", "--epochs", 3, spec="superglue", data=data)
    site = Site(folder / "site")
    site.ok("benchmark", "add", "superglue")
    site.ok("labels", "load", "superglue", *labels, "--split", "dev")
    with site.serve() as server, goldboard.Client(server.url, site.user("me").token) as client:
        entry = client.submit("superglue", output, name="BERT-Tiny")
    print(f"{in_words(entry.tasks)}; overall {entry.overall.value}: {seconds:.0f} s")


PARTS = {each.__name__: each for each in (search, row, seeds, ways, superglue)}

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
