"""entries, download and --task, against a real server."""

import csv
import io
import json
import zipfile

import pytest

import goldboard
from tests.client.commands import as_json, ok, refused, run
from tests.support import toy
from tests.support.files import write

pytestmark = pytest.mark.one_database


def test_single_task_entries_show_their_scores_in_each_form(live, tmp_path):
    slug, me = live.host(), live.entrant()
    for task, right, name in (("answer", 70, "=A1"), ("second", 85, "[R&D]")):
        file = tmp_path / "predict_results_None.txt"
        file.write_text(toy.table(toy.answers(right)))
        sending = "submit", slug, file, "--name", name, "--partial", "--public"
        assert "name that with --task" in refused(*sending, **me)
        ok(*sending, "--task", task.upper(), **me)
    assert run(*sending, tmp_path, "--task", "answer", **me).code == 2

    _, newer, older = ok("entries", **me).out.splitlines()
    assert (newer.split()[-2:], older.split()[-2:]) == (["second", "85.0"], ["answer", "70.0"])
    rows = csv.DictReader(ok("entries", "--csv", **me).out.splitlines())
    assert [(row["name"], row["answer"], row["second/accuracy"]) for row in rows] == [
        ("[R&D]", "", "85.0"),
        ("'=A1", "70.0", ""),
    ]
    assert "{}[R\\&D] & -- & 85.0 \\\\\n=A1 & 70.0 & -- \\\\" in ok("entries", "--latex", **me).out
    assert "add --task" in ok("board", slug, **me).out
    assert "add --task" not in ok("board", slug, "--task", "answer", **me).out


def test_an_upload_comes_back_byte_for_byte_and_replaces_nothing(live, tmp_path):
    slug, me = live.host(), live.entrant()
    files = {
        "run/a/answer.tsv": toy.table(toy.LABELS).replace("\n", "\r\n").encode("utf-16"),
        "run/second.tsv": toy.table(toy.LABELS).encode() + b"\n" * 200_000,
    }
    entry = as_json("submit", slug, write(tmp_path, files) / "run", "--name", "A", "--public", **me)
    command = "download", entry["id"], "--output", (back := tmp_path / "back")
    for _ in "12":
        ok(*command, **me)
    assert {name: (back / name).read_bytes() for name in files} == files

    (back / "run/second.tsv").write_text("My own work")
    assert "exists, and is not this entry's" in refused(*command, **me)
    assert "own team" in refused(*command, **live.entrant())


def test_no_name_that_a_teammate_chose_leads_out_of_the_folder(live, tmp_path):
    slug, sender = live.host(), live.site.user("sender").on(live.server)
    names = ["../../up.txt", "/tmp/root.txt", "..\\back.txt", ".bashrc", "same.txt", "SAME.txt"]
    entry = sender.submit(slug, [*toy.files().items(), *((name, name) for name in names)])
    folder, me = tmp_path / "a/b/c", {"url": live.server.url, "token": sender.token}
    ok("download", entry["id"], "--output", folder, **me)
    written = [each for each in tmp_path.rglob("*") if each.is_file()]
    assert (len(written), all(folder in each.parents for each in written)) == (7, True)


def test_the_details_in_a_trained_zip_serve_where_none_are_given(live, tmp_path):
    slug, me = live.host(), live.entrant()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("answer.tsv", toy.table(toy.LABELS))
        made = {"description": "Fine-tuned.", "parameter_count": 123}
        archive.comment = json.dumps({"goldboard_train": made}).encode()
    path = write(tmp_path, {"a.zip": packed.getvalue()}) / "a.zip"

    entry = as_json("submit", slug, path, "--name", "A", "--partial", "--description", "Own", **me)
    assert (entry["description"], entry["parameter_count"]) == ("Own", 123)
    with goldboard.Client(**me) as site:
        assert site.submit(slug, path, name="B", partial=True).description == "Fine-tuned."
