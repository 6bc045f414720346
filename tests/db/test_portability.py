"""What an old SQLite, or a Postgres in the C locale, lacks is not used."""

import re
from pathlib import Path

import pytest

from tests.support import toy
from tests.support.site import Site

ROOT = Path(__file__).parents[2]
SEARCHES = {
    "мОДЕЛЬ": "Модель",
    "e\u0301CLAIR": "Éclair",
    "ΛΌΓΟΣ": "λόγος",
    "izmir": "İzmir",
    "(v1.0) [a-\\d]%": "Big (V1.0) [A-\\D]%",
}


def test_no_statement_asks_for_returning():
    """SQLite has it from 3.35. SQLAlchemy itself adds it only where it works."""
    sources = [*(ROOT / "app").rglob("*.py"), *(ROOT / "migrations").rglob("*.py")]
    asks = re.compile(r"\.returning\(|\bRETURNING\b")
    assert sources
    assert [path.name for path in sources if asks.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_search_ignores_the_case_of_any_script(kind, request, tmp_path):
    url = None
    if kind == "postgres":
        postgres = request.getfixturevalue("postgres")
        url = postgres.url(postgres.create_database("template0 LOCALE 'C'"))
    site = Site(tmp_path, url)
    with site.open:
        toy.host(site)
        site.ok("user", "import", site.write("roster.csv", "name,external_id\nada,Ж-17\n"))
        admin = site.user("Ölaf", "--admin")
        for name in SEARCHES.values():
            admin.submit("toy", toy.files(), name=name, public=True)

        def found(search):
            return [r["name"] for r in site.visitor.board("toy", entries="all", q=search)["rows"]]

        assert [found(each) for each in SEARCHES] == [[name] for name in SEARCHES.values()]
        assert (len(found("öLAF")), found(".*"), found("_")) == (len(SEARCHES), [], [])
        entries = admin.pages.text("/organise/toy/entries?q=модель")
        assert ("Модель" in entries, "Éclair" in entries) == (True, False)
        assert "Ж-17" in admin.pages.text("/admin/users?q=ж-1")
