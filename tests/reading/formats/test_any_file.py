"""The same predictions as other tools write them."""

import gzip
import io
import json
import tarfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from goldboard.core.settings import MIB, Limits
from tests.reading.cast import NLI, NLI_VALUES, codes, load, only, problems, read, refusal, values
from tests.support.files import json_lines, zipped

IDS = [2, 0, 3, 1]
NAMES = ["contradiction", "neutral", "neutral", "entailment"]
FRAME = pd.DataFrame({"id": IDS, "prediction": NAMES})
BY_ID = dict(zip(IDS, NAMES, strict=True))
ROWS = FRAME.to_dict("records")


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def tarred(files, mode="w:gz"):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return file.getvalue()


def parquet(columns, **options):
    pyarrow.parquet.write_table(pa.table(columns), file := io.BytesIO(), **options)
    return file.getvalue()


SHAPES = {
    **{
        f"pandas' {orient}": FRAME.to_json(orient=orient)
        for orient in ("columns", "records", "index", "split")
    },
    **{
        f"pandas' {orient}, by id": FRAME.set_index("id").to_json(orient=orient)
        for orient in ("columns", "index", "split", "table")
    },
    "pandas' series": FRAME.set_index("id").prediction.to_json(),
    "pandas' series, split": FRAME.set_index("id").prediction.to_json(orient="split"),
    "answers by id beside settings": json.dumps({"model": "m", "results": BY_ID}),
    "answers beside a run's id": json.dumps({"id": "r", "preds": [BY_ID[n] for n in range(4)]}),
    "id to answer": json.dumps(BY_ID),
    "id to answer, indented": json.dumps(BY_ID, indent=4),
    "id to a one-item list": json.dumps({id_: [name] for id_, name in BY_ID.items()}),
    "id to a pipeline's object": json.dumps(
        {i: {"label": v, "score": 0.9} for i, v in BY_ID.items()}
    ),
    "rows under one key": json.dumps({"results": ROWS}),
    "rows beside settings": json.dumps({"model": "m", "seeds": [1, 2], "results": ROWS}, indent=0),
    "answers by id under one key": json.dumps({"model": "m", "predictions": BY_ID}),
    "answers in order under one key": json.dumps({"preds": [BY_ID[id_] for id_ in range(4)]}),
    "lists": json.dumps({"example": IDS, "y_pred": NAMES}),
    "a pipeline's lists": json.dumps([[{"label": BY_ID[id_], "score": 0.9}] for id_ in range(4)]),
    "lines of one-item lists": json_lines(*([BY_ID[id_]] for id_ in range(4))),
}
PACKED = {
    "NLI.parquet": FRAME.to_parquet(),
    "nli/out.parquet": FRAME.set_index("id").astype("category").to_parquet(),
    "NLI.xlsx": workbook([["My run"], [], ["id", "prediction"], *map(list, BY_ID.items())]),
    "NLI.tsv.gz": gzip.compress(NLI.encode()),
    "run.tar.gz": tarred({"./run/NLI.tsv": NLI.encode(), "run/._NLI.tsv": b"\0"}),
    "run.tgz": tarred({"NLI.csv.gz": gzip.compress(NLI.encode())}),
    "run.tar": tarred({"NLI.parquet": FRAME.to_parquet()}, "w"),
    "run.zip": zipped({"NLI.jsonl.gz": gzip.compress(json_lines(*ROWS).encode())}),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["NLI.json", "nli/out.txt"])
def test_every_shape_of_json_gives_the_same_values(shape, name):
    assert values(name, SHAPES[shape]) == NLI_VALUES


@pytest.mark.parametrize("name", PACKED)
def test_every_packed_form_gives_the_same_predictions_and_labels(tmp_path, name):
    assert values(name, PACKED[name]) == NLI_VALUES
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(PACKED[name])
    labels = load(tmp_path / name, {}).labels["NLI"]
    assert labels.answers.to_pylist() == NLI_VALUES


@pytest.mark.parametrize("copy", ["NLI.xlsx", "NLI.parquet", "NLI.tsv.gz"])
def test_a_packed_copy_beside_a_text_file_must_agree_with_it(copy):
    assert values("a.zip", zipped({copy: PACKED[copy], "NLI.tsv": NLI})) == NLI_VALUES
    other = NLI.replace("contradiction", "neutral")
    (problem,) = problems("a.zip", zipped({copy: PACKED[copy], "NLI.tsv": other}))
    assert problem.code == "ambiguous_file"


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("NLI.json", '{"0": "neutral", "1": "neutral", "1": "entailment"}', "duplicate_id"),
        ("NLI.json", json.dumps({"id": IDS, "prediction": NAMES[1:]}), "bad_json"),
        ("NLI.json", "// exported today\n" + json.dumps(BY_ID), "bad_json"),
        ("NLI.xlsx", workbook([["neutral"]] * 4, [["entailment"]] * 4), "ambiguous_file"),
        ("NLI.parquet", FRAME.to_parquet()[:-20], "unreadable_file"),
    ],
    ids=lambda each: str(each)[:14],
)
def test_a_faulty_one_is_refused(name, content, code):
    assert codes(problems(name, content)) == [code]


@pytest.mark.parametrize(
    ("name", "make", "says"),
    [
        ("NLI.tsv.gz", lambda: gzip.compress(b"1" * 2 * MIB), "MAX_INFLATED_BYTES"),
        ("a.tar.gz", lambda: tarred({"NLI.tsv": b"1" * 2 * MIB}), "MAX_INFLATED_BYTES"),
        ("a.tar.gz", lambda: tarred({f"{n}.txt": b"" for n in range(21)}), "MAX_MEMBERS"),
        ("NLI.parquet", lambda: parquet({"pred": np.zeros(10**6, np.int8)}), "far more rows"),
        ("NLI.parquet", lambda: parquet({"pred": ["x" * 9000] * 999}), "MAX_INFLATED_BYTES"),
        ("NLI.parquet", lambda: parquet({"pred": [["x" * 9000] * 999]}), "MAX_INFLATED_BYTES"),
        ("NLI.parquet", lambda: parquet({"pred": [[0] * 10**5]}), "MAX_INFLATED_BYTES"),
        ("NLI.xlsx", lambda: workbook([["neutral"]] * 3000), "Save it as CSV"),
    ],
)
def test_the_limits_hold_for_what_a_library_unpacks(name, make, says):
    limits = Limits(max_inflated_bytes=MIB, max_members=20)
    assert len(content := make()) < MIB // 20
    assert says in refusal({name: content}, limits=limits).problems[0].message


def test_a_wide_table_is_read_by_its_named_columns():
    scores = ",".join(["0.5"] * 500)
    header = ",".join(f"p{at}" for at in range(500))
    rows = "".join(f"{scores},{id_},{name},{scores}\n" for id_, name in BY_ID.items())
    assert values("NLI.csv", f"{header},id,pred,{header}\n{rows}") == NLI_VALUES


@pytest.mark.parametrize(
    "lines",
    [
        ['"Hello," she said', '"quoted"', "it's 5\" long", '"open'],
        ["[1] first", ";", ",", "a, b; c"],
        ['["a", "b"] is a list', "[x]", "{y}", "z"],
        ['{"a": 1}', "b", "c", "d"],
        ["[", "]", "[1, 2]", "\x1b[0m é"],
    ],
)
@pytest.mark.parametrize("ids", ["column", "position"])
def test_plain_lines_are_read_as_they_are(lines, ids):
    expected = [line.replace("\x1b", "") for line in lines]
    assert values("QA.txt", "\n".join(lines), spec=only("QA", ids=ids)) == expected


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("['text {}']", "printed list"),
        ('"text {}"', "in quotes"),
        ("<seg>text {}</seg>", "markup"),
        ("source\ttext {}", "column"),
        ("source => text {}", "column"),
        ("text [{}]", "id in brackets"),
        ("H-{} text", "could be an id"),
    ],
)
def test_lines_that_are_all_wrapped_alike_are_refused(line, says):
    content = "\n".join(map(line.format, range(4)))
    assert says in problems("QA.txt", content, spec=only("QA", ids="position"))[0].message


def test_printed_objects_are_not_taken_for_plain_lines():
    content = "".join(f"{ {'text': 'a', 'id': id_} }\n" for id_ in range(4))
    assert set(codes(problems("QA.txt", content))) == {"bad_json"}


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("gbk", ("好", "坏")),
        ("cp949", ("좋다", "나쁘다")),
        ("cp1251", ("да", "нет")),
        ("cp1252", ("niño", "Éire")),
    ],
)
def test_a_code_page_is_read_where_the_classes_confirm_it(encoding, classes):
    spec = only("Mood", classes=classes)
    content = "\n".join(classes[at] for at in (1, 0, 0, 1)).encode(encoding)
    reading = read({"a.txt": content}, spec=spec)
    assert reading.predictions["Mood"].to_pylist() == [1, 0, 0, 1]
    other = only("Mood", classes=("é", "ü"))
    assert "Save it as UTF-8" in problems("a.txt", content, spec=other)[-1].message


def test_free_text_must_be_unicode():
    (problem,) = problems("QA.txt", "a\nb\nc\nniño".encode("cp1252"))
    assert "Save it as UTF-8" in problem.message


def test_an_index_that_pandas_stores_as_a_range_gives_the_ids(tmp_path):
    in_order = FRAME.sort_values("id", ignore_index=True)[["prediction"]]
    assert values("NLI.parquet", in_order[::-1].to_parquet()) == values(
        "NLI.csv", FRAME.to_csv(index=False)
    )
    gold = pd.DataFrame({"label": NAMES}, pd.RangeIndex(11, 15, name="id")).to_parquet()
    labels = load(tmp_path, {"NLI.parquet": gold}, only("NLI")).labels["NLI"]
    assert labels.rows.ids.tolist() == [11, 12, 13, 14]
