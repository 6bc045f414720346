"""The words of a file with a line for each token. Only training and `score --wrong` need them."""

import csv
from collections.abc import Callable, Sequence

from ...core.rows import Positions
from ...core.table import Column
from ...core.text import column_key
from ..column_names import TOKEN_KEYS

WORD_KEYS = ("token", "word", "form", *TOKEN_KEYS)

_JUDGED_LINES = 200


def words_in(
    lines: Sequence[str],
    header: str,
    starts: Positions,
    named: Column | None,
    is_tag: Callable[[str], bool],
) -> list[str] | None:
    """Return the words of the named column, or else of the first that holds words and no tags."""
    judged = lines[:_JUDGED_LINES]
    delimiter = next((each for each in "\t ;," if all(each in line for line in judged)), " ")

    def cells(line: str) -> list[str]:
        if delimiter in ",;":
            return next(csv.reader([line], delimiter=delimiter), [])
        return line.split("\t" if delimiter == "\t" else None)

    rows, keys = list(map(cells, lines)), list(map(column_key, cells(header)))
    width = min(map(len, rows[:_JUDGED_LINES]), default=0)

    def holds_words(place: int) -> bool:
        own = [row[place] for row in rows[:_JUDGED_LINES]]
        numbers_them = width > 1 and all(rows[at][place:][:1] in (["0"], ["1"]) for at in starts)
        return not numbers_them and 2 * sum(map(is_tag, own)) <= len(own)

    places = [named - 1] if isinstance(named, int) else []
    places += [
        keys.index(key) for key in (column_key(named or ""), *WORD_KEYS) if key and key in keys
    ]
    place = next((at for at in (*places, *range(width)) if at < width and holds_words(at)), None)
    return None if place is None else ["".join(row[place:][:1]) for row in rows]
