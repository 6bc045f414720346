"""Files with a line for each token, its tag in a column, and a blank line after each sentence."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..findings import Findings
from ..text import column_key
from .cells import Cells
from .column_names import LABEL_KEYS, names_ids, names_predictions
from .conll_words import WORD_KEYS, words_in
from .keys import TaskKeys
from .lists import lines_of
from .rows import Mask, Positions, as_numpy

TAG_KEYS = ("nertags", "nertag", "tags", "tag", "ner", "bio", "upos", "postags", "pos")

_JUDGED_BYTES = 20_000
_JUDGED_LINES = 200
_MOST_TITLE_LINES = 5
_EVEN_SHARE = 0.8
# CoNLL-2003's documents, and CoNLL-U's tokens that span several words.
_NO_TOKEN = r"^(-DOCSTART-|\d+[-.]\d+(\t[^\t]*){9}$)"
_COMMENT = r"^(##\s.*\s.*\s|#\s*[\w.-]+\s*=|# id \S+\s|# new(doc|par)\b)"
_LAST_CELL = (r"(?P<tag>\S*)$", r'(?P<tag>[^\s,;"]*)"?[,;]*$')  # the second as spreadsheets save it


class Tokens(NamedTuple):
    tags: Cells
    lines: Positions
    starts: Positions
    """Each sentence's first token."""
    words: Callable[[], list[str] | None]
    """On demand, since scoring needs none."""


class Conll:
    def __init__(
        self,
        is_tag: Callable[[str], bool],
        task: TaskKeys,
        *,
        for_labels: bool,
        may_lack_tags: bool,
    ) -> None:
        self._is_tag, self._for_labels, self._may_lack_tags = is_tag, for_labels, may_lack_tags
        self._label_column, self._text_column = (
            task.label_column,
            next(iter(task.text_columns), None),
        )
        self._text_keys = [column_key(each) for each in task.text_columns if isinstance(each, str)]

    def read(self, text: bytes, findings: Findings) -> Tokens | None:
        """None for a file in which a line is a sentence."""
        start = text[:_JUDGED_BYTES].decode(errors="ignore").rstrip().split("\n")
        if not self._has_a_line_for_each_token(start):
            return None
        lines = pc.utf8_trim_whitespace(lines_of(text))
        header_line, named = self._header(start)
        pattern = self._column(lines, named, findings)
        tags = _extracted(lines, pattern)
        names, codes = tags.distinct()
        is_tag = np.array(list(map(self._is_tag, names)))[codes]
        is_blank = _match(lines, r"^[\s,;]*$" if re.search("[,;]", pattern) else "^$") & ~is_tag
        is_row = is_tag
        if self._may_lack_tags and 2 * is_tag.sum() < (~is_blank).sum():
            # Then it is the number of columns that tells a token from a comment or a sentence.
            widths = as_numpy(pc.count_substring_regex(lines, r"\S+"))
            is_row = widths == np.bincount(widths[~is_blank]).argmax()
            if is_row.sum() < _EVEN_SHARE * (~is_blank & ~_match(lines, "^#")).sum():
                return None
        is_token = ~(is_blank | _comments(lines, is_row, is_blank) | _match(lines, _NO_TOKEN))
        is_token[:header_line] = False
        # A title is in no columns.
        first = int((is_token & is_row).argmax())
        for at in range(first if first <= _MOST_TITLE_LINES else 0):
            is_token[at] &= len(lines[at].as_py().split()) <= len(lines[first].as_py().split())
        tokens = np.flatnonzero(is_token)
        starts = np.flatnonzero(np.diff(np.cumsum(is_blank)[tokens], prepend=-1))
        header = start[header_line - 1] if header_line else ""

        def words() -> list[str] | None:
            own = lines.take(tokens).to_pylist()
            return words_in(own, header, starts, self._text_column, self._is_tag)

        return Tokens(tags.take(tokens), tokens + 1, starts, words)

    def _has_a_line_for_each_token(self, lines: list[str]) -> bool:
        """Otherwise a line ends in many tags or in a list, or is a row of a table with ids."""
        places = [at for at, line in enumerate(lines) if line.strip(" \t,;")]
        if not (filled := [lines[at] for at in places[:50]]):
            return False
        # After the first line, a gap may only set off a title.
        has_gaps = len(places) > 1 and places[-1] - places[1] >= len(places) - 1
        header = re.split(r"[\t,;]", filled[0].replace('"', ""))
        has_ids = names_ids(header[0]) or column_key(header[0]).startswith("sentence")
        if not has_gaps and len(header) > 1 and has_ids and not self._is_tag(header[-1]):
            return False
        has_gaps = has_gaps or places[-1] - places[0] >= len(places)
        words = [re.split(r"[\s,;]+", line.strip())[::-1] for line in filled]
        runs = [len(list(takewhile(lambda x: self._is_tag(x) or x.isdigit(), w))) for w in words]
        lists = sum(bool(re.search(r"""['"\d]\]"?\s*$""", line)) for line in filled)
        # CoNLL has the same columns on every line: a token, maybe the gold tag, and the tag.
        is_even = len({len(line.split()) for line in filled}) == 1
        many = 4 if has_gaps or (is_even and len(filled) > 3) else 2
        return 2 * max(lists, sum(run >= many for run in runs)) < len(filled)

    def _header(self, lines: list[str]) -> tuple[int, str | None]:
        """Its line, and a pattern for the column that it names."""
        own = [column_key(self._label_column)] if isinstance(self._label_column, str) else []
        for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
            delimiter = next((each for each in "\t,; " if each in line.strip()), " ")
            cells = [cell.strip('" ') for cell in line.strip().split(delimiter)]
            if self._is_tag(cells[-1]):
                break
            keys = list(map(column_key, cells))
            places = [keys.index(key) for key in (*own, *LABEL_KEYS, *TAG_KEYS) if key in keys]
            predicted = [at for at, cell in enumerate(cells) if names_predictions(cell)]
            places = places + predicted if self._for_labels else predicted + places
            if places and not line.startswith("#") and (delimiter != " " or len(cells) < 6):
                after = len(cells) - 1 - places[0]
                # From the end, since a token may hold the delimiter.
                ends = r"\s" if delimiter == " " else delimiter
                return number, rf'(?P<tag>[^{ends}"]*)"?(?:[{ends}]+[^{ends}]*){{{after}}}$'
            names_words = not {*WORD_KEYS, *self._text_keys}.isdisjoint(keys)
            if self._may_lack_tags and number == 1 and names_words and not line.startswith("#"):
                return number, None
        return 0, None

    def _column(self, lines: pa.StringArray, named: str | None, findings: Findings) -> str:
        """The pattern of the first likely column in which most cells are tags."""
        patterns = [named, *_LAST_CELL] if named else list(_LAST_CELL)
        if isinstance(column := self._label_column, int):
            before = f"{{{column - 1}}}"
            own = rf"^(?:[^\t]*\t){before}(?P<tag>[^\t]*)|^(?:\S+ +){before}(?P<spaced>\S+)"
            patterns.insert(0 if self._for_labels else len(patterns) - 1, own)

        def valid(pattern: str) -> int:
            return sum(map(self._is_tag, _extracted(lines[:_JUDGED_LINES], pattern).strings()))

        most = max(map(valid, patterns))
        # A typing mistake in the right column must not make another one win.
        best = next(pattern for pattern in patterns if valid(pattern) >= 0.6 * most)
        if self._for_labels and best in _LAST_CELL and valid(r"\s(?P<tag>\S+)\s+\S+$") >= most > 0:
            message = (
                "Two columns hold tags, and the last was taken. For the other, set label_column "
                "to its position."
            )
            findings.warnings.add("column_assumed", None, message)
        return best


def _comments(lines: pa.StringArray, is_tag: Mask, is_blank: Mask) -> Mask:
    has_tabs = "\t" in lines[int(is_tag.argmax())].as_py()
    is_prose = _match(lines, r"^#(.*\s.*\s|[^\t]*$)" if has_tabs else r"^#.*\s.*\s")
    is_comment = _match(lines, _COMMENT) | (is_prose & ~is_tag)
    # "#" is a token too, so a comment stands only before its sentence.
    last_other = np.maximum.accumulate(np.where(is_comment, -1, np.arange(len(lines))))
    return np.asarray(is_comment & ((last_other < 0) | is_blank[last_other]))


def _extracted(lines: pa.StringArray, pattern: str) -> Cells:
    groups = pc.extract_regex(lines, pattern).flatten()
    return Cells(pc.binary_join_element_wise(*groups, "").fill_null(""))


def _match(lines: pa.StringArray, pattern: str) -> Mask:
    return as_numpy(pc.match_substring_regex(lines, pattern))
