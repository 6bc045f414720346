"""How a text answer is compared with its gold answers, as SQuAD and ReCoRD do it."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from .normalising import Tokens


class Overlap(NamedTuple):
    token_f1: float
    exact: bool


WRONG = Overlap(0.0, False)
FULL = Overlap(1.0, True)


class TokenLabels:
    """Each row's accepted answers as tokens, once for each of its samples."""

    def __init__(
        self, rows: list[list[str]], tokenise: Callable[[str], Tokens], samples: int, may_lack: bool
    ) -> None:
        # SQuAD 2.0 takes an answer without tokens for none.
        answers = (tuple(set(map(tokenise, row)) - ({()} if may_lack else set())) for row in rows)
        once = [(each, frozenset(chain(*each))) for each in answers]
        self._rows, self._tokenise = [row for row in once for _ in range(samples)], tokenise

    def overlaps(self, texts: list[str | None]) -> list[Overlap]:
        """Return each text's best overlap with any answer of its row. None is no answer."""
        tokens_of = {text: self._tokenise(text) for text in set(texts) if text is not None}
        return [
            WRONG
            if text is None or ((tokens := tokens_of[text]) and words.isdisjoint(tokens))
            else _best_overlap(tokens, answers, not text)
            for text, (answers, words) in zip(texts, self._rows, strict=True)
        ]


def _best_overlap(tokens: Tokens, answers: Sequence[Tokens], is_blank: bool) -> Overlap:
    if not tokens:
        # "The" matches a gold "A" exactly while sharing no token. No answer at all is just wrong.
        return Overlap(0.0, not is_blank and tokens in answers) if answers else FULL
    return FULL if tokens in answers else Overlap(max(_f1(tokens, x) for x in answers), False)


def _f1(tokens: Tokens, answer: Tokens) -> float:
    if len(distinct := set(tokens)) == len(tokens):  # as nearly always, and far quicker
        shared = len(distinct.intersection(answer))
    else:
        shared = (Counter(tokens) & Counter(answer)).total()
    return 2 * shared / (len(tokens) + len(answer))
