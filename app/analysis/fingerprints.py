"""Each row's answer as a small number, so that systems of any kind can be compared row by row."""

import zlib
from collections.abc import Iterable
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.rows import Answers, Mask, as_numpy
from ..kinds.classes.task import TaskWithClasses
from ..kinds.contract import Task
from ..kinds.lists import as_matrix
from ..kinds.probability.task import Probability, likeliest_classes
from ..kinds.ranking.task import Ranking
from ..kinds.regression.task import Regression
from ..kinds.sequence.tags import OUTSIDE
from ..kinds.sequence.task import Sequence
from ..kinds.text.task import Text
from .wrong_answers import is_wrong

Codes = NDArray[np.uint16]
"""Equal answers have equal codes. Two others share one by chance once in 65,535 times."""

RIGHT = 0
_CODES = 2**16 - 1


class Fingerprint(NamedTuple):
    errors: Codes
    """RIGHT, or the code of the answer."""
    votes: Codes
    """The same, but where answers are a matter of degree, only for those that are far off."""
    variety: int
    """On how many rows the answer is not the system's commonest."""


def fingerprint(task: Task, gold: Answers, taken: Answers) -> Fingerprint:
    codes, wrong = _codes(task, taken), is_wrong(task, gold, taken)
    variety = len(codes) - int(np.bincount(codes).max())
    if (graded := _by_degree(task, gold, taken)) is None:
        return Fingerprint(errors := codes * wrong, errors, variety)
    is_inexact, votes = graded
    return Fingerprint(codes * is_inexact, votes * wrong, variety)


def as_vote(task: Task, taken: Answers) -> list[Any]:
    """Return the part of each answer on which systems can agree, as people read it."""
    if isinstance(task, Probability):
        taken = likeliest_classes(taken)
    answers: list[Any] = task.to_python(taken).tolist()
    return [next(iter(each), "") for each in answers] if isinstance(task, Ranking) else answers


@singledispatch
def _codes(task: Task, taken: Answers) -> Codes:
    return _hashed(task.to_python(taken))


@_codes.register
def _of_classes(task: TaskWithClasses, taken: Answers) -> Codes:
    if pa.types.is_integer(taken.type):
        return np.asarray(as_numpy(taken.fill_null(len(task.classes))) + 1, np.uint16)
    if isinstance(task, Probability):
        return _of_floats(as_matrix(taken))
    return _hashed(task.to_python(taken))


@_codes.register
def _of_numbers(task: Regression, taken: Answers) -> Codes:
    return _of_floats(as_numpy(taken)[:, None])


@_codes.register
def _of_texts(task: Text, taken: Answers) -> Codes:
    return _hashed(str(each).casefold() for each in task.to_python(taken))


@_codes.register
def _of_tags(task: Sequence, taken: Answers) -> Codes:
    # Without the tag O, so that finding nothing is one answer in sentences of any length.
    rows = taken.to_pylist()
    return _hashed([each for each in enumerate(tags) if each[1] != OUTSIDE] for tags in rows)


@singledispatch
def _by_degree(task: Task, gold: Answers, taken: Answers) -> tuple[Mask, Codes] | None:
    """Where hardly any answer is exact, return those that are not, and which way each leans."""
    return None


@_by_degree.register
def _above_or_below(task: Regression, gold: Answers, taken: Answers) -> tuple[Mask, Codes]:
    errors = as_numpy(taken) - as_numpy(gold)
    return errors != 0, (1 + (errors > 0)).astype(np.uint16)


@_by_degree.register
def _likeliest(task: Probability, gold: Answers, taken: Answers) -> tuple[Mask, Codes]:
    given = as_matrix(taken)[np.arange(len(gold)), as_numpy(gold)]
    return given < 1, _codes(task, likeliest_classes(taken))


@_by_degree.register
def _first_document(task: Ranking, gold: Answers, taken: Answers) -> tuple[Mask, Codes]:
    return np.ones(len(gold), np.bool_), _hashed(as_vote(task, taken))


def _hashed(answers: Iterable[object]) -> Codes:
    return np.array([zlib.crc32(ascii(each).encode()) % _CODES + 1 for each in answers], np.uint16)


def _of_floats(matrix: NDArray[Any]) -> Codes:
    # In 32 bits, so that a copy which was saved with fewer digits mostly keeps its codes.
    bits = matrix.astype(np.float32).view(np.uint32).astype(np.uint64)
    factors = np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64) * 2 + 1
    return np.asarray((bits @ factors >> 32) % _CODES + 1, np.uint16)
