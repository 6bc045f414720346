"""submit, board and entries, against a real server."""

import json
import socket
import subprocess
import sys

import pytest

from goldboard.client import connection
from tests.client.commands import as_json, ok, refused, run
from tests.client.relay import relay
from tests.support import toy
from tests.support.files import write
from tests.support.server import environment

pytestmark = pytest.mark.one_database


@pytest.fixture
def predictions(tmp_path):
    files = {"answer.tsv": toy.table(toy.answers(80)), "second.tsv": toy.table(toy.answers(60))}
    return write(tmp_path / "run", files)


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(connection, "RETRY_PAUSES_SECONDS", (0, 0, 0))


def cells(output):
    return [line.split() for line in output.splitlines()]


def test_only_predictions_leave_a_folder_with_checkpoints(live, predictions):
    others = {
        "answer/checkpoint-500/model.safetensors": b"\0" * 100_000,
        "answer/config.json": '{"hidden_size": 768}',
        "answer/vocab.txt": "[PAD]\nthe\nof\n",
        "notes.txt": "private",
    }
    slug, me = live.host("per_day = 2"), live.entrant()
    outcome = ok("submit", slug, write(predictions, others), "--name", "Mine", **me)

    listed = [row[0] for row in cells(outcome.err) if row[0].startswith("run/")]
    assert listed == ["run/answer.tsv", "run/second.tsv"]
    assert "Submitting" in outcome.err
    (entry,) = as_json("entries", slug, **me)
    assert entry["warnings"] == []
    scores = [row[:2] for row in cells(outcome.out)[1:4]]
    assert scores == [["answer", "80.0"], ["second", "60.0"], ["Overall", "70.0"]]
    assert f"is private.\n{entry['page_url']}\nQuota left: 1 submission." in outcome.out


def test_every_field_of_the_api_has_an_option(live, tmp_path):
    integers = toy.table(int(each == "no") for each in toy.answers(80))
    folder = write(tmp_path, {"answer.tsv": integers, "second.tsv": integers})
    entry = as_json(
        *("submit", live.host(), folder, "--name", "Größe", "--description", "One\nTwo"),
        *("--model-url", "https://example.org/m", "--parameter-count", "1.5B", "--public"),
        *("--anonymous", "--phase", "test", "--label-order", "yes,no"),
        **live.entrant(),
    )
    sent = {
        "name": "Größe",
        "description": "One\nTwo",
        "model_url": "https://example.org/m",
        "parameter_count": 1_500_000_000,
        "visibility": "public",
        "anonymous": True,
    }
    assert {name: entry[name] for name in sent} == sent
    assert entry["overall"]["value"] == 80


def test_a_check_and_a_missing_task_spend_no_slot(live, predictions):
    slug, me = live.host("total = 1"), live.entrant()
    one = ("submit", slug, predictions / "answer.tsv", "--name", "Half")

    assert "Valid for answer, second" in ok("submit", slug, predictions, "--check", **me).out
    assert "No predictions for second, so nothing was submitted" in refused(*one, **me)
    assert as_json("entries", **me) == []
    entry = as_json(*one, "--partial", **me)
    assert (entry["overall"], list(entry["tasks"])) == (None, ["answer"])
    assert refused(*one, "--partial", **me) == (
        "Your team has used its quota of submissions. Only an admin can grant more.\n"
    )
    assert as_json("submit", slug, predictions, "--check", **me)["tasks"] == ["answer", "second"]


def test_problems_name_their_file_and_line(live, predictions):
    write(predictions, {"second.tsv": toy.table(["maybe", *toy.LABELS[1:]])})
    error = refused("submit", live.host(), predictions, "--name", "N", **live.entrant())
    assert error.splitlines()[-1].startswith('run/second.tsv:2: "maybe" is not a class')


def test_a_lost_reply_is_retried_under_one_key_and_costs_one_slot(live, predictions, no_pauses):
    slug, me = live.host("total = 1"), live.entrant()
    with relay(live.server, ["drop", 502, "drop"]) as (url, keys):
        entry = as_json("submit", slug, predictions, "--name", "N", **me | {"url": url})
    assert keys[0] and keys == keys[:1] * 4
    assert [each["id"] for each in as_json("entries", **me)] == [entry["id"]]


def test_giving_up_says_that_the_entry_may_have_arrived(live, predictions, no_pauses):
    with relay(live.server, ["drop"] * 4) as (url, _):
        me = live.entrant() | {"url": url}
        error = refused("submit", live.host(), predictions, "--name", "N", **me)
    assert "may have arrived" in error.splitlines()[-1]


def test_each_failure_before_the_upload_is_one_line(live, predictions):
    slug, me = live.host(), live.entrant()
    with socket.socket() as silent, relay(live.server, [200], on=slug) as (other_site, _):
        silent.bind(("127.0.0.1", 0))
        for settings, words in [
            ({"url": f"http://127.0.0.1:{silent.getsockname()[1]}"}, "Cannot reach"),
            ({"url": "http://127.0.0.1:port"}, "GOLDBOARD_URL is not a web address"),
            ({"url": other_site}, "does not answer as a Goldboard site"),
            ({"token": "wrong"}, "GOLDBOARD_TOKEN is not a valid token"),
            ({"token": "two\nlines"}, "GOLDBOARD_TOKEN is not a valid token"),
            ({"token": ""}, "Set GOLDBOARD_TOKEN"),
        ]:
            (line,) = refused(
                "submit", slug, predictions, "--name", "N", **me | settings
            ).splitlines()
            assert words in line
    assert 'no benchmark "nothing"' in refused("board", "nothing", **me)
    assert "SLUG must be" in refused("board", "", **me)
    assert run("submit", slug, predictions, **me).code == 2


def test_a_blind_phase_shows_no_score(live, predictions):
    slug, me = live.host(phase="blind = true"), live.entrant()
    submitted = ok("submit", slug, predictions, "--name", "N", "--public", **me).out
    for output in (submitted, ok("board", slug, **me).out, ok("entries", **me).out):
        assert "blind" in output
        assert "70.0" not in output.split()


def test_the_board_ranks_entries_and_shows_names_as_plain_text(live, predictions):
    slug, me = live.host(), live.entrant()
    ok("submit", slug, predictions, "--name", "[red]Low[/]", "--public", **me)
    write(predictions, {"second.tsv": toy.table(toy.LABELS)})
    ok("submit", slug, predictions, "--name", "High", "--public", **me)
    visitor = {"url": live.server.url}

    def shown(*options):
        rows = cells(ok("board", slug, *options, **visitor).out)[2:]
        return [(row[0], row[2], row[4]) for row in rows]

    assert shown() == [("1", "High", "90.0")]
    assert shown("--all", "--task", "second") == [
        ("1", "High", "100.0"),
        ("2", "[red]Low[/]", "60.0"),
    ]
    api = live.server.client.get(f"/api/v1/benchmarks/{slug}/leaderboard").json()
    assert as_json("board", slug, **visitor) == api
    assert [row[4:6] for row in cells(ok("entries", **me).out)[1:]] == [
        ["High", "90.0"],
        ["[red]Low[/]", "70.0"],
    ]


def test_a_sites_text_cannot_act_on_the_terminal(live, predictions):
    slug, me = live.host(), live.entrant()
    source = toy.source(tasks=toy.TASK).replace('"Toy"', r'"\u001b[2J\u009b\u202eToy"')
    live.site.ok("benchmark", "add", live.site.write("odd.toml", source), "--slug", f"{slug}-odd")
    assert ok("board", f"{slug}-odd", **me).out.startswith('[2J Toy, phase "test"')


def test_help_and_submit_load_neither_scikit_learn_nor_the_server(live, predictions):
    script = (
        "import atexit, json, sys; from goldboard.cli.main import run\n"
        "atexit.register(lambda: print(json.dumps(list(sys.modules)))); run()"
    )
    settings = {f"GOLDBOARD_{name.upper()}": value for name, value in live.entrant().items()}
    heavy = {
        "sklearn",
        "scipy",
        "fastapi",
        "starlette",
        "uvicorn",
        "sqlalchemy",
        "goldboard.main",
        "goldboard.db",
    }
    for arguments in (["--help"], ["submit", live.host(), predictions, "--name", "N"]):
        command = [sys.executable, "-c", script, *arguments]
        done = subprocess.run(command, env=environment(settings), capture_output=True, check=True)
        loaded = set(json.loads(done.stdout.splitlines()[-1]))
        assert "goldboard.cli.submitting" in loaded
        assert not loaded & heavy
