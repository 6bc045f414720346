"""One set of laws over every kind of task."""

import ast
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import goldboard
from goldboard.db.packing import pack, unpack
from goldboard.kinds.registry import KINDS
from goldboard.kinds.rows import Labels, differ, placed
from goldboard.scoring.comparison import compare
from goldboard.scoring.grading import AnswerKey
from goldboard.spec.file import parse_spec, stored_spec
from goldboard.spec.writing import first_lines, sample_zip, write_submission
from tests.reading.cast import read
from tests.support import toy

pytestmark = pytest.mark.usefixtures("plugins")

ROWS = 60
KEYS = {
    "classification": 'classes = ["no", "yes", "maybe"]\nmetrics = ["accuracy", "mcc"]',
    "regression": 'range = [0, 5]\nmetrics = ["pearson", "spearman"]',
    "multi_answer": 'metrics = ["f1a", "em"]',
    "text": 'metrics = ["token_f1", "em"]',
    "sequence": 'classes = ["PER", "LOC"]\nmetrics = ["entity_f1", "token_accuracy"]',
    "multi_label": 'classes = ["joy", "fear", "anger"]\nmetrics = ["f1_macro", "jaccard", "auc"]',
    "probability": 'classes = ["no", "yes", "maybe"]\nmetrics = ["auc", "accuracy"]',
    "generation": 'metrics = ["bleu", "chrf", "rougeL"]',
    "ranking": 'metrics = ["map", "ndcg@5"]',
    "custom": 'metrics = ["same"]',
}


def source(kind, more=""):
    return toy.source(tasks=f'[[tasks]]\nname = "it"\nkind = "{kind}"\n{KEYS[kind]}\n{more}')


class Example:
    """A new kind fails here until KEYS has a line for it."""

    def __init__(self, kind, more=""):
        self.spec = parse_spec(source(kind, more))
        (self.task,) = self.spec.tasks
        random = np.random.default_rng(0)
        self.rows = self.task.made_up_rows(ROWS)
        self.perfect = self.task.random_answers(ROWS, random)
        self.labels = Labels(self.rows, self.task.as_labels(self.perfect))
        known = np.arange(0, ROWS, 2)
        self.half = placed(self.perfect.take(known), known, self.task.random_answers(ROWS, random))

    def key(self, labels=None):
        labels = labels or self.labels
        return AnswerKey(self.task, labels, labels.scored, seed=0)

    def read(self, name, content, rows=None):
        return read({name: content}, rows=rows or self.rows, spec=self.spec).predictions["it"]


@pytest.fixture(params=KINDS)
def example(request):
    return Example(request.param)


def test_the_perfect_answer_is_never_wrong_and_beats_a_worse_one(example):
    task, key = example.task, example.key()
    best, worse = (key.grade(each).result.score for each in (example.perfect, example.half))
    assert best.value == pytest.approx(100)
    assert worse.low < worse.value < worse.high < 100
    assert not task.is_wrong(example.labels.answers, example.perfect).any()
    wrong = task.is_wrong(example.labels.answers, example.half)
    assert wrong.any() and not wrong[::2].any()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("format", ["tsv", "jsonl"])
def test_what_is_written_is_read_back(kind, format):
    example = Example(kind, f'format = "{format}"')
    spec, task, rows = example.spec, example.task, {"it": example.rows}
    assert example.read("a.zip", write_submission(spec, rows, {"it": example.half})) == example.half
    assert example.read("a.zip", sample_zip(spec, rows)) == task.sample_answers(example.rows)
    for nested in (False, True):
        shown = first_lines(task, nested=nested)
        assert example.read("it.txt", shown, task.made_up_rows(1)) == task.sample_answer()


def test_what_is_stored_comes_back(example):
    task = example.task
    for answers in (example.half, example.labels.answers):
        assert task.from_stored(unpack(pack(task.to_stored(answers)))).equals(answers)


def test_a_row_that_is_not_scored_changes_nothing(example):
    labels = replace(example.labels, unscored=np.arange(ROWS) % 2 == 1)
    key = example.key(labels)
    assert differ(example.half, example.perfect).any()
    assert key.grade(example.half) == key.grade(example.perfect)


def test_a_slice_scores_as_its_rows_would_alone(example):
    example = Example(example.task.kind, 'tags = ["language"]')
    own = np.arange(ROWS) < 45
    slices = {"language": np.arange(ROWS), "language/de": np.flatnonzero(own)}
    result = example.key(replace(example.labels, slices=slices)).grade(example.half).result
    alone = example.key(replace(example.labels, unscored=~own)).grade(example.half).result
    assert list(result.slices) == ["language/de"] and result.slices["language/de"].rows == 45
    for name, figure in result.slices["language/de"].metrics.items():
        expected = alone.metrics[name]
        assert figure.value == pytest.approx(expected.value)
        assert figure.high - figure.low == pytest.approx(expected.high - expected.low, rel=0.3)


def test_a_paired_test_tells_equal_from_better(example):
    def p_value(a, b):
        keys = {"it": example.key()}
        return compare(example.spec, keys, {"it": a}, {"it": b}, 999).overall.p_value

    assert p_value(example.half, example.half) == 1
    assert p_value(example.perfect, example.half) < 0.01


def test_a_kind_keeps_its_own_answers_and_no_other_kinds(example):
    task = example.task
    assert task.misfit(example.labels.answers) is None
    for kind in KINDS:
        other = Example(kind).task
        assert task.reads_answers_of(other) == (kind == task.kind)
        assert (task.adopt(other.sample_answer(), other) is not None) == (kind == task.kind)


def test_a_kind_describes_itself(example):
    task, gold = example.task, example.labels.answers
    assert task.summary(gold) and (task.answer_help.words or task.answer_help.choices)
    assert len(task.plain(gold)) == len(task.plain(example.half)) == ROWS
    assert task.likeliest_answer(gold).type == task.sample_answer().type
    assert not task.follows_the_order(gold)
    assert not task.is_constant(example.half) and task.is_constant(
        task.sample_answers(example.rows)
    )
    assert task.scoring_keys <= type(task).model_fields.keys()


@pytest.mark.parametrize("parse", [parse_spec, stored_spec])
def test_an_unknown_kind_is_never_taken_for_another(parse):
    with pytest.raises((goldboard.Refusal, ValueError), match="kind"):
        parse(source("text").replace('"text"', '"poetry"'))


def test_no_code_outside_the_kinds_asks_which_kind_a_task_is():
    package = Path(goldboard.__file__).parent
    kind_modules = {kind.__module__.rpartition(".")[2] for kind in KINDS.values()} | {"classes"}
    asking = []
    for path in (path for path in package.rglob("*.py") if path.parent.name != "kinds"):
        for node in ast.walk(ast.parse(path.read_text())):
            is_import = isinstance(node, ast.ImportFrom) and "kinds." in (node.module or "")
            if is_import and node.module.rpartition(".")[2] in kind_modules:
                asking.append(path.name)
            if isinstance(node, ast.Compare) and re.search(r"task\.kind\b", ast.unparse(node)):
                asking.append(path.name)
    templates = (package.parent / "templates").rglob("*.html")
    asking += [p.name for p in templates if re.search(r"\.(kind|classes|range)\b", p.read_text())]
    # These only list kinds: those that the first client knows, and those that an organiser picks.
    assert asking == ["first_client.py", "settings.html"]
