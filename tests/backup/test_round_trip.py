import os
import stat
import tracemalloc

import pytest
from sqlalchemy import insert, text

from goldboard.backup import saving
from goldboard.backup.blocks import BLOCK_BYTES
from goldboard.db.tables import UploadedFile
from tests.backup.filling import every_row, fill
from tests.support import toy
from tests.support.site import Pages, Person


def copy_of(site, empty):
    file = empty.folder / "site.backup"
    site.ok("backup", file)
    empty.ok("restore", file)
    return empty


def test_a_site_goes_from_sqlite_to_postgres_and_back_unchanged(new_site):
    first = new_site("sqlite")
    ada = fill(first)
    rows = every_row(first)
    assert [name for name in rows if not rows[name]] == [], "fill() must reach every table"

    second = copy_of(first, new_site("postgres"))
    third = copy_of(second, new_site("sqlite"))

    for copy in (second, third):
        assert every_row(copy) == rows
        moved, browser = Person(copy, "ada", ada.token), Pages(copy.client)
        browser.cookies = ada.pages.cookies
        assert copy.visitor.board("toy") == first.visitor.board("toy")
        assert moved.get("/submissions") == ada.get("/submissions")
        assert browser.get("/account").status_code == 200


def test_a_restored_site_takes_new_rows_and_scores_as_before(site, new_site):
    source = new_site("sqlite")
    before = fill(source).submit("toy", toy.files(60))
    copy_of(source, site)

    newcomer = site.user("cy")
    newcomer.send("POST", "/benchmarks/toy/registration", accept_terms="true")
    after = newcomer.submit("toy", toy.files(60))
    site.ok("benchmark", "add", "glue")

    assert after["overall"]["value"] == before["overall"]["value"]


def test_a_running_site_without_data_takes_a_backup_and_shows_it(site, new_site):
    source = new_site("sqlite")
    fill(source)
    visitor = site.visitor.pages
    assert "No benchmarks yet" in visitor.text("/")
    assert visitor.post("/signin", name="ada", password="too early").status_code == 401

    copy_of(source, site)

    assert "Größe" in visitor.text("/")


def test_a_write_during_a_backup_goes_through_and_is_not_in_it(site, new_site, monkeypatch):
    ada = fill(site)
    before, rows_of = every_row(site), saving._rows

    def rows_after_a_write(connection, table):
        if table.name == "submissions":
            ada.submit("toy", toy.files())
        return rows_of(connection, table)

    monkeypatch.setattr(saving, "_rows", rows_after_a_write)
    copy = copy_of(site, new_site("sqlite"))

    assert every_row(copy) == before
    assert len(every_row(site)["submissions"]) == len(before["submissions"]) + 1


@pytest.mark.one_database
def test_a_backup_passes_through_standard_output_and_input(site, new_site):
    source, target = site, new_site("sqlite")
    fill(source)
    file = source.write("redirected", "")
    file.chmod(0o644)

    with file.open("wb") as redirected, source.start("backup", "-", stdout=redirected) as backup:
        assert backup.wait() == 0
    with target.start("restore", "-", stdin=-1) as restore:
        _, said = restore.communicate(file.read_bytes())

    assert said == b"Restored 1 benchmark, 2 users and 3 entries.\n"
    assert every_row(target) == every_row(source)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_the_tables_of_other_programs_are_left_alone(site, new_site):
    source = new_site("sqlite")
    toy.host(source)
    for each in (source, site):
        with each.database() as database, database.write() as session:
            session.execute(text(f"CREATE TABLE guests AS SELECT '{each.folder.name}' AS name"))

    copy_of(source, site)

    with site.database() as database, database.read() as session:
        assert session.scalars(text("SELECT name FROM guests")).all() == [site.folder.name]


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_site(new_site, kind):
    source, target = new_site(kind), new_site(kind)
    toy.host(source)
    entry = source.user("ada").submit("toy", toy.files())
    content, files = os.urandom(1025) * (BLOCK_BYTES // 1024), 40
    with source.database() as database, database.write() as session:
        for position in range(1, files + 1):
            row = {"submission_id": entry["id"], "position": position, "content": content}
            session.execute(insert(UploadedFile).values(name="large", **row))

    tracemalloc.start()
    try:
        copy_of(source, target)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert peak_bytes < files * len(content) / 2
    assert [row.content for row in every_row(target)["uploaded_files"]].count(content) == files
