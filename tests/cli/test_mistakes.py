"""A user's mistake gets one clear line, on standard error, and the right exit code."""

import socket
import stat

import pytest

from tests.support import toy
from tests.support.site import run_command

pytestmark = pytest.mark.one_database


def test_a_refusal_exits_with_1_and_wrong_usage_with_2(site):
    toy.host(site)
    site.user("owner")
    missing = site.folder / "missing"
    for arguments, code, message in [
        (("benchmark", "add", missing), 1, "Name a benchmark file or a preset"),
        (("benchmark", "add", "glue", "--slug", "Not A Slug"), 1, "cannot be a slug"),
        (("benchmark", "new", missing / "file.toml"), 1, "No such file"),
        (("labels", "load", "glue", missing), 1, 'no benchmark "glue"'),
        (("labels", "load", "toy", missing), 1, str(missing)),
        (("labels", "load", "toy", missing, "--task", "other"), 1, "Its tasks are: answer"),
        (("user", "add", "OWNER"), 1, "is taken"),
        (("user", "add", "newcomer", "--password-stdin"), 1, "8 to 1024 characters"),
        (("token", "create", "nobody"), 1, 'No user is called "nobody"'),
        (("export", "toy", "--output", missing / "out.csv"), 1, "No such file"),
        (("labels", "load", "toy"), 2, "Missing argument"),
        (("serve", "--port", "many"), 2, "--port"),
    ]:
        outcome = site.cli(*arguments)
        assert (outcome.code, outcome.out) == (code, ""), arguments
        assert message in outcome.err


def test_a_port_that_is_taken_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1:{port}" in site.refused("serve", "--port", port)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SIGNUP", "sometimes"),
        ("URL", "board.example"),
        ("DATABASE_URL", "mysql://u:secret@host/db"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    settings = {"GOLDBOARD_DATA_DIR": str(tmp_path), f"GOLDBOARD_{name}": value}
    outcome = run_command(settings, "benchmark", "list")
    assert (outcome.code, f"GOLDBOARD_{name}" in outcome.err) == (1, True)
    assert "secret" not in outcome.err


def test_the_data_folder_is_private_and_ignored_by_git(new_site):
    site = new_site("sqlite")
    folder = site.folder / "data"
    assert f"Started a new, empty site in {folder}" in site.cli("benchmark", "list").err
    assert "Started" not in site.cli("benchmark", "list").err
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "goldboard.db")] == [
        0o700,
        0o600,
    ]
    assert (folder / ".gitignore").read_text() == "*\n"


def test_the_short_postgres_scheme_works(new_site):
    site = new_site("postgres")
    site.ok("benchmark", "add", "glue")
    site.env["GOLDBOARD_DATABASE_URL"] = site.env["GOLDBOARD_DATABASE_URL"].replace(
        "postgresql:", "postgres:"
    )
    assert "GLUE" in site.ok("benchmark", "list")
    assert not (site.folder / "data").exists()
