"""Tables with a column for each class, which holds 0 or 1, a probability or a logit."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...core.cells import Cells, cell_text, likely_cause
from ...core.findings import Findings, Unreadable
from ...core.table import Column, Table
from ...core.text import column_key, folded, listed, quoted
from ..column_names import LABEL_KEYS
from ..lists import side_by_side
from ..number_cells import numbers_in
from ..tally import Values

_WORD = r"(?:p|probs?|proba|probability|scores?|logits?|conf|confidence|pred\w*?|class|label|is)"
_AFFIXED = re.compile(rf"\.?{_WORD}[ _.:(\[]+(.+?)[)\]]?|(.+)[ _.]{_WORD}|(?:{_WORD}|x)(\d+)")
SCORE_LIST_KEYS = ("scores", "probs", "probabilities", "logits")
_MARKS = {"true": 1.0, "yes": 1.0, "x": 1.0, "false": 0.0, "no": 0.0}


class ClassColumns:
    def __init__(self, classes: Sequence[str], spellings: Mapping[str, Sequence[str]]) -> None:
        self.classes, self._spellings = classes, spellings
        self.place = lru_cache(maxsize=2 * len(classes) + 100)(self._place)

    @cached_property
    def _by_name(self) -> dict[str, int]:
        names = {
            folded(spelling): place
            for place, name in enumerate(self.classes)
            for spelling in (name, *self._spellings.get(name, ()))
        }
        return {column_key(name): place for name, place in names.items()} | names

    def _place(self, name: str) -> int | None:
        """Return the place of the class that heads a column, as "Joy" or "prob_joy" does."""
        name = folded(name[:200])
        affixed = _AFFIXED.fullmatch(name)
        bare = [affixed[affixed.lastindex or 0]] if affixed else []
        names = (form for each in (name, *bare) for form in (each, column_key(each)))
        return next((self._by_name[each] for each in names if each in self._by_name), None)

    def place_in(self, order: Sequence[str] | None, name: str) -> int | None:
        """Return a class's place, also for LABEL_1 where `order` says what that is."""
        numbered = order and re.fullmatch(r"(?:label_)?(\d{1,5})", name, re.IGNORECASE)
        if order and numbered and int(numbered[1]) < len(order):
            return self.classes.index(order[int(numbered[1])])
        return self.place(name)

    def found_in(self, table: Table) -> dict[int, list[Column]]:
        """Return each class's columns. Only numbers count, so that a class may be "id"."""
        found: dict[int, list[Column]] = {}
        for name, cells in zip(
            table.names if table.has_header else (), table.columns, strict=False
        ):
            if (place := self.place(str(name))) is not None and _hold_numbers(cells.sample):
                found.setdefault(place, []).append(name)
        return found

    def all_of(self, found: dict[int, list[Column]], table: Table) -> list[Column]:
        """Return one column for each class, in their order."""
        if missing := [name for at, name in enumerate(self.classes) if at not in found]:
            message = (
                f"The file has columns for {len(found)} of the {len(self.classes)} classes. "
                f"Add one for {listed(map(quoted, missing))}."
            )
            raise Unreadable("missing_column", message, table.header_line or None)
        for place, names in found.items():
            if len(names) > 1:
                message = (
                    f"Both {listed(map(quoted, names[:2]))} are columns for the class "
                    f"{quoted(self.classes[place])}. Keep one."
                )
                raise Unreadable("ambiguous_column", message, table.header_line or None)
        return [found[place][0] for place in range(len(self.classes))]

    def refuse_unnamed(self, table: Table) -> None:
        """Refuse columns of numbers without a header, since tools order classes differently."""
        numeric = sum(_hold_numbers(cells.sample) for cells in table.columns)
        has_fractions = sum(any("." in text for text in cells.sample) for cells in table.columns)
        if numeric >= len(self.classes) and (numeric > 2 or has_fractions > 1):
            message = (
                "The columns of numbers do not say which class each is for. Add a first line "
                f"that names them, as in id,{','.join(self.classes[:12])}."
            )
            raise Unreadable("missing_column", message, table.lines[0])


def scores_in(table: Table, names: Sequence[Column], findings: Findings) -> Values:
    """Return a column of numbers for each name. Among only 0 and 1, an empty cell is 0."""
    scores = np.empty((len(table), len(names)))
    blanks = np.zeros(scores.shape, np.bool_)
    for at, name in enumerate(names):
        scores[:, at], unusual = numbers_in(table[name])
        for row, text in unusual.items():
            scores[row, at] = _MARKS.get(text.strip().lower(), scores[row, at])
            blanks[row, at] = not text.strip()
    if blanks.any() and np.isin(scores[~blanks], (0, 1)).all():
        # Where zeros are written out, a whole column of blanks is one that a script has lost.
        scores[blanks & ~(blanks.all(axis=0) & (scores == 0).any())] = 0
    is_faulty = ~np.isfinite(scores)

    def not_a_number(row: int) -> str:
        name = names[is_faulty[row].argmax()]
        found = quoted(table[name][row]) if table[name][row].strip() else "The empty cell"
        return f"{found} under {quoted(name)} is not a number.{likely_cause(table[name][row])}"

    rows = np.flatnonzero(is_faulty.any(axis=1))
    findings.problems.add_rows("not_a_number", rows, table.lines, not_a_number)
    scores[rows] = math.nan
    return scores


def scores_by_name(items: Any) -> list[tuple[str, Any]] | None:
    """Return the pairs in {class: score}, or in a pipeline's list of labels with scores."""
    objects = [items] if isinstance(items, dict) else items
    for key in ("score", "confidence", "probability", "prob"):
        if objects and all(isinstance(o, dict) and o.keys() == {"label", key} for o in objects):
            return [(cell_text(each["label"]), each[key]) for each in objects]
    return list(items.items()) if isinstance(items, dict) else None


def with_named_scores(table: Table) -> Table | None:
    """Join a zero-shot pipeline's list of labels with its list of their scores."""
    names, scores = table.find(*LABEL_KEYS[1:]), table.find(*SCORE_LIST_KEYS)
    if names is None or scores is None or not (rows := side_by_side(table[names], table[scores])):
        return None
    objects = [[{"label": name, "score": score} for name, score in row] for row in rows]
    return table.with_answers(Cells.of(objects), [names, scores])


def _hold_numbers(sample: Sequence[str]) -> bool:
    texts = [text for text in sample[:10] if text]
    fitting = sum(
        text.lower() in _MARKS or bool(re.match(r"[+−-]?[.,]?\d", text)) for text in texts
    )
    return 2 * fitting >= len(texts)
