"""Benchmarks with scorers of their own."""

import json
from textwrap import dedent

import pytest

from goldboard.scorers.bubblewrap import sandbox_fault
from tests.support import toy
from tests.support.files import zipped
from tests.support.server import wait_until

needs_sandbox = pytest.mark.skipif(bool(sandbox_fault()), reason=str(sandbox_fault()))

SECRET = "the-hidden-truth"
TRUTH = {"truth.txt": f"{SECRET}\nb\nc\nd\n"}
METADATA = "command: python $program/score.py $input $output\n"
ACCURACY = """
import json, pathlib, sys

given, output = map(pathlib.Path, sys.argv[1:])
truth = (given / "ref/truth.txt").read_text().split()
print("The truth is", truth)
answers = (given / "res/answers.txt").read_text().split()
right = sum(a == b for a, b in zip(truth, answers, strict=True))
(output / "scores.json").write_text(json.dumps({"accuracy": right / len(truth), "right": right}))
"""
DETECTION = """
import json, pathlib, sys
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

given, output = map(pathlib.Path, sys.argv[1:])
[truth], [sent] = ((given / each).iterdir() for each in ("ref", "res"))
gold, results = COCO(truth), json.loads(sent.read_text())
kind = "segm" if "segmentation" in results[0] else "bbox"
scores = COCOeval(gold, gold.loadRes(results), kind)
scores.evaluate(), scores.accumulate(), scores.summarize()
named = dict(zip(("AP", "AP50", "AP75"), 100 * scores.stats))
(output / "scores.json").write_text(json.dumps(named))
"""
DETECTION_TASK = """
[[tasks]]
name = "files"
kind = "program"
program = "scorer"
packages = ["pycocotools"]
metrics = ["AP", "AP50", "AP75"]
ranked_by = ["AP"]
decimals = 4
"""


def program_task(keys="", name="files"):
    return (
        f'[[tasks]]\nname = "{name}"\nkind = "program"\nprogram = "scorer"\n'
        f'metrics = ["accuracy", "right"]\nranked_by = ["accuracy"]\n{keys}\n'
    )


def with_program(source, script=ACCURACY):
    scorer = {"scorer/metadata.yaml": METADATA, "scorer/score.py": dedent(script)}
    return {"toy.zip": zipped({"benchmark.toml": source, **scorer})}


def new_host(site):
    """Return someone who may host, and is no admin."""
    site.ok("user", "add", "olga")
    site.ok("user", "host", "olga")
    return site.person("olga", "--organiser")


def host(site, files, labels):
    organiser = new_host(site)
    added = organiser.send("POST", "/benchmarks", files)
    assert added.status_code == 201, added.text
    loaded = organiser.send("POST", "/benchmarks/toy/labels", labels)
    assert loaded.status_code == 200, loaded.text
    return organiser


def host_program(site, script=ACCURACY, keys="", **options):
    return host(site, with_program(toy.source(tasks=program_task(keys), **options), script), TRUTH)


def answers(right):
    return {
        "answers.txt": "\n".join([*["x"] * (4 - right), *TRUTH["truth.txt"].split()[4 - right :]])
    }


def ended(person, entry_id):
    path = f"/submissions/{entry_id}"
    wait_until(lambda: person.get(path)["state"] in ("scored", "failed"), "the entry's end", 90)
    return person.get(path)


def scoring(scores):
    return f"open('/app/output/scores.json', 'w').write({json.dumps(scores)!r})\n"
