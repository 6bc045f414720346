"""Benchmarks that are nothing like GLUE."""

import json
import unicodedata

import numpy as np
import pytest
from sklearn.metrics import f1_score

from tests.support import toy
from tests.support.plugins import install_metrics

pytestmark = pytest.mark.one_database

KLEJ = """
slug = "klej"
title = "Kompleksowa Lista Ewaluacji Językowych"
decimals = 3

[[tasks]]
name = "czy-wiesz"
kind = "classification"
classes = ["fałsz", "prawda"]
positive = "prawda"
metrics = ["f1"]
ids = "position"

[[tasks]]
name = "ar"
kind = "regression"
range = [1, 5]
metrics = ["one_minus_wmae"]
ids = "position"
"""

PLUGIN = """
import numpy as np

def one_minus_wmae(gold, predicted):
    errors = np.abs(gold - predicted) / 4
    return 1 - np.mean([errors[gold == rating].mean() for rating in np.unique(gold)])

one_minus_wmae.title = "1 - wMAE"
one_minus_wmae.kinds = ["regression"]
one_minus_wmae.version = "2"
"""

FOUR_KINDS = """
[[tasks]]
name = "情感"
kind = "classification"
classes = ["좋다", "плохо", "café"]
metrics = ["balanced_accuracy"]

[[tasks]]
name = "size"
kind = "regression"
range = [0, 10]
metrics = ["spearman"]

[[tasks]]
name = "reading"
kind = "multi_answer"
metrics = ["f1a", "em"]

[[tasks]]
name = "cloze"
kind = "text"
metrics = ["token_f1", "em"]

[[tasks]]
name = "probe"
kind = "classification"
classes = ["no", "yes"]
metrics = ["accuracy"]
diagnostic = true
tags = ["Genre"]
"""


def column(header, values):
    return "\n".join([header, *map(str, values)])


@pytest.mark.slow
def test_a_benchmark_shaped_like_klej_works_with_a_plug_in_metric(site):
    random = np.random.default_rng(0)
    truths, guesses = random.choice(["fałsz", "prawda"], (2, 60))
    path = site.write("klej.toml", KLEJ)
    assert (
        b'no metric is called "one_minus_wmae"'
        in site.start("benchmark", "add", path).communicate()[1]
    )
    install_metrics(site, PLUGIN, "one_minus_wmae")
    labels = {
        "czy-wiesz.tsv": column("target", truths),
        "ar.tsv": column("rating", [5, 1, 5, 5] * 10),
    }
    for command in (
        ("benchmark", "add", path),
        ("labels", "load", "klej", site.write_folder("gold", labels)),
    ):
        process = site.start(*command)
        assert process.communicate() and process.returncode == 0
    files = {
        "test_pred_czy-wiesz.tsv": column("target", guesses),
        "test_pred_ar.tsv": column("target", [5, 3, 5, 2] * 10),
    }

    with site.serve() as server:
        entry = site.user("owner").on(server).submit("klej", files, public=True)
        assert "1 - wMAE" in server.client.get("/benchmarks/klej").text

    f1 = 100 * f1_score(truths, guesses, pos_label="prawda")
    rating = entry["tasks"]["ar"]
    # The mean error is 2 on the ones and 1 on the fives, out of 4.
    assert rating["score"]["low"] < rating["score"]["value"] == 62.5 < rating["score"]["high"]
    assert entry["overall"]["value"] == round((f1 + 62.5) / 2, 3)
    assert (entry["warnings"], rating["metric_versions"]) == ([], {"one_minus_wmae": "2"})


def test_all_four_kinds_work_with_text_ids_and_labels_in_any_script(site):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=FOUR_KINDS)))
    cloze = [
        {"id": "c-1", "label": ["Кремль", "Московский Кремль"]},
        {"id": "c-2", "label": "New York"},
    ]
    labels = {
        "情感.csv": "id,label\nr-10,좋다\nr-2,плохо\nr-é,café\nr-3,café\n",
        "size.csv": "id,label\nx,1\ny,5\nz,3\n",
        "reading.csv": "id,question,label\na1,q1,1\na2,q1,0\nb1,q2,1\nb2,q2,1\n",
        "cloze.jsonl": "\n".join(map(json.dumps, cloze)),
        "probe.csv": "id,label,Genre\np1,yes,news\np2,no,news;web\np3,no,\n",
    }
    site.ok("labels", "load", "toy", site.write_folder("gold", labels))
    files = {
        "情感.csv": unicodedata.normalize(
            "NFD", "id,prediction\nr-é,café\nr-3,좋다\nr-2,ПЛОХО\nr-10,좋다\n"
        ),
        "size.csv": "id,prediction\nz,9\nx,0.5\ny,2\n",
        "reading.csv": "id,prediction\nb2,0\na1,1\na2,0\nb1,1\n",
        "cloze.csv": "id,prediction\nc-2,York\nc-1,кремль\n",
        "probe.csv": "id,prediction\np1,yes\np2,yes\np3,no\n",
    }
    owner = site.user("owner")

    entry = owner.submit("toy", files)

    values = {
        name: [each["value"] for each in task["metrics"].values()]
        for name, task in entry["tasks"].items()
    }
    assert values == {
        "情感": [83.3],
        "size": [50],
        "reading": [80, 50],
        "cloze": [83.3, 50],
        "probe": [66.7],
    }
    assert entry["overall"]["value"] == pytest.approx((250 / 3 + 50 + 65 + 200 / 3) / 4, abs=0.051)
    slices = {
        name: (each["rows"], each["metrics"]["accuracy"]["value"])
        for name, each in entry["tasks"]["probe"]["slices"].items()
    }
    assert slices == {"Genre": (2, 50), "Genre/news": (2, 50), "Genre/web": (1, 0)}
    assert "probe by category" in owner.pages.text(f"/submissions/{entry['id']}")
    sample = owner.request("GET", "/benchmarks/toy/sample.zip").content
    assert len(owner.upload("toy", {"sample.zip": sample}, "check").json()["tasks"]) == 5
