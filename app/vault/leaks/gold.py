"""A task's labels as hashes, which compare alike for every kind."""

from collections import Counter
from functools import cached_property
from typing import Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.cells import Cells, cell_text
from ...core.id_indexes import IntegerIndex, TextIndex
from ...core.rows import Answers, Labels, Mask, Positions, as_numpy
from ...kinds.contract import Task
from ...kinds.lists import as_lists, lengths_of
from ...kinds.ranking.task import Ranking, best_documents
from ...kinds.replies.keys import ReplyKeys
from ...labels.patterns import follows_the_order

BATCH_ROWS = 2048
_LONG_LABEL_CHARACTERS = 30
_MOST_REFERENCES = 6

Hashes = NDArray[np.int64]


class Gold:
    def __init__(self, task: Task, labels: Labels) -> None:
        self.task, self.labels, self.scored = task, labels, labels.scored
        self.parser = task.parser(None, for_labels=True)
        self.accepted, is_long = self.hashed(labels.answers)
        self.classes = np.unique(self.accepted[:, 0], return_inverse=True)[1]
        """The same number for the same label."""
        if labels.rows.lengths is not None:
            # A constant answer differs from row to row here, and still says nothing.
            [(tag, _)] = Counter(labels.answers.flatten().to_pylist()).most_common(1)
            constant = as_lists(pa.repeat(tag, labels.rows.lengths.sum()), labels.rows.lengths)
            is_constant = self.hashed(constant)[0][:, 0] == self.accepted[:, 0]
            self.classes = np.where(is_constant, 0, self.classes + 1)
            is_long &= ~is_constant
        self.is_telling = is_long & self.scored & (np.bincount(self.classes)[self.classes] == 1)
        """The labels that are long, and belong to one row alone."""
        if self.parser.takes_any_text and cuts_replies(task):
            # A label may be a worked solution, whose final answer gives as much away.
            texts = self._answers_in(labels.answers.flatten().to_pylist())
            finals = as_lists(pa.array(texts, pa.string()), lengths_of(labels.answers))
            self.accepted = np.hstack([self.accepted, self.hashed(finals)[0]])

    def as_answers(self, cells: Cells) -> Cells:
        """Return what would be scored if an entrant sent these cells, where they are no labels."""
        if not cuts_replies(self.task) or cells.is_nested is not None or cells.parsed is not None:
            return cells
        texts = cells.strings()
        pairs = zip(texts, self._answers_in(texts), strict=True)
        return Cells.of([x if hash(_spelled(x)) in self._every_hash else own for x, own in pairs])

    def _answers_in(self, texts: list[str]) -> list[str]:
        found = cast(ReplyKeys, self.task).answers_in(texts)
        return [own[0] if own else text for text, own in zip(texts, found, strict=True)]

    @cached_property
    def _every_hash(self) -> set[int]:
        return set(np.unique(self.accepted).tolist())

    @cached_property
    def is_patterned(self) -> bool:
        return follows_the_order(self.task, self.labels.answers.filter(self.scored))

    @cached_property
    def indexes(self) -> list[IntegerIndex | TextIndex]:
        rows = self.labels.rows
        every = (ids for ids in (rows.ids, rows.guessed_ids, rows.row_numbers) if ids is not None)
        return [TextIndex(ids) if ids.dtype == object else IntegerIndex(ids) for ids in every]

    @cached_property
    def orders(self) -> list[Positions]:
        """Return what a file without ids may hold: all the rows, or those that are scored."""
        numbers = self.labels.rows.row_numbers
        order = np.arange(len(self.scored)) if numbers is None else numbers.argsort()
        return [order] if self.scored.all() else [order, order[self.scored[order]]]

    def could_be_label(self, text: str) -> bool:
        is_class = bool(self.parser.vocabulary) and self.parser.is_valid(text)
        return is_class or hash(_spelled(text)) in self.accepted

    def hashed(self, answers: Answers) -> tuple[Hashes, Mask]:
        """Return a hash for each accepted text of each answer, and whether the answer is long."""
        codes = np.arange(len(answers))
        if not pa.types.is_nested(answers.type):
            encoded = answers.dictionary_encode()
            answers, codes = encoded.dictionary, as_numpy(encoded.indices)
        has_several = self.parser.takes_any_text and not self.task.conventions.answers_are_sets
        width = _MOST_REFERENCES if has_several else 1
        hashes, is_long = np.empty((len(answers), width), np.int64), np.empty(len(answers), bool)
        for start in range(0, len(answers), BATCH_ROWS):
            plain = self.task.to_python(answers[start : start + BATCH_ROWS]).tolist()
            plain = map(best_documents, plain) if isinstance(self.task, Ranking) else plain
            for row, answer in enumerate(plain, start):
                own = answer if has_several and isinstance(answer, tuple) else [answer]
                texts = list(map(_spelled, own[:width] or [""]))
                hashes[row] = (list(map(hash, texts)) * width)[:width]
                is_long[row] = len(texts[0]) > _LONG_LABEL_CHARACTERS
        return hashes[codes], is_long[codes]


def cuts_replies(task: Task) -> bool:
    return isinstance(task, ReplyKeys) and task.cuts_replies


def _spelled(answer: Any) -> str:
    """Spell an answer without what an export changes: the last digits, quotes and spacing."""
    if isinstance(answer, float):
        return f"{answer:.6g}"
    text = cell_text(list(answer) if isinstance(answer, tuple) else answer)
    return " ".join(text.replace('"', "").split())
