"""Finds the answers in a language model's text. Nothing here guesses."""

import re
from collections.abc import Callable, Iterable
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

Found = list[str]
"""A text's answers, in their order."""

_END_OF_THOUGHT = re.compile(r"</think(?:ing)?>|\[/THINK\]")
_THOUGHT = re.compile(rf"(?s)(?:<think(?:ing)?>|\[THINK\]).*?(?:{_END_OF_THOUGHT.pattern}|\Z)")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*(?:\{|([^\s${}\\]+))")
_BRACE = re.compile(r"\\.|[{}]")
# A minus that follows a term subtracts, a fraction or a power is one number, and m^2 has none.
_NUMBER = re.compile(
    r"\^-?\d+|((?:(?<![\w)])[-−–][$€£]?)?"
    r"(?:\d{1,3}(?:,\d{2,3}){0,9},\d{3}(?!\d)|\d+|(?=\.\d)(?<![\w.]))"
    r"(?:\.\d+)?(?:[eE][+-]?\d+)?(?:/\d+|\^-?\d+)?)"
)
_LATEX_TO_PLAIN = [
    (re.compile(latex), plain)
    for latex, plain in {
        r"\\[!()\[\]]|(?<=\d)\\,(?=\d{3})|\\(?=[$%])|\^\{?\\circ\}?": "",
        r"\\[,;: ]": " ",
        r"\{([,.])\}": r"\1",
        r"(?<=\^)\{(-?\d+)\}": r"\1",
        r"(?<=\d) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}": r" \1/\2",
        r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}": r"\1/\2",
        r"(?<=\d) {0,3}(?:%|\\(?:text\w{0,2}|mathrm)\{[^\d{}]*\}(?:\^\d)?)\Z": "",  # a unit
        r"\\(?:boxed|text\w{0,2}|math\w{2})\{([^{}]*)\}": r"\1",
    }.items()
]
# Letters beside an operator are a product of variables, as in ab + bc.
_WORD = re.compile(
    r"\\(?:text\w*|math\w+|mbox|begin|end)\{[^{}]*\}|(?:\\|[-+=^_/{] ?|\d)[A-Za-z]+"
    r"|([^\W\d_]{2,}+)( ?[-+=^_/])?"
)
_LONGEST_BARE = 200

_MARKUP = r"""[\s*_`:#$(\[{<"'“‘]|\\(?:boxed|text\w*|math\w+|[(\[])"""
_BEFORE_A_CLASS = rf"(?:{_MARKUP}|(?i:(?:the )?(?:option|choice|letter))\b){{0,40}}"
_CLOSING = r"""[*_`$)\]}>"'”’]*+"""
# The article and the pronoun are followed by a word, and by none of these.
_JOINING = "because|since|as|is|and|but|which|the|with|for|in|by|so|if|based|given|according"
_AS_A_WORD = rf"(?<=\b[AIai]) +(?!(?:{_JOINING})\b)[a-z]"
_LOWER_CASE_WORD = r"(?<=\b[a-z]) +\w"
_PARTS = r"""[ai]\)(?s:(?!nswer[*_"'\s]*(?i:is|[:：>])).)*?\b(?:b|ii)\)"""
# A heading or a bullet that more lines follow may start the reasoning.
_LAST_LINE = r"\s{0,9}.{0,200}\Z"


def without_thoughts(text: str) -> str:
    """Drop the reasoning. Its opening tag may lie in the prompt, and its end past the cut."""
    if (">" in text and "<" in text and "think" in text) or ("K" in text and "THINK]" in text):
        return _END_OF_THOUGHT.split(_THOUGHT.sub("", text))[-1]
    return text


def without_latex(text: str) -> str:
    """Write numbers plainly that LaTeX has dressed, as in \\$1{,}000 or 18 \\text{ cm}."""
    for latex, plain in _LATEX_TO_PLAIN if "\\" in text or "{" in text else ():
        text = latex.sub(plain, text)
    return text


def words_in(text: str) -> list[str]:
    """Return the words that are no part of a formula."""
    return [word for word, operator in _WORD.findall(text) if word and not operator]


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
    return [each.replace("–", "-") for each in _NUMBER.findall(without_latex(text)) if each]


def matches_in(pattern: str, texts: list[str]) -> list[Found]:
    """Return the first group of each match, by RE2, which never backtracks."""
    plain = pc.replace_substring(pa.array(texts, pa.large_string()), "\0", " ")
    marked = pc.replace_substring_regex(plain, pattern, "\0\\1\0").to_pylist()
    return [[x.strip() for x in text.split("\0")[1::2] if x.strip()] for text in marked]


def _from_the_word_answer(text: str) -> str:
    # Looking for one rare character is many times as fast as looking for a word.
    text = text.replace("ANSWER", "Answer") if "W" in text else text
    return text[max(at - 2, 0) :] if (at := text.find("nswer")) >= 0 else ""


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
        whole = rf"({name})(?![^\W_]|[.'’-]\w|,\d|[+^]|{hedge})"
        # A list that goes through the options, or through a question's parts, picks none of them.
        items = (rf"{_BEFORE_A_CLASS}(?i:{re.escape(x)})\**[.):]" for x in [*self._names][:2])
        listed = r".*\n".join(items)
        if next(iter(self._names.values())).isupper():
            listed += f"|{_BEFORE_A_CLASS}{_PARTS}"
        # The search is many times as fast where it starts with fixed letters.
        self._announced = re.compile(
            r"nswer(?<=[Aa]nswer)(?<!/.nswer)"
            rf"""(?:[*_"']*(?:\s+(?i:is)\b|\s*[:：]|>)|(?<=Answer)[* ]*\n(?={_LAST_LINE}))"""
            rf"(?:[\s:*]{{0,9}}(?:- (?={_LAST_LINE})|[✅👉]))?+"
            rf"(?![ :*]{{0,9}}\n(?:{listed})){_BEFORE_A_CLASS}{whole}"
            rf"(?!{_AS_A_WORD}|{_LOWER_CASE_WORD})"
        )
        self._boxed = re.compile(rf"\\boxed\{{{_BEFORE_A_CLASS}{whole}(?=[* ]*[)\]}}.:])")
        # A letter that a word follows may start a sentence, as in "A dog", "B cells" and "E = 2".
        self._leading = re.compile(
            rf"(?!{listed}){_BEFORE_A_CLASS}{whole}(?!(?<=\b\w) +(?!because\b)[\w=])"
        )
        # "(A) or (B)" is one match, and no class.
        bracketed = rf"[(\[](?<!\w.)(?:[* ]|\\\w+\{{|\(){{0,9}}({name})[* ]*[)\]}}]"
        self._bracketed = re.compile(
            rf"{bracketed}((?:\**(?:,? (?:or|and) |, | ?/ ?)\**[(\[]{name}[)\]])*+)"
        )

    def find(self, text: str) -> tuple[Found, bool]:
        """Return the answers, and whether the last of them is the one that usually counts."""
        if self._is_class(text):
            return [text], False
        if found := self._announced_in(_from_the_word_answer(text)):
            return found, False
        if found := self._as_written(self._boxed.findall(text)):
            return found, True
        if leading := self._leading.match(text):
            return self._named([leading[1]]), False
        return self._as_written(list(map("".join, self._bracketed.findall(text)))), True

    def _as_written(self, found: Found) -> Found:
        """Leave out (a) and (i), which number the parts of a text where classes are capitals."""
        return self._named([x for x in found if len(x) > 1 or x in self._named([x])[0]])

    def _find_announced(self, text: str) -> Found:
        return self._named(self._announced.findall(text))

    def _named(self, found: Found) -> Found:
        return [self._names.get(each.lower(), each) for each in found]
