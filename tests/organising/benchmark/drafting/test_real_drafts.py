"""Every real benchmark, drafted from its labels alone: the draft is right, or it asks."""

import re
import tomllib

import pytest

import goldboard
from goldboard.client.offline import OwnLabels
from goldboard.labels.loading import read_labels
from goldboard.organising.benchmark.drafting.draft import draft_benchmark
from goldboard.organising.benchmark.drafting.questions import NeedsAnswers
from goldboard.spec.file import parse_spec
from tests.support.files import json_lines, write
from tests.support.real_data import DATA, needs_real_data, table

pytestmark = needs_real_data

ANSWERS = {
    "pan20": {"it.label_column": "same"},
    "dialogsum": {"dialogsum.label_column": "summary1"},
    "bbh": {
        f"{task}.kind": "text"
        for task in ("movie_recommendation", "object_counting", "ruin_names", "word_sorting")
    },
    "semeval2010-t8": {"answer_keys.kind": "classification"},
    "glue-dev": {
        "CoLA.label_column": "2",
        "STS-B.label_column": "score",
        **{f"{task}.kind": "classification" for task in ("matched", "mismatched")},
        **{f"{task}.id_column": "index" for task in ("matched", "mismatched")},
    },
}
KNOWN = sorted(
    str(each.parent.relative_to(DATA))
    for folder in ("benchmarks", "more-benchmarks")
    for each in DATA.glob(f"{folder}/*/gold")
)


def drafted(folder, name):
    """Answer what is asked, which must be just what ANSWERS lists."""
    answers = ANSWERS.get(name, {})
    if answers:
        with pytest.raises(NeedsAnswers):
            draft_benchmark([folder], "it")
    draft = draft_benchmark([folder], "it", answers)
    assert {each.name for each in draft.questions} == answers.keys()
    return draft


def read(spec, folder):
    labels = read_labels(spec, [folder]).labels
    return {
        name: (each.rows.ids.tolist(), spec.task(name).to_python(each.answers).tolist())
        for name, each in labels.items()
    }


def assert_alike(task, written):
    # Labels cannot show that probabilities are wanted.
    assert task.kind == written.kind.replace("probability", "classification")
    for key in ("normalise", "tokenizer", "unanswerable"):
        assert getattr(task, key, None) == getattr(written, key, None), key


@pytest.mark.parametrize("path", KNOWN)
def test_a_draft_reads_and_scores_like_the_file_that_came_with_it(path):
    folder = DATA / path
    spec = parse_spec(drafted(folder / "gold", folder.name).source)
    written = goldboard.load_benchmark(folder / "benchmark.toml")
    found, expected = read(spec, folder / "gold"), read(written, folder / "gold")
    for own in written.tasks:
        task = spec.tasks[0] if len(written.tasks) == 1 else spec.task(own.name)
        assert_alike(task, own)
        assert set(getattr(task, "classes", ())) == set(getattr(own, "classes", ()))
        assert found[task.name][1] == expected[own.name][1]
        assert folder.name == "dialogsum" or found[task.name][0] == expected[own.name][0]
    # These need what no label shows: probabilities, a marker, stems, or each task's own metric.
    if folder.name in ("pan20", "nfl", "gsm8k", "dialogsum", "tweeteval"):
        return
    rows = [r for r in table(f"{folder.parent.name}/expected.tsv") if r["benchmark"] == folder.name]
    gold = OwnLabels(spec, folder / "gold")
    (result,) = gold.score(gold.read(folder / "systems" / rows[0]["system"], None)).tasks.values()
    official = {r["metric"]: float(r["value"]) for r in rows if r["system"] == rows[0]["system"]}
    for metric in spec.tasks[0].ranking_metrics:
        assert result.metrics[metric].value == pytest.approx(official[metric], abs=1e-4)


@pytest.mark.parametrize("name", ["glue-dev", "glue-test", "superglue-dev", "superglue-test"])
def test_a_draft_of_glue_or_superglue_reads_the_labels_that_the_preset_does(name):
    # The two rows of MNLI-mm have one class, so the draft says to add the others.
    source = drafted(DATA / name, name).source
    spec = parse_spec(re.sub(r'(classes = \["\w+")\]', r'\1, "other"]', source))
    preset = goldboard.load_benchmark(name.partition("-")[0])
    found, expected = read(spec, DATA / name), read(preset, DATA / name)
    assert len(found) == len(expected)
    for task in spec.tasks:
        own = {"matched": "MNLI-m", "mismatched": "MNLI-mm"}.get(task.name, task.name)
        assert_alike(task, preset.task(own))
        # The preset numbers QQP's rows, as GLUE's test file does, and spells true as True.
        (ids, labels), (own_ids, own_labels) = found[task.name], expected[own]
        if name == "glue-dev" and own == "QQP":
            labels, own_labels, ids = sorted(labels), sorted(own_labels), own_ids
        assert (ids, repr(labels).lower()) == (own_ids, repr(own_labels).lower())


def new_benchmark(name):
    return drafted(DATA / "new-benchmarks" / name / "gold", name)


def test_a_draft_of_big_bench_hard_keeps_its_symbols_and_lists_no_answer(tmp_path):
    spec = parse_spec(new_benchmark("bbh").source)
    classes = {each for task in spec.tasks for each in getattr(task, "classes", ())}
    standard = r"(?i)\([A-R]\)|yes|no|true|false|valid|invalid"
    assert [each for each in classes if not re.fullmatch(standard, each)] == []
    marks = json_lines(*({"id": at, "prediction": "!"} for at in range(250)))
    sent = write(tmp_path, {"dyck_languages.jsonl": marks})
    assert (
        goldboard.score(spec, sent, DATA / "new-benchmarks/bbh/gold")
        .tasks["dyck_languages"]
        .metrics["em"]
        .value
        == 0
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("coco100", {"kind": "custom"}),
        ("e2e", {"kind": "generation", "id_column": "mr", "label_column": "ref"}),
        ("mmmu-pro", {"classes": list("ABCDEFGHIJ"), "label_column": "answer"}),
        ("semeval2010-t8", {"kind": "classification", "id_column": 1, "label_column": 2}),
        ("sigmorphon22", {"kind": "text", "normalise": "none", "label_column": 2}),
        ("toxic-spans", {"kind": "spans", "label_column": "spans", "classes": None}),
    ],
)
def test_a_draft_of_a_benchmark_that_needs_more_keys_has_the_right_columns(name, expected):
    (task,) = tomllib.loads(new_benchmark(name).source)["tasks"]
    assert {key: task.get(key) for key in expected} == expected
