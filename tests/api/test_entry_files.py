"""An entry's files for its team, and its citation for everyone."""

import hashlib

import pytest

from tests.support import toy
from tests.support.organising import words_of


def test_only_its_team_gets_an_entrys_files_and_their_checksums(site):
    toy.host(site)
    owner, outsider = site.user("owner"), site.user("outsider")
    content = toy.files()["answer.tsv"] + b"\n" * 200_000
    entry = owner.submit("toy", {"wynik ż.tsv": content}, public=True)
    home, checksum = f"/submissions/{entry['id']}", hashlib.sha256(content).hexdigest()

    assert entry["files"] == [{"name": "wynik ż.tsv", "size": len(content), "sha256": checksum}]
    assert checksum in owner.pages.text(home)
    for sent in (owner.request("GET", f"{home}/files/1"), owner.pages.get(f"{home}/files/1")):
        assert (sent.content, sent.headers["content-type"]) == (content, "application/octet-stream")
    assert owner.request("GET", f"{home}/files/2").status_code == 404

    assert outsider.request("GET", f"{home}/files/1").status_code == 404
    shown = outsider.pages.text(home) + str([outsider.get(home), outsider.board("toy")])
    assert (checksum in shown, "wynik" in shown) == (False, False)


@pytest.mark.one_database
def test_a_public_entry_can_be_cited_and_an_anonymous_one_names_no_team(site):
    toy.host(site)
    owner = site.user("R&D_lab")
    entry = owner.submit("toy", toy.files(), name="50% {of it", public=True)
    home = f"/submissions/{entry['id']}"

    citation = site.visitor.request("GET", f"{home}/citation.bib").text
    assert citation.splitlines()[:3] == [
        f"@misc{{toy-{entry['id']},",
        r"  title = {{50\% \textbraceleft{}of it}},",
        r"  author = {{R\&D\_lab}},",
    ]
    assert " ".join(citation.split()) in words_of(site.visitor.pages.text(home))

    owner.edit(entry, anonymous=True)
    assert "author = {{Anonymous}}" in owner.request("GET", f"{home}/citation.bib").text
    owner.edit(entry, public=False)
    assert owner.request("GET", f"{home}/citation.bib").status_code == 404
    assert "@misc" not in owner.pages.text(home)
