"""With `overall = false`, each task has its own finals, standings and exports."""

import csv
import io
import re

import pytest

from tests.support import subtasks, toy
from tests.support.subtasks import files

BOARD = "/benchmarks/toy/leaderboard"


def ranking(person, task, **view):
    rows = person.board("toy", task=task, as_shown=True, **view)["rows"]
    return [(row["rank"], row["name"], row["tasks"][task]["score"]["value"]) for row in rows]


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_each_task_has_its_own_finals_and_reveals_only_theirs(site):
    subtasks.host(site, holds_out=True)
    three, one, shy = site.user("three"), site.user("one"), site.user("shy")
    for name, sent in (("a", files(A=(4, 2))), ("b", files(B=(4, 4))), ("s", files(size=(3, 0.5)))):
        entry = three.submit("toy", sent, name=name, public=True)
        assert three.edit(entry, final=True).status_code == 200
    unchosen = three.submit("toy", files(A=0, B=0), name="unchosen", public=True)
    refusal = three.edit(unchosen, final=True).json()["detail"]
    assert re.search(r'finals for A as it may \(1\). Unchoose "a" .* places for B', refusal)
    assert three.edit(three.submit("toy", files(probe=0)), final=True).status_code == 409
    # By default, each task takes the team's best: the first for A, and the second for the others.
    first = one.submit("toy", files(A=(1, 1), B=(9, 0), size=(2, 0)), name="1st", public=True)
    one.submit("toy", files(A=(2, 0), B=(1, 6), size=(1, 1.25), probe=4), name="2nd", public=True)
    shy.submit("toy", files(A=(0, 10), B=(0, 10), probe=0))
    subtasks.reveal(site)

    def assert_standings():
        visitor = site.visitor
        assert ranking(visitor, "A") == [(1, "1st", 95), (2, "a", 90), (3, None, 50)]
        assert ranking(visitor, "B") == [(1, "b", 80), (2, "2nd", 70), (3, None, 50)]
        assert ranking(visitor, "size") == [(1, "s", 0.5), (2, "2nd", 1.25)]
        assert ranking(visitor, "probe") == [(1, "2nd", 90)]
        own = one.get(f"/submissions/{first['id']}")
        assert (list(own["holdout"]["tasks"]), own["final_tasks"]) == (["A"], ["A"])
        assert three.get(f"/submissions/{unchosen['id']}")["holdout"] is None
        nameless = visitor.board("toy", task="A", sort="B")["rows"][2]
        assert (nameless["tasks"], list(nameless["holdout"]["tasks"])) == ({}, ["A"])

    assert_standings()
    site.ok("benchmark", "rescore", "toy", "--yes")
    assert_standings()
    exported = {row["name"]: row for row in table(site.ok("export", "toy", "--task", "B"))}
    assert [exported[name]["final"] for name in ("b", "1st", "2nd")] == ["true", "false", "true"]
    assert ("a" in exported, "A" in exported["b"], exported["1st"]["holdout_B"]) == (
        False,
        False,
        "100.0",
    )


@pytest.mark.one_database
def test_a_blind_phase_takes_each_tasks_latest_and_a_later_label_fix_changes_no_final(site):
    subtasks.host(site, phase="blind = true")
    owner = site.user("owner")
    owner.submit("toy", files(A=0, B=0), name="early", public=True)
    latest = owner.submit("toy", files(A=8), name="latest", public=True)
    assert (latest["tasks"], latest["answered"]) == ({}, ["A"])
    assert site.visitor.board("toy")["totals"] == {"A": 1, "B": 1, "size": 0}
    subtasks.reveal(site, phase="blind = true")
    fixed = subtasks.labels([toy.OTHER[toy.LABELS[0]], *toy.LABELS[1:40]], holds_out=False)
    printed = site.cli("labels", "load", "toy", site.write("A.tsv", fixed), "--yes")
    assert "2 would change score on a task and 0 would change rank" in printed.out + printed.err
    assert ranking(site.visitor, "A") == [(1, "latest", 82.5)]
    assert ranking(site.visitor, "B") == [(1, "early", 100)]


@pytest.mark.one_database
def test_a_withdrawn_final_frees_its_tasks_and_does_not_push_its_successor_out(site):
    subtasks.host(site, phase=f"closes = {toy.in_days(1)}")
    owner = site.user("owner")
    both, other = owner.submit("toy", files(A=0, B=0)), owner.submit("toy", files(B=4))
    for _ in range(2):
        assert owner.edit(both, final=True).json()["final_tasks"] == ["A", "B"]
    owner.edit(both, withdrawn=True)
    assert owner.edit(other, final=True).json()["final_tasks"] == ["B"]
    assert owner.edit(both, withdrawn=False).json()["final"] is False


@pytest.mark.one_database
def test_changing_overall_under_entries_asks_first_and_is_refused_after_the_reveal(site):
    def source(overall, phase=""):
        tasks = toy.TASK + toy.TASK.replace("answer", "second")
        return site.write("toy.toml", subtasks.source("total = 2", phase, tasks, overall))

    site.ok("benchmark", "add", source(True))
    gold = dict.fromkeys(["answer.tsv", "second.tsv"], toy.table(toy.LABELS, "label"))
    site.ok("labels", "load", "toy", site.write_folder("gold", gold))
    owner = site.user("owner")
    entry = owner.submit("toy", toy.files(80) | {"second.tsv": toy.files(60)["answer.tsv"]})
    owner.submit("toy", toy.files(90))

    asked = site.cli("benchmark", "update", "toy", source(False))
    assert (asked.code, "its own quota, finals and standings" in asked.out) == (1, True)
    site.ok("benchmark", "update", "toy", source(False), "--yes")
    assert owner.get(f"/submissions/{entry['id']}")["overall"] is None
    assert owner.get("/benchmarks/toy")["quota"]["tasks"]["second"]["remaining"] == 1
    closes = f"closes = {toy.in_days(0)}"
    site.ok("benchmark", "update", "toy", source(True, closes), "--yes")
    assert owner.get(f"/submissions/{entry['id']}")["overall"]["value"] == 70
    site.ok("phase", "reveal", "toy", "--yes")
    assert "must stay true" in site.refused(
        "benchmark", "update", "toy", source(False, closes), "--yes"
    )


@pytest.mark.one_database
def test_pages_and_downloads_give_each_task_alone_and_never_speak_of_an_overall_score(site):
    subtasks.host(site, "total = 9", f"closes = {toy.in_days(1)}")
    admin, owner = site.user("admin", "--admin"), site.user("owner")
    both = owner.submit("toy", files(A=4, size=2.5), name="both", public=True)
    single = admin.submit("toy", files(size=0.125), name="single", public=True)
    reported = "system,task,metric,value,source\nHumans,size,MAE,0.0625,A study\n"
    site.ok("reference", "import", "toy", site.write("references.csv", reported))

    everything = site.visitor.board("toy")
    assert [(row["task"], row["rank"], row["name"]) for row in everything["rows"]] == [
        ("A", 1, "both"),
        ("size", 1, "single"),
        ("size", 2, "both"),
    ]
    downloads = [
        site.visitor.request("GET", BOARD + each).text
        for each in (".csv", ".csv?task=size&as_shown=true", ".tex")
    ]
    assert [(row["task"], row["score"], row["mae"]) for row in table(downloads[0])] == [
        ("A", "90.0", ""),
        ("size", "0.125", "0.125"),
        ("size", "2.5", "2.5"),
    ]
    assert [row["size"] for row in table(downloads[1])] == ["0.125", "2.5"]
    assert r"2 & both & owner & 2.500 & 2.500/100.000 \\" in downloads[2]
    assert r"Humans$^\dagger$ &  & 0.062 & 0.062/-- \\" in downloads[2]

    paths = ["", "?task=size", "?task=probe", "/about", "/submit"]
    paths.append(f"/compare?entry={both['id']}&entry={single['id']}")
    paths = [f"/benchmarks/toy{path}" for path in paths]
    paths += ["/", "/submissions", f"/submissions/{both['id']}", f"/submissions/{single['id']}"]
    texts = [*map(owner.pages.text, paths), admin.pages.text("/admin"), *downloads]
    texts += [
        site.ok("entry", "list"),
        site.ok("export", "toy"),
        site.ok("benchmark", "show", "toy"),
    ]
    assert [
        found for text in texts for found in re.findall("(?i).*(?:overall|partial).*", text)
    ] == []
    assert re.search(r"Rank <b>1</b> of 2 on the live board of <a[^>]*>size", texts[9])

    site.ok("archive", site.folder / "archive")
    assert "0.125" in (site.folder / "archive/benchmarks/toy/index,task=size.html").read_text()


@pytest.mark.one_database
def test_entries_are_compared_on_the_held_out_rows_of_each_task_for_which_all_are_finals(site):
    subtasks.host(site, holds_out=True)
    one, two = site.user("one"), site.user("two")
    half = one.submit("toy", files(A=(1, 3), B=(9, 0)), name="half", public=True)
    one.submit("toy", files(B=(0, 0)))
    whole = two.submit("toy", files(A=(2, 6), B=(4, 8)), public=True)
    subtasks.reveal(site)

    def compared(query=""):
        address = f"/benchmarks/toy/compare?entry={half['id']}&entry={whole['id']}{query}"
        text = " ".join(re.sub("<[^>]*>", " ", site.visitor.pages.text(address)).split())
        return re.findall(r"(\w) (Held-out|Live) rows .*?better ([\d.]+) \S+ ([\d.]+)", text)

    live_b = ("B", "Live", "55.0", "80.0")
    assert compared() == [("A", "Held-out", "85.0", "70.0"), live_b]
    assert compared("&standings=live") == [("A", "Live", "95.0", "90.0"), live_b]
