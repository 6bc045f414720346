"""Uploads of a language model's replies, against a GLUE upload and against math-verify."""

import gzip
import json
import random
import subprocess
import sys
from functools import partial
from statistics import median

from tests.speed import inputs
from tests.speed.measuring import ms, report, seconds, upload
from tests.support import toy
from tests.support.files import json_lines
from tests.support.real_data import DATA
from tests.support.scorers import ended

CHOICE = f"""
[[tasks]]
name = "answer"
kind = "classification"
classes = {list("ABCDEFGHIJ")}
extract = "choice"
metrics = ["accuracy"]
"""
MATH = """
[[tasks]]
name = "answer"
kind = "text"
extract = "boxed"
normalise = "math"
metrics = ["em"]
"""
ALONE = """
import json, sys, time
from math_verify import parse, verify

verify(parse("$x$"), parse("$y$"))
pairs, started = json.load(sys.stdin), time.perf_counter()
right = sum(verify(parse(f"${label}$"), parse(text)) for label, text in pairs)
print(time.perf_counter() - started, 100 * right / len(pairs))
"""


def _host(site, slug, task, labels):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=task)), "--slug", slug)
    site.ok("labels", "load", slug, site.write("answer.json", json.dumps(labels)))


def _file(texts):
    return {"answer.jsonl": json_lines(*({"id": at, "response": x} for at, x in enumerate(texts)))}


def choices(site, rows=10_000):
    real = DATA / "new-benchmarks/mmmu-pro/systems/gpt4o_vision_cot.jsonl.gz"
    replies = (
        json.loads(line)["response"] for line in gzip.decompress(real.read_bytes()).splitlines()
    )
    prose, draw = " ".join(replies).replace("nswer", "rgue"), random.Random(0)
    starts = (draw.randrange(len(prose) - 2000) for _ in range(rows))
    files = _file(f"So {prose[at : at + 1987]}\nAnswer: {draw.choice('ABCD')}" for at in starts)
    inputs.host(site, "glue")
    _host(site, "choice", CHOICE, draw.choices("ABCD", k=rows))
    with site.serve() as server:
        person = site.user("entrant").on(server)
        # The same bytes in a file that is skipped show what storing an upload costs by itself.
        unread = _file("A" * rows) | {"replies.log": files["answer.jsonl"]}
        sends = (
            partial(person.submit, "choice", files),
            partial(person.submit, "choice", unread),
            partial(upload, person, "glue", inputs.glue_zip()),
        )
        turns = [list(map(seconds, sends)) for _ in range(16)]
    ours, stored, glue = map(median, zip(*turns[1:], strict=True))
    work = "10,000 replies of 2,000 characters ÷ a GLUE upload"
    detail = f"{ms(ours)} against {ms(glue)}. Stored without being read: {ms(stored)}"
    report(work, ours / glue, detail, at_most=2)


def mathematics(site, rows=500):
    draw, pairs = random.Random(0), []
    for _ in range(rows):
        a, b = draw.sample(range(2, 999), 2)
        shapes = [f"\\frac{{{a}}}{{{b}}}", f"{a}\\sqrt{{{b}}}", f"{a}x + {b}", f"({a}, {b})"]
        label = draw.choice(shapes)
        other = f"\\dfrac{{{2 * a}}}{{{2 * b}}}" if "frac" in label else draw.choice(shapes)
        pairs.append((label, f"We simplify, and get $\\boxed{{{other}}}$."))
    _host(site, "math", MATH, [label for label, _ in pairs])
    alone = subprocess.run(
        [sys.executable, "-c", ALONE], input=json.dumps(pairs), capture_output=True, text=True
    )
    theirs, score = map(float, alone.stdout.split())
    with site.serve() as server:
        person = site.user("entrant").on(server)
        person.submit("math", _file(["1", *["No answer, sorry"] * (rows - 1)]))

        def send():
            sent = person.upload("math", _file(text for _, text in pairs)).json()
            assert ended(person, sent["id"])["overall"]["value"] == round(score, 1)

        ours = seconds(send)
    work = "500 formulas: an upload ÷ math-verify alone"
    report(work, ours / theirs, f"{ms(ours)} against {ms(theirs)}", at_most=1)
