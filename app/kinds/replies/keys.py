"""The keys that say how answers are taken from a model's replies.

The replies are stored whole, so that a change to these keys rescores them.
"""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from ...core.rows import Answers
from ..contract import Task
from ..keys import Section
from ..lists import as_lists
from ..metric import Metric, listed_name
from .extracting import Found, matches_in
from .samples import SAMPLE_METRICS, flattened

REPLY_KEYS = ("extract", "take", "samples")


class Pattern(Section):
    pattern: Annotated[str, Field(max_length=1000)]

    def check(self) -> None:
        try:
            matches_in(self.pattern, ["text"])
        except pa.ArrowInvalid as error:
            cause = "It has no group" if "eplacement" in str(error) else str(error)
            raise ValueError(
                f"needs RE2's syntax and a group for the answer, as in 'Answer: (\\w+)'. {cause}"
            ) from None

    def __str__(self) -> str:
        return self.pattern


class ReplyKeys(Task):
    extract: Any = None
    take: Literal["first", "last"] | None = None
    samples: Annotated[int, Field(ge=1, le=1024)] | None = None

    @abstractmethod
    def answers_in(self, texts: list[str]) -> list[Found]:
        """Return the answers in each text, with the one that counts first."""

    @abstractmethod
    def _one_of_each(self, replies: Answers) -> Answers:
        """Return the answer that counts in each reply, or null."""

    def check(self) -> None:
        super().check()
        if self.take and not self.cuts_replies:
            raise ValueError("take chooses among a text's answers, so it needs extract")
        for name in filter(_needs_samples, self.metrics):
            if (k := name.partition("@")[2]).isdigit() and int(k) > self.answers_per_row:
                raise ValueError(f"{name} needs that many answers for each row: samples = {k}")

    @property
    def answers_per_row(self) -> int:
        return self.samples or 1

    @property
    def cuts_replies(self) -> bool:
        """Tell whether only a part of each reply is scored."""
        return bool(self.extract)

    @property
    def is_sampled(self) -> bool:
        """Tell whether the evidence of its tallies is Sampled."""
        return self.answers_per_row > 1 or any(map(_needs_samples, self.metrics))

    def metric(self, name: str) -> Metric:
        metric = super().metric(name)
        formula, options = metric.formula, (*metric.options, *REPLY_KEYS)
        if self.is_sampled and not metric.is_plugin and not _needs_samples(name):
            return replace(metric, formula=lambda each: formula(each.pooled), options=options)
        return replace(metric, options=options)

    def taken(self, predictions: Answers) -> Answers:
        return self._by_row(self._one_of_each(flattened(predictions, self.answers_per_row)))

    def _by_row(self, answers: Answers) -> Answers:
        count = self.answers_per_row
        return answers if count == 1 else as_lists(answers, np.full(len(answers) // count, count))

    def _counted_first(self, found: Found, *, usually_last: bool) -> Found:
        return found[::-1] if (self.take == "last" if self.take else usually_last) else found

    def _reply_notes(self, rule: str) -> tuple[str, ...]:
        """Return what entrants must know. `rule` is the kind's own `extract`, in words."""
        if isinstance(self.extract, Pattern):
            rule = f"the first group of the {self.take or 'first'} match of {self.extract}"
        notes = [
            f"Send the model's whole text. Any <think>…</think> is dropped, and the answer is "
            f"{rule}. A bare answer is read too. A text without an answer is wrong."
        ] * bool(self.extract)
        if self.answers_per_row > 1:
            notes.append(
                f"Give {self.samples} answers for each row, as a list or as rows that repeat the "
                "id. Their scores are averaged. Pass@k is the chance that k of them hold a right "
                "one, and Maj@k scores the commonest of the first k, or the earliest in a tie."
            )
        return tuple(notes)


def _needs_samples(metric: str) -> bool:
    return listed_name(metric) in SAMPLE_METRICS
