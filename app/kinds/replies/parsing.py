"""The cells of a file as a model's replies: one for each row, or several."""

from collections.abc import Callable

import numpy as np

from ...core.cells import Cells
from ...core.findings import Findings
from ...core.rows import Answers, Positions, as_numpy
from ...core.text import counted, folded, quoted
from ..lists import as_lists, collection
from ..parser import Parser
from .keys import ReplyKeys

_SHOWN = 3
_FEWEST_ALIKE = 20


class Replies(Parser):
    """A parser that reads each reply with `one`, and tells the sender what could be extracted."""

    takes_any_text = True

    def __init__(
        self, task: ReplyKeys, one: Callable[[Cells, Positions, Findings], Answers]
    ) -> None:
        self._task, self._one = task, one

    def is_valid(self, text: str) -> bool:
        return True

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        if self._task.answers_per_row == 1:
            return self._checked(cells, lines, findings)
        rows = [own if isinstance(own := collection(x), list) else [x] for x in cells.values()]
        counts = np.array(list(map(len, rows)), np.intp)

        def message(row: int) -> str:
            return (
                f"This row has {counted(counts[row], 'answer')}, and {self._task.name} takes "
                f"{self._task.answers_per_row}. Give them as a list, or as rows that repeat the id."
            )

        faulty = np.flatnonzero(counts != self._task.answers_per_row)
        findings.problems.add_rows("wrong_length", faulty, lines, message)
        flat = Cells.of([each for row in rows for each in row])
        return as_lists(self._checked(flat, lines.repeat(counts), findings), counts)

    def _checked(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        replies = self._one(cells, lines, findings)
        if findings.refused or not self._task.cuts_replies:
            return replies
        texts = as_numpy(replies).tolist()
        found = self._task.answers_in(texts)
        if without := [at for at, each in enumerate(found) if not each]:
            ends = (f"line {lines[at]}: {_end_of(texts[at])}" for at in without[:_SHOWN])
            shown = f"{', '.join(ends)}. The benchmark's page says how an answer is taken."
            if len(without) == len(texts):
                findings.problems.add("no_answer", None, f"No text has an answer. See {shown}")
            else:
                share = f"{len(without):,} of {len(texts):,}"
                message = f"A text without an answer is wrong. Here {share}, such as {shown}"
                findings.warnings.add("no_answer", int(lines[without[0]]), message)
        if self._task.extract == "last_number":  # every worked sum has several
            return replies
        several = [at for at, x in enumerate(found) if x[1:] and len(set(map(folded, x))) > 1]
        if several:
            first, *others = dict.fromkeys(found[several[0]])
            are_alike = all(each[:1] == [first] for each in found)
            if are_alike and 2 * len(several) > len(texts) >= _FEWEST_ALIKE:
                message = (
                    f"The answer that counts is {quoted(first)} in every text, and most hold "
                    "another. Send the model's replies without their prompts."
                )
                findings.problems.add("ambiguous_label", int(lines[several[0]]), message)
                return replies
            message = (
                f"In {len(several):,} of {len(texts):,} texts the answers differ. In this one, "
                f"{quoted(first)} counts, and {quoted(others[0])} does not. If the model runs on "
                "after its answer, stop it there."
            )
            findings.warnings.add("answers_differ", int(lines[several[0]]), message)
        return replies


def _end_of(text: str) -> str:
    return quoted(text if len(text) < 60 else f"…{text[-59:]}")
