"""Postgres as people have it: pooled, shared, with other defaults, or one of several."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import text

from goldboard.db.engine import Database
from tests.operations.pgbouncer import needs_pgbouncer, pgbouncer_before
from tests.support import toy
from tests.support.postgres import free_port
from tests.support.server import wait_until
from tests.support.site import Site


def sends_at_once(site):
    """Three teams each try four uploads, on a quota of three."""
    toy.host(site, "total = 3")
    users = [site.user(name) for name in ("first", "second", "third")]
    assert site.client.get("/healthz").status_code == 200
    with ThreadPoolExecutor(12) as pool:
        replies = pool.map(lambda user: user.upload("toy", toy.files(), public=True), users * 4)
        return sorted(reply.status_code for reply in replies)


@needs_pgbouncer
def test_a_site_works_through_a_transaction_pooler(postgres, tmp_path):
    with pgbouncer_before(postgres) as port:
        site = Site(
            tmp_path, f"postgresql://postgres@127.0.0.1:{port}/{postgres.create_database()}"
        )
        with site.open:
            assert sends_at_once(site) == [201] * 9 + [429] * 3
            fixed = site.write("fixed/answer.tsv", toy.table(toy.answers(99), "label"))
            site.ok("labels", "load", "toy", fixed, "--yes")
            rows = site.visitor.board("toy", entries="all")["rows"]
            assert [row["overall"]["value"] for row in rows] == [81] * 9
            assert site.ok("export", "toy").count("\n") == 10
            site.ok("user", "add", "olga", "--admin")
            organiser = site.person("olga", "--organiser")
            organiser.send("POST", "/benchmarks/toy/labels", toy.gold(90), confirm="true")
            wait_until(
                lambda: site.visitor.board("toy")["rows"][0]["overall"]["value"] == 90, "a job"
            )
            site.ok("backup", tmp_path / "backup")


@needs_pgbouncer
def test_a_server_prepares_statements_unless_a_pooler_stands_between(postgres, tmp_path):
    def prepared_at(url):
        with closing(Database(Site(tmp_path, url).settings, for_requests=True)) as database:
            for _ in range(5):
                with database.read() as session:
                    session.execute(text("SELECT 'repeated'"))
            with database.read() as session:
                return session.scalars(text("SELECT statement FROM pg_prepared_statements")).all()

    name = postgres.create_database()
    assert "SELECT 'repeated'" in prepared_at(postgres.url(name))
    with pgbouncer_before(postgres) as port:
        assert prepared_at(f"postgresql://postgres@127.0.0.1:{port}/{name}") == []


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_writes_take_turns_whatever_the_default_isolation(postgres, tmp_path, level):
    name = postgres.create_database()
    postgres.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = '{level}'")
    site = Site(tmp_path, postgres.url(name))
    with site.open:
        assert sends_at_once(site) == [201] * 9 + [429] * 3


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_cannot_hold_every_name_is_refused(postgres, tmp_path, encoding):
    name = postgres.create_database(f"template0 ENCODING {encoding} LOCALE 'C'")
    said = Site(tmp_path, postgres.url(name)).refused("user", "add", "Łukasz")
    assert f"encoding is {encoding}" in said
    assert "createdb --encoding UTF8" in said


@pytest.mark.parametrize(
    ("statement", "sign"),
    [
        ("CREATE TABLE alembic_version AS SELECT 'a1b2c3' AS version_num", "says a1b2c3"),
        ("CREATE TABLE alembic_version AS SELECT '0001' AS version_num", "says 0001"),
        ("CREATE TABLE users (id int)", "a table called users"),
    ],
)
def test_another_applications_database_is_left_alone(postgres, tmp_path, statement, sign):
    name = postgres.create_database()
    postgres.execute(statement, name)
    said = Site(tmp_path, postgres.url(name)).refused("user", "list")
    assert "belongs to another application" in said
    assert sign in said


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://postgres@127.0.0.1:{down},127.0.0.1:{up}/{name}?target_session_attrs=primary",
        "postgresql://postgres@/{name}?host=127.0.0.1,127.0.0.1&port={down},{up}",
    ],
)
def test_of_several_hosts_the_one_that_answers_is_used(postgres, tmp_path, form):
    name = postgres.create_database()
    url = form.format(down=free_port(), up=postgres.port, name=name)
    Site(tmp_path, url).ok("user", "add", "owner")
    assert "owner" in Site(tmp_path, postgres.url(name)).ok("user", "list")
