"""Ways in which an organiser's ordinary acts once showed what was meant to be hidden."""

import csv
import io

import pytest

from tests.support import subtasks, toy
from tests.support.organising import wait_for, waiting_fix, words_of

pytestmark = pytest.mark.one_database

FILES = "/benchmarks/toy/files"
LATER = '\n[[phases]]\nname = "later"\nopens = 2999-01-01T00:00:00Z'


@pytest.mark.parametrize("way", ["api", "page", "command"])
def test_a_load_that_also_fixes_a_task_searches_the_data_files(site, way):
    tasks = toy.TASK + toy.TASK.replace("answer", "other")
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=tasks)))
    site.ok("labels", "load", "toy", site.write_folder("gold", toy.gold()))
    olga, ada = site.organiser("toy"), site.user("ada")
    ada.submit("toy", toy.files())
    others = toy.table(["yes" if row**2 % 7 < 2 else "no" for row in range(100)], "label")
    assert olga.send("POST", FILES, {"inputs.tsv": others}).status_code == 201
    both = toy.gold(90) | {"other.tsv": others}

    if way == "api":
        told = olga.send("POST", "/benchmarks/toy/labels", both, confirm="true").text
    elif way == "page":
        olga.pages.post(f"{(change := waiting_fix(olga, both))}/confirm")
        told = wait_for(olga, change, "Done")
    else:
        told = site.cli("labels", "load", "toy", site.write_folder("both", both), "--yes").err

    assert "inputs.tsv is now withheld" in told
    assert ada.request("GET", f"{FILES}/inputs.tsv").status_code == 403


def test_a_task_that_begins_to_take_answers_from_texts_searches_the_data_files(site):
    toy.host(site)
    reasons = toy.table([f"The answer is {x}. See rule {n}." for n, x in enumerate(toy.LABELS)])
    site.ok("file", "add", "toy", site.write("inputs.tsv", reasons))
    source = site.write("toy.toml", toy.source(tasks=toy.TASK + 'extract = "choice"'))
    assert "inputs.tsv is now withheld" in site.cli("benchmark", "update", "toy", source).err


@pytest.mark.parametrize("way", ["api", "page", "command"])
def test_a_replaced_data_file_keeps_its_audience_unless_that_is_changed(site, way):
    toy.host(site, phase=LATER)
    olga = site.organiser("toy")
    olga.send("POST", FILES, {"test.txt": "First"}, phase="later", public="true")

    def replace(text, **fields):
        if way == "api":
            olga.send("POST", FILES, {"test.txt": text}, confirm="true", **fields)
        elif way == "page":
            fields = {"phase": "", "public": ""} | fields
            olga.pages.post("/organise/toy/files", {"test.txt": text}, replace="true", **fields)
        else:
            options = ["--phase", "-", "--no-public"] if fields else []
            site.ok("file", "add", "toy", site.write("test.txt", text), "--yes", *options)
        [file] = olga.get(FILES)
        assert file["size"] == len(text)
        return file["phase"], file["public"]

    assert replace("Second") == replace("Second") == ("later", True)
    assert replace("The third", phase="-", public="false") == (None, False)


def test_a_draft_from_a_downloaded_file_is_for_its_organisers_alone(site):
    site.ok("user", "add", "olga")
    site.ok("user", "host", "olga")
    file = {"benchmark.toml": toy.source(top='listing = "public"')}
    site.person("olga").pages.post("/organise", file, start="file")

    assert "Listing: draft" in site.ok("benchmark", "show", "toy")
    assert site.visitor.request("GET", "/benchmarks/toy").status_code == 404


def test_external_ids_are_for_admins_and_for_organisers_whom_an_admin_chose(site):
    toy.host(site)
    site.ok("user", "import", site.write("roster.csv", "name,external_id\nada,S-1\n"))
    site.person("ada").submit("toy", toy.files())
    olga = site.organiser("toy")
    admin = site.user("root", "--admin") and site.person("root", "--organiser")

    def ids_for(person):
        text = person.request("GET", "/benchmarks/toy/export.csv").text
        return next(csv.DictReader(io.StringIO(text)))["external_ids"]

    assert (ids_for(olga), ids_for(admin)) == ("", "S-1")
    assert "S-1" not in olga.pages.text("/organise/toy/downloads/export.csv")
    own = olga.request("PUT", "/benchmarks/toy/organisers/olga?external_ids=true")
    assert (own.status_code, ids_for(olga)) == (403, "")

    admin.pages.post("/organise/toy/organisers/add", name="olga", external_ids="true")
    assert ids_for(olga) == "S-1"
    site.ok("organiser", "add", "toy", "olga", "--no-external-ids")
    assert ids_for(olga) == ""


def test_a_preview_covers_the_final_standings_once_they_are_public_and_not_before(site):
    subtasks.host(site, holds_out=True)
    olga = site.organiser("toy")
    site.user("ada").submit("toy", subtasks.files(B=(2, 0)), public=True)
    site.user("bob").submit("toy", subtasks.files(B=(4, 3)), public=True)
    # On the held-out rows alone, the labels become bob's answers.
    bobs = [toy.OTHER[v] if row in (1, 3, 5) else v for row, v in enumerate(toy.LABELS[:40])]
    fix = {"B.tsv": subtasks.labels(bobs, holds_out=True)}

    def preview():
        return " ".join(olga.send("POST", "/benchmarks/toy/labels", fix).json()["preview"])

    early = preview()
    assert "0 would change rank" in early and "final" not in early and "bob" not in early

    subtasks.reveal(site)
    on_the_page = words_of(olga.pages.text(waiting_fix(olga, fix)))
    for text in (preview(), on_the_page):
        assert 'The first place would go from "ada" to "bob"' in text


@pytest.mark.parametrize("later", ["", "{}\npublic_labels = true"], ids=["removed", "public"])
def test_an_edit_of_a_phase_that_shares_labels_asks_before_it_releases_them(site, later):
    first, sharer = f"closes = {toy.in_days(-1)}", f'{LATER}\nlabels_from = "test"'
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(phase=first + sharer)))
    gold = site.write_folder("gold", toy.gold())
    site.ok("file", "add", "toy", gold / "answer.tsv", "--public")
    site.ok("labels", "load", "toy", gold)
    site.ok("phase", "reveal", "toy", "--phase", "test", "--yes")
    file = site.write("toy.toml", toy.source(phase=first + later.format(sharer)))

    asked = site.cli("benchmark", "update", "toy", file).out
    assert "answer.tsv, which holds labels, would be released" in asked
    assert site.visitor.request("GET", f"{FILES}/answer.tsv").status_code == 403
    site.ok("benchmark", "update", "toy", file, "--yes")
    assert site.visitor.request("GET", f"{FILES}/answer.tsv").status_code == 200


def test_a_preview_tells_of_final_standings_that_go_when_their_task_becomes_diagnostic(site):
    subtasks.host(site)
    site.user("ada").submit("toy", subtasks.files(A=4, B=8), public=True)
    subtasks.reveal(site)
    source = site.ok("benchmark", "show", "toy", "--toml")
    file = site.write("new.toml", source.replace('name = "B"', 'name = "B"\ndiagnostic = true'))

    preview = site.cli("benchmark", "update", "toy", file).out

    assert 'final standings of B in "test" would be taken down' in preview
    assert 'The other final standings of "test" would stay' in preview
