import io
import os
import resource
import signal
import stat
from contextlib import closing

import pytest
from sqlalchemy import inspect

from goldboard.backup import blocks, saving
from goldboard.backup.blocks import read_blocks, write_blocks
from goldboard.core.errors import Refusal
from goldboard.db.engine import Database
from tests.backup.filling import every_row, fill
from tests.support import toy


@pytest.fixture(scope="module")
def source(module_site):
    fill(module_site)
    return module_site


@pytest.fixture(scope="module")
def backup(source):
    source.ok("backup", source.folder / "good")
    return (source.folder / "good").read_bytes()


def table_names(site):
    with closing(Database(site.settings)) as database:
        return inspect(database.pools.readers).get_table_names()


def test_any_changed_byte_or_early_end_is_noticed(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 16)
    content, file = bytes(range(40)), io.BytesIO()
    write_blocks(file, [content[:3], content[3:]])
    whole = file.getvalue()
    assert b"".join(read_blocks(io.BytesIO(whole))) == content

    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            with pytest.raises(Refusal):
                list(read_blocks(io.BytesIO(damaged)))


@pytest.mark.empty_database
@pytest.mark.one_database
def test_a_bad_file_is_refused_and_changes_nothing(site, backup):
    middle = len(backup) // 2
    for content, reason in (
        (b"", "is empty"),
        (b"PK\x03\x04 some zip", "is not a Goldboard backup"),
        (backup.replace(b"backup 1\n", b"backup 2\n", 1), "format (2) is from a newer Goldboard"),
        (backup[:middle] + b"oops" + backup[middle + 4 :], "a checksum does not match"),
        (backup[:-1], "cut short"),
        (backup + backup, "something follows its end"),
    ):
        assert reason in site.refused("restore", site.write("bad", content))
        assert table_names(site) == []
    assert "No such file" in site.refused("restore", site.folder / "missing")


def test_damage_at_the_very_end_leaves_a_migrated_database_as_it_was(site, backup):
    before = every_row(site)
    site.refused("restore", site.write("bad", backup[:-1]))
    assert table_names(site) != []
    assert every_row(site) == before


def test_a_database_that_holds_data_is_refused(site, backup):
    site.user("zed")
    before = every_row(site)
    assert "already holds data" in site.refused("restore", site.write("good", backup))
    assert every_row(site) == before


@pytest.mark.empty_database
def test_a_backup_of_nothing_is_refused_and_makes_nothing(site):
    assert "Check GOLDBOARD_DATABASE_URL" in site.refused("backup", site.folder / "file")
    assert list(site.folder.iterdir()) == []


def test_only_its_owner_can_read_a_backup(source, tmp_path):
    (tmp_path / "file").touch(0o644)
    source.ok("backup", tmp_path / "file")
    assert stat.S_IMODE((tmp_path / "file").stat().st_mode) == 0o600


@pytest.mark.one_database
def test_an_earlier_backup_is_replaced_only_on_request(site, new_site, backup):
    toy.host(site)
    file = site.write("earlier", backup)

    assert "--yes" in site.refused("backup", file)
    assert file.read_bytes() == backup
    site.ok("backup", file, "--yes")
    assert "0 users" in new_site("sqlite").cli("restore", file).err


def test_a_backup_never_replaces_anything_else(source, new_site, tmp_path):
    other = new_site("sqlite")
    other.user("ada")
    database = other.settings.data_dir / "goldboard.db"
    assert "is not a backup" in source.refused("backup", database, "--yes")
    assert "is not a file" in source.refused("backup", tmp_path, "--yes")
    assert "No such file" in source.refused("backup", tmp_path / "missing" / "file")


@pytest.mark.one_database
def test_a_backup_that_does_not_fit_keeps_the_earlier_one(site, backup, tmp_path):
    toy.host(site)
    site.user("ada").submit("toy", toy.files() | {"notes.bin": os.urandom(3 * blocks.BLOCK_BYTES)})
    file = tmp_path / "file"
    file.write_bytes(backup)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (blocks.BLOCK_BYTES,) * 2)

    with site.start("backup", file, "--yes", preexec_fn=limit_file_size) as process:
        _, said = process.communicate()

    assert process.returncode == 1
    assert said.decode() == f"Cannot write {file}: File too large. No backup was made.\n"
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {"file": backup}


def test_a_backup_that_is_stopped_leaves_no_file(source, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "_rows", lambda *_: signal.raise_signal(signal.SIGTERM))
    assert source.cli("backup", tmp_path / "file").code == 130
    assert list(tmp_path.iterdir()) == []
