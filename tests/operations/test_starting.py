import socket
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import text

from goldboard.db.engine import Database
from goldboard.db.schema import schema_lock
from tests.support.server import wait_until

WAITING = """
SELECT count(*) FROM pg_locks JOIN pg_database ON database = pg_database.oid
WHERE locktype = 'advisory' AND NOT granted AND datname = current_database()
"""


@pytest.mark.slow
@pytest.mark.empty_database
def test_servers_that_start_together_on_an_empty_database_migrate_once(site):
    with closing(Database(site.settings)) as database, ExitStack() as running:
        with schema_lock(database) as connection:
            servers = [site.serve(), site.serve()]
            for server in servers:
                running.callback(server.stop)
            # Only Postgres shows who waits. There, both have surely seen an empty database.
            if database.is_postgres:
                wait_until(lambda: connection.scalar(text(WAITING)) == 2, "both to want the lock")
        for server in servers:
            assert running.enter_context(server).client.get("/").status_code == 200
        with database.read() as session:
            assert session.scalar(text("SELECT count(*) FROM alembic_version")) == 1


@pytest.mark.parametrize(
    "password", ["hunter2", "x@hunter2", "x/hunter2", "x@y:hunter2", "x@hunter2/y"]
)
def test_a_database_out_of_reach_is_explained_without_its_password(new_site, password):
    site = new_site("sqlite")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{refusing.getsockname()[1]}"
        site.env["GOLDBOARD_DATABASE_URL"] = f"postgresql://ada:{password}@{place}/board"
        said = site.refused("serve", "--port", "0")

    assert ("%40" if "@" in password else "The database is not available") in said
    assert "hunter2" not in said
