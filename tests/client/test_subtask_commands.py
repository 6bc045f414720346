"""The entrant's commands on a benchmark without an overall score."""

import re

import pytest

import goldboard
from goldboard.client import site as client_site
from goldboard.client.replies import Benchmark
from tests.client.commands import ok, refused
from tests.support import subtasks, toy
from tests.support.files import write
from tests.support.subtasks import files

pytestmark = pytest.mark.one_database


def test_an_entrant_sends_one_task_at_a_time_and_reads_each_board(live, monkeypatch):
    subtasks.host(live.site, "total = 1")
    entrant = live.entrant()
    size = live.site.write_folder("size", files(size=0.25))

    sent = ok("submit", "toy", size, "--name", "Sized", "--public", **entrant).out
    assert "mae 0.250 (also pearson 100.000)" in sent
    assert "Quota left on size: 0 submissions." in sent
    assert "submissions on size" in refused("submit", "toy", size, "--name", "Again", **entrant)
    for each in (entrant, live.entrant()):
        with goldboard.Client(**each) as site:
            site.submit("toy", live.site.write_folder("a", files(A=4)), name="First", public=True)

    board, own = ok("board", "toy", **entrant).out, ok("entries", **entrant).out
    assert re.search(r"(?m)^A +1 .*First.* 90\.0 .*\n.*\nsize +1 .*Sized.* 0\.250 ", board)
    assert "size 0.250" in own
    assert not re.search("(?i)overall|partial", sent + board + own)
    monkeypatch.setattr(client_site, "_PAGE_ROWS", 1)
    with goldboard.Client(**entrant) as site:
        assert [row.task for row in site.leaderboard("toy").rows] == ["A", "A", "size"]


def test_score_gives_slices_with_intervals(tmp_path):
    written = {"toy.toml": subtasks.source(), "A.tsv": files(A=5)["A.tsv"].decode()}
    written["gold/A.tsv"] = subtasks.labels(toy.LABELS[: subtasks.ROWS], holds_out=False)
    write(tmp_path, written)
    printed = ok("score", tmp_path / "toy.toml", tmp_path / "A.tsv", "--labels", tmp_path / "gold")
    assert re.search(r"genre/news +20 +75\.00 \(\d+\.00 to \d+\.00\)", printed.out)


def test_an_older_sites_one_number_of_decimals_serves_everything():
    task = {"name": "A", "kind": "of tomorrow", "file_name": "A.tsv", "open": True}
    facts = {"slug": "toy", "title": "Toy", "phase": "test", "split": None, "quota": None}
    tasks = [task | {"metrics": [{"name": "f1"}]}]
    older = Benchmark.model_validate(facts | {"decimals": 2, "tasks": tasks})
    assert older.overall
    assert [older.decimals_of(), older.decimals_of("A"), older.decimals_of("A", "f1")] == [2, 2, 2]
