"""Files with a line for each token, its tag in a column, and a blank line after each sentence."""

import re
from collections.abc import Callable
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.cells import Cells
from ...core.findings import Findings, Unreadable
from ...core.rows import Mask, Positions, as_numpy, matching
from ...core.text import column_key
from ..column_names import LABEL_KEYS, PREDICTION_KEYS, names_a_models_work, names_ids
from ..keys import TaskConfig
from ..lists import lines_of
from .conll_words import WORD_KEYS, words_in

TAG_KEYS = ("nertags", "nertag", "tags", "tag", "ner", "bio", "upos", "postags", "pos")

_JUDGED_BYTES = 20_000
_JUDGED_LINES = 200
_MOST_TITLE_LINES = 5
_EVEN_SHARE = 0.8
# CoNLL-2003's documents, and CoNLL-U's tokens that span several words.
_NO_TOKEN = r"^(-DOCSTART-|\d+[-.]\d+(\t[^\t]*){9}$)"
_COMMENT = r"^(##\s.*\s.*\s|#\s*[\w.-]+\s*=|#\s*(sent(ence)?_?)?id:?\s+\S+(\s|$)|# new(doc|par)\b)"
_ID_COMMENT = r"^#\s*(?:sent(?:ence)?_?)?id(?:\s*[=:]\s*|\s+)(?P<tag>\S+)"
_ID_CELL = r"^(?P<tag>\S*\d\S*)\s"
_MOST_COLUMNS = 12
_LAST_CELL = (r"(?P<tag>\S*)$", r'(?P<tag>[^\s,;"]*)"?[,;]*$')  # the second as spreadsheets save it


class Tokens(NamedTuple):
    tags: Cells
    lines: Positions
    starts: Positions
    """Each sentence's first token."""
    words: Callable[[], list[str] | None]
    """On demand, since scoring needs none."""
    ids: Cells | None = None
    """Each sentence's, where comments give them."""


class Conll:
    def __init__(
        self,
        is_tag: Callable[[str], bool],
        task: TaskConfig,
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
        """Return the file's tokens, or None for a file in which a line is a sentence."""
        start = text[:_JUDGED_BYTES].decode(errors="ignore").rstrip().split("\n")
        if not self._has_a_line_for_each_token(start):
            return None
        lines = pc.utf8_trim_whitespace(lines_of(text))
        header_line, named = self._header(start)
        pattern, *rivals = self._columns(lines, named)
        tags = _extracted(lines, pattern)
        names, codes = tags.distinct()
        is_tag = np.array(list(map(self._is_tag, names)))[codes]
        is_blank = matching(lines, r"^[\s,;]*$" if re.search("[,;]", pattern) else "^$") & ~is_tag
        is_row = is_tag
        if self._may_lack_tags and 2 * is_tag.sum() < (~is_blank).sum():
            # Then it is the number of columns that tells a token from a comment or a sentence.
            widths = as_numpy(pc.count_substring_regex(lines, r"\S+"))
            is_row = widths == np.bincount(widths[~is_blank]).argmax()
            if is_row.sum() < _EVEN_SHARE * (~is_blank & ~matching(lines, "^#")).sum():
                return None
        is_token = ~(is_blank | _comments(lines, is_row, is_blank) | matching(lines, _NO_TOKEN))
        is_token[:header_line] = False
        # A title is in no columns.
        first = int((is_token & is_row).argmax())
        for at in range(first if first <= _MOST_TITLE_LINES else 0):
            is_token[at] &= len(lines[at].as_py().split()) <= len(lines[first].as_py().split())
        tokens = np.flatnonzero(is_token)
        starts = np.flatnonzero(np.diff(np.cumsum(is_blank)[tokens], prepend=-1))
        header = start[header_line - 1] if header_line else ""
        tags = tags.take(tokens)
        if self._for_labels:  # beside which a column of O alone is padding
            rivals = [each for each in rivals if _count_inside(lines.take(tokens), each)]
        # Most rivals differ within the first lines, which spares a search of the rest.
        if any(
            _extracted(lines.take(tokens[:count]), each).texts != tags.texts[:count]
            for count in (_JUDGED_LINES, len(tokens))
            for each in rivals
        ):
            if self._for_labels:
                message = (
                    "Two columns hold tags, and both could be the labels. Set the task's "
                    "label_column to the right one's name, or to its number from 1."
                )
                raise Unreadable("ambiguous_column", message)
            message = "Two columns hold tags, and both could be the predictions."
            if header_line:
                raise Unreadable("ambiguous_column", f"{message} Name the right one prediction.")
            # Where the labels are not last either, a sparse last column may be nested entities.
            counts = (_count_inside(lines.take(tokens), each) for each in (pattern, *rivals))
            if self._label_column and 3 * next(counts) < max(counts):
                raise Unreadable("ambiguous_column", f"{message} Keep only the one that counts.")
            findings.if_perfect = (
                f"{message} The last is the gold throughout. Remove it, or put your tags last."
            )

        def words() -> list[str] | None:
            own = lines.take(tokens).to_pylist()
            return words_in(own, header, starts, self._text_column, self._is_tag)

        return Tokens(tags, tokens + 1, starts, words, _ids(lines, tokens, starts))

    def _has_a_line_for_each_token(self, lines: list[str]) -> bool:
        """Tell CoNLL from lines that end in many tags or a list, and from a table with ids."""
        places = [at for at, line in enumerate(lines) if line.strip(" \t,;")]
        if not (filled := [lines[at] for at in places[:50]]):
            return False
        # After the first line, a gap may only set off a title.
        has_gaps = len(places) > 1 and places[-1] - places[1] >= len(places) - 1
        header = re.split(r"[\t,;]", filled[0].replace('"', ""))
        has_ids = any(names_ids(x) or column_key(x).startswith("sentence") for x in header[:2])
        if not has_gaps and len(header) > 1 and has_ids and not self._is_tag(header[-1]):
            return False
        has_gaps = has_gaps or places[-1] - places[0] >= len(places)
        words = [re.split(r"[\s,;]+", line.strip())[::-1] for line in filled]
        runs = [len(list(takewhile(lambda x: self._is_tag(x) or x.isdigit(), w))) for w in words]
        lists = sum(bool(re.search(r"""['"\d]\]"?(\s*$|[\t,;])""", line)) for line in filled)
        # CoNLL has the same columns on every line: a token, maybe the gold tag, and the tag.
        is_even = len({len(line.split()) for line in filled}) == 1
        many = 4 if has_gaps or (is_even and len(filled) > 3) else 2
        return 2 * max(lists, sum(run >= many for run in runs)) < len(filled)

    def _header(self, lines: list[str]) -> tuple[int, list[str]]:
        """Return the header's line, and patterns for the columns that may hold the answers."""
        own = [column_key(self._label_column)] if isinstance(self._label_column, str) else []
        for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
            delimiter = next((each for each in "\t,; " if each in line.strip()), " ")
            cells = [cell.strip('" ') for cell in line.strip().split(delimiter)]
            if self._is_tag(cells[-1]):
                break
            keys = list(map(column_key, cells))
            wanted = [*own, *LABEL_KEYS, *TAG_KEYS]
            wanted = (
                [*wanted, *PREDICTION_KEYS] if self._for_labels else [*PREDICTION_KEYS, *wanted]
            )
            places = [keys.index(key) for key in wanted if key in keys]
            places += [at for at, cell in enumerate(cells) if names_a_models_work(cell)]
            if places and not line.startswith("#") and (delimiter != " " or len(cells) < 6):
                after = len(cells) - 1 - places[0]
                # From the end, since a token may hold the delimiter.
                ends = r"\s" if delimiter == " " else delimiter
                is_fixed = self._for_labels != (keys[places[0]] in PREDICTION_KEYS)
                others = [] if is_fixed else range(min(len(cells), _MOST_COLUMNS))
                return number, [_from_the_end(each, ends) for each in (after, *others)]
            names_words = not {*WORD_KEYS, *self._text_keys}.isdisjoint(keys)
            if self._may_lack_tags and number == 1 and names_words and not line.startswith("#"):
                return number, []
        return 0, []

    def _columns(self, lines: pa.StringArray, named: list[str]) -> list[str]:
        """Return the patterns of the last column of tags, or the named one, and of its rivals."""
        judged = lines[:_JUDGED_LINES]
        width = max(len(re.split(r"[\s,;]+", line)) for line in judged.to_pylist())
        others_after = range(1, min(width, _MOST_COLUMNS))
        spaced = [_from_the_end(after, r"\s") for after in others_after]
        patterns = [*named[:1], *_LAST_CELL, *spaced]
        if isinstance(column := self._label_column, int):
            before = f"{{{column - 1}}}"
            own = rf"^(?:[^\t]*\t){before}(?P<tag>[^\t]*)|^(?:\S+ +){before}(?P<spaced>\S+)"
            patterns.insert(0 if self._for_labels else len(named[:1]) + 1, own)

        is_tag = cache(self._is_tag)

        @cache
        def valid(pattern: str) -> int:
            return sum(map(is_tag, _extracted(judged, pattern).strings()))

        # A typing mistake in the right column must not make another one win.
        enough = 0.6 * max(map(valid, patterns))
        best = next(pattern for pattern in patterns if valid(pattern) >= enough)
        if best in spaced and best not in patterns[: -len(spaced)]:
            # A last column of numbers or wrong tags may be the predictions, after the gold.
            last = _extracted(judged, _LAST_CELL[0]).strings()
            if 2 * sum(bool(re.fullmatch(r"-?\d*\.\d+(e-?\d+)?|_", x)) for x in last) < enough:
                return [_LAST_CELL[0]]
        listed = [_from_the_end(after, r"\s,;") for after in others_after]
        others = [] if self._for_labels and self._label_column else named[1:] if named else listed
        return [best, *(each for each in others if valid(each) >= enough > 0)]


def _count_inside(lines: pa.StringArray, pattern: str) -> int:
    """Count a column's cells that are not O."""
    return int(np.count_nonzero(~_extracted(lines, pattern).among("", "O")))


def _from_the_end(after: int, ends: str) -> str:
    """Return the pattern of the cell with so many others after it."""
    return rf'(?P<tag>[^{ends}"]*)"?(?:[{ends}]+[^{ends}]+){{{after}}}[{ends}]*$'


def _ids(lines: pa.StringArray, tokens: Positions, starts: Positions) -> Cells | None:
    """Return each sentence's own id, from a comment above it or from its first column."""
    comments = np.flatnonzero(as_numpy(pc.starts_with(lines, "#")))
    comments = comments[matching(lines.take(comments), _ID_COMMENT) & ~np.isin(comments, tokens)]
    if np.array_equal(np.searchsorted(tokens[starts], comments), np.arange(len(starts))):
        ids = _extracted(lines.take(comments), _ID_COMMENT)
    elif len(tokens) > len(starts) and matching(lines.take(tokens[:1]), _ID_CELL).all():
        cells = _extracted(lines.take(tokens), _ID_CELL)
        ids = cells.take(starts)
        if cells.texts != ids.texts.take(np.searchsorted(starts, range(len(tokens)), "right") - 1):
            return None
    else:
        return None
    return ids if len(ids.texts.unique()) == len(ids) > 1 else None


def _comments(lines: pa.StringArray, is_tag: Mask, is_blank: Mask) -> Mask:
    has_tabs = "\t" in lines[int(is_tag.argmax())].as_py()
    is_prose = matching(lines, r"^#(.*\s.*\s|[^\t]*$)" if has_tabs else r"^#.*\s.*\s")
    is_comment = matching(lines, _COMMENT) | (is_prose & ~is_tag)
    # "#" is a token too, so a comment stands only before its sentence.
    last_other = np.maximum.accumulate(np.where(is_comment, -1, np.arange(len(lines))))
    return np.asarray(is_comment & ((last_other < 0) | is_blank[last_other]))


def _extracted(lines: pa.StringArray, pattern: str) -> Cells:
    groups = pc.extract_regex(lines, pattern).flatten()
    return Cells(pc.binary_join_element_wise(*groups, "").fill_null(""))
