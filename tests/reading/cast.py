"""A small benchmark with a task of every kind, and short ways to send it files."""

import numpy as np
import pytest

from goldboard.core.errors import InvalidFiles
from goldboard.core.files import NamedFile
from goldboard.core.rows import Rows
from goldboard.core.settings import Limits
from goldboard.labels.loading import read_labels
from goldboard.reading.predictions import read_predictions
from goldboard.spec.file import load_spec, parse_spec
from tests.support.files import as_bytes, write

GLUE = load_spec("glue")
SUPERGLUE = load_spec("superglue")
LIMITS = Limits()
SPEC = parse_spec("""
slug = "cast"
title = "Cast"

[[tasks]]
name = "NLI"
kind = "classification"
classes = ["entailment", "neutral", "contradiction"]
metrics = ["accuracy"]
sizes = { test = 4, dev = 2 }
label_orders.reverse = ["contradiction", "neutral", "entailment"]

[[tasks]]
name = "Spam"
kind = "classification"
classes = ["0", "1"]
spellings = { "0" = ["ham"], "1" = ["spam"] }
metrics = ["accuracy"]

[[tasks]]
name = "Flag"
kind = "classification"
classes = ["false", "true"]
metrics = ["accuracy"]
format = "jsonl"

[[tasks]]
name = "Mood"
kind = "classification"
classes = ["négatif", "très bon", "ПЛОХО"]
metrics = ["accuracy"]

[[tasks]]
name = "Sim"
kind = "regression"
range = [0, 5]
metrics = ["pearson"]

[[tasks]]
name = "Multi"
kind = "multi_answer"
metrics = ["f1a"]
format = "jsonl"

[[tasks]]
name = "QA"
kind = "text"
metrics = ["em"]
""")
FOUR = Rows(np.arange(4))
NLI = "index\tprediction\n0\tneutral\n1\tentailment\n2\tcontradiction\n3\tneutral\n"
NLI_VALUES = [1, 0, 2, 1]


def only(name, **changes):
    """The benchmark cut down to one task."""
    return SPEC.model_copy(update={"tasks": (SPEC.tasks_by_name[name].model_copy(update=changes),)})


def read(files, rows=FOUR, spec=SPEC, limits=LIMITS, **options):
    if isinstance(rows, Rows):
        rows = dict.fromkeys(spec.tasks_by_name, rows)
    named = [NamedFile(name, as_bytes(content)) for name, content in files.items()]
    return read_predictions(spec, rows, named, limits=limits, **options)


def values(name, content, **options):
    [(task, answers)] = read({name: content}, **options).predictions.items()
    return options.get("spec", SPEC).task(task).taken(answers).tolist()


def refusal(files, **options):
    with pytest.raises(InvalidFiles) as raised:
        read(files, **options)
    return raised.value


def problems(name, content, **options):
    return refusal({name: content}, **options).problems


def codes(found):
    return [each.code for each in found if each.code != "missing_tasks"]


def load(folder, files, spec=SPEC, **options):
    return read_labels(spec, [write(folder, files)], **options)


def load_problems(folder, files, **options):
    with pytest.raises(InvalidFiles) as raised:
        load(folder, files, **options)
    return raised.value.problems
