"""The CSV is read without the models that JSON has, and tells each viewer exactly the same."""

import csv
import io
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from goldboard.core.table_writing import csv_line
from goldboard.leaderboard.downloads import batch
from tests.support import subtasks, toy

pytestmark = pytest.mark.one_database("postgres")

FIELDS = ("rank", "name", "team", "id", "submitted_at", "parameter_count", "model_url")


def figures_of(scores, prefix=""):
    overall = (scores or {}).get("overall") or {}
    ends = {"overall": "value", "overall_low": "low", "overall_high": "high"}
    found = {name: overall.get(end) for name, end in ends.items()}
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
        scores = [name for name in line if re.search(r"overall|[AB](/.*(accuracy|f1))?$", name)]
        for name in (*FIELDS, *scores):
            assert line[name] == ("" if expected.get(name) is None else str(expected[name])), name


@pytest.mark.parametrize(("phase", "overall"), [("", True), ("blind = true", False)])
def test_each_viewers_csv_has_what_their_json_has(site, phase, overall, monkeypatch):
    monkeypatch.setattr(batch, "_ROWS_AT_ONCE", 2)
    tasks = subtasks.TASKS.replace("decimals = 3", "diagnostic = true")

    def source(closes=""):
        return site.write("toy.toml", subtasks.source("", f"{phase}\n{closes}", tasks, overall))

    subtasks.host(site, phase=phase, holds_out=True)
    site.ok("benchmark", "update", "toy", source())
    people = [site.user(name) for name in ("open", "masked", "private")]
    choices = {"public": True, "parameter_count": 7}, {"public": True, "anonymous": True}, {}
    for wrong, (person, options) in enumerate(zip(people, choices, strict=True), 1):
        person.submit("toy", subtasks.files(A=(wrong, 5 - wrong), B=(wrong, 7)), **options)
    viewers = [site.visitor, *people[1:], site.organiser("toy")]
    boards = ["A", "" if overall else "B"]
    views = [{"task": task, "as_shown": shown} for task in boards for shown in (False, True)]
    for is_revealed in (False, True):
        if is_revealed:
            site.ok("benchmark", "update", "toy", source(f"closes = {toy.in_days(0)}"))
            site.ok("phase", "reveal", "toy", "--yes")
        for person in viewers:
            for view in views:
                assert_same(person, **view)


@given(st.lists(st.none() | st.integers() | st.text('a ,"\r\n\0é').map("x{}".format), min_size=1))
def test_a_line_is_written_as_the_standard_library_writes_it(cells):
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    assume("\r" not in text.getvalue()[:-2])  # a spreadsheet could start a formula there
    assert csv_line(cells) == text.getvalue()
