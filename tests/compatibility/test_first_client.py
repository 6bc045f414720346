"""The first release's own client, against today's site."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import toy
from tests.support.server import environment

FIRST_RELEASE = "b25d1ee"
NEW_KIND = """
slug = "translation"
title = "Translation"

[[tasks]]
name = "de"
kind = "generation"
metrics = ["bleu"]
"""

pytestmark = pytest.mark.one_database


@pytest.fixture
def owner(site):
    toy.host(site)
    site.ok("benchmark", "add", site.write("new.toml", NEW_KIND))
    return site.user("owner")


@pytest.mark.parametrize("agent", ["curl/8.5.0", "python-httpx2/2.0"])
def test_every_caller_gets_every_benchmark_with_its_true_kind(owner, agent):
    listed = owner.request("GET", "/benchmarks", {"User-Agent": agent}).json()
    assert [each["tasks"][0]["kind"] for each in listed] == ["classification", "generation"]
    assert ("kind " in listed[1]["tasks"][0]) == ("httpx" in agent)


@pytest.mark.slow
def test_it_submits_and_lists_beside_a_kind_that_it_does_not_know(site, owner, tmp_path):
    export = ["git", "archive", FIRST_RELEASE, "app"]
    archive = subprocess.run(export, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit {FIRST_RELEASE}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=tmp_path, check=True)

    def first_client(*arguments):
        command = [sys.executable, "-c", "from app.cli.main import run; run()", *arguments]
        settings = environment({"GOLDBOARD_URL": server.url, "GOLDBOARD_TOKEN": owner.token})
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with site.serve() as server:
        folder = site.write_folder("out", toy.files(80))
        assert "80.0" in first_client("submit", "toy", folder, "--name", "Old", "--public")
        assert "80.0" in first_client("entries")
        assert "80.0" in first_client("board", "toy")
