"""A scoring program on a site: its entries, its logs, its versions and its secrets."""

import re
from pathlib import Path

import pytest

from tests.support import scorers, toy
from tests.support.files import zipped
from tests.support.organising import wait_for, words_of
from tests.support.scorers import ACCURACY, SECRET, answers, ended, host_program, needs_sandbox

pytestmark = needs_sandbox

HALVED = ACCURACY.replace("right / len(truth)", "right / len(truth) / 2")


def board(person):
    return [row["overall"]["value"] for row in person.board("toy", entries="all")["rows"]]


def test_an_upload_is_scored_ranked_and_kept_in_a_backup(site, new_site, tmp_path):
    organiser, ada = host_program(site, phase=f"closes = {toy.in_days(9)}"), site.user("ada")
    packed = {"run.zip": zipped({"run/answers.txt": answers(3)["answers.txt"], "__MACOSX/x": ""})}
    entry = ada.submit("toy", packed, public=True)
    site.user("bob").submit("toy", answers(1), public=True)

    assert (entry["state"], entry["overall"]) == (
        "scored",
        {"value": 0.75, "low": None, "high": None},
    )
    assert entry["tasks"]["files"]["metrics"]["right"]["value"] == 3
    assert re.fullmatch(
        r"accuracy\|scorer:scorer\|version:\w{16}",
        entry["tasks"]["files"]["signatures"]["accuracy"],
    )
    rows = ada.board("toy")["rows"]
    assert [(row["rank"], row["rank_range"]) for row in rows] == [(1, None), (2, None)]
    other = rows[1]["id"]
    for path in ("", "/about", "/submit", "/embed", f"/compare?entry={entry['id']}&entry={other}"):
        assert SECRET not in ada.pages.text(f"/benchmarks/toy{path}")
    for path in ("/", "/submissions", f"/submissions/{entry['id']}"):
        assert "0.750" in ada.pages.text(path)
    for ending in ("csv", "tex"):
        assert "0.75" in ada.request("GET", f"/benchmarks/toy/leaderboard.{ending}").text
    assert "log" not in entry
    assert SECRET in organiser.get(f"/submissions/{entry['id']}")["log"]

    site.ok("backup", tmp_path / "backup")
    (restored := new_site("sqlite")).ok("restore", tmp_path / "backup")
    assert restored.user("cy").submit("toy", answers(2))["overall"]["value"] == 0.5


@pytest.mark.one_database
def test_a_phase_with_a_program_holds_nothing_out_and_is_strict(site):
    source = toy.plain_source(phase=f"closes = {toy.in_days(9)}", tasks=scorers.program_task())
    organiser = scorers.host(site, scorers.with_program(source), scorers.TRUTH)
    [phase] = organiser.get("/benchmarks/toy")["phases"]
    assert (phase["holds_out"], phase["rules"]["per_30_days"]) == (False, 6)
    held = source.replace("closes", "holdout_share = 0.5\ncloses")
    assert "takes whole files" in organiser.send("PUT", "/benchmarks/toy", {"b.toml": held}).text


def test_a_failure_gives_the_slot_back_and_keeps_its_log_for_organisers(site):
    organiser, ada = host_program(site, rules="total = 1"), site.user("ada")
    refused = ada.upload("toy", {"answers.txt": "too short"}, public=True)
    assert (refused.status_code, refused.json()["code"]) == (422, "scoring_failed")
    assert "stopped with ValueError" in refused.text
    [entry] = ada.get("/submissions")
    path = f"/submissions/{entry['id']}"
    assert (entry["state"], board(ada)) == ("failed", [])
    assert site.visitor.request("GET", path).status_code == 404
    assert SECRET not in refused.text + ada.pages.text(path) + str(ada.get(path))
    assert SECRET in organiser.pages.text(path)
    [log] = re.findall(
        r"/organise/toy/scorers/runs/\d+/log", organiser.pages.text("/organise/toy/scorers")
    )
    assert "attachment" in organiser.pages.get(log).headers["content-disposition"]
    assert ada.pages.get(log).status_code == 403
    site.ok("benchmark", "add", site.write("other.toml", toy.source()), "--slug", "other")
    neighbour = site.organiser("other", "nils")
    assert neighbour.pages.get(log.replace("/toy/", "/other/")).status_code == 404

    assert ada.request("POST", f"{path}/release-log").status_code == 404
    organiser.pages.post(f"{path}/release-log")
    assert SECRET in ada.get(path)["log"]
    assert ada.submit("toy", answers(4))["overall"]["value"] == 1
    assert ada.upload("toy", answers(4)).status_code == 429


@pytest.mark.one_database
def test_an_extra_slot_comes_back_too(site):
    host_program(site, rules="total = 0")
    ada = site.user("ada")
    site.ok("team", "grant", "toy", "ada")
    assert [
        ada.upload("toy", each).status_code for each in ({"x": "y"}, answers(1), answers(1))
    ] == [422, 201, 429]


@pytest.mark.one_database
def test_ten_failures_a_day_are_the_most_and_show_errors_shows_their_logs(site):
    host_program(site, keys="show_errors = true")
    ada = site.user("ada")
    assert "log" not in ada.submit("toy", answers(1))
    replies = [ada.upload("toy", {"other.txt": "x"}) for _ in range(11)]
    assert [each.status_code for each in replies] == [422] * 10 + [429]
    assert SECRET in replies[0].text
    assert "missing from the upload" in replies[0].json()["detail"]


@pytest.mark.one_database
def test_the_free_check_runs_nothing(site):
    organiser = host_program(site)
    report = site.user("ada").upload("toy", {"other.txt": "x"}, route="check").json()
    assert (report["tasks"], report["read_as"]["files"]["file"]) == (["files"], "other.txt")
    assert "None yet" in organiser.pages.text("/organise/toy/scorers")
    climbing = organiser.upload("toy", {"x.zip": zipped({"../program/score.py": "x"})})
    assert (climbing.status_code, "cannot name a file" in climbing.text) == (422, True)


def test_a_new_version_is_previewed_and_rescored_and_a_failed_entry_runs_again(site):
    organiser, ada = host_program(site), site.user("ada")
    before = ada.submit("toy", answers(4), public=True)["tasks"]["files"]["signatures"]
    ada.upload("toy", {"answers.txt": f"{SECRET} b"}, public=True)
    failed = ada.get("/submissions")[0]

    def send(script):
        files = {"scorer.zip": zipped({"new/metadata": scorers.METADATA, "new/score.py": script})}
        return organiser.pages.post("/organise/toy/scorers", files, task="files").headers[
            "location"
        ]

    wait_for(organiser, send("raise KeyError"), "cannot be scored again")
    change = send(HALVED.replace(", strict=True", ""))
    wait_for(organiser, change, "of 1 rescored entry, 1 would change")
    assert board(ada) == [1]
    organiser.pages.post(f"{change}/confirm")
    organiser.pages.post(f"/submissions/{failed['id']}/run")
    wait_for(ada, "/benchmarks/toy", "0.500")
    ended(ada, failed["id"])
    organiser.pages.post(f"/submissions/{failed['id']}/run")  # from a stale tab

    assert board(ada) == [0.5, 0.25]
    assert ada.board("toy")["rows"][0]["tasks"]["files"]["signatures"] != before
    assert site.ok("audit").count("upload scorer") == 3


@pytest.mark.one_database
def test_an_old_copy_of_the_file_brings_no_old_scorer_back(site):
    organiser = host_program(site)
    old = site.ok("benchmark", "show", "toy", "--toml")
    new = scorers.with_program(toy.source(tasks=scorers.program_task()), HALVED)
    assert organiser.send("PUT", "/benchmarks/toy", new).status_code == 200
    renamed = {"b.toml": old.replace('"Toy"', '"Renamed"')}
    assert organiser.send("PUT", "/benchmarks/toy", renamed).status_code == 200
    assert organiser.submit("toy", answers(4))["overall"]["value"] == 0.5
    missing = organiser.send(
        "PUT", "/benchmarks/toy", {"b.toml": old.replace('m = "scorer"', 'm = "other"')}
    )
    assert "send a zip of both" in missing.text


@pytest.mark.one_database
def test_new_reference_files_rescore_the_entries(site):
    host_program(site)
    (ada := site.user("ada")).submit("toy", answers(3), public=True)
    fixed = site.write("fixed/truth.txt", "x\nb\nc\nd\n")
    assert "its files would change" in site.ok("labels", "load", "toy", fixed, "--yes")
    assert board(ada) == [1]
    site.ok("labels", "restore", "toy", "files", "1", "--yes")
    assert board(ada) == [0.75]


@pytest.mark.one_database
def test_scorers_and_references_stay_out_of_data_files_and_the_archive(site, tmp_path):
    host_program(site)
    entry = site.user("ada").submit("toy", answers(3), public=True)
    windows = scorers.TRUTH["truth.txt"].replace("\n", "\r\n")
    for content, words in ((windows, "hidden labels"), (ACCURACY, "a file of the scorer")):
        kit = site.write("kit.zip", zipped({"inner.zip": zipped({"any.name": content})}))
        assert words in site.refused("file", "add", "toy", kit)
    site.ok("file", "add", "toy", site.write("kit.zip", zipped({"metadata": scorers.METADATA})))

    site.ok("archive", tmp_path / "archive")
    kept = b"".join(
        path.read_bytes() for path in (tmp_path / "archive").rglob("*") if path.is_file()
    )
    assert entry["id"].encode() in kept
    assert SECRET.encode() not in kept
    assert b"import json" not in kept


@pytest.mark.one_database
def test_a_site_without_label_uploads_takes_scorers_and_gives_logs_only_by_command(site):
    site.env["GOLDBOARD_LABEL_UPLOADS"] = "off"
    files = scorers.with_program(toy.source(tasks=scorers.program_task()))
    site.ok("benchmark", "add", site.write("toy.zip", files["toy.zip"]))
    site.ok("labels", "load", "toy", site.write_folder("gold", scorers.TRUTH))
    organiser = site.organiser("toy")
    assert organiser.send("PUT", "/benchmarks/toy", files).status_code == 403
    entry = organiser.submit("toy", answers(4))
    assert "log" not in entry
    assert organiser.pages.get("/organise/toy/scorers/runs/1/log").status_code == 403
    assert SECRET in site.ok("entry", "log", entry["id"])


@pytest.mark.one_database
def test_an_upload_answers_the_tasks_that_it_names_beside_built_in_ones(site):
    tasks = toy.TASK + scorers.program_task(name="a") + scorers.program_task(name="b")
    labels = toy.gold() | {"gold.zip": zipped({f"{task}/truth.txt": "p q" for task in "ab"})}
    organiser = scorers.host(site, scorers.with_program(toy.source(tasks=tasks)), labels)

    def scores(files):
        return {k: v["score"]["value"] for k, v in organiser.submit("toy", files)["tasks"].items()}

    assert scores(toy.files(80)) == {"answer": 80}
    assert scores({"b.zip": zipped({"b/answers.txt": "p x"})}) == {"b": 0.5}
    assert scores(toy.files(80) | {"answers.txt": "p q"}) == {"answer": 80, "a": 1, "b": 1}
    assert "no intervals" in words_of(organiser.pages.text("/benchmarks/toy/about"))


@pytest.mark.one_database
def test_a_program_is_tried_offline(site):
    source = site.write("b/benchmark.toml", toy.source(tasks=scorers.program_task()))
    site.write_folder("b/scorer", {"metadata.yaml": scorers.METADATA, "score.py": ACCURACY})
    gold = site.write_folder("gold", scorers.TRUTH)
    assert "0.75" in site.ok(
        "score", source, site.write_folder("run", answers(3)), "--labels", gold
    )
    assert "Traceback" in site.refused("score", source, site.write("x.txt", "x"), "--labels", gold)


@pytest.mark.one_database
def test_the_manuals_lines_wrap_an_evalai_script(site):
    manual = (Path(__file__).parents[2] / "docs/scorers.md").read_text()
    main = """
def evaluate(annotations, submission, phase_codename, **kwargs):
    gold, sent = (open(each).read().split() for each in (annotations, submission))
    right = sum(a == b for a, b in zip(gold, sent))
    return {"result": [{f"{phase_codename}_split": {"accuracy": right / 4, "right": right}}]}
"""
    files = {
        "benchmark.toml": toy.source(tasks=scorers.program_task()),
        "scorer/metadata.yaml": re.findall(r"(?s)```yaml\n(.*?)```", manual)[0],
        "scorer/score.py": re.findall(r"(?s)```python\n(.*?)```", manual)[0],
        "scorer/main.py": main,
    }
    spec = site.write_folder("own", files) / "benchmark.toml"
    sent, gold = site.write_folder("sent", answers(3)), site.write_folder("gold", scorers.TRUTH)
    assert "0.750" in site.ok("score", spec, sent, "--labels", gold)
    assert "whole files" in site.refused("score", spec, sent, "--labels", gold, "--wrong")
