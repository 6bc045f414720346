"""Tags in a file: CoNLL columns, or a cell with a sentence's tags."""

import re
from functools import partial
from itertools import chain, takewhile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..findings import Findings
from ..numerals import parse_integer
from ..text import column_key, listed, quoted
from .cells import Cells, cell_text, likely_cause
from .class_keys import ClassKeys
from .class_names import Names
from .column_names import LABEL_KEYS, PREDICTION_KEYS, names_ids
from .lists import as_lists, collection, lines_of
from .parser import Parser
from .rows import Answers, Mask, Positions, as_numpy
from .table import GATHERED, Table
from .tags import OUTSIDE, TagSet

MAX_TOKENS_IN_A_SENTENCE = 100_000

_JUDGED_BYTES = 20_000
_MOST_TITLE_LINES = 5
_HEADERS = {*LABEL_KEYS, *PREDICTION_KEYS, "tag", "tags", "ner", "nertag", "nertags", "pos", "bio"}
_BLANK = r"^[\s,;]*$"
# CoNLL-2003's documents, and CoNLL-U's tokens that span several words.
_NO_TOKEN = r"^(-DOCSTART-|\d+[-.]\d+(\t[^\t]*){9}$)"
_COMMENT = r"^(##\s.*\s.*\s|#\s*[\w.-]+\s*=|# id \S+\s|# new(doc|par)\b)"


class Sentences(Parser):
    def __init__(
        self, task: ClassKeys, tags: TagSet, order: Names | None, *, for_labels: bool
    ) -> None:
        self._task, self._tags, self._order, self._for_labels = task, tags, order, for_labels
        self.vocabulary = task.classes

    def read_text(self, text: bytes, findings: Findings) -> Table | None:
        if not self._is_conll(text[:_JUDGED_BYTES].decode(errors="ignore").strip().split("\n")):
            return None
        lines = pc.utf8_trim_whitespace(lines_of(text))
        tags = self._last_cells(lines)
        names, codes = tags.distinct()
        is_tag = np.array([self._find(name) is not None for name in names])[codes]
        is_blank = _match(lines, _BLANK) & ~(is_tag & _match(lines, r"\s"))
        is_comment = _match(lines, _COMMENT) | (_match(lines, r"^#.*\s.*\s") & ~is_tag)
        # "#" is a token too, so a comment stands only before its sentence.
        numbers = np.arange(len(lines))
        last_other = np.maximum.accumulate(np.where(is_comment, -1, numbers))
        is_comment &= (last_other < 0) | is_blank[last_other]
        is_token = ~(is_blank | is_comment | _match(lines, _NO_TOKEN))
        # Before the first tag there may be a header, and a title, which is in no columns.
        first = int((is_token & is_tag).argmax())
        for at in range(first if first <= _MOST_TITLE_LINES else 0):
            is_title = len(lines[at].as_py().split()) > len(lines[first].as_py().split())
            is_token[at] &= not is_title and column_key(tags[at]) not in _HEADERS
        tokens = np.flatnonzero(is_token)
        starts = np.flatnonzero(np.diff(np.cumsum(is_blank)[tokens], prepend=-1))
        lengths = np.diff(starts, append=len(tokens))
        answers = self._sentences(tags.take(tokens), lengths, tokens + 1, findings)
        columns = [Cells.of_answers(answers)]
        return Table([GATHERED], columns, tokens[starts] + 1, answers=GATHERED, is_own_layout=True)

    def _is_conll(self, lines: list[str]) -> bool:
        """Otherwise a line is a sentence, and ends in many tags or in a list."""
        filled = [line for line in lines if line.strip(" \t,;")][:50]
        if not filled:
            return False
        header = re.split(r"[\t,;]", filled[0].replace('"', ""))
        if len(header) > 1 and names_ids(header[0]) and self._find(header[-1]) is None:
            return False
        has_gaps = len(filled) < len(lines) and any(
            not line.strip(" \t,;") for line in lines[: lines.index(filled[-1], len(filled) - 1)]
        )
        has_gaps = has_gaps or sum(not line.strip(" \t,;") for line in lines) > 1
        runs = [
            len(list(takewhile(self._is_like_a_tag, reversed(re.split(r"[\s,;]+", line.strip())))))
            for line in filled
        ]
        lists = sum(bool(re.search(r"""['"\d]\]"?\s*$""", line)) for line in filled)
        # CoNLL has the same columns on every line: a token, maybe the gold tag, and the tag.
        is_even = len({len(line.split()) for line in filled}) == 1
        many = 4 if has_gaps or (is_even and len(filled) > 3) else 2
        return 2 * max(lists, sum(run >= many for run in runs)) < len(filled)

    def _is_like_a_tag(self, text: str) -> bool:
        return self._find(text) is not None or text.isdigit()

    def _last_cells(self, lines: pa.StringArray) -> Cells:
        """Parted by spaces or tabs, or else by what a spreadsheet saves."""
        patterns = [r"(?P<tag>\S*)$", r'(?P<tag>[^\s,;"]*)"?[,;]*$']
        if isinstance(column := self._task.label_column, int):
            before = f"{{{column - 1}}}"
            own = rf"^(?:[^\t]*\t){before}(?P<tag>[^\t]*)|^(?:\S+ +){before}(?P<spaced>\S+)"
            patterns.insert(0 if self._for_labels else 1, own)

        def extracted(texts: pa.StringArray, pattern: str) -> Cells:
            groups = pc.extract_regex(texts, pattern).flatten()
            return Cells(pc.binary_join_element_wise(*groups, "").fill_null(""))

        def valid(pattern: str) -> int:
            cells = extracted(lines[:200], pattern).strings()
            return sum(self._find(each) is not None for each in cells)

        return extracted(lines, max(patterns, key=valid))

    def is_valid(self, text: str) -> bool:
        tags = self._items(text)
        return bool(tags) and all(self._find(each) is not None for each in tags[:100])

    def is_attempt(self, text: str) -> bool:
        tags = self._items(text)[:100]
        return 2 * sum(map(self._is_like_a_tag, tags)) > len(tags)

    def lengths(self, cells: Cells) -> Positions:
        if cells.parsed is not None:
            return as_numpy(cells.parsed.value_lengths()).astype(np.intp)
        return np.array([len(self._items(value)) for value in cells.values()], np.intp)

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        rows = list(map(self._items, cells.values()))
        lengths = np.array(list(map(len, rows)), np.intp)
        tags = Cells.of(list(chain.from_iterable(rows)))
        return self._sentences(tags, lengths, np.repeat(lines, lengths), findings)

    def _items(self, value: Any) -> list[str]:
        if not isinstance(items := collection(value), list):
            words = value.split() if isinstance(value, str) else [cell_text(value)]
            is_listed = any(self._find(word) is None for word in words[:2])
            return re.findall(r"[^\s,;|]+", " ".join(words)) if is_listed else words
        return items if set(map(type, items)) == {str} else Cells.of(items).strings()

    def _find(self, text: str) -> str | None:
        number = parse_integer(text) if self._order else None
        if self._order and number is not None:
            return self._order[number] if 0 <= number < len(self._order) else None
        return self._tags.find(text)

    def _sentences(
        self, tags: Cells, lengths: Positions, lines: Positions, findings: Findings
    ) -> Answers:
        """`lines` has one for each tag."""
        names, codes = tags.distinct()
        found = list(map(self._find, names))
        if None in found:
            _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
            for code in (code for code, tag in enumerate(found) if tag is None):
                words = partial(self._unknown, names[code])
                findings.problems.add("unknown_label", lines[firsts[code]], words, counts[code])
        for row in np.flatnonzero(lengths > MAX_TOKENS_IN_A_SENTENCE)[:1]:
            message = (
                f"This sentence has {lengths[row]:,} tags, and the limit is "
                f"{MAX_TOKENS_IN_A_SENTENCE:,}. End each sentence with a blank line."
            )
            findings.problems.add("too_large", lines[lengths[:row].sum()], message)
        stored = pa.array([tag or OUTSIDE for tag in found], pa.string())
        return as_lists(stored.take(codes), lengths)

    def _unknown(self, text: str) -> str:
        start = f"{quoted(text)} is not a tag of {self._task.name}."
        if text.strip() == "-100":
            return f"{start} It marks padding and subwords. Keep one tag for each token."
        if parse_integer(text) is not None and not self._order:
            return (
                f"{start} Tools number the tags differently. Write their names, or set label_order "
                "(--label-order) to all the tags in your order, as in O,B-PER,I-PER."
            )
        classes = listed(self._task.classes, "or")
        advice = "" if self._tags.lists_prefixes else ", alone or after B-, I-, E- or S-, or use O"
        return f"{start} Use {classes}{advice}.{likely_cause(text)}"


def _match(lines: pa.StringArray, pattern: str) -> Mask:
    return as_numpy(pc.match_substring_regex(lines, pattern))
