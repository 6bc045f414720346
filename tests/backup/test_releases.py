"""Backups across a release that changes the schema."""

import shutil
from contextlib import closing, contextmanager
from unittest import mock

import pytest
from sqlalchemy import text

from goldboard.core.settings import bundled
from goldboard.db import schema
from goldboard.db.engine import Database
from tests.support import toy

MIGRATION = """
from alembic import op

revision = "later"
down_revision = "{head}"


def upgrade():
    op.execute("ALTER TABLE tokens RENAME COLUMN label TO purpose")
    op.execute("UPDATE tokens SET purpose = 'migrated'")
    op.execute("CREATE TABLE badges (id INTEGER PRIMARY KEY)")
"""


@pytest.fixture
def later_release(tmp_path):
    migrations = shutil.copytree(bundled("migrations"), tmp_path / "migrations")
    head = schema.known_revisions()[0]
    (migrations / "versions" / "later.py").write_text(MIGRATION.format(head=head))
    return lambda: mock.patch.object(schema, "bundled", lambda _: migrations)


@contextmanager
def unmigrated(site):
    with (
        closing(Database(site.settings)) as database,
        database.pools.readers.connect() as connection,
    ):
        yield connection


def test_a_later_release_backs_up_without_migrating(site, new_site, later_release, tmp_path):
    site.user("ada")
    with later_release():
        site.ok("backup", tmp_path / "file")

    with unmigrated(site) as connection:
        assert schema.schema_revision(connection) == schema.known_revisions()[0]
    assert "1 user" in new_site("sqlite").cli("restore", tmp_path / "file").err


@pytest.mark.parametrize("is_migrated", [False, True])
def test_a_later_release_restores_an_old_backup_and_migrates_its_rows(
    site, new_site, later_release, tmp_path, is_migrated
):
    source = new_site("sqlite")
    source.user("ada")
    source.ok("backup", tmp_path / "file")

    with later_release():
        if is_migrated:
            site.ok("user", "list")
        site.ok("restore", tmp_path / "file")

    with unmigrated(site) as connection:
        assert schema.schema_revision(connection) == "later"
        assert connection.scalars(text("SELECT purpose FROM tokens")).all() == ["migrated"]


def test_a_backup_from_a_later_release_is_refused(site, new_site, later_release, tmp_path):
    source, target = new_site("sqlite"), site
    with later_release():
        toy.host(source)
        source.ok("backup", tmp_path / "file")

    assert "schema (later) is from a newer Goldboard" in target.refused(
        "restore", tmp_path / "file"
    )


def test_no_command_touches_the_database_of_a_later_release(site, later_release, tmp_path):
    site.ok("user", "list")
    site.ok("backup", tmp_path / "file")
    with later_release():
        site.ok("user", "list")

    for command in (
        ["serve", "--port", "0"],
        ["user", "add", "ada"],
        ["backup", tmp_path / "other"],
        ["restore", tmp_path / "file"],
        ["archive", tmp_path / "archive"],
    ):
        assert "schema (later) is from a newer Goldboard" in site.refused(*command)
    with unmigrated(site) as connection:
        assert schema.schema_revision(connection) == "later"
