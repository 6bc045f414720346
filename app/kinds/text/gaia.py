"""GAIA's rule for numbers, lists and strings. The label decides which of them an answer is."""

import re
import string
from collections.abc import Hashable

_SEPARATOR = re.compile("[,;]")
_UNITS = str.maketrans("", "", "$%,")
_PUNCTUATION = str.maketrans("", "", string.punctuation)


def is_same(label: str, answer: str) -> bool:
    if _number(label) is None and _SEPARATOR.search(label):
        labels, answers = _SEPARATOR.split(label), _SEPARATOR.split(answer)
        return len(labels) == len(answers) and all(map(_is_same_item, labels, answers))
    if _number(label) is None:
        return _squeezed(label).translate(_PUNCTUATION) == _squeezed(answer).translate(_PUNCTUATION)
    return _is_same_item(label, answer)


def ballot(answer: str) -> Hashable:
    number = _number(answer.translate(_UNITS))
    return _squeezed(answer).translate(_PUNCTUATION) if number is None else number


def _is_same_item(label: str, answer: str) -> bool:
    if (number := _number(label)) is None:
        return _squeezed(label) == _squeezed(answer)
    return number == _number(answer.translate(_UNITS))


def _squeezed(text: str) -> str:
    return "".join(text.split()).lower()


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
