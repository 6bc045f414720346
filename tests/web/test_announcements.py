from xml.etree import ElementTree

import pytest

from tests.support import toy

ANNOUNCEMENTS = "/benchmarks/toy/announcements"
ATOM = {"": "http://www.w3.org/2005/Atom"}


def test_an_announcement_heads_the_pages_and_is_in_the_feed(site):
    toy.host(site)
    organiser, visitor = site.organiser("toy"), site.visitor
    assert (
        ElementTree.fromstring(visitor.pages.text(f"{ANNOUNCEMENTS}.atom")).find("entry", ATOM)
        is None
    )
    site.ok("announce", "toy", "Welcome")

    for _ in "12":
        organiser.send("POST", ANNOUNCEMENTS, text="A **new** [file](a.zip), for x < 1 & y\x00\x0b")

    newest, _ = visitor.get(ANNOUNCEMENTS)
    assert "A new file" in visitor.pages.text("/benchmarks/toy")
    feed = ElementTree.fromstring(visitor.pages.text(f"{ANNOUNCEMENTS}.atom"))
    titles = [each.text for each in feed.findall("entry/title", ATOM)]
    assert titles[0].startswith("A new file, for x < 1 & y") and titles[1:] == ["Welcome"]
    link = f'href="{site.settings.url}/benchmarks/toy/files/a.zip"'
    assert link in feed.findtext("entry/content", namespaces=ATOM)

    assert newest["id"] in site.ok("announcement", "list", "toy")
    site.ok("announcement", "remove", "toy", newest["id"])
    assert "Welcome" in visitor.pages.text("/benchmarks/toy")


@pytest.mark.one_database
def test_an_empty_or_endless_announcement_is_refused(site):
    toy.host(site)
    assert "write the announcement" in site.refused("announce", "toy", " \n")
    assert "10,000 characters" in site.refused("announce", "toy", "x" * 10_001)
