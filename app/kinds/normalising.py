"""A short text to the tokens by which it is compared."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import Literal

Tokens = tuple[str, ...]
Rule = Literal["squad", "multilingual", "number", "none"]

UNSPACED = (
    "\u0e00-\u0e7f\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U000323af"
)
"""Thai, Japanese and Chinese characters."""

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_ARTICLE_WORDS = frozenset({"a", "an", "the"})
_ARTICLES = re.compile(rf"\b(?:{'|'.join(_ARTICLE_WORDS)})\b")
_WORD_OR_CHARACTER = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_ARABIC_ARTICLE = "ال"
_NUMBER = re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?", re.ASCII)
_CURRENCY = re.compile(r"[$€£¥₹] ?(?=[+-]?[\d.])|(?<=\d) ?[$€£¥₹]")
_LONGEST_NUMBER = 400


def tokeniser(rule: Rule, articles: Sequence[str] = ()) -> Callable[[str], Tokens]:
    if rule == "multilingual":
        return partial(_multilingual, *_article_patterns([each.lower() for each in articles]))
    return {"squad": squad_tokens, "number": _numbers, "none": lambda text: tuple(text.split())}[
        rule
    ]


def squad_tokens(text: str) -> Tokens:
    text = text.lower()
    words = text.split()
    # Most answers are plain words, which need neither pattern.
    if "".join(words).isalnum() and _ARTICLE_WORDS.isdisjoint(words):
        return tuple(words)
    return tuple(_ARTICLES.sub(" ", _PUNCTUATION.sub("", text)).split())


def _multilingual(elided: re.Pattern[str], whole: re.Pattern[str], text: str) -> Tokens:
    text = elided.sub(" ", text.lower().replace("’", "'"))
    marks = {ord(each): None for each in set(text) if unicodedata.category(each)[0] == "P"}
    text = whole.sub(" ", _PUNCTUATION.sub("", text.translate(marks)))
    return tuple(_WORD_OR_CHARACTER.findall(text))


def _article_patterns(articles: Sequence[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """French l' goes before its apostrophe does. MLQA drops the Arabic article wherever it is."""
    elided = [rf"\b{re.escape(each[:-1])}'" for each in articles if each.endswith(("'", "’"))]
    whole = [each if each == _ARABIC_ARTICLE else rf"\b{re.escape(each)}\b" for each in articles]
    return re.compile("|".join(elided) or "(?!)"), re.compile("|".join(whole) or "(?!)")


def _numbers(text: str) -> Tokens:
    return tuple(map(_one_spelling, _CURRENCY.sub("", text.lower().replace("−", "-")).split()))


def _one_spelling(word: str) -> str:
    if len(word) > _LONGEST_NUMBER or not _NUMBER.fullmatch(word) or not word.strip("+-."):
        return word
    plain = f"{Decimal(word.replace(',', '')):f}"
    plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
    return "0" if plain == "-0" else plain
