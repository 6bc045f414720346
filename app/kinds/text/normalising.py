"""A short text to the tokens by which it is compared."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.rows import Answers, as_numpy, matching, placed
from ..replies.extracting import without_latex

Tokens = tuple[str, ...]
Rule = Literal["squad", "multilingual", "number", "none", "math", "gaia"]

UNSPACED = (
    "\u0e00-\u0e7f\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U000323af"
)
"""Thai, Japanese and Chinese characters."""

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
_MORE_THAN_WORDS = rf"[^a-z0-9 ]|{_ARTICLES.pattern}|  |^ | $"
_WORD_OR_CHARACTER = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_ARABIC_ARTICLE = "ال"
_NUMBER = re.compile(
    r"[+-]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?(?:e[+-]?\d{1,2})?", re.ASCII
)
# What follows must not go on with the number, as in 3/4, 1:30 or 2^8.
_LEADING_NUMBER = re.compile(r"[\s:*$(]*+([+-]?\.?\d(?:[.,]?\d)*+(?:e[+-]?\d+)?+(?:[/:^]\d+)*+)")
_CURRENCY = re.compile(r"[$€£¥₹] ?(?=[+-]?[\d.])|(?<=\d) ?[$€£¥₹]")
_SIGNS = dict(zip(map(ord, "−－＋．，٫٬"), "--+.,.,", strict=True))
_LONGEST_NUMBER = 400


def normalised(rule: Rule, articles: Sequence[str], texts: Answers) -> Answers:
    """Return each text's tokens, with a space between them."""
    if rule == "squad":  # most answers are plain words, which need no more than lower case
        lowered = pc.ascii_lower(texts)
        odd = np.flatnonzero(matching(lowered, _MORE_THAN_WORDS))
        return placed(_spaced(squad_tokens, texts.take(odd)), odd, lowered)
    if rule == "multilingual":
        patterns = _article_patterns([each.lower() for each in articles])
        return _spaced(partial(_multilingual, *patterns), texts)
    return _spaced(_numbers if rule == "number" else str.split, texts)


def _spaced(tokens: Callable[[str], Sequence[str]], texts: Answers) -> Answers:
    return pa.array([" ".join(tokens(text)) for text in as_numpy(texts)], pa.string())


def squad_tokens(text: str) -> Tokens:
    return tuple(_ARTICLES.sub(" ", _PUNCTUATION.sub("", text.lower())).split())


def _multilingual(elided: re.Pattern[str], whole: re.Pattern[str], text: str) -> Tokens:
    text = elided.sub(" ", text.lower().replace("’", "'"))
    marks = {ord(each): None for each in set(text) if unicodedata.category(each)[0] == "P"}
    text = whole.sub(" ", _PUNCTUATION.sub("", text.translate(marks)))
    return tuple(_WORD_OR_CHARACTER.findall(text))


def _article_patterns(articles: Sequence[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return patterns for elided articles and whole ones. MLQA drops the Arabic one anywhere."""
    elided = [rf"\b{re.escape(each[:-1])}'" for each in articles if each.endswith(("'", "’"))]
    whole = [each if each == _ARABIC_ARTICLE else rf"\b{re.escape(each)}\b" for each in articles]
    return re.compile("|".join(elided) or "(?!)"), re.compile("|".join(whole) or "(?!)")


def leading_number(text: str) -> str:
    """Return the number that a text starts with, or the whole text if there is none."""
    found = _LEADING_NUMBER.match(_with_plain_digits(text))
    return found[1] if found else text


def _with_plain_digits(text: str) -> str:
    if not text.isascii():
        digits = {ord(each): str(int(each)) for each in set(text) if each.isdecimal()}
        text = text.translate(digits | _SIGNS)
    return _CURRENCY.sub("", without_latex(text).lower())


def _numbers(text: str) -> Tokens:
    return tuple(map(_one_spelling, _with_plain_digits(text).split()))


def _one_spelling(word: str) -> str:
    has_digits = word.partition("e")[0].strip("+-.")
    if len(word) > _LONGEST_NUMBER or not _NUMBER.fullmatch(word) or not has_digits:
        return word
    plain = f"{Decimal(word.replace(',', '')):f}"
    plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
    return "0" if plain == "-0" else plain
