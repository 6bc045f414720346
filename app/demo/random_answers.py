"""Made-up rows, predictions and labels for each kind."""

import json
from functools import singledispatch

import numpy as np
import pyarrow as pa
from numpy.random import Generator

from ..core.rows import Answers, Rows
from ..kinds.classes.task import TaskWithClasses
from ..kinds.contract import Task
from ..kinds.custom.task import Custom
from ..kinds.generation.task import Generation
from ..kinds.lists import as_lists, from_matrix, places_of_items, rows_of_items
from ..kinds.multi_answer.task import MultiAnswer
from ..kinds.multi_label.task import MultiLabel, plain_sets
from ..kinds.probability.task import Probability, likeliest_classes
from ..kinds.ranking.parsing import judgements
from ..kinds.ranking.task import Ranking
from ..kinds.regression.task import Regression
from ..kinds.sequence.tags import OUTSIDE
from ..kinds.sequence.task import Sequence
from ..kinds.spans.cells import Span
from ..kinds.spans.parsing import span_sets
from ..kinds.spans.task import Spans
from ..kinds.text.task import Text

_ANSWERS_PER_QUESTION, _QUESTIONS_PER_PASSAGE = 5, 11
_DOCUMENTS, _RESULTS = 50, 10
_LABELS = ("first", "second", "third", "fourth", "fifth")
_WORDS = (
    "the a river bridge market train winter letter garden opens closes reaches follows crosses "
    "early again slowly near beyond under old quiet narrow northern"
)


def made_up_rows(task: Task, count: int) -> Rows:
    ids = np.arange(count)
    if isinstance(task, MultiAnswer):
        questions = ids // _ANSWERS_PER_QUESTION
        return Rows(ids, questions, questions // _QUESTIONS_PER_PASSAGE)
    return Rows(ids, lengths=4 + ids * 7 % 23 if isinstance(task, Sequence) else None)


@singledispatch
def random_answers(task: Task, count: int, random: Generator) -> Answers:
    """Return predictions for the made-up rows."""
    return task.sample(made_up_rows(task, count))


@random_answers.register
def _classes(task: TaskWithClasses, count: int, random: Generator) -> Answers:
    return pa.array(random.integers(len(task.classes), size=count), pa.int16())


@random_answers.register
def _probabilities(task: Probability, count: int, random: Generator) -> Answers:
    # In 1024ths, which sum to 1 exactly.
    shares = np.full((count, len(task.classes)), 0.1 / len(task.classes))
    shares[np.arange(count), random.integers(len(task.classes), size=count)] += 0.9
    return from_matrix(random.multinomial(1024, shares) / 1024)


@random_answers.register
def _sets(task: MultiLabel, count: int, random: Generator) -> Answers:
    names = np.array(task.classes or _LABELS)
    is_chosen = random.random((count, len(names))) < 0.8 / len(names)
    is_chosen[np.arange(count), random.integers(len(names), size=count)] = True
    return plain_sets(names[row].tolist() for row in is_chosen)


@random_answers.register
def _numbers(task: Regression, count: int, random: Generator) -> Answers:
    return pa.array(random.uniform(*task.range, count).round(2).clip(*task.range))


@random_answers.register
def _names(task: Text, count: int, random: Generator) -> Answers:
    return pa.array([f"entity{number}" for number in random.integers(50, size=count)])


@random_answers.register
def _sentences(task: Generation, count: int, random: Generator) -> Answers:
    words, lengths = _WORDS.split(), random.integers(8, 20, size=count)
    return pa.array([" ".join(random.choice(words, each)) for each in lengths])


@random_answers.register
def _tags(task: Sequence, count: int, random: Generator) -> Answers:
    lengths = made_up_rows(task, count).lengths
    assert lengths is not None
    types = random.choice(np.array(task.tag_set.types, object), lengths.sum())
    if task.has_entities:
        types = np.where(random.random(len(types)) < 0.2, "B-" + types, OUTSIDE)
    return as_lists(pa.array(types, pa.string()), lengths)


@random_answers.register
def _spans(task: Spans, count: int, random: Generator) -> Answers:
    def span() -> Span:
        start, length = random.integers((0, 3), (60, 12)).tolist()
        return Span(start, start + length, str(random.choice(task.classes or [""])))

    return span_sets([span() for _ in range(each)] for each in random.integers(4, size=count))


@random_answers.register
def _documents(task: Ranking, count: int, random: Generator) -> Answers:
    numbers = random.random((count, _DOCUMENTS)).argsort()[:, :_RESULTS]
    return pa.array([[f"document-{each}" for each in row] for row in numbers.tolist()])


@random_answers.register
def _objects(task: Custom, count: int, random: Generator) -> Answers:
    numbers = random.integers(9, size=(count, 2)).tolist()
    return pa.array([json.dumps({"span": each}) for each in numbers])


@singledispatch
def as_labels(task: Task, predictions: Answers) -> Answers:
    """Return the labels by which these made-up predictions are all right."""
    return predictions


@as_labels.register
def _likeliest(task: Probability, predictions: Answers) -> Answers:
    return likeliest_classes(predictions)


@as_labels.register
def _one_each(task: Text | Generation, predictions: Answers) -> Answers:
    return as_lists(predictions, np.ones(len(predictions), np.intp))


@as_labels.register
def _first_three(task: Ranking, predictions: Answers) -> Answers:
    grades = (3 - places_of_items(predictions)).clip(min=0)
    return judgements(rows_of_items(predictions), predictions.flatten(), grades, len(predictions))
