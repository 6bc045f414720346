import hashlib
import random
import tracemalloc

import pytest

from goldboard.core.settings import MIB
from tests.backup.filling import every_row
from tests.support import toy
from tests.support.files import zipped

FILES = "/benchmarks/toy/files"
CONTENT = random.Random(0).randbytes(2 * MIB + 500)
LATER = '\n[[phases]]\nname = "later"\nopens = 2999-01-01T00:00:00Z'


@pytest.fixture(scope="module")
def organiser(module_site):
    toy.host(module_site, phase=LATER, top='terms = "Be fair."')
    organiser = module_site.organiser("toy")
    organiser.send("POST", FILES, {"Größe 1%.bin": CONTENT}, public="true")
    return organiser


def download(person, name="Größe 1%25.bin", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return person.request("GET", f"{FILES}/{name}", named)


def test_a_file_comes_back_whole_with_its_size_and_checksum(module_site, organiser):
    visitor, sha256 = module_site.visitor, hashlib.sha256(CONTENT).hexdigest()
    listed = visitor.get(FILES)[0]

    assert download(visitor).content == CONTENT
    assert (listed["size"], listed["sha256"]) == (len(CONTENT), sha256)
    assert sha256 in visitor.pages.text(FILES) and sha256 in module_site.ok("file", "list", "toy")


def test_a_download_resumes_unless_the_file_is_another(module_site, organiser):
    visitor, size = module_site.visitor, len(CONTENT)
    for asked, part in [
        (f"{MIB - 1}-", slice(MIB - 1, size)),
        (f"5-{MIB}", slice(5, MIB + 1)),
        ("-600", slice(size - 600, size)),
        (f"0-{size * 2}", slice(0, size)),
    ]:
        answer = download(visitor, range=f"bytes={asked}")
        assert (answer.status_code, answer.content) == (206, CONTENT[part])
        assert answer.headers["content-range"] == f"bytes {part.start}-{part.stop - 1}/{size}"

    assert download(visitor, range=f"bytes={size}-").status_code == 416
    assert download(visitor, range="bytes=5-", if_range='"earlier"').content == CONTENT
    assert download(visitor, if_none_match=answer.headers["etag"]).status_code == 304


@pytest.mark.one_database
def test_who_gets_a_file_depends_on_registration_and_on_its_phase(module_site, organiser):
    organiser.send("POST", FILES, {"train.txt": "Train"})
    organiser.send("POST", FILES, {"test.txt": "Test"}, phase="later")
    organiser.send("POST", FILES, {"embargoed.txt": "Soon"}, phase="later", public="true")
    outsider, entrant = module_site.user("outsider"), module_site.user("entrant")
    entrant.send("POST", "/benchmarks/toy/registration", accept_terms="true")

    def answers(name):
        cast = module_site.visitor, outsider, entrant, organiser
        return [download(each, name).status_code for each in cast]

    assert answers("train.txt") == [401, 403, 200, 200]
    assert answers("test.txt") == [401, 403, 403, 200]
    assert answers("embargoed.txt") == [403, 403, 403, 200]
    without_the_phase = {"toy.toml": toy.source(phase="")}
    refusal = organiser.send("PUT", "/benchmarks/toy", without_the_phase, confirm="true")
    assert "Remove the file or give it another phase" in refusal.text


@pytest.mark.one_database
@pytest.mark.parametrize("name", ["page.html", "image.svg", "script.js"])
def test_no_file_can_run_as_a_page_of_the_site(organiser, name):
    organiser.send("POST", FILES, {name: "<script>alert(1)</script>"}, public="true")
    headers = organiser.pages.get(f"{FILES}/{name}").headers

    assert headers["content-type"] in ("application/octet-stream", "image/svg+xml")
    assert headers["content-disposition"].startswith("attachment")
    assert headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    assert headers["x-content-type-options"] == "nosniff"


def test_replacing_and_deleting_ask_first_and_leave_no_pieces(site):
    toy.host(site)
    organiser = site.organiser("toy")

    sent = [organiser.send("POST", FILES, {"a": each}).status_code for each in ("1", "1", CONTENT)]
    assert (sent, download(organiser, "a").text) == ([201, 201, 409], "1")
    organiser.send("POST", FILES, {"a": CONTENT}, confirm="true")
    assert download(organiser, "a").content == CONTENT

    assert organiser.request("DELETE", f"{FILES}/a").status_code == 409
    site.ok("file", "remove", "toy", "a")
    assert every_row(site)["data_pieces"] == every_row(site)["data_files"] == []


@pytest.mark.one_database
def test_a_file_past_a_limit_is_refused_with_the_settings_name(site):
    site.env |= {"GOLDBOARD_MAX_DATA_FILE_BYTES": "1000", "GOLDBOARD_MAX_DATA_BYTES": "1500"}
    toy.host(site)
    organiser = site.organiser("toy")
    assert organiser.send("POST", FILES, {"a": "x" * 1000}).status_code == 201

    for content, setting in [
        ("x" * 1001, "FILE_BYTES"),
        (CONTENT, "FILE_BYTES"),
        ("x" * 501, "BYTES"),
    ]:
        refusal = organiser.send("POST", FILES, {"b": content})
        assert (refusal.status_code, f"GOLDBOARD_MAX_DATA_{setting}" in refusal.text) == (413, True)


@pytest.mark.one_database
def test_a_file_with_hidden_labels_is_refused_until_the_reveal(site):
    toy.host(site, phase="closes = 2001-01-01T00:00:00Z")
    rows = (f"Sentence {row}\t{label}" for row, label in enumerate(toy.LABELS))
    accident = {"data.zip": zipped({"data/test.tsv": toy.table(rows, "text\tgold")})}
    organiser = site.organiser("toy")

    refusal = organiser.send("POST", FILES, accident).json()
    assert refusal["code"] == "holds_labels" and "data/test.tsv" in refusal["detail"]
    assert organiser.get(FILES) == []

    site.ok("phase", "reveal", "toy", "--yes")
    assert organiser.send("POST", FILES, accident).status_code == 201


@pytest.mark.one_database
def test_a_file_that_came_before_its_labels_is_withheld_when_they_are_loaded(site):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source()))
    organiser, path = site.organiser("toy"), site.write_folder("gold", toy.gold()) / "answer.tsv"
    site.ok("file", "add", "toy", path, "--public")

    warnings = organiser.send("POST", "/benchmarks/toy/labels", toy.gold()).json()["warnings"]

    assert "holds_labels" in [each["code"] for each in warnings]
    assert (site.visitor.get(FILES), download(site.visitor, path.name).status_code) == ([], 403)
    site.ok("file", "add", "toy", path, "--public", "--allow-labels")
    assert download(site.visitor, path.name).status_code == 200


@pytest.mark.slow
def test_memory_does_not_grow_with_a_file(site, new_site):
    toy.host(site)
    path, copy = site.write("large.bin", CONTENT * 40), new_site("sqlite")

    tracemalloc.start()
    try:
        site.ok("file", "add", "toy", path, "--public")
        site.ok("backup", site.folder / "site.backup")
        copy.ok("restore", site.folder / "site.backup")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert peak_bytes < 20 * len(CONTENT)
    assert download(copy.visitor, "large.bin", range="bytes=-9").content == CONTENT[-9:]
