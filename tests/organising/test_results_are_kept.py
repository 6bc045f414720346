"""No act loses an entry, a final or typed work unless it says so first."""

import csv
import io
import re
import tomllib
import zipfile

import pytest

from tests.support import subtasks, toy
from tests.support.files import json_lines
from tests.support.organising import wait_for, waiting_fix, words_of
from tests.support.teams import merge

pytestmark = pytest.mark.one_database


def source_of(site):
    return site.ok("benchmark", "show", "toy", "--toml")


def open_tab(organiser, editor="settings"):
    """Return a function that saves fields, as a tab that is opened now would."""
    path = f"/organise/toy/{editor}"
    version = re.search(r'"version" value="(\w+)"', organiser.pages.text(path))[1]
    return lambda fields: organiser.pages.post(path, version=version, **fields)


def scores(site):
    return [row["overall"]["value"] for row in site.visitor.board("toy", entries="all")["rows"]]


def test_an_earlier_deadline_asks_before_it_makes_entries_late_and_the_reveal_lists_them(site):
    toy.host(site, phase=f"closes = {toy.in_days(9)}")
    site.user("ada").submit("toy", toy.files(), name="Her best")
    file = site.write("toy.toml", toy.source(phase=f"closes = {toy.in_days(-1)}"))

    asked = site.cli("benchmark", "update", "toy", file)
    assert asked.code == 1 and 'late, and so no finals: "Her best" of ada' in asked.out

    site.ok("benchmark", "update", "toy", file, "--yes")
    olga = site.organiser("toy")
    previews = (
        site.refused("phase", "reveal", "toy"),
        olga.send("POST", "/benchmarks/toy/reveal").json()["detail"],
        words_of(olga.pages.text("/organise/toy/reveal")),
    )
    for text in previews:
        assert 'stay out of the standings: "Her best" of ada' in text


def test_a_date_that_is_moved_across_a_change_of_summer_time_keeps_its_zone(site):
    toy.host(site, phase="")
    olga = site.organiser("toy")
    open_tab(olga)({"phases.0.closes": "2031-03-01T23:59", "phases.0.closes zone": "Europe/Berlin"})

    form = olga.pages.text("/organise/toy/settings")
    zone = re.search(r'name="phases.0.closes zone" value="([^"]*)"', form)[1]
    open_tab(olga)({"phases.0.closes": "2031-04-15T23:59", "phases.0.closes zone": zone})

    closes = tomllib.loads(source_of(site))["phases"][0]["closes"]
    assert closes.isoformat() == "2031-04-15T23:59:00+02:00"


def test_discarding_trials_keeps_an_organisers_real_entries(site):
    toy.host(site, "total = 5", "holdout_share = 0.5")
    olga = site.organiser("toy")
    olga.submit("toy", toy.files(100), name="Trial")
    olga.edit(olga.submit("toy", toy.files(90), name="Chosen"), final=True)
    site.person("olga").submit("toy", toy.files(80), name="On the quota")

    seen = re.search(r'name="version" value="(\w+)"', olga.pages.text("/organise/toy"))[1]
    olga.submit("toy", toy.files(100), name="Newer trial")
    assert olga.pages.post("/organise/toy/discard-trials", version=seen).status_code == 409
    site.ok("entry", "discard-trials", "toy", "--yes")

    assert {each["name"] for each in olga.get("/submissions")} == {"Chosen", "On the quota"}


def test_entries_outlive_their_account_and_go_only_by_an_act_of_their_own(site):
    toy.host(site, phase="")
    entry = site.user("ada").submit("toy", toy.files(90), public=True, name="Winner")
    site.user("bob").submit("toy", toy.files(80), public=True)
    toy.update(site, phase=f"closes = {toy.in_days(0)}")
    site.ok("phase", "reveal", "toy", "--yes")

    site.ok("user", "delete", "ada", "--yes")
    assert [row["team"] for row in site.visitor.board("toy")["rows"]] == ["ada", "bob"]

    assert 'final standings would lose "Winner"' in site.refused("entry", "delete", entry["id"])
    site.ok("entry", "delete", entry["id"], "--yes")
    assert [row["team"] for row in site.visitor.board("toy")["rows"]] == ["bob"]


def test_a_merge_says_that_a_chosen_final_drops_out_and_then_which(site):
    toy.host(site, phase="holdout_share = 0.5")
    host, guest = site.user("host"), site.user("guest")
    host.edit(host.submit("toy", toy.files(90), name="Strong"), final=True)
    guest.edit(guest.submit("toy", toy.files(40), name="Weak"), final=True)

    beforehand = merge(guest, host)

    assert "you have chosen 2 finals between you, and one team has 1" in beforehand
    assert "Weak" not in beforehand
    assert '"Weak" is no longer a final of Toy' in words_of(guest.pages.text("/account"))


def test_a_previewed_change_outlasts_a_colleagues_save_of_another_field(site):
    toy.host(site)
    site.user("ada").submit("toy", toy.files(80), public=True)
    olga, omar = site.organiser("toy"), site.organiser("toy", "omar")
    typed = {"description": "Typed with care", "tasks.0.metrics": "accuracy, mcc"}
    change = open_tab(olga)(typed).headers["location"]
    wait_for(olga, change, "Nothing has changed yet")

    open_tab(omar)({"contact": "omar@example.org"})
    olga.pages.post(f"{change}/confirm")

    wait_for(olga, change, "Done")
    keys = tomllib.loads(source_of(site))
    assert (keys["description"], keys["contact"]) == ("Typed with care", "omar@example.org")
    assert keys["tasks"][0]["metrics"] == ["accuracy", "mcc"]


def test_a_previewed_change_that_clashes_keeps_its_text(site):
    toy.host(site)
    site.user("ada").submit("toy", toy.files(80))
    olga, omar = site.organiser("toy"), site.organiser("toy", "omar")
    change = open_tab(olga)({"title": "Hers", "decimals": "2"}).headers["location"]
    wait_for(olga, change, "Nothing has changed yet")

    open_tab(omar)({"title": "His"})
    olga.pages.post(f"{change}/confirm")

    assert 'title = "Hers"' in wait_for(olga, change, "Nothing was changed")


def test_a_second_label_fix_leaves_the_first_waiting_and_tells_of_it(site):
    toy.host(site)
    site.user("ada").submit("toy", toy.files(80), public=True)
    olga = site.organiser("toy")
    first = waiting_fix(olga, toy.gold(90))
    assert waiting_fix(olga, toy.gold(90)) == first  # a second click

    second = olga.pages.post("/organise/toy/labels", toy.gold(85)).text
    assert first in second and "still waits for a confirmation" in second
    olga.pages.post(f"{first}/confirm")
    wait_for(olga, first, "Done")
    assert scores(site) == [90]


def test_labels_that_waited_or_come_back_must_fit_the_keys_of_now(site):
    def update(keys):
        source = toy.source(tasks=f'{toy.TASK}tags = ["part"]\n{keys}')
        site.ok("benchmark", "update", "toy", site.write("toy.toml", source), "--yes")

    toy.host(site)
    olga = site.organiser("toy")
    site.user("ada").submit("toy", toy.files(80), public=True)
    change = waiting_fix(olga, toy.gold(90))
    rows = ({"id": n, "label": x, "part": f"p{n // 80}"} for n, x in enumerate(toy.LABELS))
    update("")
    site.ok("labels", "load", "toy", site.write("answer.jsonl", json_lines(*rows)), "--yes")
    update('average_over = "part"')

    olga.pages.post(f"{change}/confirm")
    wait_for(olga, change, "average_over leaves out 100 rows")
    assert "average_over" in site.refused("labels", "restore", "toy", "answer", "1", "--yes")
    assert site.visitor.board("toy")["rows"][0]["overall"]["value"] == 50


def test_keeping_ones_own_text_of_a_page_that_was_retitled(site):
    toy.host(site, top='pages = [{ title = "Data", text = "Old" }]')
    olga, omar = site.organiser("toy"), site.organiser("toy", "omar")
    save = open_tab(olga, "pages")
    open_tab(omar, "pages")({"pages.0.title": "The data", "pages.0.text": "His"})

    clash = save({"pages.0.title": "Data", "pages.0.text": "Hers"})
    overwrite = re.search(r'name="overwrite" value="(\w+)"', clash.text)[1]
    kept = save({"pages.0.title": "Data", "pages.0.text": "Hers", "overwrite": overwrite})

    assert kept.status_code == 303
    assert tomllib.loads(source_of(site))["pages"] == [{"title": "The data", "text": "Hers"}]


@pytest.mark.parametrize("way", ["page", "command"])
def test_a_refused_data_file_does_not_drop_those_after_it(site, way):
    toy.host(site)
    olga = site.organiser("toy")
    files = {"a.txt": b"A", "empty.txt": b"", **toy.gold(), "z.txt": b"Z"}

    if way == "page":
        told = words_of(olga.pages.post("/organise/toy/files", files).text)
    else:
        told = site.refused("file", "add", "toy", *(site.write(*each) for each in files.items()))

    assert [each["name"] for each in olga.get("/benchmarks/toy/files")] == ["a.txt", "z.txt"]
    assert "empty.txt is empty" in told and "answer.tsv was not added" in told
    assert "The others were added: a.txt, z.txt" in told


@pytest.mark.parametrize("uploads", ["beside", "named", "unpacked"])
def test_an_export_is_imported_as_it_was(new_site, site, uploads):
    def export(site, folder):
        folder.mkdir(exist_ok=True)
        paths = "--output", folder / "toy-export.csv", "--uploads", folder / "toy-uploads.zip"
        site.ok("export", "toy", *paths)
        rows = csv.DictReader(io.StringIO(paths[1].read_text(), newline=""))
        own = re.compile("id|submitted_by|members|.*_low|.*_high")  # each site has its own seed
        return sorted(str({k: row[k] for k in row if not own.fullmatch(k)}) for row in rows)

    toy.host(site, phase="late_entries = true")
    ada, olga = site.user("ada"), site.organiser("toy")
    details = {"description": "Two\n\n- lines; =1", "parameter_count": "7B", "anonymous": True}
    ada.submit("toy", toy.files(70), name="=Sum", public=True, **details)
    ada.edit(ada.submit("toy", toy.files(60)), withdrawn=True)
    site.ok("entry", "hide", ada.submit("toy", toy.files(95), public=True)["id"])
    site.ok("entry", "baseline", olga.submit("toy", toy.files(50), public=True)["id"])
    toy.update(site, phase=(phase := f"late_entries = true\ncloses = {toy.in_days(1)}"))
    ada.edit(ada.submit("toy", toy.files(65)), final=True)
    exported = export(site, folder := site.folder / "out")
    options = []
    if uploads == "named":
        options = ["--uploads", (folder / "toy-uploads.zip").rename(site.folder / "other.zip")]
    elif uploads == "unpacked":
        with zipfile.ZipFile(folder / "toy-uploads.zip") as archive:
            archive.extractall(folder)
        (folder / "toy-uploads.zip").unlink()

    toy.host(other := new_site("sqlite"), phase=phase)
    command = "entry", "import", "toy", folder / "toy-export.csv", *options
    assert "Imported 5 entries" in other.ok(*command)

    assert export(other, other.folder / "out") == exported
    renamed = source_of(other).replace('"answer"', '"reply"\nrenamed_from = "answer"')
    other.ok("benchmark", "update", "toy", other.write("toy.toml", renamed))
    for each in (site, other):
        assert "Imported 0 entries; 5 were there already" in each.ok(*command)


def test_a_second_fix_of_fewer_of_many_tasks_is_not_taken_for_a_second_click(site):
    files = [f"{name}.tsv" for name in subtasks.host_languages(site, "toy", False, count=14)]
    site.user("ada").submit("toy", dict.fromkeys(files, subtasks.files(A=0)["A.tsv"]))
    olga, fix = site.organiser("toy"), subtasks.labels(toy.answers(30)[: subtasks.ROWS], False)

    first, second = (waiting_fix(olga, dict.fromkeys(each, fix)) for each in (files, files[:13]))

    assert first != second
