"""Searching text in any letter case, the same on every database."""

import re
from collections import defaultdict
from functools import cache

from sqlalchemy import ColumnElement, SQLColumnExpression

from ..core.text import nfc
from .text import printable

_CASED_CHARACTERS_END = 0x20000


def holds_text(column: SQLColumnExpression[str | None], text: str) -> ColumnElement[bool]:
    """Match where the column holds the text.

    The pattern spells out each letter's cases, since SQLite, and Postgres in the C locale, know
    only those of ASCII.
    """
    return column.regexp_match("".join(map(_in_any_case, nfc(printable(text)))))


def _in_any_case(character: str) -> str:
    cases = _cases().get(_caseless(character))
    return f"[{character}{cases}]" if cases else re.escape(character)


@cache
def _cases() -> dict[str, str]:
    cases: dict[str, str] = defaultdict(str)
    for character in map(chr, range(_CASED_CHARACTERS_END)):
        if character.lower() != character.upper():
            cases[_caseless(character)] += character
    return dict(cases)


def _caseless(character: str) -> str:
    """Return what a letter's cases share. The Turkish forms of i count as i."""
    return character.upper().casefold().removesuffix("\u0307")
