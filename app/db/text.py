"""Checks on text that people type, before it is stored."""

import re
import unicodedata

from ..core.text import nfc

# NUL and lone surrogates cannot be stored; the rest can rewrite a terminal or flip a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800\U0001d159"  # fillers, and empty Braille and notes
_UNSEEN_CATEGORIES = ("Cc", "Cf", "Me", "Mn", "Zl", "Zp", "Zs")


def paragraphs(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text).strip()
    if found := _UNPRINTABLE.search(text):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}. Remove it")
    return nfc(text)


def one_line(text: str) -> str:
    return " ".join(paragraphs(text).split())


def is_invisible(text: str) -> bool:
    """Tell whether the text is empty, or has only spaces, marks, joiners and the like."""
    return all(
        character in _BLANK_LETTERS or unicodedata.category(character) in _UNSEEN_CATEGORIES
        for character in text
    )


def printable(text: str) -> str:
    """Replace unprintable characters with U+FFFD.

    It is for text that is kept or searched for whatever it holds, such as a file's name.
    """
    return _UNPRINTABLE.sub("\ufffd", text)
