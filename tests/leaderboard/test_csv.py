"""The CSV is read without the models that JSON has, and tells each viewer exactly the same."""

import csv
import io

import pytest

from tests.support import subtasks

pytestmark = pytest.mark.one_database("postgres")

FIELDS = ("rank", "name", "team", "id", "submitted_at", "parameter_count", "model_url")


def figures_of(scores, prefix=""):
    found = {}
    for task, result in (scores or {}).get("tasks", {}).items():
        found[task] = result["score"]["value"]
        parts = {task: result} | {f"{task}/{name}": each for name, each in result["slices"].items()}
        for name, part in parts.items():
            found |= {f"{name}/{metric}": each["value"] for metric, each in part["metrics"].items()}
    return {prefix + name: value for name, value in found.items()}


def assert_same(person, **view):
    rows = person.board("toy", **view)["rows"]
    text = person.request("GET", "/benchmarks/toy/leaderboard.csv", params=view).text
    lines = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert len(lines) == len(rows) >= 2
    for row, line in zip(rows, lines, strict=True):
        other = ("live", "live_") if view["as_shown"] else ("holdout", "holdout_")
        expected = figures_of(row) | figures_of(row[other[0]], other[1])
        expected |= {name: row[name] for name in FIELDS}
        scores = [
            name for name in line if view["task"] in name and not name.endswith(("low", "high"))
        ]
        for name in (*FIELDS, *scores):
            assert line[name] == ("" if expected.get(name) is None else str(expected[name])), name


@pytest.mark.parametrize("phase", ["", "blind = true"])
def test_each_viewers_csv_has_what_their_json_has(site, phase):
    subtasks.host(site, phase=phase, holds_out=True)
    people = [site.user(name) for name in ("open", "masked", "private")]
    choices = {"public": True, "parameter_count": 7}, {"public": True, "anonymous": True}, {}
    for wrong, (person, options) in enumerate(zip(people, choices, strict=True), 1):
        person.submit("toy", subtasks.files(A=(wrong, 5 - wrong), B=(wrong, 7)), **options)
    viewers = [site.visitor, *people[1:], site.organiser("toy")]
    views = [{"task": task, "as_shown": shown} for task in "AB" for shown in (False, True)]
    for is_revealed in (False, True):
        if is_revealed:
            subtasks.reveal(site, phase=phase)
        for person in viewers:
            for view in views:
                assert_same(person, **view)
