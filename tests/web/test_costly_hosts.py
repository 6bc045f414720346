"""What one host writes cannot stall the site. It is refused or, if stored already, stays cheap."""

import re
import threading
from contextlib import contextmanager
from unittest import mock

import pytest
from sqlalchemy import update

from goldboard.db.engine import Database
from goldboard.db.organiser_tables import Announcement
from goldboard.db.tables import BenchmarkRecord, PhaseRecord
from goldboard.leaderboard.summaries import leaders
from goldboard.spec import prose
from goldboard.web import markdown
from tests.support import toy

pytestmark = pytest.mark.one_database

LINKS = f"[a]: https://example.org/{'a' * 3000}\n\n" + "[a] " * 1500
TABLE = "|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "a\n" * 200
COSTLY_TEXTS = {"reference links": LINKS, "table cells": TABLE, "formulas": "$x$ " * 501}


def many(phases, tasks):
    more_phases = "".join(f'[[phases]]\nname = "p{number}"\n' for number in range(1, phases))
    more_tasks = "".join(toy.TASK.replace("answer", f"t{number}") for number in range(1, tasks))
    return toy.source(phase=more_phases, tasks=toy.TASK + more_tasks, top="overall = false")


def store(site, source, new_phases=()):
    """Replace the toy benchmark's file unchecked, as a release without limits would have."""
    with site.database() as database, database.write() as session:
        session.execute(
            update(BenchmarkRecord).values(source=source, version_token=str(hash(source)))
        )
        session.add_all(PhaseRecord(benchmark_id=1, name=name) for name in new_phases)


@pytest.mark.parametrize(
    ("phases", "tasks", "reason"),
    [(51, 1, "51 phases, and the limit is 50"), (1, 1001, "1,001 tasks, and the limit is 1,000")],
)
def test_too_many_phases_or_tasks_are_refused(site, phases, tasks, reason):
    assert reason in site.refused("benchmark", "add", site.write("toy.toml", many(phases, tasks)))


def test_the_home_page_builds_no_empty_board_of_a_stored_benchmark(site):
    toy.host(site, top="overall = false")
    site.user("owner").submit("toy", toy.files(), name="In the first phase", public=True)
    store(site, many(200, 200), [f"p{number}" for number in range(1, 200)])

    with mock.patch.object(leaders, "Board", wraps=leaders.Board) as built:
        assert "In the first phase" in site.visitor.pages.text("/")

    assert built.call_count == 1
    assert site.visitor.pages.text("/benchmarks/toy").count("Not open yet</td>") == 200


@pytest.mark.parametrize("reason", COSTLY_TEXTS)
def test_markdown_that_multiplies_is_refused_or_shown_as_typed(site, reason):
    text = COSTLY_TEXTS[reason]
    source = toy.source(top=f'description = """{text}"""')
    toy.host(site)
    assert reason in site.refused("benchmark", "update", "toy", site.write("new.toml", source))
    assert reason in site.refused("announce", "toy", text)

    store(site, source)
    assert len(site.visitor.pages.text("/")) < 20_000
    about = site.visitor.pages.text("/benchmarks/toy/about")
    assert text in about and len(about) < 20_000 + len(text)


@pytest.mark.parametrize("text", ["$$a\n\n" * 1000, "![" * 1000], ids=["blocks", "inline"])
def test_the_parser_stops_when_its_time_is_up(monkeypatch, text):
    monkeypatch.setattr(prose, "SPARE_SECONDS", -1)
    with pytest.raises(prose.TooElaborate, match="takes too long"):
        prose.parse(text)


def test_a_lead_is_short_and_keeps_a_link_that_is_defined_at_the_end():
    text = "See [the paper][p]. " + "More words. " * 10_000 + "\n\n[p]: https://example.org/p"
    lead = markdown.lead(text)
    assert lead.startswith('See <a href="https://example.org/p">the paper</a>.')
    assert len(lead) < 3100


def test_announcements_come_in_pages_and_are_rendered_once(site):
    toy.host(site)
    organiser = site.organiser("toy")
    with site.database() as database, database.write() as session:
        session.add_all(
            Announcement(id=f"a{number}", benchmark_id=1, text=f"News number {number}")
            for number in range(300)
        )

    def walk(person, link):
        pages = []
        while link:
            page = person.pages.text(link)
            pages.append(re.findall(r"<p>News number (\d+)</p>", page))
            link = (found := re.search(r'rel="next" href="([^"]+)"', page)) and found[1]
        return pages

    pages = walk(site.visitor, "/benchmarks/toy/announcements")
    assert [len(each) for each in pages] == [50] * 6
    assert {int(number) for each in pages for number in each} == set(range(300))
    with mock.patch.object(markdown, "parse", wraps=markdown.parse) as parsed:
        assert walk(organiser, "/organise/toy/announcements") == pages
    assert not parsed.called


def test_no_text_is_parsed_under_the_sites_lock(site):
    toy.host(site)
    admin = site.user("admin", "--admin")
    token, pages = site.person("admin", "--organiser"), admin.pages
    parse, write, writing, under_lock = prose.parse, Database.write, set(), []

    @contextmanager
    def noted(database, **options):
        with write(database, **options) as session:
            writing.add(threading.get_ident())
            yield session
            writing.discard(threading.get_ident())

    def watched(text):
        under_lock.append(threading.get_ident() in writing)
        return parse(text)

    file = {"new.toml": toy.source(top='description = "A file with $x$"').encode()}
    with mock.patch.object(prose, "parse", watched), mock.patch.object(Database, "write", noted):
        replies = [
            token.send("POST", "/benchmarks/toy/announcements", text="By token, $x$"),
            pages.post("/organise/toy/announcements", text="By form, $x$"),
            pages.post("/organise", file, start="file", slug="new"),
        ]
    assert [each.status_code for each in replies] == [201, 303, 303]
    assert under_lock == [False] * 3
