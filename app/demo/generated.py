"""Random labels at a benchmark's own sizes, and predictions of a chosen quality."""

from dataclasses import replace

import numpy as np

from ..core.rows import Answers, Labels, placed
from ..core.text import column_key
from ..kinds.contract import Task
from .random_answers import as_labels, made_up_rows, random_answers

SPLIT = "generated"

_TAGS = {
    "lexicalsemantics": ("Lexical entailment", "Named entities", "Quantifiers"),
    "predicateargumentstructure": ("Active/Passive", "Core args", "Relative clauses"),
    "logic": ("Conditionals", "Double negation", "Negation"),
    "knowledge": ("Common sense", "World knowledge"),
    "genre": ("forums", "news", "reviews"),
    "product": ("books", "clothing", "electronics", "kitchen"),
}


def generate_truth(task: Task, random: np.random.Generator) -> Answers:
    """Return random predictions that will be the right ones."""
    count = task.sizes["test"]
    answers, units = random_answers(task, count, random), task.units(made_up_rows(task, count))
    # A pair differs in nothing that matters, so its rows have one label.
    return (
        answers.take(units) if units is not None and task.conventions.needs_whole_units else answers
    )


def generate_labels(task: Task, truth: Answers, random: np.random.Generator) -> Labels:
    slices = {}
    for category in task.tags:
        # Most rows of a diagnostic set have no tag in a given category.
        names = _TAGS[column_key(category)]
        tag = random.integers(len(names) * (1 if task.is_counted else 3), size=len(truth))
        slices[category] = np.flatnonzero(tag < len(names))
        slices |= {f"{category}/{x}": np.flatnonzero(tag == at) for at, x in enumerate(names)}
    rows = replace(made_up_rows(task, len(truth)), split=SPLIT)
    return Labels(rows, as_labels(task, truth), slices)


def generate_predictions(
    task: Task, truth: Answers, skill: float, random: np.random.Generator
) -> Answers:
    """Return predictions that know about `skill` of the labels, and guess the others."""
    known = np.flatnonzero(random.random(len(truth)) < min(0.98, skill + random.normal(0, 0.04)))
    return placed(truth.take(known), known, random_answers(task, len(truth), random))
