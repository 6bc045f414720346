"""Tags in a file: a row for each token, or a cell with a sentence's tags."""

import re
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.cells import Cells, cell_text, likely_cause
from ...core.findings import Findings, Unreadable
from ...core.numerals import parse_integer
from ...core.rows import Answers, Positions, as_numpy
from ...core.table import SENTENCE_IDS, Column, Table, column_label, equally_fit
from ...core.text import column_key, listed, quoted
from ..classes.keys import ClassKeys
from ..classes.names import Names
from ..column_names import LABEL_KEYS, PREDICTION_KEYS, TOKEN_KEYS
from ..lists import as_lists, collection
from ..number_cells import numbers_in
from ..parser import Parser
from .conll import TAG_KEYS, Conll, Tokens
from .conll_words import WORD_KEYS
from .tags import OUTSIDE, TagSet

MAX_TOKENS_IN_A_SENTENCE = 100_000

_SENTENCE_KEYS = ("sentenceid", "sentid", "sentence#", "sentence", "idx", "id")


class Sentences(Parser):
    keeps_tokens = False
    """If so, a file with a row for each token gets a column `tokens`."""
    may_lack_answers = False

    def __init__(
        self, task: ClassKeys, tags: TagSet, order: Names | None, *, for_labels: bool
    ) -> None:
        self._task, self._tags, self._order, self._for_labels = task, tags, order, for_labels
        self.vocabulary, self._kept = task.classes, set(map(column_key, ["usage", *task.tags]))

    def read_text(self, text: bytes, findings: Findings) -> Table | None:
        conll = Conll(
            self._is_tag,
            self._task,
            for_labels=self._for_labels,
            may_lack_tags=self.may_lack_answers,
        )
        if (tokens := conll.read(text, findings)) is None:
            return None
        words = self._words(tokens) | ({SENTENCE_IDS: tokens.ids} if tokens.ids else {})
        table = Table([*words], [*words.values()], tokens.lines[tokens.starts], is_own_layout=True)
        return table.with_answers(self._of_tokens(tokens, findings), ())

    def gather(self, table: Table, findings: Findings) -> Table:
        """Gather a table that has a row for each token, by its sentences' ids."""
        named = [self._task.label_column, *LABEL_KEYS, *TAG_KEYS]
        fixed = table.find(*(named if self._for_labels else PREDICTION_KEYS))
        fitting = [name for name in table.names if all(map(self._is_tag, table[name].sample[:9]))]
        tags = fixed or table.find(*named, *(PREDICTION_KEYS if self._for_labels else fitting))
        ids = table.find(self._task.id_column, *_SENTENCE_KEYS)
        column = table.find(*self._task.text_columns[:1], *WORD_KEYS)
        if tags is None or not all(map(self._is_like_a_tag, table[tags].sample[:3])):
            tags = column if self.may_lack_answers else None
        if tags is None or ids is None:
            return table
        texts = as_numpy(table[ids].texts.fill_null(""))
        # A spreadsheet may name each sentence only at its first token.
        named_at = np.flatnonzero((texts != "") | (np.arange(len(texts)) == 0))
        starts = named_at[np.append(True, texts[named_at][1:] != texts[named_at][:-1])]
        if len(starts) == len(table):
            return table
        for other in [] if fixed or self.may_lack_answers else fitting:
            if table[other].texts != table[tags].texts:
                raise equally_fit([tags, other], "label" if self._for_labels else "prediction")
        _require_tokens_in_order(table.without([tags, column, *fitting]), starts)
        tokens = Tokens(table[tags], table.lines, starts, lambda: table[column or tags].strings())
        answers, words = self._of_tokens(tokens, findings), self._words(tokens) if column else {}
        firsts = table.take(starts)
        own = self._task.id_column if isinstance(self._task.id_column, str) else "id"
        others = [name for name in table.names if name != ids and column_key(name) in self._kept]
        columns = [firsts[ids], *map(firsts.__getitem__, others), *words.values()]
        return Table([own, *others, *words], columns, firsts.lines).with_answers(answers, [tags])

    def _words(self, tokens: Tokens) -> dict[Column, Cells]:
        if not self.keeps_tokens or (words := tokens.words()) is None:
            return {}
        edges = pairwise([*tokens.starts.tolist(), len(words)])
        return {TOKEN_KEYS[0]: Cells.of([words[start:end] for start, end in edges])}

    def _of_tokens(self, tokens: Tokens, findings: Findings) -> Cells:
        lengths = np.diff(tokens.starts, append=len(tokens.lines))
        return Cells.of_answers(self._sentences(tokens.tags, lengths, tokens.lines, findings))

    def _is_tag(self, text: str) -> bool:
        return self._find(text) is not None

    def _is_like_a_tag(self, text: str) -> bool:
        return self._is_tag(text) or text.isdigit()

    def is_valid(self, text: str) -> bool:
        tags = self._items(text)
        return bool(tags) and all(map(self._is_tag, tags[:100]))

    def is_attempt(self, text: str) -> bool:
        tags = self._items(text)[:100]
        return 2 * sum(map(self._is_like_a_tag, tags)) > len(tags)

    def lengths(self, cells: Cells) -> Positions:
        """Return how many tokens each sentence has, which is public."""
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
        """Return the tags as a list for each sentence. `lines` has one for each tag."""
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


def _require_tokens_in_order(table: Table, starts: Positions) -> None:
    """Refuse rows beside a column that counts each sentence's tokens in another order."""
    sentences = np.searchsorted(starts, np.arange(len(table)), "right")
    is_inside = np.diff(sentences) == 0
    for name in (each for each in table.names if all(map(str.isdigit, table[each].sample))):
        numbers = numbers_in(table[name])[0]
        counts_them = (np.diff(numbers[np.lexsort((numbers, sentences))])[is_inside] == 1).all()
        if counts_them and (np.diff(numbers)[is_inside] != 1).any():
            message = (
                f"The tokens of a sentence are not in the order of {column_label(name)}. Sort the "
                "rows by it, or remove it if they are in the order of the text."
            )
            raise Unreadable("ambiguous_order", message)
