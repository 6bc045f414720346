"""How a text answer is compared with its gold answers, as SQuAD and ReCoRD do it."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_ARTICLE_WORDS = frozenset({"a", "an", "the"})
_ARTICLES = re.compile(rf"\b(?:{'|'.join(_ARTICLE_WORDS)})\b")

Tokens = tuple[str, ...]


class Overlap(NamedTuple):
    token_f1: float
    exact: bool


_NONE = Overlap(0.0, False)
_FULL = Overlap(1.0, True)


def tokenise(text: str) -> Tokens:
    text = text.lower()
    words = text.split()
    # Most answers are plain words, which need neither pattern.
    if "".join(words).isalnum() and _ARTICLE_WORDS.isdisjoint(words):
        return tuple(words)
    return tuple(_ARTICLES.sub(" ", _PUNCTUATION.sub("", text)).split())


def best_overlap(prediction: str, answers: Sequence[Tokens]) -> Overlap:
    tokens = tokenise(prediction)
    if not tokens:
        # "The" matches a gold "A" exactly while sharing no token. No answer at all is just wrong.
        return Overlap(0.0, bool(prediction.strip()) and tokens in answers)
    if tokens in answers:
        return _FULL
    if set(tokens).isdisjoint(chain(*answers)):
        return _NONE
    return Overlap(max(_f1(tokens, answer) for answer in answers), False)


def _f1(tokens: Tokens, answer: Tokens) -> float:
    shared = (Counter(tokens) & Counter(answer)).total()
    return 2 * shared / (len(tokens) + len(answer))
