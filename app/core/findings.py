"""What was found in one file: a few examples of each kind, and a count of the rest."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from .errors import Problem
from .text import file_label

EXAMPLES = 3
_SAID_ONCE = ("ambiguous_label",)  # its advice is long, and the same for every row


class Unreadable(Exception):
    """Reading this file cannot go on. Other files are still read."""

    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.line = code, message, line

    def about(self, file: str) -> Problem:
        return about(file, self.code, self.message)


class Examples:
    def __init__(self, file: str | None, most: int) -> None:
        self.file = None if file is None else file_label(file)
        self.counts: Counter[str] = Counter()
        self._most = most
        self._kept: dict[str, list[Problem]] = {}

    def add(
        self, code: str, line: int | None, message: str | Callable[[], str], count: int = 1
    ) -> None:
        """Count a finding, and keep the first few of its code as examples.

        A message that is costly to word comes as a function, called only for an example.
        """
        self.counts[code] += count
        kept = self._kept.setdefault(code, [])
        if len(kept) < (1 if code in _SAID_ONCE else self._most):
            words = message if isinstance(message, str) else message()
            kept.append(Problem(code, self.file, None if line is None else int(line), words))

    def add_rows(
        self, code: str, rows: Any, lines: Any, message: str | Callable[[int], str]
    ) -> None:
        """Add a finding for each of these positions in `lines`, and word only the first few."""
        for row in rows[: self._most]:
            self.add(code, lines[row], message if isinstance(message, str) else message(row))
        if len(rows) > self._most:
            self.counts[code] += len(rows) - self._most

    def forget(self, code: str) -> None:
        del self.counts[code]
        self._kept.pop(code, None)

    def summary(self) -> list[Problem]:
        problems = []
        for code, (*first, last) in self._kept.items():
            if more := self.counts[code] - len(first) - 1:
                last = replace(last, message=f"{last.message} ({more:,} more like it)")
            problems += [*first, last]
        return problems


class Findings:
    def __init__(self, file: str) -> None:
        self.problems = Examples(file, EXAMPLES)
        self.warnings = Examples(file, 1)
        self.encoding: str | None = None
        """What a file that is not Unicode was read as."""
        self.if_perfect: str | None = None
        """Why the file is refused if every answer turns out right. Only scoring can tell."""

    @property
    def refused(self) -> bool:
        return bool(self.problems.counts)

    @property
    def lost_rows(self) -> bool:
        """Tell whether rows were left unread, so that counting the rest would mislead."""
        return "bad_json" in self.problems.counts or "bad_row" in self.problems.counts

    @contextmanager
    def recording(self) -> Iterator[None]:
        try:
            yield
        except Unreadable as stop:
            self.problems.add(stop.code, stop.line, stop.message)
        if self.refused and self.encoding:
            message = f"This is not UTF-8, and does not fit as {self.encoding}. Save it as UTF-8."
            self.problems.add("unreadable_file", None, message)


def about(file: str, code: str, message: str) -> Problem:
    return Problem(code, file_label(file), None, message)


def past_limit(what: str, setting: str, limit: int) -> str:
    """Return the message for an exceeded limit. `what` has a {} where the limit goes."""
    amount = f"{limit:,}"
    if setting.endswith("bytes"):
        amount = f"{amount} bytes" if limit % 2**20 else f"{limit >> 20:,} MiB"
    return f"{what.format(amount)}. The site's admin can raise GOLDBOARD_{setting.upper()}."


def names_limit(problem: Problem, setting: str) -> bool:
    """Tell whether `past_limit` worded the problem for this setting."""
    return problem.code == "too_large" and f"GOLDBOARD_{setting.upper()}." in problem.message
