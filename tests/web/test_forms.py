import re

import pytest

from tests.support import toy

pytestmark = pytest.mark.one_database

FORM = "/benchmarks/toy/submit"


def test_problems_are_grouped_by_file_and_what_was_typed_is_kept(site):
    site.ok("benchmark", "add", "glue")
    labels = dict.fromkeys(["CoLA.tsv", "WNLI.tsv"], toy.table([0, 1, 1, 0], "label"))
    site.ok("labels", "load", "glue", site.write_folder("gold", labels))
    files = {"CoLA.tsv": toy.table([0, "x", 1, "y"]), "WNLI.tsv": toy.table([0, 1])}
    typed = {
        "name": 'My "model"',
        "description": "Some <words>",
        "parameter_count": "340M",
        "public": "true",
    }

    response = site.user("owner").pages.post("/benchmarks/glue/submit", files, **typed)

    groups = re.findall(r'<p class="file">(.*?)</p>\s*<ul>(.*?)</ul>', response.text)
    assert response.status_code == 422
    assert [(file, found.count("<li>")) for file, found in groups] == [
        ("CoLA.tsv", 2),
        ("WNLI.tsv", 1),
    ]
    for kept in (
        'value="My &#34;model&#34;"',
        "Some &lt;words&gt;</textarea>",
        'value="340M"',
        'value="true" checked',
    ):
        assert kept in response.text


def test_check_only_stores_nothing_and_a_double_click_stores_once(site):
    toy.host(site)
    owner = site.user("owner")
    checked = owner.pages.post(FORM, toy.files(), action="check", name="")
    assert "The files are valid</b> for answer, on the test split" in checked.text
    assert owner.get("/submissions") == []

    replies = [
        owner.pages.post(FORM, toy.files(right), name="A", nonce="same") for right in (80, 80, 70)
    ]

    first, again, other = (reply.headers["location"] for reply in replies)
    assert first == again != other
    assert len(owner.get("/submissions")) == 2


def test_an_entry_is_edited_chosen_and_withdrawn_on_its_page(site):
    toy.host(site, phase=f"closes = {toy.in_days(1)}")
    owner = site.user("owner")
    path = (
        f"/submissions/{owner.submit('toy', toy.files(), parameter_count=5, anonymous=True)['id']}"
    )

    refused = owner.pages.post(path, name="Typed", model_url="ftp://example.org")
    assert (refused.status_code, 'value="Typed"' in refused.text) == (422, True)
    owner.pages.post(
        path, name="Renamed", description="", model_url="", parameter_count="", public="true"
    )
    owner.pages.post(path, final="True")

    entry = owner.get(path)
    assert (entry["name"], entry["visibility"], entry["final"]) == ("Renamed", "public", True)
    assert (entry["anonymous"], entry["parameter_count"]) == (False, None)
    owner.pages.post(path, withdrawn="True")
    assert site.visitor.board("toy")["total"] == 0
