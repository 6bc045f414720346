from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldboard.labels.loading import read_labels
from tests.reading.cast import GLUE, SUPERGLUE, codes, read, refusal
from tests.reading.forms import random_upload
from tests.support.real_data import DATA, needs_real_data, submission_files, table

SCORES = {
    (row["submission"], row["task"], row["metric"]): float(row["value"])
    for row in table("expected.tsv")
}


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.randoms(use_true_random=True))
def test_the_same_predictions_read_alike_in_any_accepted_form(random):
    task, rows, meant, files = random_upload(random)
    assert read(files, rows=rows).predictions[task].tolist() == meant


@cache
def real_labels(slug):
    return read_labels(GLUE if slug == "glue" else SUPERGLUE, [DATA / f"{slug}-test"]).labels


def against(slug):
    rows = {name: labels.rows for name, labels in real_labels(slug).items()}
    return {"spec": GLUE if slug == "glue" else SUPERGLUE, "rows": rows}


@needs_real_data
@pytest.mark.parametrize("name", sorted({name for name, _, _ in SCORES}))
def test_a_real_submission_reads_in_full_and_has_its_known_accuracies(name):
    slug = name.partition("/")[0]
    labels = real_labels(slug)
    predictions = read(dict(submission_files(name)), **against(slug)).predictions
    assert list(predictions) == list(labels)
    known = {task: v for (of, task, m), v in SCORES.items() if (of, m) == (name, "accuracy")}
    found = {task: 100 * np.equal(predictions[task], labels[task].answers).mean() for task in known}
    assert len(known) > 5
    assert found == pytest.approx(known, abs=1e-5)


@needs_real_data
def test_the_files_of_run_glue_are_accepted():
    reading = read(dict(submission_files("odd/run-glue")), **against("glue"))
    assert list(reading.predictions) == ["CoLA", "SST-2", "MNLI-m", "MNLI-mm", "QNLI"]


@needs_real_data
def test_numpys_files_need_an_order_for_the_named_classes_alone():
    files = dict(submission_files("odd/numpy-savetxt"))
    assert {
        (p.code, p.file.split("_")[-1]) for p in refusal(files, **against("glue")).problems
    } == {("ambiguous_label", f"{task}.csv") for task in ("mnli", "mnli-mm", "qnli", "rte")}
    predictions = read(files, label_order="jiant", **against("glue")).predictions
    assert len(predictions) == 9
    assert predictions["MNLI-m"][:2].tolist() == [2, 0]
    assert predictions["STS-B"][0].as_py() == 4.087503541020574005


@needs_real_data
def test_raw_model_output_is_refused_only_where_it_is_broken():
    files = dict(submission_files("odd/raw-model-output"))
    found = refusal(files, **against("superglue")).problems
    assert {(each.code, each.file.split("_")[-1]) for each in found} == {
        ("bad_json", "multirc.txt"),
        ("bad_json", "record.txt"),
        ("unknown_label", "wsc.txt"),
    }
    sound = {name: files[name] for name in files.keys() - {each.file for each in found}}
    reading = read(sound, **against("superglue"))
    assert list(reading.predictions) == ["BoolQ", "CB", "COPA", "RTE", "WiC", "AX-b", "AX-g"]


@needs_real_data
def test_the_withdrawn_qnli_is_refused_by_name():
    found = refusal(dict(submission_files("odd/old-qnli")), **against("glue")).problems
    assert codes(found) == ["unknown_ids"]
    assert "5,740 rows is the size of the withdrawn test split" in found[0].message
