"""GLUE and SuperGLUE as Hugging Face lays them out, with its columns and its metadata."""

import json
from random import Random

import pyarrow as pa
import pyarrow.parquet
import pytest

import goldboard
from tests.reading.cast import GLUE, SUPERGLUE, codes, load, load_problems
from tests.support.files import json_lines, write

NLI = ["entailment", "neutral", "contradiction"]
ENTAILS = ["entailment", "not_entailment"]
SPARSE = sorted(Random(0).sample(range(4076), 408))
MRPC = [Random(row).randrange(2) for row in range(408)]


def save(folder, name, labels, names=None, ids=None, **more):
    table = pa.table({"label": labels, "idx": ids or list(range(len(labels))), **more})
    features = {"label": {"names": names, "_type": "ClassLabel"}} if names else {}
    table = table.replace_schema_metadata(
        {"huggingface": json.dumps({"info": {"features": features}})}
    )
    path = folder / f"{name}-00000-of-00001.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(table, path)


@pytest.fixture
def glue(tmp_path):
    for task in ("cola", "sst2", "qqp", "wnli", "qnli", "rte"):
        names = ENTAILS if task in ("qnli", "rte") else None
        for split, labels in (("train", [1, 1]), ("validation", [1, 0, 0]), ("test", [-1, -1])):
            save(tmp_path, f"{task}/{split}", labels, names)
    save(tmp_path, "stsb/validation", [0.5, 4.0])
    save(tmp_path, "stsb/test", [-1.0, -1.0])
    save(tmp_path, "mrpc/validation", MRPC, ids=SPARSE)
    save(tmp_path, "mrpc/test", [0, 1])
    for genre, labels in (("matched", [2, 0]), ("mismatched", [1, 2])):
        for split, own in (("validation", labels), ("test", [-1, -1])):
            save(tmp_path, f"mnli/{split}_{genre}", own, NLI)
            save(tmp_path, f"mnli_{genre}/{split}", own, NLI)
    save(tmp_path, "ax/test", [-1, -1], NLI)
    return write(tmp_path, {"README.md": "# GLUE"})


@pytest.mark.parametrize("options", [{}, {"split": "dev"}, {"label_order": "huggingface"}])
def test_glues_parent_folder_loads_one_split_as_it_comes(glue, options):
    reading = load(glue, {}, GLUE, **options)
    assert list(reading.labels) == [task.name for task in GLUE.counted_tasks]
    assert {each.rows.split for each in reading.labels.values()} == {"dev"}
    found = {name: each.answers.to_pylist() for name, each in reading.labels.items()}
    assert (found["MNLI-m"], found["MNLI-mm"], found["MRPC"]) == ([2, 0], [1, 2], MRPC)
    assert "mixed_splits" not in codes(reading.warnings)


def test_two_folders_for_one_task_with_other_labels_are_refused(glue):
    save(glue, "mnli_matched/validation", [2, 1], NLI)
    assert codes(load_problems(glue, {}, spec=GLUE)) == ["ambiguous_file"]


@pytest.mark.parametrize("split", [None, "dev", "validation"])
def test_superglues_diagnostics_load_with_any_split(tmp_path, split):
    for task in ("wsc", "wsc.fixed", "boolq"):
        save(tmp_path, f"{task}/validation", [1, 0], ["False", "True"])
        save(tmp_path, f"{task}/test", [-1, -1], ["False", "True"])
    for task in ("axb", "axg"):
        save(tmp_path, f"{task}/test", [1, 1, 0, 0], ENTAILS)
    labels = load(tmp_path, {}, SUPERGLUE, split=split).labels
    assert {name: each.answers.to_pylist() for name, each in labels.items()} == {
        "BoolQ": [1, 0],
        "WSC": [1, 0],
        "AX-b": [1, 1, 0, 0],
        "AX-g": [1, 1, 0, 0],
    }


@pytest.fixture(params=["official", "Hugging Face"])
def mrpc_labels(request, tmp_path):
    if request.param == "official":
        rows = "".join(f"{label}\t{9 + n}\t{n}\tA b\tC d\n" for n, label in enumerate(MRPC))
        header = "Quality\t#1 ID\t#2 ID\t#1 String\t#2 String\n"
        return write(tmp_path, {"MRPC/dev.tsv": header + rows})
    save(tmp_path, "mrpc/validation", MRPC, ids=SPARSE)
    return tmp_path


def mrpc_accuracy(labels, ids, **options):
    answers = Random(1).sample(list(zip(ids, MRPC, strict=True)), len(MRPC))
    result = goldboard.score("glue", {"MRPC": dict(answers)}, labels, **options)
    return result.tasks["MRPC"].metrics["accuracy"].value


@pytest.mark.parametrize("ids", [SPARSE, range(408)], ids=["sparse", "row numbers"])
def test_mrpc_dev_takes_predictions_made_from_either_source(mrpc_labels, ids):
    assert mrpc_accuracy(mrpc_labels, ids) == 100


def test_mrpc_dev_takes_predictions_in_order(mrpc_labels):
    path = write(mrpc_labels, {".out/mrpc.txt": "\n".join(map(str, MRPC))}) / ".out/mrpc.txt"
    assert goldboard.score("glue", path, mrpc_labels).tasks["MRPC"].score.value == 100


def test_one_wrong_id_does_not_pass_for_sparse_ones(mrpc_labels):
    with pytest.raises(goldboard.Refusal, match="does not have 1 id"):
        mrpc_accuracy(mrpc_labels, [9999, *range(1, 408)])


def test_only_the_dev_split_has_sparse_ids(tmp_path):
    save(tmp_path, "mrpc/test", MRPC)
    with pytest.raises(goldboard.Refusal, match="does not have"):
        mrpc_accuracy(tmp_path, SPARSE)


def test_a_fix_from_the_other_source_keeps_the_stored_ids(new_site, tmp_path):
    site = new_site("sqlite")
    site.ok("benchmark", "add", "glue")
    save(tmp_path, "mrpc/validation", MRPC, ids=SPARSE)
    site.ok("labels", "load", "glue", tmp_path)
    owner, answers = site.user("owner"), "\n".join(map(str, MRPC))
    entry = owner.submit("glue", {"MRPC.txt": answers})
    fixed = "Quality\n" + "\n".join(map(str, [1 - MRPC[0], *MRPC[1:]]))
    printed = site.ok("labels", "load", "glue", site.write("MRPC/dev.tsv", fixed), "--yes")
    assert "MRPC: 1 label would change." in printed
    accuracy = owner.get(f"/submissions/{entry['id']}")["tasks"]["MRPC"]["metrics"]["accuracy"]
    assert accuracy["value"] == round(100 * 407 / 408, 1)


@pytest.mark.parametrize("dump", [lambda rows: json_lines(*rows), json.dumps])
def test_evaluates_form_for_record_is_read(tmp_path, dump):
    rows = [
        {"idx": {"passage": 0, "query": query}, "prediction_text": text}
        for query, text in [(7, "Rome"), (5, "Paris")]
    ]
    path = write(tmp_path, {"record.json": dump(rows)}) / "record.json"
    result = goldboard.score("superglue", path, {"ReCoRD": {5: ["Paris"], 7: ["Oslo"]}})
    assert result.tasks["ReCoRD"].metrics["em"].value == 50
