"""Whether a task's default keys would spoil labels that are texts, and which keys would not.

Nothing here quotes a label, since an edit of a hosted benchmark shows these words too.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from ..kinds.text.normalising import UNSPACED, Rule, squad_tokens

TextRows = Sequence[Sequence[str]]
"""Each row's accepted answers, or its references."""

# SQuAD, whose own rule is the default, has symbols in 2% of its rows.
_FEW_SYMBOLS_SHARE = 0.05
FEW_ROWS_SHARE = 0.02

_SOUTH_EAST_ASIAN = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese, Khmer
_UNSPACED_RUN = re.compile(f"[{UNSPACED}{_SOUTH_EAST_ASIAN}]+")
# Armenian, Arabic, Devanagari, Bengali, Gurmukhi, Odia, Ethiopic and Mongolian, and CJK's marks.
_OWN_PUNCTUATION = re.compile(
    "[\u0530-\u058f\u0600-\u06ff\u0900-\u0a7f\u0b00-\u0b7f\u1200-\u137f\u1800-\u18af\u3001-\u303f"
    f"{UNSPACED}{_SOUTH_EAST_ASIAN}]"
)
_SYMBOLS = re.compile(
    r"[+*=<>^\\|~#@_{}\[\]]|\w\(|^\(.*\)$|\w-$"  # formulas and code
    r"|(?<![\w.])[-.][$€£]?\d|\d[-./:]\d|\d,\d\d?\b|\b\w ?[-/] ?\w\b"  # signs, points, fractions
)
_NUMBER = re.compile(r"[-−+$€£.,]*\d[\d.,]*")
_ANSWER_MARKER = re.compile(
    r"(####|\\boxed|(?<=\s)A:|\b(?:[Tt]he (?:final )?answer is:?|(?:Final )?[Aa]nswer:))\s*\S"
)
_MOST_WORDS_WITH_A_NUMBER = 5
# Where spaces part the words, these are about twice as long as a word is on average.
_LONGEST_WORD_IN_CHARACTERS, _LONGEST_WORD_IN_LETTERS = 3.5, 8


class Need(NamedTuple):
    """The value that a key needs, and what its default would do."""

    value: str
    harm: str

    def message(self, key: str, default: str) -> str:
        return (
            f'the default {key} {self.harm}. Set {key} = "{self.value}", or state '
            f'{key} = "{default}" if that is what you want'
        )


def needed_normalise(rows: TextRows) -> Need | None:
    """Return the rule that keeps these answers apart, unless SQuAD's does."""
    exact: Rule = "number" if are_numbers(rows) else "none"
    if some := _more_than_a_few(rows, lambda answer: not squad_tokens(answer)):
        return Need(exact, f"erases the answer in {some}: it drops symbols, and A as an article")
    if some := _more_than_a_few(rows, _SYMBOLS.search, _FEW_SYMBOLS_SHARE):
        return Need(exact, f"drops symbols in {some}, so that -5 is 5, 1/2 is 12 and C++ is C")
    if some := _more_than_a_few(rows, _OWN_PUNCTUATION.search):
        return Need("multilingual", f"does not know the punctuation of the script in {some}")
    return None


def are_numbers(rows: TextRows) -> bool:
    """Tell whether most answers are a number and nothing else."""
    answers = [answer for row in rows for answer in row]
    return 2 * sum(map(bool, map(_NUMBER.fullmatch, answers))) > len(answers)


def answer_marker(rows: TextRows) -> str | None:
    """Return the words that lead to the final answer, if the labels are worked solutions."""
    if not _more_than_a_few(rows, _ANSWER_MARKER.search):
        return None
    markers = Counter(m for row in rows for answer in row for m in _ANSWER_MARKER.findall(answer))
    return str(markers.most_common(1)[0][0])


def are_worked_sums(rows: TextRows) -> bool:
    """Tell whether more than a few answers are sentences with several numbers in them."""

    def is_worked(answer: str) -> bool:
        is_long = len(answer.split()) > _MOST_WORDS_WITH_A_NUMBER or "=" in answer
        return is_long and len(_NUMBER.findall(answer)) > 2

    return bool(_more_than_a_few(rows, is_worked, _FEW_SYMBOLS_SHARE))


def needed_tokenizer(rows: TextRows, *, for_rouge: bool) -> Need | None:
    """Return the plainest tokenizer that splits these references, unless 13a does."""
    if some := unspaced_rows(rows):
        letters = "".join(_unspaced_runs(rows))
        is_chinese = sum(letter >= "\u3400" for letter in letters) > 0.9 * len(letters)
        return Need("zh" if is_chinese else "char", f"cannot split the unspaced text in {some}")
    if for_rouge and (some := _more_than_a_few(rows, _has_other_letters, _FEW_SYMBOLS_SHARE)):
        return Need("intl", f"makes ROUGE drop every letter but a to z, which spoils {some}")
    return None


def unspaced_rows(rows: TextRows) -> str | None:
    """Count, in words, the rows whose script has no spaces. None if they are few or segmented."""
    lengths = [
        len(run) / (_LONGEST_WORD_IN_CHARACTERS if run[0] >= "\u3000" else _LONGEST_WORD_IN_LETTERS)
        for run in _unspaced_runs(rows)
    ]
    if not lengths or fmean(lengths) <= 1:
        return None
    return _more_than_a_few(rows, lambda x: 10 * len("".join(_UNSPACED_RUN.findall(x))) > len(x))


def _unspaced_runs(rows: TextRows) -> list[str]:
    texts = (text for row in rows for text in row if not text.isascii())
    return [run for text in texts for run in _UNSPACED_RUN.findall(text)]


def _has_other_letters(text: str) -> bool:
    """Tell whether over a tenth of the words do, which is more than a foreign name makes."""
    if text.isascii():
        return False
    words = text.split()
    return 10 * sum(any(c > "z" and c.isalpha() for c in word) for word in words) > len(words)


def _more_than_a_few(
    rows: TextRows, is_spoiled: Callable[[str], object], share: float = FEW_ROWS_SHARE
) -> str | None:
    count = sum(any(map(is_spoiled, row)) for row in rows)
    return f"{count:,} of {len(rows):,} rows" if count > share * len(rows) else None
