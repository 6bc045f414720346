"""Every kind through the life of a benchmark, and what a site's free replies may depend on."""

import json

import numpy as np
import pytest

import goldboard
from goldboard.core.rows import placed
from goldboard.demo.random_answers import as_labels, made_up_rows, random_answers
from goldboard.spec.file import parse_spec
from goldboard.spec.writing import write_submission
from tests.kinds.test_contract import KEYS
from tests.support import toy
from tests.support.files import json_lines
from tests.support.grading import KINDS_WITH_ROWS

pytestmark = pytest.mark.usefixtures("plugins")

ROWS = 40
MORE = {"text": "unanswerable = true"}
TASKS = "".join(
    f'[[tasks]]\nname = "{kind}"\nkind = "{kind}"\n{KEYS[kind]}\n{MORE.get(kind, "")}\n'
    for kind in KINDS_WITH_ROWS
)


def spec():
    return parse_spec(toy.source(tasks=TASKS))


def answers(seed):
    return {t.name: random_answers(t, ROWS, np.random.default_rng(seed)) for t in spec().tasks}


def zipped(predictions, count=ROWS):
    rows = {task.name: made_up_rows(task, count) for task in spec().tasks}
    cut = {name: each[:count] for name, each in predictions.items()}
    return {"all.zip": write_submission(spec(), rows, cut)}


def label_files(site, truths, usages, step=1):
    """The usages take turns, five rows at a time."""

    def records(task):
        for row, label in enumerate(task.to_python(as_labels(task, truths[task.name])).tolist()):
            usage = usages[row // 5 % len(usages)]
            yield {"id": row, "label": label, "question_id": row // 5, "usage": usage}

    files = {f"{task.name}.jsonl": json_lines(*[*records(task)][::step]) for task in spec().tasks}
    return site.write_folder("gold", files)


def values(scores):
    return {name: task["score"]["value"] for name, task in scores["tasks"].items()}


@pytest.mark.slow
def test_every_kind_lives_through_a_fix_the_reveal_a_backup_and_the_archive(new_site):
    site, truths, guesses = new_site("sqlite"), answers(0), answers(1)
    known = np.arange(0, ROWS, 2)
    half = {name: placed(truths[name].take(known), known, guesses[name]) for name in truths}
    sent = site.write("all.zip", zipped(half)["all.zip"])

    def offline(truths, usages):
        result = goldboard.score(spec(), sent, label_files(site, truths, usages))
        return pytest.approx(values(result.model_dump()), abs=0.0501)

    site.ok("benchmark", "add", site.write("toy.toml", toy.source(phase="", tasks=TASKS)))
    site.ok("labels", "load", "toy", label_files(site, truths, ["public", "private"]))
    owner = site.user("owner")
    sample = site.visitor.request("GET", "/benchmarks/toy/sample.zip").content
    assert list(owner.submit("toy", {"sample.zip": sample})["tasks"]) == list(KINDS_WITH_ROWS)
    entry = owner.submit("toy", zipped(half), public=True, final=True)
    assert values(entry) == offline(truths, ["public", "ignored"])

    site.ok("labels", "load", "toy", label_files(site, guesses, ["public", "private"]), "--yes")
    closed = toy.source(phase=f"closes = {toy.in_days(0)}", tasks=TASKS)
    site.ok("benchmark", "update", "toy", site.write("toy.toml", closed))
    site.ok("phase", "reveal", "toy", "--yes")
    site.ok("backup", site.folder / "site.backup")
    restored = new_site("postgres")
    restored.ok("restore", site.folder / "site.backup")
    restored.ok("benchmark", "rescore", "toy", "--yes")
    (row,) = restored.visitor.board("toy")["rows"]
    assert values(row) == offline(guesses, ["public", "ignored"])
    assert values(row["holdout"]) == offline(guesses, ["ignored", "private"])

    restored.ok("archive", site.folder / "archive")
    pages = "".join(path.read_text() for path in (site.folder / "archive").rglob("*.html"))
    assert all(each.title in pages for task in spec().tasks for each in task.measures)


def test_every_kind_lists_its_wrong_rows(new_site):
    site = new_site("sqlite")
    files = (
        site.write("toy.toml", toy.source(tasks=TASKS)),
        site.write("all.zip", *zipped(answers(1)).values()),
    )
    command = "score", *files, "--labels", label_files(site, answers(0), ["public"]), "--wrong"
    rows = site.ok(*command).splitlines()[1:]
    assert {row.split("\t")[0] for row in rows} == set(KINDS_WITH_ROWS)
    assert len(json.loads(site.ok(*command, "--json"))["wrong"]) == len(rows)


@pytest.mark.one_database
def test_neither_a_check_nor_the_sample_nor_a_page_depends_on_a_gold_value(site):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=TASKS)))
    owner = site.user("owner")
    faulty = {f"{kind}.jsonl": json_lines({"id": 0, "label": [["x"]]}) for kind in KINDS_WITH_ROWS}
    uploads = [zipped(answers(0)), zipped(answers(1)), zipped(answers(0), ROWS - 5), faulty]

    def replies(seed, usages, step, unanswered):
        folder = label_files(site, answers(seed), usages, step)
        path = folder / "text.jsonl"
        rows = list(map(json.loads, path.read_text().splitlines()))
        path.write_text(
            json_lines(*rows[unanswered:], *(r | {"label": []} for r in rows[:unanswered]))
        )
        site.ok("labels", "load", "toy", folder)
        checks = [owner.upload("toy", files, route="check") for files in uploads]
        sample = owner.request("GET", "/benchmarks/toy/sample.zip")
        page = site.visitor.pages.text("/benchmarks/toy/about").partition("Rules</h2>")[0]
        facts = [t | {"labels_revision": 0} for t in site.visitor.get("/benchmarks/toy")["tasks"]]
        return [(each.status_code, each.content) for each in (*checks, sample)], page, facts

    first = replies(0, ["public", "private"], step=1, unanswered=0)
    assert replies(2, ["private", "ignored", "public"], step=-1, unanswered=9) == first
    assert [status for status, _ in first[0]] == [200, 200, 422, 422, 200]


@pytest.mark.one_database
def test_a_plug_in_with_statistics_sees_each_row_once(site):
    import extra_metrics

    task = '[[tasks]]\nname = "it"\nkind = "custom"\nmetrics = ["same"]\ntags = ["language"]'
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=task)))
    rows = [{"id": row, "label": [row], "language": "ab"[row % 2]} for row in range(ROWS)]
    site.ok("labels", "load", "toy", site.write("it.jsonl", json_lines(*rows)))
    extra_metrics.calls.write_text("")
    sent = json.dumps({row: [row * (row < 30)] for row in range(ROWS)})
    score = site.user("owner").submit("toy", {"it.json": sent})["overall"]
    assert score["low"] < score["value"] == 75 < score["high"]
    assert extra_metrics.calls.read_text() == f"{ROWS}\n"


@pytest.mark.one_database
def test_a_fix_cannot_change_a_sentences_length_under_entries(site):
    task = '[[tasks]]\nname = "it"\nkind = "sequence"\nclasses = ["X"]\nmetrics = ["entity_f1"]'
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=task)))
    site.ok("labels", "load", "toy", site.write("it.conll", tags := "a B-X\nb O\n\nc O\n"))
    site.user("owner").submit("toy", {"it.conll": tags})
    longer = site.write("it.conll", tags + "d O\n")
    assert "sentence 2 has 2 tokens, and the entries tagged 1" in site.refused(
        "labels", "load", "toy", longer, "--yes"
    )
