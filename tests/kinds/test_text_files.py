"""Generated texts, short answers and any JSON value."""

import csv
import io
import json

import pandas as pd
import pytest

import goldboard
from goldboard.spec.file import parse_spec
from tests.kinds.files import OneTask, load_refusal
from tests.support import toy
from tests.support.files import json_lines

BY_ORDER, BY_ID = 'metrics = ["bleu"]\nids = "position"\n', 'metrics = ["bleu"]\n'
TEXTS = ['"Go," she said.', "", "[1]; b'x', 2\u2028cafe\u0301 ", '"Quoted."', "12 km, then left"]
IDS = ["utt-3", "utt-10", "utt-11", "utt-20", "utt-21"]
PAIRS = list(zip(IDS, TEXTS, strict=True))


def lines(texts, end="\n"):
    return "".join(text + end for text in texts)


def table(rows, **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue()


@pytest.fixture
def by_order(tmp_path):
    return OneTask(tmp_path, "generation", BY_ORDER, {"ref.en": lines(TEXTS)})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hyp.en", lines(TEXTS)),
        ("hyp.tsv", "\ufeff" + lines(TEXTS, "\r\n") + "\r\n\r\n"),
        ("hyp.txt", lines(TEXTS).rstrip("\n")),
        ("numbered.tsv", lines(f"{at}\t{text}" for at, text in enumerate(TEXTS))),
        ("pandas.csv", table([("", "translation"), *enumerate(TEXTS)])),
        ("column.csv", table([["prediction"], *([text] for text in TEXTS)])),
        ("bare.csv", table([text] for text in TEXTS)),
        ("unnamed.csv", table([["text"], *([text] for text in TEXTS)])),
        ("printed.csv", table([["prediction"], *([[{"summary_text": t}]] for t in TEXTS)])),
        ("beside-gold.csv", table([("summary", "generated_summary"), *(("x", t) for t in TEXTS)])),
        ("list.json", json.dumps(TEXTS)),
        ("pipeline.jsonl", json_lines(*({"generated_text": text} for text in TEXTS))),
    ],
)
def test_texts_in_order_are_read_byte_for_byte(by_order, name, content):
    assert by_order.gold == [(text,) for text in TEXTS]
    assert by_order.read(name, content) == TEXTS


@pytest.mark.parametrize(
    "first",
    [
        "Summary",
        "Madrid, Spain",
        "\treturn x",
        "Label, text",
        "0",
        "[]",
        '{"a": 1}',
        "a\tb",
        "```",
        "one\rtwo",
        "# x",
        "-",
    ],
)
def test_an_odd_first_line_is_a_text_like_any_other(by_order, first):
    assert by_order.read("hyp.txt", lines([first, *TEXTS[1:]])) == [first, *TEXTS[1:]]


def test_texts_that_all_start_with_a_number_stay_whole(by_order):
    texts = [f"{at * at + 1} km" for at in range(5)]
    assert by_order.read("hyp.txt", lines(texts)) == texts
    assert by_order.read("hyp.txt", "a\nb\nc\nd\n\n") == ["a", "b", "c", "d", ""]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bare.tsv", lines(f"{id_}\t{text}" for id_, text in PAIRS)),
        ("headed.txt", "Run 2\nid\tlabel\n" + lines(f"{id_}\t{text}" for id_, text in PAIRS)),
        ("quoted.tsv", table([("id", "label"), *PAIRS], delimiter="\t")),
        ("bare.csv", table(PAIRS)),
        ("sheet.csv", table([("ID", "Label"), *PAIRS], delimiter=";")),
        ("kaldi", lines(f"{id_} {text}" for id_, text in PAIRS)),
        ("by-id.json", json.dumps(dict(PAIRS))),
    ],
)
def test_texts_with_ids_keep_their_quotes(tmp_path, name, content):
    example = OneTask(tmp_path, "generation", BY_ID, {name: content})
    assert example.labels.rows.ids.tolist() == IDS
    assert [own for (own,) in example.gold] == example.read(name, content) == TEXTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(["a", *TEXTS]), "has 6 lines, and it has 5. Write one line for each example"),
        (lines(["prediction", *"abcd"]), "Line 1 was taken for a header"),
        (lines([*"abcd", "a " * 20_001]), "hyp:5: This text has 20,001 tokens, and the limit is"),
        (lines([*"abcd", "a" * 150_001]), "150,001 characters, and the limit is 150,000"),
    ],
)
def test_a_fault_in_texts_is_named(by_order, content, message):
    assert message in by_order.refusal("hyp", content)


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_cell_may_span_lines(tmp_path, delimiter):
    texts = ["def f():\n\treturn 1\n" * 30, "a, b\nc"]
    content = table([("encounter_id", "note"), *enumerate(texts)], delimiter=delimiter)
    example = OneTask(tmp_path, "generation", BY_ID + 'label_column = "note"', {"it.csv": content})
    assert [own for (own,) in example.gold] == example.read("a.txt", content) == texts


def test_sclites_lines_go_by_the_ids_behind_them(tmp_path):
    example = OneTask(tmp_path, "generation", BY_ID, {"it.trn": "a b (s-1)\nc (d) (s-2)\n"})
    assert example.gold == [("a b",), ("c (d)",)]
    assert example.read("hyp.trn", " (s-2)\nb (s-1)\n") == ["b", ""]


def test_references_may_start_with_numbers_or_stand_in_several_columns(tmp_path):
    texts = ["1990 was a year", "2001 too", "3 men came"]
    example = OneTask(tmp_path / "a", "generation", BY_ID, {"it.txt": lines(texts)})
    assert example.gold == [(text,) for text in texts]
    example = OneTask(
        tmp_path / "b", "generation", BY_ID, {"it.csv": "id,ref1,ref2\n0,a,b\n1,c,\n"}
    )
    assert example.gold == [("a", "b"), ("c",)]
    files = {"test.de": "Katze\n", "test.en": "cat\n"}
    assert "one is the source" in load_refusal(tmp_path / "c", "generation", BY_ORDER, files)


def test_several_files_are_several_references_but_the_source_is_none(tmp_path):
    files = {"it.txt": "a\nb\n", "it.refB.en": "c\n\n", "it.src.de": "x\ny\n", "README": "z\nz\n"}
    example = OneTask(tmp_path, "generation", BY_ORDER, files | {"it.copy.txt": "a\nb\n"})
    assert list(map(sorted, example.gold)) == [["a", "c"], ["", "b"]]
    assert not [each for each in example.warnings if "refB" in each]
    rates = BY_ORDER.replace("bleu", "wer")
    assert "wer takes one reference" in load_refusal(tmp_path, "generation", rates, {})
    longer = {"it.ref.C.en": "a\nb\nc\n"}
    assert "must have the same rows" in load_refusal(tmp_path, "generation", BY_ORDER, longer)


@pytest.mark.parametrize("reference", ["it.txt", "ref.A.en"])
def test_a_further_file_is_no_reference_unless_it_is_named_as_one(tmp_path, reference):
    files = {reference: "a b\nc d\n", "it_moses.txt": "a b\nc e\n"}
    refusal = load_refusal(tmp_path, "generation", BY_ORDER, files)
    assert "it_moses.txt: This is one of 2 files" in refusal
    assert reference not in refusal


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"id": 0, "prediction": "NA"}\n{"id": 1, "prediction": NaN}\n'),
        ("a.csv", '"id","prediction"\n0,"NA"\n1,NA\n'),
    ],
)
def test_a_missing_value_is_no_answer(tmp_path, name, content):
    keys, files = 'metrics = ["em"]\nunanswerable = true', {"it.csv": "id,label\n0,Oslo\n1,\n"}
    assert OneTask(tmp_path, "text", keys, files).read(name, content) == ["NA", ""]


@pytest.mark.parametrize(
    ("answer", "score"),
    [
        *((right, 100) for right in ("72 clips", "$72, in all", "７２", "7.2e1", "**72**")),
        *((wrong, 0) for wrong in ("72.5", "72/3", "72,000", "not 72")),
    ],
)
def test_the_number_after_the_marker_counts(tmp_path, answer, score):
    keys = 'kind = "text"\nmetrics = ["em"]\nnormalise = "number"\nanswer_after = "####"'
    spec = parse_spec(toy.source(tasks=f'[[tasks]]\nname = "it"\n{keys}'))
    assert (
        goldboard.score(spec, {"it": [f"3 #### {answer}"]}, {"it": ["72"]}).overall.value == score
    )


def test_squad_2s_own_layout_has_rows_without_an_answer(tmp_path):
    questions = [
        {"id": "q1", "answers": [{"text": "Rome"}], "is_impossible": False},
        {"id": "q2", "answers": [], "plausible_answers": [{"text": "Oslo"}], "is_impossible": True},
    ]
    files = {"dev.json": json.dumps({"data": [{"paragraphs": [{"qas": questions}]}]})}
    keys = 'metrics = ["em"]\n'
    assert "or set unanswerable = true" in load_refusal(tmp_path, "text", keys, files)
    assert OneTask(tmp_path, "text", keys + "unanswerable = true", files).gold == [("Rome",), ()]


def test_a_custom_answer_keeps_its_type(tmp_path, plugins):
    values = [1, "1", None, True, {"head": [0, 2]}, [], "two\nlines"]
    files = {"it.jsonl": json_lines(*({"id": at, "label": own} for at, own in enumerate(values)))}
    example = OneTask(tmp_path, "custom", 'metrics = ["same"]', files)
    cells = table([("id", "prediction"), *enumerate(map(json.dumps, values))])
    assert repr(example.gold) == repr(example.read("a.csv", cells)) == repr(values)
    objects = {at: {"head": at} for at in range(7)}
    assert example.read("a.json", json.dumps(objects)) == list(objects.values())
    faulty = files["it.jsonl"].replace("null", '"nonsense"')
    assert example.refusal("a.jsonl", faulty) == "a.jsonl:3: Give a span."


PROSE = ["Yes, we sail", "Mind the gap", "No, not today"] * 4


@pytest.fixture
def prose(tmp_path):
    return OneTask(tmp_path, "generation", BY_ORDER, {"it.txt": lines(PROSE)})


@pytest.mark.parametrize(
    "line",
    [
        *("{1} -0.52", "0.931 {1}", "PRED {0}: {1}", "English translation: {1}", "{1} <eos>"),
        *("[CLS] {1} [SEP]", "__de__ {1}", '"{1}",', "('{1}', -0.5)", "{1}\t-3", "{0}: {1}"),
    ],
)
def test_wrapped_lines_are_refused_though_an_output_is_empty(prose, line):
    content = lines(line.format(*each).strip() for each in enumerate([*PROSE[:-1], ""]))
    assert "Line after line" in prose.refusal("a.txt", content)


@pytest.mark.parametrize("index", [True, False])
def test_a_printed_data_frame_is_refused(prose, index):
    content = pd.DataFrame({"prediction": PROSE}).to_string(index=index)
    assert "a printed table" in prose.refusal("a.txt", content)


def test_words_that_are_left_in_pieces_are_refused(prose):
    content = lines(PROSE).replace("today", "to@@ day")
    assert "a tokenizer's pieces" in prose.refusal("a.txt", content)


def test_lines_that_a_csv_writer_quoted_are_refused(prose):
    content = table([each] for each in PROSE)
    assert "quoted as in CSV" in prose.refusal("a.txt", content)
    assert prose.read("a.csv", content) == PROSE


@pytest.mark.parametrize("wrap", [lambda x: (x,), lambda x: {"generated_text": x}])
def test_a_printed_tuple_or_pipelines_object_gives_its_text(prose, wrap):
    content = table([["prediction"], *([wrap(each)] for each in PROSE)])
    assert prose.read("a.csv", content) == PROSE


def test_subtitles_with_many_lines_in_a_cue_are_refused(prose):
    content = lines(["00:00:01.000 --> 00:00:09.000", *PROSE[1:]])
    assert "These are subtitles" in prose.refusal("a.txt", content)


def test_subtitles_are_no_references(tmp_path):
    files = {"it.srt": "1\n00:00:01,000 --> 00:00:02,000\nMind the gap\n"}
    assert "subtitles" in load_refusal(tmp_path, "generation", BY_ORDER, files)


def test_columns_of_references_need_no_ids_beside_them(tmp_path):
    example = OneTask(tmp_path, "generation", BY_ORDER, {"it.csv": "ref1,ref2\na b,c d\n"})
    assert example.gold == [("a b", "c d")]
