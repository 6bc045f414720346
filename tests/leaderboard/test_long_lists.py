"""Lists that are read a batch at a time, or shown a page at a time, lose and repeat nothing."""

import csv
import io
import re

import pytest
from sqlalchemy import update

from goldboard.db.tables import Submission
from tests.speed.copies import add_copies
from tests.support import toy
from tests.support.site import API

ENTRIES = 250
NAMES = sorted(f"Entry {number}" for number in range(ENTRIES))


@pytest.fixture(scope="module")
def crowded(module_site):
    toy.host(module_site)
    entry = module_site.user("owner").submit("toy", toy.files(), name="Entry 0", public=True)
    add_copies(module_site, entry, 1, ENTRIES - 1)
    return module_site


def test_the_csv_has_every_row_of_the_board_in_its_order(crowded):
    text = crowded.client.get(f"{API}/benchmarks/toy/leaderboard.csv?entries=all").text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert sorted(row["name"] for row in rows) == NAMES
    board = crowded.visitor.board("toy", entries="all", limit=1000)["rows"]
    assert [(row["id"], int(row["rank"]), float(row["overall"])) for row in rows] == [
        (row["id"], row["rank"], row["overall"]["value"]) for row in board
    ]


@pytest.mark.parametrize("command", [("export", "toy"), ("entry", "list")])
def test_a_command_lists_every_entry_once(crowded, command):
    assert sorted(re.findall(r"Entry \d+", crowded.ok(*command))) == NAMES


def test_the_review_queue_is_paged_oldest_first(site):
    toy.host(site)
    admin = site.user("admin", "--admin")
    add_copies(site, admin.submit("toy", toy.files(), name="Entry 0"), 1, 119)
    with site.database() as database, database.write() as session:
        session.execute(update(Submission).values(visibility="pending"))

    pages, link = [], "/admin"
    while link:
        queue = admin.pages.text(link).partition("Latest entries")[0]
        pages.append([int(number) for number in re.findall(r">Entry (\d+)<", queue)])
        link = (found := re.search(r'rel="next" href="([^"]+)"', queue)) and found[1]

    assert pages == [list(range(119, 69, -1)), list(range(69, 19, -1)), list(range(19, -1, -1))]
    assert ">Entry 0<" in admin.pages.text("/admin?waiting=9000").partition("Latest entries")[0]
