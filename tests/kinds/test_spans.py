"""Spans in every form, against their definitions on sets of characters."""

import json
from random import Random

import numpy as np
import pytest

from goldboard.analysis.wrong_answers import is_wrong
from tests.kinds.files import OneTask, load_refusal
from tests.kinds.test_reference_tools import SEEDS, assert_scores
from tests.support.files import json_lines

PLAIN = 'metrics = ["character_f1"]'
TYPED = 'classes = ["PER", "LOC"]\nmetrics = ["span_f1"]'


def lines(*labels):
    return json_lines(*({"id": at, "label": each} for at, each in enumerate(labels)))


@pytest.fixture
def plain(tmp_path):
    return OneTask(tmp_path, "spans", PLAIN, {"it.jsonl": lines([[2, 5], [7, 9]], [])})


def by_definition(gold, sent):
    def characters(row):
        return {(at, *name) for start, end, *name in row for at in range(start, end)}

    rows = [(characters(a), characters(b)) for a, b in zip(gold, sent, strict=True)]
    a, b = ({(at, *x) for at, row in enumerate(each) for x in row} for each in (gold, sent))
    return {
        "character_f1": np.mean(
            [2 * len(x & y) / (len(x) + len(y)) if x | y else 1 for x, y in rows]
        ),
        "character_iou": np.mean([len(x & y) / len(x | y) if x | y else 1 for x, y in rows]),
        "span_f1": 2 * len(a & b) / (len(a) + len(b)),
        "span_precision": len(a & b) / max(len(b), 1),
        "span_recall": len(a & b) / len(a),
    }


@pytest.mark.parametrize(("classes", "scored"), [("", ""), ("abc", ""), ("abc", "ca")])
def test_spans_that_overlap_and_repeat_score_as_sets_do(classes, scored):
    for random in map(Random, SEEDS):

        def row(random=random):
            starts = random.choices(range(6), k=random.randrange(5))
            name = random.sample
            return [
                [at, at + random.randint(1, 4), *name(classes, len(classes[:1]))] for at in starts
            ]

        gold = [[[0, 1, *classes[:1]]], *(row() for _ in range(20))]
        sent = [row() if random.random() < 0.9 else each for each in gold]
        kept = ([[x for x in r if not scored or x[2] in scored] for r in e] for e in (gold, sent))
        keys = {"classes": [*classes], "scored_classes": [*scored]}
        assert_scores("spans", keys, gold, sent, by_definition(*kept))


def test_a_huge_span_costs_no_more_and_no_span_at_all_is_an_answer():
    gold = [[[0, 10**15]], []]
    for sent, iou in (([[[0, 10**14]], []], 0.55), ([[], []], 0.5)):
        expected = {"character_iou": iou, "span_precision": 0}
        assert_scores("spans", {}, gold, sent, expected, every_metric=False)


@pytest.mark.parametrize(
    "cell",
    [
        "[[7, 9], [2, 5], [2, 5]]",
        "[(2, 5), (7.0, 9.0)]",
        "[8, 7, 2, 3, 4, 4]",
        "[2 3 4 7 8]",
        "[[2,\u00a05], [7, 9]]",
        "{2, 3, 4, 7, 8}",
        "[[2, 5, 'toxic'], [7, 9, 'toxic']]",
        "[{'start': 2, 'end': 5, 'word': 'abc', 'score': 0.7}, {'begin': 7, 'end': 9}]",
    ],
)
def test_every_form_reads_alike(plain, cell):
    assert plain.read("it.tsv", f"0\t{cell}\n1\t[]\n") == plain.gold == [((2, 5), (7, 9)), ()]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ([2, 5], "or starts and ends"),
        ([2, 5, 7, 9], "or starts and ends"),
        ([2, 5, 0], "or starts and ends"),
        ([0, 0, 1, 1, 1], "a 0 or 1 for each character"),
        ([[5, 5]], "holds no character"),
        ([[-1, 5]], "is no offset"),
        ([[0, 2.5]], "is no offset"),
        ([[0, 10**30]], "is no offset"),
        ([True, False], "is no offset"),
        ([[2, 3, 4, 5]], "is no span"),
        ([[2, 5], 7], "is no span"),
        ([{"start": 2, "length": 3}], "is no span"),
        ([{"start": 2, "end": 5, "prob": 0.2}], "have probabilities"),
        ([[2, 5, "toxic"], [7, 9, "O"]], "it has none"),
        (None, "[] for a row without spans"),
    ],
)
def test_what_could_mean_something_else_is_refused(plain, answer, words):
    assert words in plain.refusal("it.jsonl", lines(answer, []))


def test_classes_are_declared_and_named(tmp_path):
    gold = {"it.jsonl": lines([[0, 2, "PER"], [3, 5, "LOC"]], "-")}
    assert "List them in the task's classes" in load_refusal(tmp_path, "spans", PLAIN, gold)
    typed = OneTask(tmp_path, "spans", TYPED, gold)
    assert typed.labels.scored.tolist() == [True, False]
    found = json.dumps({0: [{"entity_group": "per", "start": 0, "end": 2}], 1: []})
    assert typed.read("it.json", found) == [((0, 2, "PER"),), ()]
    assert "has no class" in typed.refusal("it.jsonl", lines([[0, 2]], []))
    assert '"ORG" is not a class' in typed.refusal("it.jsonl", lines([[0, 2, "ORG"]], []))


def test_a_span_cut_in_two_is_wrong_only_under_an_exact_metric(plain):
    sent = plain.reading("it.jsonl", lines([[2, 3], [3, 5], [7, 9]], [])).predictions["it"]
    exact = plain.task.model_copy(update={"metrics": ("span_f1",)})
    assert not is_wrong(plain.task, plain.labels.answers, sent).any()
    assert is_wrong(exact, plain.labels.answers, sent).tolist() == [True, False]


def test_spans_whose_texts_show_inclusive_ends_are_refused(plain):
    assert plain.read("a.jsonl", lines([{"start": 2, "end": 5, "word": " cat"}], []))[0] == (
        (2, 5),
    )
    inclusive = lines([{"start": 2, "end": 4, "text": "cat"}], [])
    assert "own texts are longer" in plain.refusal("a.jsonl", inclusive)
