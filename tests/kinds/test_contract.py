"""One set of laws over every kind of task."""

import ast
import re
from dataclasses import replace
from inspect import isfunction
from pathlib import Path

import numpy as np
import pytest

import goldboard
from goldboard.analysis.wrong_answers import is_wrong
from goldboard.core.rows import Labels, differ, placed
from goldboard.db.packing import pack, unpack
from goldboard.demo.random_answers import as_labels, made_up_rows, random_answers
from goldboard.kinds.contract import ONE_ROW, Task
from goldboard.kinds.registry import KINDS
from goldboard.labels.fit import validate_labels
from goldboard.labels.patterns import follows_the_order
from goldboard.labels.summaries import summary_of
from goldboard.models.adapters import adopt, likeliest_answer
from goldboard.scoring.comparison import compare
from goldboard.scoring.grading import PreparedLabels
from goldboard.spec.file import parse_spec, stored_spec
from goldboard.spec.writing import first_lines, sample_zip, write_submission
from tests.reading.cast import read
from tests.support import toy
from tests.support.grading import KINDS_WITH_ROWS

pytestmark = pytest.mark.usefixtures("plugins")

ROWS = 60
KEYS = {
    "classification": 'classes = ["no", "yes", "maybe"]\nmetrics = ["accuracy", "mcc"]',
    "regression": 'range = [0, 5]\nmetrics = ["pearson", "spearman"]',
    "multi_answer": 'metrics = ["f1a", "em"]',
    "text": 'metrics = ["token_f1", "em"]',
    "sequence": 'classes = ["PER", "LOC"]\nmetrics = ["entity_f1", "token_accuracy"]',
    "spans": 'classes = ["PER", "LOC"]\nmetrics = ["character_f1", "span_f1"]',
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
        self.rows = made_up_rows(self.task, ROWS)
        self.perfect = random_answers(self.task, ROWS, random)
        self.labels = Labels(self.rows, as_labels(self.task, self.perfect))
        known = np.arange(0, ROWS, 2)
        self.half = placed(self.perfect.take(known), known, random_answers(self.task, ROWS, random))

    def key(self, labels=None):
        labels = labels or self.labels
        return PreparedLabels(self.task, labels, labels.scored, seed=0)

    def read(self, name, content, rows=None):
        return read({name: content}, rows=rows or self.rows, spec=self.spec).predictions["it"]


@pytest.fixture(params=KINDS_WITH_ROWS)
def example(request):
    return Example(request.param)


def test_the_perfect_answer_is_never_wrong_and_beats_a_worse_one(example):
    task, key = example.task, example.key()
    best, worse = (key.grade(each).result.score for each in (example.perfect, example.half))
    assert best.value == pytest.approx(100)
    assert worse.low < worse.value < worse.high < 100
    assert not is_wrong(task, example.labels.answers, example.perfect).any()
    wrong = is_wrong(task, example.labels.answers, example.half)
    assert wrong.any() and not wrong[::2].any()


@pytest.mark.parametrize("kind", KINDS_WITH_ROWS)
@pytest.mark.parametrize("format", ["tsv", "jsonl"])
def test_what_is_written_is_read_back(kind, format):
    example = Example(kind, f'format = "{format}"')
    spec, task, rows = example.spec, example.task, {"it": example.rows}
    assert example.read("a.zip", write_submission(spec, rows, {"it": example.half})) == example.half
    assert example.read("a.zip", sample_zip(spec, rows)) == task.sample(example.rows)
    for nested in (False, True):
        shown = first_lines(task, nested=nested)
        assert example.read("it.txt", shown, made_up_rows(task, 1)) == task.sample(ONE_ROW)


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
    assert validate_labels(task, example.labels) is None
    for kind in KINDS_WITH_ROWS:
        other = Example(kind).task
        assert task.reads_answers_of(other) == (kind == task.kind)
        assert (adopt(task, other.sample(ONE_ROW), other) is not None) == (kind == task.kind)


def test_a_kind_describes_itself(example):
    task, gold = example.task, example.labels.answers
    assert summary_of(task, gold) and (task.describe().words or task.describe().choices)
    assert len(task.to_python(gold)) == len(task.to_python(example.half)) == ROWS
    assert likeliest_answer(task, gold).type == task.sample(ONE_ROW).type
    assert not follows_the_order(task, gold)
    assert task.scoring_keys <= type(task).model_fields.keys()


@pytest.mark.parametrize("parse", [parse_spec, stored_spec])
def test_an_unknown_kind_is_never_taken_for_another(parse):
    with pytest.raises((goldboard.Refusal, ValueError), match="kind"):
        parse(source("text").replace('"text"', '"poetry"'))


def test_a_new_kind_needs_four_methods_and_may_override_five():
    assert Task.__abstractmethods__ == {"parser", "scorer", "sample", "describe"}
    own = {name for name, each in vars(Task).items() if isfunction(each) and name[0] != "_"}
    overridden = {
        name for kind in KINDS.values() for name in own if getattr(kind, name) != vars(Task)[name]
    }
    optional = {"to_python", "convert", "taken", "units", "metric"}
    assert overridden == Task.__abstractmethods__ | optional


def test_a_site_never_asks_which_kind_a_task_is():
    """Other packages dispatch on the kind, each with a default for one that they do not know."""
    package = Path(goldboard.__file__).parent
    dispatching = {"kinds", "reading", "labels", "leaks", "client", "models", "demo", "drafting"}
    dispatching.add("analysis")
    asking = []
    for path in package.rglob("*.py"):
        if dispatching.intersection(path.relative_to(package).parts):
            continue
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and re.match(
                r"kinds\.\w+\.task", node.module or ""
            ):
                asking.append(path.name)
            if isinstance(node, ast.Compare) and re.search(r"task\.kind\b", ast.unparse(node)):
                asking.append(path.name)
    templates = (package.parent / "templates").rglob("*.html")
    asking += [p.name for p in templates if re.search(r"\.(kind|classes|range)\b", p.read_text())]
    # It only lists the kinds that an organiser picks from.
    assert asking == ["settings.html"]
