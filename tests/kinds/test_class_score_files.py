"""Sets of classes, probabilities, and a score for each class."""

import json

import numpy as np
import pytest

from tests.kinds.files import OneTask, load_refusal
from tests.support.files import json_lines

CLASSES = 'classes = ["joy", "mild fear", "anger"]\n'
SET_KEYS = CLASSES + 'metrics = ["f1_micro"]\n'
NAMES = ["mild fear", "anger", "joy"]
SETS = [("anger", "joy"), (), ("mild fear",), ("joy",)]
SET_FILES = {
    "lists.jsonl": json_lines(*({"id": at, "labels": own} for at, own in enumerate(SETS))),
    "by-id.json": json.dumps(dict(enumerate(SETS))),
    "bare.json": json.dumps(SETS),
    "semicolons.csv": "id,label\n0,joy;anger\n1,\n2,Mild Fear\n3,joy;\n",
    "commas.tsv": "0\tjoy, anger\n1\n2\tmild fear\n3\tjoy\n",
    "pipes.csv": "id;labels\n0;joy|anger\n1;\n2;mild fear\n3;joy\n",
    "pandas.csv": "id,label\n0,\"['joy', 'anger']\"\n1,[]\n2,{'mild fear'}\n3,\"('joy',)\"\n",
    "lines.txt": "joy,anger\n\nmild fear\njoy\n",
    "columns.csv": "id,anger,text,Mild_Fear,joy\n0,1,a,0,1\n1,0,b,0,0\n2,0,c,1,0\n3,0,d,0,1\n",
    "no-ids.tsv": "Run 3\njoy\tmild fear\tanger\n1\t0\t1\n0\t0\t0\n0\t1\t0\n1\t0\t0\n",
    "marks.csv": "id,joy,mild fear,anger\n0,x,,TRUE\n1,,,\n2,,x,\n3,1.0,,\n",
}
SCORED_SET_FILES = {
    "scores.csv": "id;p_joy;p_mild fear;p_anger\n0;0,5;0,1;0,9\n1;0;0;0,49\n2;0;1;0\n3;0,7;0;0\n",
    "objects.json": json.dumps(
        {0: {"joy": 0.6, "anger": 1}, 1: {}, 2: {"mild fear": 1}, 3: {"joy": 1}}
    ),
    "zero-shot.jsonl": json_lines(
        *(
            {"labels": NAMES, "scores": [0.1 + 0.8 * (name in own) for name in NAMES]}
            for own in SETS
        )
    ),
    "beside-gold.csv": "id,joy,mild fear,anger,predicted_labels\n"
    + "".join(f"{at},1,1,1,{';'.join(own)}\n" for at, own in enumerate(SETS)),
    "pipeline.json": json.dumps([[{"label": n, "score": 0.8} for n in own] for own in SETS]),
}


@pytest.mark.parametrize("name", SET_FILES | SCORED_SET_FILES)
def test_sets_read_the_same_however_they_are_written(tmp_path, name):
    gold = name if name in SET_FILES else "lists.jsonl"
    example = OneTask(tmp_path, "multi_label", SET_KEYS, {gold: SET_FILES[gold]})
    assert example.gold == example.read(name, (SET_FILES | SCORED_SET_FILES)[name]) == SETS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,label\n0,joy;angry\n1,\n2,\n3,\n", 'a.csv:2: "angry" is not a class of it'),
        ("id,joy,anger\n0,1,0\n", 'columns for 2 of the 3 classes. Add one for "mild fear"'),
        ("id,joy,mild fear,anger\n0,2.5,0,0\n", "a.csv:2: 2.5 is no score from 0 to 1. If these"),
        ("id,joy,mild fear,anger\n0,0.5,,0\n", 'The empty cell under "mild fear" is not a number'),
        ("id,joy,mild fear,anger\n0,1,,0\n1,0,,1\n", 'The empty cell under "mild fear"'),
        ("0,1,0,1\n1,0,0,0\n2,0,1,0\n3,1,0,0\n", "do not say which class each is for"),
        ('id,label\n0,"[0, 2]"\n1,[]\n2,[1]\n3,[0]\n', "since tools number them differently"),
        (f"id,label\n0,{'joy;' * 10_001}\n", "This set has 10,001 labels. The limit is 10,000"),
    ],
)
def test_a_faulty_set_is_refused_with_its_cause(tmp_path, content, message):
    example = OneTask(tmp_path, "multi_label", SET_KEYS, {"it.json": SET_FILES["bare.json"]})
    assert message in example.refusal("a.csv", content)


def test_a_list_of_numbers_needs_an_order_unless_the_classes_are_sorted(tmp_path):
    example = OneTask(tmp_path, "multi_label", SET_KEYS, {"it.json": SET_FILES["bare.json"]})
    content = json.dumps([[1, 0, 1], [0, 0, 0], [0, 1, 0], [1, 0, 0]])
    assert example.read("a.json", content, label_order="joy,mild fear,anger") == SETS
    assert "Set label_order" in example.refusal("a.json", content)


def test_classes_that_are_numbers_are_told_from_a_number_for_each(tmp_path):
    keys = 'classes = [0, 1, 2]\nmetrics = ["em"]'
    example = OneTask(tmp_path, "multi_label", keys, {"it.tsv": "id\tlabel\n0\t0,1,2\n1\t1,2\n"})
    assert example.gold == [("0", "1", "2"), ("1", "2")]
    for content in ("[[0, 1, 2], [2, 1]]", "[[1, 1, 1], [0, 1, 1]]"):
        assert example.read("a.json", content) == example.gold


def test_a_row_of_minus_ones_is_not_scored_and_a_soft_label_is_refused(tmp_path):
    labels = "id,joy,mild fear,anger\n0,1,0,0\n1,-1,-1,-1\n"
    example = OneTask(tmp_path, "multi_label", SET_KEYS, {"it.csv": labels})
    assert example.labels.scored.tolist() == [True, False]
    files = {"it.csv": labels.replace("0,1,", "0,0.7,")}
    assert "it.csv:2: 0.7 is no label" in load_refusal(tmp_path, "multi_label", SET_KEYS, files)


def test_a_comma_in_an_open_set_could_mean_two_things(tmp_path):
    example = OneTask(
        tmp_path, "multi_label", 'metrics = ["em"]', {"it.tsv": "id\tlabel\n0\ta; b\n"}
    )
    assert example.gold == example.read("a.tsv", "id\tlabel\n0\t['b', 'a']\n") == [("a", "b")]
    assert "NumPy has left out" in example.refusal("a.tsv", "id\tlabel\n0\t[0 1 ... 8 9]\n")
    assert "one label or several" in example.refusal("a.tsv", "id\tlabel\n0\ta, b\n")


def test_hundreds_of_classes_may_each_have_a_column(tmp_path):
    classes = [f"c{number}" for number in range(300)]
    row = {"id": 0} | {name: int(name == "c250") for name in classes}
    rows = [row, row | {"id": 1}]
    table = "\n".join(",".join(map(str, each)) for each in (row, *map(dict.values, rows)))
    keys = f'classes = {json.dumps(classes)}\nmetrics = ["em"]'
    example = OneTask(tmp_path, "multi_label", keys, {"it.csv": table})
    assert example.gold == example.read("a.jsonl", json_lines(*rows)) == [("c250",)] * 2


@pytest.fixture
def binary(tmp_path):
    keys = 'classes = ["ham", "spam"]\npositive = "spam"\nmetrics = ["auc"]'
    return OneTask(tmp_path, "probability", keys, {"it.csv": "id,label\n0,spam\n1,ham\n"})


@pytest.mark.parametrize(
    "content",
    [
        "id,prediction\n1,0.25\n0,7.5e-1\n",
        "0.75\n0.25\n",
        "id;is_spam\n0;0,75\n1;0,25\n",
        "id,ham\n0,0.25\n1,0.75\n",
        "id,spam,ham,prediction\n0,0.75,0.25,spam\n1,0.25,0.75,ham\n",
        "id,label,probability\n0,1,0.75\n1,0,0.25\n",
        "id,pred,score\n0,1,0.75\n1,0,0.25\n",
        "id,label,y_prob\n0,0,0.75\n1,1,0.25\n",
        "id,spam,prediction\n0,0,0.75\n1,1,0.25\n",
        "[[0.25, 0.75], [0.75, 0.25]]",
        '{"0": {"spam": 0.75, "ham": 0.25}, "1": {"ham": 0.75}}',
        '[[{"label": "spam", "score": 0.75}], [{"label": "ham", "score": 0.75}]]',
    ],
)
def test_a_probability_is_that_of_the_positive_class(binary, content):
    assert binary.read("a.txt", content) == [0.75, 0.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,prediction\n0,2.5\n1,-1.5\n",
            "a.csv:2: 2.5 is no probability, which lies from 0 to 1",
        ),
        (
            "id,ham,spam\n0,-2.1,3.0\n1,1.5,0.1\n",
            "If these are logits, apply a sigmoid or a softmax",
        ),
        ("id,ham,spam\n0,0.9,0.9\n1,0.5,0.5\n", "a.csv:2: The probabilities sum to 1.8"),
        ("id,prediction\n0,spam\n1,ham\n", '"spam" is not a probability. Write the probability of'),
        ("id,prediction\n0,nan\n1,0.5\n", 'a.csv:2: "nan" is not a probability'),
        ("id,label,score\n0,spam,0.9\n1,ham,0.8\n", 'seems to be the confidence in "label"'),
        ("id,y_pred,conf\n0,1,0.9\n1,0,0.8\n", 'seems to be the confidence in "y_pred"'),
        ("id,label,xgb\n0,1,0.9\n1,0,0.2\n", 'Both "xgb" and "label" could be the predictions'),
        ("0.25,0.75\n0.75,0.25\n", "do not say which class each is for"),
    ],
)
def test_what_is_no_probability_is_refused_as_what_it_is(binary, content, message):
    assert message in binary.refusal("a.csv", content)


@pytest.mark.parametrize(
    "content", [",0\n0,0.75\n1,0.25\n", "id,X0,X1\n0,0.25,0.75\n1,0.75,0.25\n", "p0\n0.25\n0.75\n"]
)
def test_a_tools_own_name_for_a_column_is_told_from_a_class(tmp_path, content):
    keys = 'classes = [0, 1]\npositive = 1\nmetrics = ["auc"]'
    example = OneTask(tmp_path, "probability", keys, {"it.csv": "id,label\n0,1\n1,0\n"})
    assert example.read("a.csv", content) == [0.75, 0.25]
    pipeline = json.dumps([{"pred": {"label": name, "score": 0.75}} for name in "10"])
    assert example.read("a.json", pipeline) == [0.75, 0.25]
    assert "could be the predictions" in example.refusal("a.csv", "X1,X2\n0.2,0.8\n0.7,0.3\n")


def test_lone_probabilities_cannot_be_kept_under_another_positive_class(binary):
    assert not binary.task.model_copy(update={"positive": "ham"}).reads_answers_of(binary.task)


def test_probabilities_follow_their_classes_into_another_order(tmp_path):
    files = {"it.csv": "id,joy,anger,mild fear\n0,0,1,0\n"}
    example = OneTask(tmp_path, "probability", CLASSES + 'metrics = ["log_loss"]', files)
    assert example.gold == ["anger"]
    assert "not a probability for each class" in example.refusal("a.csv", "id,prediction\n0,0.5\n")
    sent = example.reading("a.json", "[[0.5, 0.3, 0.2]]", label_order="anger,joy,mild fear")
    stored = example.task.to_stored(sent.predictions["it"])
    wider = example.task.model_copy(update={"classes": ("anger", "calm", "mild fear", "joy")})
    assert np.array_equal(wider.to_python(wider.from_stored(stored)), [[0.5, 0, 0.2, 0.3]])


def test_a_classification_takes_the_class_with_the_best_score(tmp_path):
    files = {"it.csv": "id,label\n0,joy\n1,anger\n"}
    example = OneTask(tmp_path, "classification", CLASSES + 'metrics = ["accuracy"]', files)
    scores = "id,{}logit_anger,logit_joy,logit_mild_fear\n0,{}-1.5,2.5,0\n1,{}0.5,0.1,-3\n"
    for column in (("", "", ""), ("gold,", "anger,", "anger,"), ("label,", "joy,", "anger,")):
        assert example.read("a.csv", scores.format(*column)) == ["joy", "anger"]
    assert example.read("a.csv", scores.format("pred,", "joy,", "joy,")) == ["joy", "joy"]
    beside_gold = scores.format("label,", "joy,", "joy,")
    assert 'Both the classes\' columns and "label"' in example.refusal("a.csv", beside_gold)


@pytest.mark.parametrize("name", ["prob_0", "LABEL_0", "y_prob_ham", "probNegative", "p_not_spam"])
def test_a_lone_column_that_may_be_for_the_other_class_is_refused(binary, name):
    assert "the other class" in binary.refusal("a.csv", f"id,{name}\n0,0.25\n1,0.75\n")
    assert binary.read("a.csv", "id,prob_1\n0,0.75\n1,0.25\n") == [0.75, 0.25]


def test_a_pipelines_confidence_is_refused_however_its_class_is_spelt(binary):
    content = "id,label,score\n0,LABEL_1,0.75\n1,LABEL_0,0.75\n"
    assert 'the confidence in "label"' in binary.refusal("a.csv", content)
    assert "whichever class" in binary.refusal("a.csv", "id,confidence\n0,0.75\n1,0.9\n")


def test_a_label_counts_by_its_confidence(tmp_path):
    example = OneTask(tmp_path, "multi_label", SET_KEYS, {"it.json": json.dumps(SETS)})
    rows = [[{"label": x, "confidence": 0.1 + 0.8 * (x in own)} for x in NAMES] for own in SETS]
    assert example.read("a.json", json.dumps(rows)) == SETS


def test_gold_columns_beside_a_models_own_are_doubted(tmp_path):
    keys = 'classes = ["joy", "fear"]\nmetrics = ["f1_micro"]'
    example = OneTask(tmp_path, "multi_label", keys, {"it.csv": "id,joy,fear\n0,1,0\n1,0,1\n"})
    content = "id,joy,fear,bert_joy,bert_fear\n0,1,0,0.2,0.3\n1,0,1,0.7,0.8\n"
    assert "the gold throughout" in example.reading("a.csv", content).if_perfect["it"].message


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("it.json", "[[1, 0, 1], [0, 0, 1]]", "lists no classes"),
        ("it.csv", "id,label,label2\n0,joy,fear\n1,joy,\n", '"label2" could be the labels'),
    ],
)
def test_sets_that_would_lose_labels_are_refused(tmp_path, name, content, message):
    keys = 'metrics = ["f1_micro"]'
    assert message in load_refusal(tmp_path, "multi_label", keys, {name: content})
