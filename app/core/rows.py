"""A task's rows in memory: what is public about them, their labels, and predictions for them."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]

# int64 when every id is an integer, otherwise an object array of str.
Ids = NDArray[Any]

# One value for each of Rows.ids, in that order. Only the task's kind knows their type.
Answers: TypeAlias = pa.Array

_OF_THE_FILE = ("id_name", "input_names", "is_reordered")


@dataclass(frozen=True, eq=False)
class Rows:
    """The facts about a task's rows that validation may depend on. None gives a label away."""

    ids: Ids
    """In natural sort order, since the label file's order may follow the labels."""
    questions: Ids | None = None
    """The question that each row belongs to, where rows are answers to questions."""
    passages: Ids | None = None
    dropped: Mask | None = None
    """Rows that a label fix removed. A file may answer them or not; they are never scored."""
    split: str = "test"
    id_name: str | None = None
    """The label file's column of ids."""
    row_numbers: Ids | None = None
    """Each row's place in the label file, where `id_name` was a guess. They serve as ids too."""
    guessed_ids: Ids | None = None
    """What the column `id_name` holds, where `ids` were stored as row numbers before the guess."""
    lengths: Positions | None = None
    """How many items each answer has, where the inputs show that, as a sentence's tokens do."""

    input_names: tuple[str, ...] = ()
    """The label file's other columns. In a prediction file they are inputs, and not answers."""
    is_reordered: bool = False
    """Whether the label file has its rows in another order than their ids."""

    @property
    def required(self) -> Mask:
        return np.ones(len(self.ids), np.bool_) if self.dropped is None else ~self.dropped

    def take(self, places: Positions) -> "Rows":
        facts = vars(self).items()
        return Rows(**{k: v[places] if isinstance(v, np.ndarray) else v for k, v in facts})  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False, repr=False)
class Labels:
    rows: Rows
    answers: Answers
    slices: dict[str, Positions] = field(default_factory=dict)
    """The rows of each "Category" and "Category/Tag"."""
    held_out: Mask | None = None
    """From the label file's usage column: true where it says private."""
    unscored: Mask | None = None
    """Rows that are asked for like the rest and do not count. They may be decoys, so secret."""

    @property
    def scored(self) -> Mask:
        required = self.rows.required
        return required if self.unscored is None else required & ~self.unscored

    def is_same(self, other: "Labels") -> bool:
        def arrays(labels: Labels) -> list[Any]:
            of_rows = [each for name, each in vars(labels.rows).items() if name not in _OF_THE_FILE]
            return [*of_rows, labels.held_out, labels.unscored, *labels.slices.values()]

        if list(self.slices) != list(other.slices) or not self.answers.equals(other.answers):
            return False
        return all(map(np.array_equal, arrays(self), arrays(other)))


def as_numpy(answers: Answers) -> NDArray[Any]:
    return np.asarray(answers.to_numpy(zero_copy_only=False))


def matching(texts: pa.Array, pattern: str) -> Mask:
    """Mark the texts in which a pattern is found, by RE2, which takes linear time."""
    return as_numpy(pc.match_substring_regex(texts, pattern))


def differ(a: Answers, b: Answers) -> Mask:
    if pa.types.is_nested(a.type) or a.null_count or b.null_count:
        pairs = zip(a.to_pylist(), b.to_pylist(), strict=True)
        return np.array([x != y for x, y in pairs], np.bool_)
    return np.asarray(as_numpy(a) != as_numpy(b))


def repeated(answer: Answers, rows: Rows) -> Answers:
    """Return one answer, given for each of these rows."""
    return answer.take(np.zeros(len(rows.ids), np.intp))


def placed(answers: Answers, at: Positions, background: Answers) -> Answers:
    """Return the background, with these answers at these positions."""
    origins = np.arange(len(background)) + len(answers)
    origins[at] = np.arange(len(answers))
    return pa.concat_arrays([answers, background]).take(origins)
