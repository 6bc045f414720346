"""Finds the answers in a language model's text. Nothing here guesses."""

import re
from collections.abc import Callable, Iterable
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

Found = list[str]
"""A text's answers, in their order."""

_THOUGHT = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
_BOX = re.compile(r"\\(?:boxed|fbox)\s*(?:\{|([^\s${}\\]+))")
_BRACE = re.compile(r"\\.|[{}]")
# A minus that follows a term subtracts, and a fraction is one number.
_NUMBER = re.compile(
    r"(?:(?<![\w)])[-−][$€£]?)?(?:\d{1,3}(?:(?:,|\{,\})\d{3})+(?!\d)|\d+|(?=\.\d)(?<![\w.]))"
    r"(?:\.\d+)?(?:e[+-]?\d+)?(?:/\d+)?"
)
_WORD = re.compile(r"\\(?:text\w*|math\w+|mbox)\{[^{}]*\}|\\[A-Za-z]+|([^\W\d_]{2,})")
_LONGEST_BARE = 200

_MARKUP = r"""[\s*_`:#$(\[{<"'“‘]|\\(?:boxed|text\w*|math\w+|[(\[])"""
_BEFORE_A_CLASS = rf"(?:{_MARKUP}|(?i:(?:the )?(?:option|choice|letter))\b){{0,40}}"
_CLOSING = r"""[*_`$)\]}>"'”’]*+"""
# The article and the pronoun are followed by a word, and by none of these.
_JOINING = "because|since|as|is|and|but|which|the|with|for|in|by|so|if|based|given|according"
_AS_A_WORD = rf"(?<=\b[AIai]) +(?!(?:{_JOINING})\b)[a-z]"
_LOWER_CASE_WORD = r"(?<=\b[a-z]) +\w"


def without_thoughts(text: str) -> str:
    """Drop the reasoning. Its opening tag may lie in the prompt, and its end past the cut."""
    return (
        _THOUGHT.sub("", text).rpartition("</think>")[2]
        if ">" in text and "think>" in text
        else text
    )


def words_in(text: str) -> list[str]:
    """Return the words that are no part of a formula."""
    return list(filter(None, _WORD.findall(text)))


def is_bare(text: str) -> bool:
    """Tell whether a text is an answer alone: a formula, a word or a name, and no sentence."""
    if len(text) > _LONGEST_BARE or "\n" in text or _BOX.search(text):
        return False
    words = words_in(text)
    return len(words) < 2 or all(word[0].isupper() for word in words)


def boxes_in(text: str) -> Found:
    """Return the content of each \\boxed{…}. One that is empty or never closed is no answer."""
    found, at = [], 0
    while box := _BOX.search(text, at):
        if box[1]:
            found.append(box[1].rstrip("."))
            at = box.end()
            continue
        depth = 1
        for brace in _BRACE.finditer(text, box.end()):
            if not (depth := depth + {"{": 1, "}": -1}.get(brace[0], 0)):
                break
        else:
            break
        content, at = text[box.end() : brace.start()].strip(), brace.end()
        found += [content] * bool(content)
    return found


def numbers_in(text: str) -> Found:
    return [each.replace("{,}", ",") for each in _NUMBER.findall(text) if each]


def matches_in(pattern: str, texts: list[str]) -> list[Found]:
    """Return the first group of each match, by RE2, which never backtracks."""
    plain = pc.replace_substring(pa.array(texts, pa.large_string()), "\0", " ")
    marked = pc.replace_substring_regex(plain, pattern, "\0\\1\0").to_pylist()
    return [[x.strip() for x in text.split("\0")[1::2] if x.strip()] for text in marked]


def _from_the_word_answer(text: str) -> str:
    # Looking for one rare character is many times as fast as looking for a word.
    text = text.replace("ANSWER", "Answer") if "W" in text else text
    return text[max(at - 1, 0) :] if (at := text.find("nswer")) >= 0 else ""


class ChoiceFinder:
    """Finds the classes that a text gives as its answer."""

    def __init__(self, names: Iterable[str], is_class: Callable[[str], bool]) -> None:
        self._names = {(name.strip("()[]") or name).lower(): name for name in names}
        self._is_class = is_class
        self._announced_in = cache(self._find_announced)  # most texts end alike
        name = f"(?i:{'|'.join(map(re.escape, sorted(self._names, key=len, reverse=True)))})"
        either = rf"(?: *[/|&] *| or ){_BEFORE_A_CLASS}{name}(?!\w)"
        both = rf"(?:, *| and ){_BEFORE_A_CLASS}{name}{_CLOSING}(?=[.,\n]|\Z)"
        hedge = f"{_CLOSING}(?:{either}|{both})"
        whole = rf"({name})(?![^\W_]|[.'’-]\w|\+|{hedge})"
        # The search is many times as fast where it starts with fixed letters.
        self._announced = re.compile(
            rf"nswer(?<=[Aa]nswer)[*_]*(?:\s+(?i:is)\b|\s*[:：]){_BEFORE_A_CLASS}{whole}"
            rf"(?!{_AS_A_WORD}|{_LOWER_CASE_WORD})"
        )
        # A letter that a word follows may start a sentence, as in "A dog" and "B cells".
        self._leading = re.compile(rf"{_BEFORE_A_CLASS}{whole}(?!(?<=\b\w) +(?!because\b)\w)")
        self._bracketed = re.compile(
            rf"(?:(?<!\w)[(\[]|\\boxed\{{)(?:[* ]|\\\w+\{{|\(){{0,9}}({name})[* ]*[)\]}}]"
        )

    def find(self, text: str) -> tuple[Found, bool]:
        """Return the answers, and whether the last of them is the one that usually counts."""
        if self._is_class(text):
            return [text], False
        if found := self._announced_in(_from_the_word_answer(text)):
            return found, False
        if leading := self._leading.match(text):
            return self._named([leading[1]]), False
        # (a) and (i) number the parts of a text, where the classes are capitals.
        found = [x for x in self._bracketed.findall(text) if len(x) > 1 or x in self._named([x])[0]]
        return self._named(found), True

    def _find_announced(self, text: str) -> Found:
        return self._named(self._announced.findall(text))

    def _named(self, found: Found) -> Found:
        return [self._names.get(each.lower(), each) for each in found]
