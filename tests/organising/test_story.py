"""A shared task from opening day to the final standings."""

import csv
import io
import zipfile

import numpy as np
import pytest

from tests.support import toy
from tests.support.oracles import oracle

pytestmark = pytest.mark.one_database("postgres")

ROWS = 300
CLASSES = np.array(["negative", "neutral", "positive"])
HELD_OUT = np.arange(ROWS) % 3 == 0
ROSTER = "name,team,external id\nred-1,Red,s1\nred-2,Red,s2\nblue-1,Blue,s3\ngreen-1,Green,s4\n"
SOURCE = """
slug = "reviews"
title = "Reviews"
decimals = 3

[[phases]]
name = "practice"
closes = {practice_closes}

[[phases]]
name = "evaluation"
opens = {practice_closes}
closes = {evaluation_closes}
finals = 1
rules = {{ total = 3 }}

[[tasks]]
name = "sentiment"
kind = "classification"
classes = ["negative", "neutral", "positive"]
metrics = ["accuracy", "f1_macro"]

[[tasks]]
name = "stars"
kind = "regression"
range = [0, 5]
metrics = ["pearson"]
"""


def generate(random):
    return random.integers(3, size=ROWS), random.uniform(0, 5, ROWS).round(2)


def predict(random, gold, live_skill, held_out_skill):
    knows = random.random(ROWS) < np.where(HELD_OUT, held_out_skill, live_skill)
    return [
        np.where(knows, truth, guess) for truth, guess in zip(gold, generate(random), strict=True)
    ]


def as_files(columns, header="prediction", suffixes=("",) * ROWS):
    tables = {"sentiment.tsv": CLASSES[columns[0]], "stars.tsv": columns[1]}
    return {
        name: toy.table(
            [f"{value}{suffix}" for value, suffix in zip(values, suffixes, strict=True)], header
        )
        for name, values in tables.items()
    }


def expected(gold, predicted, rows):
    sentiment = [
        oracle(name, gold[0][rows], predicted[0][rows], 3) for name in ("accuracy", "f1_macro")
    ]
    stars = oracle("pearson", gold[1][rows], predicted[1][rows])
    return pytest.approx(100 * (np.mean(sentiment) + stars) / 2, abs=0.00051)


def test_two_phases_three_teams_a_label_fix_the_deadline_finals_and_the_reveal(site):
    random = np.random.default_rng(7)
    practice_gold, gold = generate(random), generate(random)
    usage = np.where(HELD_OUT, "\tprivate", "\tpublic")

    def benchmark_file(practice_closes, evaluation_closes):
        dates = {"practice_closes": practice_closes, "evaluation_closes": evaluation_closes}
        return site.write("reviews.toml", SOURCE.format(**dates))

    def load_evaluation_labels(*options):
        folder = site.write_folder("evaluation", as_files(gold, "label\tusage", usage))
        return site.cli("labels", "load", "reviews", folder, "--phase", "evaluation", *options)

    site.ok("benchmark", "add", benchmark_file(toy.in_days(1), toy.in_days(2)))
    practice = site.write_folder("practice", as_files(practice_gold, "label"))
    assert "--phase practice or --phase evaluation" in site.refused(
        "labels", "load", "reviews", practice
    )
    site.ok("labels", "load", "reviews", practice, "--phase", "practice", "--split", "dev")
    assert load_evaluation_labels().code == 0
    site.ok("user", "import", site.write("roster.csv", ROSTER))
    red, red_too, blue, green = (
        site.person(name) for name in ("red-1", "red-2", "blue-1", "green-1")
    )

    # Practice is open, and the evaluation is not.
    attempt = predict(random, practice_gold, 0.5, 0.5)
    entry = red.submit("reviews", as_files(attempt), public=True)
    assert (entry["phase"], entry["overall"]["value"]) == (
        "practice",
        expected(practice_gold, attempt, slice(None)),
    )
    assert red.upload("reviews", as_files(attempt), phase="evaluation").status_code == 403

    # The evaluation opens. Red overfits the live rows; so does one of Blue's two entries.
    opening = toy.in_days(0)
    site.ok("benchmark", "update", "reviews", benchmark_file(opening, toy.in_days(2)))
    runs = {
        "red weak": (red_too, predict(random, gold, 0.3, 0.3), {"public": True}),
        "red overfit": (red, predict(random, gold, 0.95, 0.4), {"public": True}),
        "blue overfit": (blue, predict(random, gold, 0.85, 0.2), {"public": True}),
        "blue honest": (blue, predict(random, gold, 0.7, 0.9), {"public": True}),
        "green private": (green, predict(random, gold, 0.55, 0.65), {}),
    }
    entries = {}
    for name, (person, predicted, fields) in runs.items():
        entries[name] = person.submit("reviews", as_files(predicted), name=name, **fields)
        assert entries[name]["overall"]["value"] == expected(gold, predicted, ~HELD_OUT)
        assert entries[name]["holdout"] is None
    assert red.get("/benchmarks/reviews")["quota"]["remaining"] == 1
    assert blue.edit(entries["blue honest"], final=True).is_success

    # Twenty labels turn out to be wrong.
    gold[0][:20] = (gold[0][:20] + 1) % 3
    assert "sentiment: 20 labels would change" in load_evaluation_labels().out
    assert load_evaluation_labels("--yes").code == 0
    live = site.visitor.board("reviews")["rows"]
    assert [row["name"] for row in live] == ["red overfit", "blue overfit"]
    for row in live:
        assert row["overall"]["value"] == expected(gold, runs[row["name"]][1], ~HELD_OUT)
        assert [task["labels_revision"] for task in row["tasks"].values()] == [2, 1]

    # The deadline passes, and the organiser reveals.
    site.refused("phase", "reveal", "reviews", "--yes")
    site.ok("benchmark", "update", "reviews", benchmark_file(opening, toy.in_days(0)))
    assert green.upload("reviews", as_files(attempt)).status_code == 403
    site.ok("phase", "reveal", "reviews", "--yes")

    final = site.visitor.board("reviews")["rows"]
    assert [(row["rank"], row["rank_change"], row["team"], row["name"]) for row in final] == [
        (1, 1, "Blue", "blue honest"),
        (2, 1, None, None),
        (3, -2, "Red", "red overfit"),
    ]
    for row, name in zip(final, ("blue honest", "green private", "red overfit"), strict=True):
        assert row["holdout"]["overall"]["value"] == expected(gold, runs[name][1], HELD_OUT)
    assert (final[1]["overall"], final[1]["tasks"]) == (None, {})
    assert [row["id"] for row in site.visitor.board("reviews", standings="live")["rows"]] == [
        row["id"] for row in live
    ]
    assert site.visitor.board("reviews", phase="practice")["total"] == 1

    # A fix after the reveal reaches the final standings too.
    gold[1][:30] = gold[1][30:60]
    assert load_evaluation_labels("--yes").code == 0
    winner = site.visitor.board("reviews")["rows"][0]
    assert winner["holdout"]["overall"]["value"] == expected(gold, runs["blue honest"][1], HELD_OUT)

    # Grades, and the files for the overview paper.
    uploads = site.folder / "uploads.zip"
    grades = {
        row["name"]: row
        for row in csv.DictReader(io.StringIO(site.ok("export", "reviews", "--uploads", uploads)))
    }
    assert len(grades) == 6
    weak = grades["red weak"]
    assert (weak["members"], weak["external_ids"], weak["submitted_by"]) == (
        "red-1; red-2",
        "s1; s2",
        "red-2",
    )
    assert float(weak["holdout_overall"]) == expected(gold, runs["red weak"][1], HELD_OUT)
    stored = zipfile.ZipFile(uploads).read(f"{weak['id']}/stars.tsv").decode()
    assert stored == as_files(runs["red weak"][1])["stars.tsv"]
