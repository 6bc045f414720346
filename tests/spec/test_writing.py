import io
import json
import unicodedata
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldboard.core.rows import Rows
from goldboard.spec.writing import sample_zip, write_submission
from tests.reading.cast import FOUR, GLUE, SPEC, SUPERGLUE, only, read, values

TEXT = st.one_of(
    st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]), max_size=6),
    st.text('",; a1[{\\', max_size=5),
    st.sampled_from(["id", "label", "prediction", "index", "1.0", "01", "-1", "true", "nan"]),
).map(lambda text: unicodedata.normalize("NFC", text).strip())
NAMES = st.lists(
    TEXT.filter(bool),
    min_size=2,
    max_size=5,
    unique_by=lambda text: unicodedata.normalize("NFC", text.casefold()),
)


def written(spec, rows, task, answers):
    packed = write_submission(spec, {task: rows}, {task: pa.array(answers)})
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        (info,) = archive.infolist()
        assert info.date_time == (1980, 1, 1, 0, 0, 0)
        return info.filename, archive.read(info).decode()


@pytest.mark.parametrize(
    ("spec", "task", "name", "text"),
    [
        (GLUE, "RTE", "RTE.tsv", "index\tprediction\n0\tnot_entailment\n"),
        (SUPERGLUE, "WSC", "WSC.jsonl", '{"idx": 0, "label": "True"}\n'),
        (SUPERGLUE, "COPA", "COPA.jsonl", '{"idx": 0, "label": 1}\n'),
        (only("NLI", ids="position"), "NLI", "NLI.tsv", "prediction\nneutral\n"),
    ],
)
def test_files_are_written_as_the_official_servers_take_them(spec, task, name, text):
    assert written(spec, Rows(np.arange(1)), task, [1]) == (name, text)


def test_answers_are_nested_where_their_passages_are_known():
    rows = Rows(np.arange(2), questions=np.array([4, 4]), passages=np.array([7, 7]))
    answers = [{"idx": 0, "label": 1}, {"idx": 1, "label": 0}]
    assert json.loads(written(SUPERGLUE, rows, "MultiRC", [1, 0])[1]) == {
        "idx": 7,
        "passage": {"questions": [{"idx": 4, "answers": answers}]},
    }


@settings(derandomize=True, max_examples=250, deadline=None)
@given(st.data(), NAMES, NAMES, st.sampled_from(["tsv", "jsonl"]), st.booleans())
def test_any_classes_ids_and_text_come_back_as_written(data, classes, ids, format, has_ids):
    task, answer, dtype = data.draw(
        st.sampled_from(
            [
                ("Mood", st.integers(0, len(classes) - 1), np.int16),
                ("QA", TEXT, object),
                ("Sim", st.floats(-5, 10), np.float64),
            ]
        )
    )
    changes = {"classes": tuple(classes)} if task == "Mood" else {}
    spec = only(task, format=format, ids="column" if has_ids else "position", **changes)
    rows = Rows(np.array(ids, object) if has_ids else np.arange(len(ids)))
    meant = [data.draw(answer) for _ in ids]
    packed = write_submission(spec, {task: rows}, {task: pa.array(np.array(meant, dtype))})
    assert values("upload.zip", packed, spec=spec, rows=rows) == meant


@pytest.mark.parametrize("spec", [SPEC, GLUE, SUPERGLUE], ids=lambda spec: spec.slug)
def test_the_sample_passes_the_reader(spec):
    rows = dict.fromkeys(spec.tasks_by_name, FOUR)
    reading = read({"sample.zip": sample_zip(spec, rows)}, spec=spec)
    assert reading.predictions.keys() == rows.keys()
    assert {each.code for each in reading.warnings} <= {"constant_predictions"}
