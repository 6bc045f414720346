"""Tasks that choose among candidates: each is scored with its context, and the best are taken."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kinds.tally import Values
from ...kinds.text.normalising import squad_tokens
from ..examples.reading import Inputs, Texts

MENTIONS = 4
CHARACTERS_BESIDE_A_MENTION = 60


def with_each_candidate(inputs: Inputs, rows: Sequence[int], *, are_quotes: bool) -> Texts:
    """Return a row for each candidate, which becomes the last text.

    A candidate that is quoted from the first text keeps only its own surroundings of that text.
    The rest is the same for its rivals, so it cannot tell them apart.
    """
    places = [(row, candidate) for row in rows for candidate in inputs.candidates[row]]
    columns = [[column[row] for row, _ in places] for column in inputs.texts]
    candidates = [candidate for _, candidate in places]
    if are_quotes and len(columns) > 1:
        columns[0] = list(map(_surroundings, columns[0], candidates))
    return [*columns, candidates]


def right_candidates(inputs: Inputs, rows: Sequence[int], answers: NDArray[Any]) -> NDArray[Any]:
    is_right: list[bool] = []
    for row in rows:
        if answers.dtype == object:
            accepted = set(map(squad_tokens, answers[row]))
            is_right += [squad_tokens(each) in accepted for each in inputs.candidates[row]]
        else:
            is_right += [place == answers[row] for place in range(len(inputs.candidates[row]))]
    return np.array(is_right, np.int16)


def best_of_each_row(inputs: Inputs, scores: Values) -> list[int | None]:
    edges = pairwise(accumulate(map(len, inputs.candidates), initial=0))
    return [int(scores[start:end].argmax()) if end > start else None for start, end in edges]


def better_answers(inputs: Inputs, scores: Values) -> NDArray[Any]:
    """Mark the answers above their question's mean. One without a rival goes by its own odds."""
    numbers: dict[tuple[str, ...], int] = {}
    question = np.array([numbers.setdefault(each, len(numbers)) for each in inputs.questions])
    sizes = np.bincount(question)
    bar = np.where(sizes > 1, np.bincount(question, scores) / sizes, 0)
    return np.asarray(scores > bar[question])


def _surroundings(passage: str, candidate: str) -> str:
    found: list[str] = []
    start = passage.find(candidate)
    while start >= 0 and len(found) < MENTIONS:
        end = start + len(candidate)
        before = passage[max(0, start - CHARACTERS_BESIDE_A_MENTION) : start]
        found += [f"{before} {passage[end : end + CHARACTERS_BESIDE_A_MENTION]}"]
        start = passage.find(candidate, end)
    return " ".join(found)
