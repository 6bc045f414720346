import pandas as pd
import pytest

from goldboard.core.errors import InvalidFiles, Refusal
from goldboard.labels.loading import read_labels
from tests.reading.cast import GLUE, SPEC, SUPERGLUE, codes, load, load_problems, only
from tests.support.files import json_lines, write, zipped
from tests.support.real_data import DATA, needs_real_data, table

UNLABELLED = "index\tsentence\n0\tHello there\n"
HIDDEN = "idx,label\n0,-1\n1,-1\n"


def labelled(*labels):
    return "index\tlabel\n" + "".join(f"{id_}\t{label}\n" for id_, label in enumerate(labels))


@pytest.mark.parametrize(
    ("test_file", "split", "expected"),
    [
        (labelled(1), None, ([1], "test")),
        (UNLABELLED, None, ([0, 1], "dev")),
        (HIDDEN, None, ([0, 1], "dev")),
        (labelled(1), "val", ([0, 1], "dev")),
        (labelled(1), "train", ([1, 1, 0], "train")),
    ],
)
def test_test_is_taken_if_it_has_labels_and_else_dev(tmp_path, test_file, split, expected):
    files = {
        "Spam/test.tsv": test_file,
        "Spam/val.tsv": labelled(0, 1),
        "Spam/train.tsv": labelled(1, 1, 0),
        "Spam/original_test.txt": labelled(0, 0, 0, 0),
    }
    labels = load(tmp_path, files, split=split).labels["Spam"]
    assert (labels.answers.tolist(), labels.rows.split) == expected


@pytest.mark.parametrize("path", ["all.zip", "Spam", "Spam/dev.tsv"])
def test_a_path_is_a_zip_a_folder_or_a_file(tmp_path, path):
    files = {"Spam/dev.tsv": labelled(1, 0)}
    write(tmp_path, files | {"all.zip": zipped(files)})
    reading = read_labels(SPEC, [tmp_path / path])
    assert reading.labels["Spam"].answers.tolist() == [1, 0]
    assert reading.files["Spam"].name.endswith("Spam/dev.tsv")


def test_a_file_of_any_name_loads_for_a_named_task(tmp_path):
    path = write(tmp_path, {"gold.txt": labelled(1, 0)}) / "gold.txt"
    assert list(read_labels(SPEC, [path], task="spam").labels) == ["Spam"]
    with pytest.raises(InvalidFiles, match="--task"):
        read_labels(SPEC, [path])
    with pytest.raises(Refusal, match="no task"):
        read_labels(SPEC, [path], task="Ham")


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(Refusal, match="Cannot read"):
        read_labels(SPEC, [tmp_path / "gone.tsv"])


def test_a_diagnostic_file_is_taken_whichever_split_is_asked_for(tmp_path):
    files = {
        "diagnostic/diagnostic.tsv": "index\tsentence1\tsentence2\n0\tA b\tC d\n",
        "diagnostic/diagnostic-full.tsv": "Logic\tPremise\tLabel\nNegation\tA b\tneutral\n",
    }
    assert load(tmp_path, files, GLUE, split="dev").labels["AX"].answers.tolist() == [1]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"Spam.tsv": UNLABELLED, "Flag.tsv": labelled(1)}, "no_labels"),
        ({"Spam/test.csv": HIDDEN}, "no_labels"),
        ({"QA.tsv": UNLABELLED}, "no_labels"),
        ({"Spam/train.tsv": labelled(1)}, "no_task_files"),
        ({"Spam.tsv": labelled(1, -2), "Flag.tsv": labelled(1)}, "unknown_label"),
        ({"Spam/test.tsv": labelled(1, 7), "Spam/dev.tsv": labelled(1)}, "unknown_label"),
        ({"a/Spam.tsv": labelled(1), "b/Spam.tsv": labelled(0)}, "ambiguous_file"),
        ({"NLI.tsv": labelled(0, 1)}, "ambiguous_label"),
        ({"Sim.tsv": labelled(1, 5.1)}, "out_of_range"),
        ({"QA.tsv": labelled("a", "")}, "unknown_label"),
        ({"Spam/dev-00000-of-00002.csv": labelled(1)}, "missing_ids"),
        ({"Spam.parquet": "PAR1"}, "unreadable_file"),
    ],
)
def test_one_bad_file_loads_nothing(tmp_path, files, code):
    assert codes(load_problems(tmp_path, files)) == [code]


@pytest.mark.parametrize(("size", "split"), [(277, "dev"), (3000, "test"), (5, "test")])
def test_a_size_tells_the_split_and_an_ambiguous_one_follows_the_rest(tmp_path, size, split):
    files = {"RTE.tsv": "entailment\n" * size, "QNLI.tsv": "entailment\n" * 5463}
    assert [each.rows.split for each in load(tmp_path, files, GLUE).labels.values()] == [split] * 2


def test_files_of_several_splits_are_warned_of(tmp_path):
    files = {"Spam/dev.tsv": labelled(1), "Flag/test.tsv": labelled(1)}
    assert codes(load(tmp_path, files).warnings) == ["mixed_splits"]


def export(folder, name, extension, records):
    path = folder / f"{name}.{extension}"
    path.parent.mkdir(exist_ok=True)
    frame = pd.DataFrame(records)
    if extension == "jsonl":
        path.write_text(json_lines(*records))
    elif extension == "csv":
        frame.to_csv(path, index=False)
    else:
        frame.to_parquet(path)


@pytest.mark.parametrize("extension", ["jsonl", "csv", "parquet"])
def test_hugging_face_exports_load(tmp_path, extension):
    answers = [
        {"question": "Why?", "idx": {"paragraph": 3, "question": n // 2, "answer": n}, "label": v}
        for n, v in enumerate([1, 0, 0])
    ]
    query = {"query": "Who?", "answers": ["Al", "O'Neil, B"], "idx": {"passage": 0, "query": 5}}
    for name, records in {
        "multirc/validation-00000-of-00001": answers,
        "record/validation-00000-of-00001": [query],
        "cb/validation-00000-of-00002": [{"premise": "A,\nb", "idx": 0, "label": 1}],
        "cb/validation-00001-of-00002": [{"premise": "C", "idx": 1, "label": 2}],
        "cb/test-00000-of-00001": [{"premise": "D", "idx": 0, "label": -1}],
    }.items():
        export(tmp_path, name, extension, records)
    labels = read_labels(SUPERGLUE, [tmp_path], label_order="huggingface").labels
    assert {name: each.answers.tolist() for name, each in labels.items()} == {
        "CB": [1, 2],
        "MultiRC": [1, 0, 0],
        "ReCoRD": [["Al", "O'Neil, B"]],
    }
    assert labels["MultiRC"].rows.questions.tolist() == [0, 0, 1]
    assert labels["MultiRC"].rows.passages.tolist() == [3, 3, 3]
    assert labels["ReCoRD"].rows.ids.tolist() == [5]
    assert {each.rows.split for each in labels.values()} == {"dev"}


@needs_real_data
@pytest.mark.parametrize(
    ("spec", "split", "counts"),
    [
        (GLUE, "dev", [1043, 872, 408, 1500, 9, 2, 2, 5463, 277, 71]),
        (GLUE, "test", [1063, 1821, 1725, 1379, 390965, 9796, 9847, 5463, 3000, 146, 1104]),
        (SUPERGLUE, "dev", [3270, 56, 100, 4848, 2, 277, 638, 104, 1104, 356]),
        (SUPERGLUE, "test", [3245, 250, 500, 9693, 10000, 3000, 1400, 146, 1104, 356]),
    ],
)
def test_the_real_downloads_load_with_every_row(spec, split, counts):
    labels = read_labels(spec, [DATA / f"{spec.slug}-{split}"]).labels
    assert [each.rows.ids.tolist() for each in labels.values()] == [[*range(n)] for n in counts]
    assert {labels[task.name].rows.split for task in spec.counted_tasks} == {split}


@needs_real_data
@pytest.mark.parametrize(
    ("spec", "path"), [(GLUE, "glue-test/AX.tsv"), (SUPERGLUE, "superglue-test/AX-b.jsonl")]
)
def test_the_real_diagnostic_slices_have_their_known_sizes_and_order(spec, path):
    (labels,) = read_labels(spec, [DATA / path]).labels.values()
    assert [(name, len(rows)) for name, rows in labels.slices.items()] == [
        (row["slice"], int(row["rows"])) for row in table("expected-slices.tsv")
    ]


@pytest.mark.parametrize(
    ("gold", "models"), [("y_true", "y_pred"), ("target", "prediction"), ("true_label", "label")]
)
def test_a_models_column_is_not_taken_for_the_labels_beside_the_gold(tmp_path, gold, models):
    files = {"NLI.csv": f"id,{gold},{models}\n0,neutral,neutral\n1,entailment,neutral\n"}
    (problem,) = load_problems(tmp_path, files)
    assert f'Both "{models}" and "{gold}" could be the labels' in problem.message
    stated = load(tmp_path, files, only("NLI", label_column=gold))
    assert stated.labels["NLI"].answers.to_pylist() == [1, 0]
