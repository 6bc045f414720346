import tomllib

import pytest

import goldboard
from goldboard.reading.drafting import draft_benchmark
from tests.support.files import json_lines, write
from tests.support.real_data import DATA, needs_real_data
from tests.support.site import run_command


def column(header, values):
    return header + "\n" + "".join(f"{row + 7},{value}\n" for row, value in enumerate(values * 10))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "solution.csv",
            column("PassengerId,Survived", [1, 0, 0]),
            {"kind": "classification", "positive": "1", "id_column": "PassengerId"},
        ),
        (
            "mood.csv",
            "text;mood\n"
            + "".join(f"A text, {n};{['glad', 'Sad', 'sad'][n % 3]}\n" for n in range(30)),
            {"classes": ["glad", "sad"], "label_column": "mood", "ids": "position"},
        ),
        (
            "prices.csv",
            column("Id,SalePrice", list(range(134_900, 735_000, 30_011))),
            {"kind": "regression", "range": [0, 1_000_000], "ranked_by": ["rmse"]},
        ),
        ("stance.csv", column("id,label", [-1, 0, 1]), {"classes": ["-1", "0", "1"]}),
        (
            "frames.csv",
            column("id,labels", ["law;money", "money", "", "law;health", "health"]),
            {"kind": "multi_label", "classes": ["health", "law", "money"]},
        ),
        (
            "pos.jsonl",
            json_lines(
                *[{"tokens": ["a", "b"], "upos": ["X", "Y"]}, {"tokens": ["c"], "upos": ["X"]}]
            ),
            {"kind": "sequence", "classes": ["X", "Y"], "metrics": ["token_accuracy"]},
        ),
        ("qrels.tsv", "query-id\tcorpus-id\tscore\nq1\td1\t1\n", {"kind": "ranking"}),
        (
            "qa.jsonl",
            json_lines({"id": "a", "answers": ["北方大学"]}, {"id": "b", "answers": []}),
            {"kind": "text", "normalise": "multilingual", "unanswerable": True},
        ),
        (
            "en-zh.ref",
            "".join(f"这是第{n}个相当长的句子，它没有空格。\n" for n in range(20)),
            {"kind": "generation", "tokenizer": "zh", "ids": "position"},
        ),
    ],
)
def test_a_draft_fits_its_labels(tmp_path, name, content, expected):
    draft = draft_benchmark([write(tmp_path, {name: content}) / name], "mine")
    (task,) = tomllib.loads(draft.source)["tasks"]
    assert {key: task.get(key) for key in expected} == expected
    assert [each.message for each in draft.notes if each.code != "labels_follow_ids"] == []


def test_tasks_of_two_directions_are_ranked_apart_and_a_file_is_never_overwritten(tmp_path):
    files = {
        "A/test.csv": column("id,label", ["", ""]),
        "A/dev.csv": column("id,label", ["no", "yes"]),
        "prices_test_gold.csv": column("id,price", [120.5, 990.25]),
        "README.md": "Words.",
    }
    command = (
        "benchmark",
        "new",
        tmp_path / "Two.toml",
        "--from-labels",
        write(tmp_path / "x", files),
    )
    assert run_command({}, *command).code == 0
    spec = goldboard.load_benchmark(tmp_path / "Two.toml")
    assert (spec.slug, spec.overall, sorted(spec.tasks_by_name)) == ("two", False, ["A", "prices"])
    assert "exists already" in run_command({}, *command).err


def test_without_labels_there_is_no_draft(tmp_path):
    with pytest.raises(goldboard.Refusal, match="Every label is empty or -1"):
        draft_benchmark([write(tmp_path, {"a.csv": column("id,label", [-1])})], "mine")


@needs_real_data
@pytest.mark.parametrize(
    "name", ["aci-bench", "gsm8k", "librispeech", "litcovid", "trec-adhoc", "wmt22-de-en", "wnut17"]
)
def test_a_draft_from_real_labels_is_like_the_file_that_was_written_for_them(name):
    folder = DATA / "benchmarks" / name
    (drafted,) = tomllib.loads(draft_benchmark([folder / "gold"], name).source)["tasks"]
    (written,) = tomllib.loads((folder / "benchmark.toml").read_text())["tasks"]
    for key in ("kind", "classes", "id_column", "label_column", "ids", "normalise"):
        assert drafted.get(key) == written.get(key), key
    assert drafted["metrics"][0] == written["metrics"][0]
