import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from goldboard.organising import changes
from goldboard.submissions import submit
from tests.support import toy
from tests.support.real_data import DATA, needs_real_data
from tests.support.server import environment

pytestmark = pytest.mark.one_database
both_databases = pytest.mark.one_database("sqlite", "postgres")


def gold(site, labels):
    return site.write("gold/answer.tsv", toy.table(labels, "label"))


def scores(person):
    """Of the team's entries, oldest first, as (score, revision)."""
    tasks = [entry["tasks"]["answer"] for entry in reversed(person.get("/submissions"))]
    return [(task["score"]["value"], task["labels_revision"]) for task in tasks]


@pytest.fixture
def owner(site):
    toy.host(site)
    owner = site.user("owner")
    owner.submit("toy", toy.files(100), public=True)
    owner.submit("toy", toy.files(80), public=True)
    return owner


@needs_real_data
@pytest.mark.parametrize(
    ("slug", "rows", "line"),
    [
        (
            "glue",
            {"MRPC": 408, "STS-B": 1500, "CoLA": 1043, "QNLI": 5463, "AX": None},
            r"MRPC +dev +408 .*0: 129, 1: 279",
        ),
        ("superglue", {"MultiRC": 4848, "BoolQ": 3270, "AX-g": 356}, r"CB +dev +56 .*neutral: 5"),
    ],
)
def test_the_official_downloads_load_with_every_row(site, slug, rows, line):
    site.ok("benchmark", "add", slug)
    assert re.search(line, site.ok("labels", "load", slug, DATA / f"{slug}-dev"))
    described = site.visitor.get(f"/benchmarks/{slug}")
    assert {task["name"]: task["rows"] for task in described["tasks"]}.items() >= rows.items()
    assert described["split"] == "dev"


def test_one_bad_file_loads_nothing(site):
    site.ok("benchmark", "add", "glue")
    files = {"CoLA.tsv": toy.table([0, 1], "label"), "RTE.tsv": toy.table(["entails"], "label")}
    assert re.search(
        r'RTE.tsv:2: "entails"',
        site.refused("labels", "load", "glue", site.write_folder("gold", files)),
    )
    assert not any(task["open"] for task in site.visitor.get("/benchmarks/glue")["tasks"])


def test_integers_need_a_label_order_in_labels_and_in_predictions(site):
    site.ok("benchmark", "add", "glue")
    path = site.write("MNLI-m.tsv", toy.table([0, 1, 2, 0], "label"))
    assert "huggingface" in site.refused("labels", "load", "glue", path)
    site.ok("labels", "load", "glue", path, "--label-order", "huggingface")
    entry = site.user("owner").submit(
        "glue", {"mnli.tsv": toy.table([1, 2, 0, 0])}, label_order="jiant"
    )
    assert entry["tasks"]["MNLI-m"]["score"]["value"] == 75
    assert ",jiant," in site.ok("export", "glue")


def test_a_fix_shows_its_effect_first_and_then_rescores_in_place(site, owner):
    before = owner.get("/submissions")
    fix = gold(site, toy.answers(85))

    preview = site.cli("labels", "load", "toy", fix)

    assert (preview.code, "--yes" in preview.err) == (1, True)
    assert "answer: 15 labels would change" in preview.out
    assert "2 would change overall score and 2 would change rank" in preview.out
    assert owner.get("/submissions") == before

    assert "Rescoring" in site.cli("labels", "load", "toy", fix, "--yes", "--note", "Typos").err

    assert scores(owner) == [(85, 2), (95, 2)]
    kept = [(each["id"], each["submitted_at"]) for each in before]
    assert [(each["id"], each["submitted_at"]) for each in owner.get("/submissions")] == kept
    assert site.visitor.board("toy")["rows"][0]["overall"]["value"] == 95
    assert "Typos" in site.visitor.pages.text("/benchmarks/toy/about")


def test_the_same_labels_again_make_no_revision(site, owner):
    assert "Nothing changed" in site.ok("labels", "load", "toy", gold(site, toy.LABELS))
    assert scores(owner) == [(100, 1), (80, 1)]


def test_a_fix_may_drop_ids_and_later_files_may_answer_them_or_not(site, owner):
    printed = site.ok("labels", "load", "toy", gold(site, toy.LABELS[:90]), "--yes")
    owner.submit("toy", toy.files(45))
    owner.submit("toy", {"answer.tsv": toy.table(toy.answers(9)[:90])})

    assert "10 rows would be dropped" in printed
    assert scores(owner) == [(100, 2), (88.9, 2), (50, 2), (10, 2)]
    assert "bring back 10 dropped ids" in site.refused(
        "labels", "load", "toy", gold(site, toy.LABELS), "--yes"
    )


def test_a_drop_can_be_undone_before_the_next_entry_but_no_id_can_be_added(site, owner):
    site.ok("labels", "load", "toy", gold(site, toy.LABELS[:50]), "--yes")
    assert "50 rows would come back" in site.ok(
        "labels", "load", "toy", gold(site, toy.LABELS), "--yes"
    )
    assert scores(owner) == [(100, 3), (80, 3)]
    longer = gold(site, [*toy.LABELS, "no", "no"])
    assert "add 2 ids (100, 101)" in site.refused("labels", "load", "toy", longer, "--yes")


def test_a_fix_without_the_usage_column_keeps_the_rows_held_out(site):
    def with_usage(public_rows):
        usage = ["public"] * public_rows + ["private"] * (100 - public_rows)
        cells = map("\t".join, zip(toy.LABELS, usage, strict=True))
        return site.write("gold/answer.tsv", toy.table(cells, "label\tusage"))

    toy.host(site)
    site.ok("labels", "load", "toy", with_usage(50))
    owner = site.user("owner")
    owner.submit("toy", toy.files(50))

    site.ok("labels", "load", "toy", gold(site, ["no", *toy.LABELS[1:]]), "--yes")

    assert scores(owner) == [(98, 3)]
    assert (
        "10 rows would move between live and held out"
        in site.cli("labels", "load", "toy", with_usage(60)).out
    )


def test_before_any_entry_labels_may_be_replaced_by_other_rows(site):
    toy.host(site)
    site.ok("labels", "load", "toy", gold(site, toy.LABELS * 2))
    assert site.visitor.get("/benchmarks/toy")["tasks"][0]["rows"] == 200


@both_databases
def test_an_upload_that_arrives_during_a_fix_is_rescored_with_the_rest(site, owner):
    apply = changes.apply_change

    def apply_after_an_upload(load):
        owner.submit("toy", toy.files(60))
        apply(load)

    with mock.patch.object(changes, "apply_change", apply_after_an_upload):
        site.ok("labels", "load", "toy", gold(site, toy.answers(85)), "--yes")
    assert scores(owner) == [(85, 2), (95, 2), (75, 2)]


def test_an_upload_graded_on_the_old_labels_is_graded_again(site, owner):
    grade = submit.read_upload

    def grade_during_a_fix(*arguments, **options):
        site.ok("labels", "load", "toy", gold(site, toy.answers(85)), "--yes")
        return grade(*arguments, **options)

    with mock.patch.object(submit, "read_upload", grade_during_a_fix):
        assert owner.submit("toy", toy.files(60))["overall"]["value"] == 75


@both_databases
def test_a_fix_killed_halfway_through_its_writes_changes_nothing(site, owner):
    before = owner.get("/submissions")
    script = (
        "import os, signal; from goldboard.vault import pending; "
        "from goldboard.cli.main import run; "
        "pending.insert_scores = lambda *_: os.kill(os.getpid(), signal.SIGKILL); run()"
    )
    arguments = ["labels", "load", "toy", str(gold(site, toy.answers(85))), "--yes"]

    killed = subprocess.run(
        [sys.executable, "-c", script, *arguments], env=environment(site.env), capture_output=True
    )

    assert killed.returncode == -signal.SIGKILL
    assert owner.get("/submissions") == before
    site.ok(*arguments)
    assert scores(owner) == [(85, 2), (95, 2)]


@pytest.mark.slow
@both_databases
def test_the_board_never_mixes_revisions_while_fixes_and_uploads_race(site, owner):
    by_revision = {1: (100, 80), 2: (85, 95), 3: (70, 90), 4: (55, 75)}

    def fix_three_times():
        for right in (85, 70, 55):
            process = site.start("labels", "load", "toy", gold(site, toy.answers(right)), "--yes")
            assert process.communicate() and process.returncode == 0

    with ThreadPoolExecutor(1) as pool:
        fixing = pool.submit(fix_three_times)
        while not fixing.done():
            owner.submit("toy", toy.files(80), public=True)
            tasks = [row["tasks"]["answer"] for row in owner.board("toy", entries="all")["rows"]]
            [revision] = {task["labels_revision"] for task in tasks}
            assert {task["score"]["value"] for task in tasks} <= set(by_revision[revision])
            time.sleep(0.05)
        fixing.result()
    assert set(scores(owner)) == {(55, 4), (75, 4)}
