"""How a text answer is compared with its gold answers, as SQuAD and ReCoRD do it."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from .normalising import Tokens


class Overlap(NamedTuple):
    token_f1: float
    exact: bool


WRONG = Overlap(0.0, False)
FULL = Overlap(1.0, True)


def best_overlap(tokens: Tokens, answers: Sequence[Tokens], is_blank: bool) -> Overlap:
    """Return the best overlap with any answer. Without answers, SQuAD 2.0's rule holds."""
    if not answers:
        return WRONG if tokens else FULL
    if not tokens:
        # "The" matches a gold "A" exactly while sharing no token. No answer at all is just wrong.
        return Overlap(0.0, not is_blank and tokens in answers)
    if tokens in answers:
        return FULL
    if set(tokens).isdisjoint(chain(*answers)):
        return WRONG
    return Overlap(max(_f1(tokens, answer) for answer in answers), False)


def _f1(tokens: Tokens, answer: Tokens) -> float:
    if len(distinct := set(tokens)) == len(tokens):  # as nearly always, and far quicker
        shared = len(distinct.intersection(answer))
    else:
        shared = (Counter(tokens) & Counter(answer)).total()
    return 2 * shared / (len(tokens) + len(answer))
