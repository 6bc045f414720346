"""CodaLab's and Codabench's bundles become drafts."""

import pytest
from playwright.sync_api import expect

from goldboard.organising.bundles.python_files import imported_packages
from tests.support.browser import needs_chromium
from tests.support.files import zipped
from tests.support.scorers import (
    ACCURACY,
    METADATA,
    TRUTH,
    answers,
    ended,
    needs_sandbox,
    new_host,
)
from tests.web.tour import NARROW, visit

pytestmark = [needs_sandbox, pytest.mark.one_database]

FIRST = """
title: Four Words
has_registration: True
admin_names: someone
html: {overview: overview.html, terms: terms.html, data: absent.html}
phases:
  1: {phasenumber: 1, label: Warm-up!, start_date: 2020-01-10, max_submissions: 9,
      scoring_program: scorer.zip, reference_data: dev.zip, public_data: data.zip}
  2: {phasenumber: 2, label: Final Phase, start_date: "2999-02-01 12:00:00+02:00",
      scoring_program: scorer.zip, reference_data: test.zip,
      leaderboard_management_mode: hide_results}
leaderboard:
  leaderboards: {RESULTS: &RESULTS {label: Results, rank: 1}}
  columns:
    right: {leaderboard: *RESULTS, rank: 2, numeric_format: 0}
    accuracy: {leaderboard: *RESULTS, rank: 1, sort: asc}
"""
SECOND = """
version: 2
title: Four Words
registration_auto_approve: true
pages: [{title: About, file: pages/about.md}]
tasks:
  - {index: 0, name: First Task, scoring_program: scorer/, reference_data: dev/}
  - {index: 1, name: Last Task, scoring_program: scorer/, reference_data: test.zip}
solutions: [{index: 0, tasks: [0], path: solution}]
phases:
  - {name: Development, start: 4-5-2020, end: 1-2-2999, tasks: [0], starting_kit: kit}
  - {name: Test, start: 1-2-2999, tasks: [1], max_submissions: 0, max_submissions_per_day: 0}
leaderboards: [{title: Results, key: main, columns: [{key: accuracy, index: 0, precision: 3}]}]
"""
SHARED = {
    "scorer/metadata": METADATA,
    "scorer/score.py": ACCURACY,
    "dev/truth.txt": TRUTH["truth.txt"],
    "solution/answers.txt": answers(3)["answers.txt"],
}


def first(manifest=FIRST, **more):
    pages = {
        "overview.html": "<h1>Hi</h1><script>x()</script><p>Send <b>4</b> words.</p>",
        "terms.html": "Be fair.",
    }
    files = (
        SHARED | pages | {"competition.yaml": manifest, "data.zip": zipped({"train.txt": "a b"})}
    )
    return {
        "bundle.zip": zipped({f"wrapped/{path}": each for path, each in (files | more).items()})
    }


def second(manifest=SECOND):
    own = {"test.zip": zipped({"truth.txt": "w x y z w x y z"}), "pages/about.md": "# About $x_1$"}
    return SHARED | own | {"competition.yaml": manifest, "kit/truth.txt": TRUTH["truth.txt"]}


def test_a_first_version_comes_by_the_api_with_all_that_it_has(site):
    host = new_host(site)
    added = host.send("POST", "/benchmarks", first()).json()
    [task], (warm_up, final) = added["tasks"], added["phases"]

    assert (added["slug"], added["listing"], added["terms"]) == ("four-words", "draft", "Be fair.")
    assert added["pages"] == [{"title": "Overview", "text": "# Hi\n\nSend **4** words."}]
    assert (task["name"], task["ranked_by"], task["higher_is_better"]) == (
        "results",
        ["accuracy"],
        False,
    )
    assert [(each["name"], each["decimals"]) for each in task["metrics"]] == [
        ("accuracy", 2),
        ("right", 0),
    ]
    assert (warm_up["name"], warm_up["rules"]["total"], warm_up["rules"]["approve_entrants"]) == (
        "warm-up",
        9,
        True,
    )
    assert warm_up["closes"] == final["opens"] == "2999-02-01T12:00:00+02:00"
    assert (final["name"], final["blind"]) == ("final-phase", True)
    notes = " ".join(each["message"] for each in added["warnings"])
    for words in ("accuracy ranks", "lacks test.zip", "absent.html", "admin_names"):
        assert words in notes
    assert [each["name"] for each in host.get("/benchmarks/four-words/files")] == ["data.zip"]
    assert ended(host, added["trials"][0])["overall"]["value"] == 0.75

    again = host.send("POST", "/benchmarks", first())  # a double click
    assert again.json()["trials"] == added["trials"]


def test_a_second_version_comes_by_the_command_as_a_folder(site):
    outcome = site.cli("benchmark", "add", site.write_folder("bundle", second()), "--slug", "words")
    assert "0.750" in outcome.out
    assert "kit.zip was not added" in outcome.err
    site.ok("user", "add", "olga", "--admin")
    added = site.person("olga", "--organiser").get("/benchmarks/words")
    development, test = added["phases"]
    assert [task["name"] for task in added["tasks"]] == ["first-task", "last-task"]
    assert (development["opens"], development["closes"]) == (
        "2020-04-05T00:00:00Z",
        "2999-01-02T00:00:00Z",
    )
    assert (development["rules"]["per_day"], development["rules"]["total"]) == (5, 100)
    assert (test["rules"]["per_day"], test["rules"]["total"], test["split"]) == (None, None, "test")
    assert added["pages"][0]["text"] == "# About $x_1$"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("name: First Task", "ingestion_program: run/", "ingestion program"),
        ("dev/", "1c8f3bd2-56a1-4b7e-9c0d-0a1b2c3d4e5f", "by UUID"),
        ("start: 4-5-2020", "start: soon", "phases, 0, start"),
        ("version: 2", "version: [2", "competition.yaml cannot be read"),
        ("version: 2", "version: 1", "laid out neither"),
    ],
)
def test_what_cannot_run_is_refused_with_the_reason(site, old, new, words):
    bundle = site.write("bundle.zip", zipped(second(SECOND.replace(old, new))))
    assert words in site.refused("benchmark", "add", bundle)
    assert "No benchmarks yet" in site.cli("benchmark", "list").err


def test_python_2_is_named_at_the_import_and_at_the_trial(site):
    [bundle] = first(**{"scorer/score.py": "print 'scores'"}).values()
    outcome = site.cli("benchmark", "add", site.write("bundle.zip", bundle))
    assert ("Python 2" in outcome.err, "Python 2" in outcome.out) == (True, True)


def test_the_usual_packages_are_found_by_their_imports():
    source = b"import os, numpy as np\ntry:\n  from sklearn.metrics import f1\n"
    source += b"# import nltk\nimport torch"
    assert imported_packages({"a.py": source, "b.txt": b"import yaml"}) == ["numpy", "scikit-learn"]


def test_a_sample_in_the_starting_kit_is_the_trial(site):
    kit = {"sample_code_submission/model.py": "", "sample_submission.zip": zipped(answers(2))}
    files = {path: each for path, each in SHARED.items() if "solution" not in path}
    files |= {"competition.yaml": FIRST.replace("public_data: data", "starting_kit: kit")}
    bundle = site.write_folder("bundle", files | {"kit.zip": zipped(kit)})
    assert "accuracy 0.50" in site.ok("benchmark", "add", bundle)


@needs_chromium
@pytest.mark.slow
def test_a_host_goes_from_a_zip_to_a_scored_entry_in_a_browser(site, browser):
    slow = {"scorer/score.py": f"import time; time.sleep(1.5)\n{ACCURACY}"}
    bundle, host = site.write("bundle.zip", first(**slow)["bundle.zip"]), new_host(site)
    page = browser.new_page(viewport={"width": NARROW, "height": 800})
    with site.serve() as server:
        visit(page, server.url, host, "/organise")
        page.get_by_label("or a bundle").set_input_files(bundle)
        page.get_by_role("button", name="Draft the benchmark").dblclick()
        expect(page.get_by_role("main")).to_contain_text("lacks test.zip", timeout=30_000)
        page.get_by_role("link", name="A sample solution runs").click()
        expect(page.locator("#state")).to_contain_text("It is stored")
        page.evaluate("window.isTheSamePage = true")
        expect(page.locator(".headline b")).to_have_text("0.75", timeout=30_000)
        assert page.evaluate("window.isTheSamePage")
        expect(page.get_by_role("main")).to_contain_text("The truth is")
    assert len(host.get("/benchmarks")) == 1
