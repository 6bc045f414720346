"""Random labels at a preset's official sizes, and predictions of a chosen quality."""

import numpy as np

from ..scoring.rows import Answers, Labels, Rows
from ..scoring.spec import TaskSpec

SPLIT = "generated"

_ANSWERS_PER_QUESTION = 5
_QUESTIONS_PER_PASSAGE = 11
_TAGS_PER_CATEGORY = 3


def generate_labels(task: TaskSpec, random: np.random.Generator) -> Labels:
    ids = np.arange(task.sizes["test"])
    rows = Rows(ids, split=SPLIT)
    if task.kind == "multi_answer":
        questions = ids // _ANSWERS_PER_QUESTION
        rows = Rows(ids, questions, questions // _QUESTIONS_PER_PASSAGE, split=SPLIT)
    answers = _guesses(task, len(ids), random)
    if task.kind == "text":
        answers = np.fromiter(((text,) for text in answers), object, len(ids))
    if task.pairs:
        answers = answers[ids // 2]
    slices = {}
    for category in task.tags:
        tag = random.integers(_TAGS_PER_CATEGORY * 3, size=len(ids))
        slices[category] = np.flatnonzero(tag < _TAGS_PER_CATEGORY)
        for number in range(_TAGS_PER_CATEGORY):
            slices[f"{category}/Generated tag {number + 1}"] = np.flatnonzero(tag == number)
    return Labels(rows, answers, slices)


def generate_predictions(
    task: TaskSpec, labels: Labels, skill: float, random: np.random.Generator
) -> Answers:
    """Knows about this share of the labels, and guesses the others."""
    gold = labels.answers
    if task.kind == "text":
        gold = np.array([accepted[0] for accepted in gold], object)
    knows = random.random(len(gold)) < min(0.98, skill + random.normal(0, 0.04))
    return np.where(knows, gold, _guesses(task, len(gold), random))


def _guesses(task: TaskSpec, count: int, random: np.random.Generator) -> Answers:
    if task.range:
        return random.uniform(*task.range, count).round(2)
    if task.kind == "text":
        return np.array([f"entity{number}" for number in random.integers(50, size=count)], object)
    return random.integers(len(task.classes), size=count).astype(np.int16)
