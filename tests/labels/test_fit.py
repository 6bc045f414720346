"""A default that would spoil the labels refuses the load, offline and on a site."""

import re

import pytest
from sqlalchemy import update

import goldboard
from goldboard.db.tables import BenchmarkRecord
from goldboard.organising.version_tokens import new_version_token
from tests.kinds.files import OneTask, load_refusal
from tests.support import toy
from tests.support.files import json_lines
from tests.support.real_data import DATA, needs_real_data, table

BLEU, ROUGE, WER, EM = (f'metrics = ["{name}"]\n' for name in ("bleu", "rouge1", "wer", "em"))
NUMBER = EM + 'normalise = "number"\n'
BINARY = 'metrics = ["accuracy"]\nclasses = ["0", "1"]\n'


def rows(labels):
    return {"it.jsonl": json_lines(*({"id": at, "label": own} for at, own in enumerate(labels)))}


SPOILED = [
    ("generation", BLEU, "北方大学很大", 'tokenizer = "zh"'),
    ("generation", BLEU, "東京へ行きます", 'tokenizer = "char"'),
    ("generation", BLEU, "วันนี้อากาศดีมาก ไปเที่ยวกันเถอะ", 'tokenizer = "char"'),
    ("generation", ROUGE, "три слова тут", 'tokenizer = "intl"'),
    ("generation", ROUGE, "Die Brücke ist schön", 'tokenizer = "intl"'),
    *(
        ("text", EM, label, 'normalise = "none"')
        for label in ("A", ") ] >", "C++", "C#", "1/2", "3:45", "x-1", "f(x)", "O-")
    ),
    ("text", EM, "-5", 'normalise = "number"'),
    ("text", EM, "1.5", 'normalise = "number"'),
    *(("text", EM, label, 'normalise = "multilingual"') for label in ("北京", "गंगा", "لاہور")),
    ("text", NUMBER, "2+2=4\n#### 4", "answer_after = '####'"),
    ("text", EM, "Both are odd. The answer is no", "answer_after = 'The answer is'"),
    ("text", NUMBER, "She had 3 and got 4, which makes 7", "answer_after = '####'"),
]


@pytest.mark.parametrize(("kind", "keys", "label", "fix"), SPOILED)
def test_the_refusal_names_a_key_that_lets_the_labels_load(tmp_path, kind, keys, label, fix):
    assert fix in load_refusal(tmp_path, kind, keys, rows([label]))
    if label.endswith("makes 7"):
        fix = 'answer_after = "makes"'
    assert OneTask(tmp_path, kind, keys + fix, {}).warnings == []


@pytest.mark.parametrize(
    ("kind", "keys", "label"),
    [
        ("generation", BLEU, "три слова тут"),
        ("generation", BLEU + 'tokenizer = "13a"', "北方大学很大"),
        ("generation", ROUGE + 'tokenizer = "zh"', "สวัสดีครับ"),
        ("generation", BLEU, "北方 大学 很 大"),
        ("generation", WER, "東京 へ 行き ます"),
        ("generation", WER, "วันนี้ อากาศ ดี มาก"),
        ("generation", 'metrics = ["chrf"]', "北方大学很大"),
        ("text", EM + 'normalise = "squad"', "C++"),
        *(("text", EM, label) for label in ("A house", "U.S.", "1,000", "Jean-Luc", "Москва")),
    ],
)
def test_a_stated_key_stands_and_so_does_a_default_that_fits(tmp_path, kind, keys, label):
    assert OneTask(tmp_path, kind, keys, rows([label])).warnings == []


def test_wer_is_refused_on_text_without_spaces(tmp_path):
    assert "Put cer" in load_refusal(tmp_path, "generation", WER, rows(["東京へ行きます"]))


@pytest.mark.parametrize(
    ("kind", "keys", "label"), [("generation", BLEU, "北方大学很大"), ("text", EM, "C++")]
)
def test_all_rows_are_judged_and_a_few_refuse_nothing(tmp_path, kind, keys, label):
    plain = ["plain words"] * 900
    assert len(OneTask(tmp_path, kind, keys, rows(plain + [label] * 9)).gold) == 909
    assert "100 of 1,000 rows" in load_refusal(tmp_path, kind, keys, rows(plain + [label] * 100))


def test_minus_one_is_not_dropped_while_a_class_has_no_row(tmp_path):
    for labels in ([1, -1, 1, -1], [1] * 200 + [-1]):
        refusal = load_refusal(tmp_path, "classification", BINARY, rows(labels))
        assert 'set spellings = { "0" = ["-1"] }' in refusal
    keys = BINARY + 'spellings = { "0" = ["-1"] }'
    assert OneTask(tmp_path, "classification", keys, rows([1, -1])).gold == ["1", "0"]
    for labels in ([1, -1, 0], [1, "-", 1]):
        example = OneTask(tmp_path, "classification", BINARY, rows(labels))
        assert example.labels.scored.tolist() == [True, False, True]


def test_entity_metrics_need_an_entity(tmp_path):
    keys = 'metrics = ["entity_f1"]\nclasses = ["PER"]'
    assert "always be 0" in load_refusal(
        tmp_path, "sequence", keys, {"it.txt": "a O\nb O\n\nc O\n"}
    )


def text_task(keys):
    return toy.source(tasks=f'[[tasks]]\nname = "it"\nkind = "text"\n{EM}{keys}')


def test_an_edit_is_refused_like_a_load_but_labels_of_an_earlier_release_stay(site):
    site.ok("benchmark", "add", site.write("toy.toml", text_task('normalise = "none"')))
    site.ok("labels", "load", "toy", site.write_folder("gold", rows(["C++", "1/2"])))
    refusal = site.refused("benchmark", "update", "toy", site.write("toy.toml", text_task("")))
    assert 'Set normalise = "none"' in refusal

    with site.database() as database, database.write() as session:
        session.execute(
            update(BenchmarkRecord).values(source=text_task(""), version_token=new_version_token())
        )
    site.ok("benchmark", "update", "toy", site.write("toy.toml", text_task('title = "Sums"')))
    answers = json_lines({"id": 0, "prediction": "C"}, {"id": 1, "prediction": "2"})
    entry = site.user("ada").submit("toy", {"it.jsonl": answers})
    assert entry["tasks"]["it"]["metrics"]["em"]["value"] == 50


@needs_real_data
@pytest.mark.one_database("sqlite")
def test_real_cases_are_refused_with_their_cause(site):
    cases = {row["case"]: row for row in table("wrong-scores/expected.tsv")}
    names = "bleu-unspaced rouge-script wer-unspaced answer-symbols answer-script worked-labels"
    for name in [*names.split(), "minus-one-class", "stray-reference"]:
        case, folder = cases[f"{name}-a"], DATA / "wrong-scores" / f"{name}-a"
        spec, labels = folder / "benchmark.toml", folder / case["labels"]
        with pytest.raises(goldboard.Refusal) as raised:
            goldboard.score(spec, folder / case["predictions"], labels)
        (problem,) = raised.value.problems
        assert re.search(case["or_message_matches"], problem.message), name
        site.ok("benchmark", "add", spec, "--slug", name)
        assert problem.message in site.refused("labels", "load", name, labels)
