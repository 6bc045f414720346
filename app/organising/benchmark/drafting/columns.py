"""Which columns of a label file hold the ids and the labels. Where several could, it asks."""

import json
import re
from collections.abc import Sequence
from string import digits
from typing import Any, NamedTuple

import numpy as np

from ....core.cells import Cells
from ....core.findings import Unreadable
from ....core.numerals import parse_number
from ....core.table import Column, Table
from ....core.text import clean, column_key, shortened
from ....kinds.column_names import (
    LABEL_KEYS,
    PREDICTION_KEYS,
    TOKEN_KEYS,
    USUAL_ID_KEYS,
    is_unnamed,
    names_gold,
    names_ids,
)
from . import task_config
from .label_file import LabelFile, has_few_values
from .questions import Ask
from .task_config import Config

_LABEL_NAME = re.compile(r"answers?|ref(erence)?s?|gold.*|.*(truth|label)")
_REFERENCE_NAME = re.compile(r"ref(erence)?(\d+|[a-h])")
_INPUT_NAME = re.compile(
    r"\d?(text|sentence|string|question|query|context|passage|premise|hypothesis|prompt|input"
    r"|source|src|dialogue|document|article|tweet|review|comment(text)?|tokens?|words?)\d?"
)
_MEDIA_NAME = re.compile(r"audio|wav|image|video|path")
_BOOKKEEPING_KEYS = ("usage", "split", "dataset", "subset")
_SLICE_KEYS = ("language", "lang", "genre", "domain", "source", "dataset", "subset", "locale")
_INDICATORS, _POSITION = "0/1", "position"
_MOST_TAGS = 2000


class TaskGuess(NamedTuple):
    config: Config
    slice_columns: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """Describe the guesses that decide how the labels are read and compared."""
        keys = (
            "kind",
            "ids",
            "id_column",
            "label_column",
            "normalise",
            "extract",
            "answer_after",
            "tokenizer",
        )
        return clean(", ".join(f"{key} = {self.config[key]}" for key in keys if key in self.config))


def guess_task(file: LabelFile, ask: Ask) -> TaskGuess:
    table = file.table
    if file.layout == "conll":
        return TaskGuess(_conll_config(table, ask))
    if file.layout != "table":
        return TaskGuess(task_config.BY_LAYOUT[file.layout])
    config, used = _label_config(table, ask)
    if (ids := _id_column(table, used, config["kind"], ask)) is None:
        config = config | ({} if config["kind"] == "ranking" else {"ids": "position"})
    elif ids != "":
        config = config | {"id_column": ids}
    others = [name for name in table.names if name not in used and column_key(name) in _SLICE_KEYS]
    return TaskGuess(config, tuple(str(name) for name in others if has_few_values(table[name])))


def named_label_column(table: Table) -> Column | None:
    """Return the column whose name says that it holds the labels, if just one does."""
    named = [name for name in table.names if _LABEL_NAME.fullmatch(column_key(name))]
    named = [name for name in named if column_key(name) not in PREDICTION_KEYS]
    found = table.find(*LABEL_KEYS) or (named[0] if len(named) == 1 else None)
    # Beside a column such as gold or true_label, the one named label may be a model's.
    rivals = [name for name in table.names if names_gold(name) and name != found]
    if found and not names_gold(found):
        found = None if any({*table[x].sample} == {*table[found].sample} for x in rivals) else found
    return found


def label_candidates(table: Table) -> list[Column]:
    """Return the columns that could hold labels. One named as an input does if no other could."""
    named, ids = named_label_column(table), _id_candidates(table)
    names = [
        name
        for name in ([named] if named else table.names)
        if not table[name].among("", "-", "-1").all()
    ]
    if named and not names:
        raise Unreadable("no_labels", "Every label is empty or -1, which marks a hidden label.")
    names = [
        name
        for name in names
        if name == named or (name not in ids and column_key(name) not in _BOOKKEEPING_KEYS)
        # A class may be called category_id.
        if not (names_ids(str(name).rstrip(digits)) and not has_few_values(table[name]))
    ]
    if not names:
        raise Unreadable("no_labels", "No column could hold labels.")
    others = [name for name in names if not _INPUT_NAME.fullmatch(column_key(name))]
    # Beside a recording or a language, the text may well be the label.
    is_doubtful = any(_MEDIA_NAME.search(column_key(name)) for name in table.names)
    is_doubtful = is_doubtful or all(column_key(name) in _SLICE_KEYS for name in others)
    return names if is_doubtful else others


def _label_config(table: Table, ask: Ask) -> tuple[Config, list[Column]]:
    """Return the keys that the labels need, and the columns that hold them."""
    names = label_candidates(table)
    references = [name for name in table.names if _REFERENCE_NAME.fullmatch(column_key(name))]
    if len(references) > 1 and table.find(*LABEL_KEYS) is None:
        rows = zip(*(table[name].strings() for name in references), strict=True)
        return task_config.for_generation(list(rows)), references
    marks, indicators = _indicator_columns(table, names), {}
    if marks:
        indicators = {_INDICATORS: f"each of the {len(marks)} columns of 0 and 1 is a class"}
    question = "Which column holds the labels? A task scores one."
    name = (
        None if marks == names else _choose(table, names, "label_column", question, ask, indicators)
    )
    if name is None:
        is_one = bool(np.all(sum(table[each].among("1", "1.0").astype(int) for each in marks) == 1))
        return task_config.for_indicators(list(map(str, marks)), one_in_each_row=is_one), marks
    tokens = table.find(*TOKEN_KEYS)
    config = task_config.for_values(
        _values(table[name]), name, table[tokens].values() if tokens else None, ask
    )
    return config | ({} if table.names == [1] else {"label_column": name}), [name]


def _indicator_columns(table: Table, names: list[Column]) -> list[Column]:
    """Return the columns of 0 and 1, if there are several. A row of only -1 is not scored."""
    marks = [name for name in names if table[name].among("0", "1", "-1", "0.0", "1.0").all()]
    hidden = {table[name].among("-1").tobytes() for name in marks}
    return marks if len(marks) > 1 and len(hidden) == 1 and table.has_header else []


def _id_candidates(table: Table) -> list[Column]:
    def are_distinct_words(name: Column) -> bool:
        cells = table[name]
        # A column of measurements is no id, and could give the labels away.
        are_words = all(re.fullmatch(r"(?!-?\d*[.,]\d*[1-9]\d*$)\S+", x) for x in cells.sample)
        return are_words and cells.is_nested is None and len(cells.texts.unique()) == len(cells)

    # "#1 ID" and "qid2" number the halves of a pair, not the row.
    named = [n for n in table.names if names_ids(n) and not re.search(r"\d", str(n))]
    named += [name for name in table.names if column_key(name) == "idxquery"]
    usual = [name for name in named if column_key(name) in ("id", "idx")]
    first = table.names[:1] if len(table.names) > 1 else []
    first = [name for name in first if name != named_label_column(table)]
    # Beside several other columns, a first column of numbers may be one more target.
    if first and len(table.names) > 2 and not is_unnamed(first[0]):
        is_numeric = None not in map(parse_number, table[first[0]].sample)
        first = (
            []
            if is_numeric and table[first[0]].sample[:2] not in (["0", "1"], ["1", "2"])
            else first
        )
    groups = (list(filter(are_distinct_words, names)) for names in (usual, named, first))
    return next(filter(None, groups), [])


def _id_column(table: Table, used: list[Column], kind: str, ask: Ask) -> Column | None:
    if names := [name for name in _id_candidates(table) if name not in used]:
        return _choose(table, names, "id_column", "Which column holds the ids?", ask)
    others = [n for n in table.names if n not in used and column_key(n) not in _BOOKKEEPING_KEYS]
    if kind == "sequence" and (
        sentences := list(filter(names_ids, others))
    ):  # a row for each token
        return _choose(table, sentences, "id_column", "Which column names the sentences?", ask)
    repeated = [name for name in others if column_key(name) in USUAL_ID_KEYS]
    inputs = set(zip(*(table[name].strings() for name in others), strict=True))
    # One input on several rows, as in E2E, is one example with several references.
    if kind in ("text", "generation") and 0 < len(inputs) < 0.8 * len(table):
        repeated = repeated or [name for name in others if column_key(name) not in _SLICE_KEYS]
        if kind == "generation" and _have_several_references(table, used, repeated, len(inputs)):
            return repeated[0]
    question = "No column has a value of its own on each row. What tells the examples apart?"
    by_position = {_POSITION: "each row is an example, and entrants keep their order"}
    return _choose(table, repeated, "id_column", question, ask, by_position) if repeated else None


def _have_several_references(
    table: Table, used: list[Column], repeated: list[Column], examples: int
) -> bool:
    """Tell whether one column names each example, whose input text has references on many rows."""
    if len(repeated) != 1 or len(table[repeated[0]].texts.unique()) != examples:
        return False
    # A speaker or a document repeats too, and is no input.
    inputs = (table[name].sample for name in table.names if name not in used)
    has_text = any(2 * sum(len(x.split()) > 2 for x in cells) > len(cells) for cells in inputs)
    return has_text and column_key(used[0]) in ("ref", "reference", "humanreference", "target")


def _conll_config(table: Table, ask: Ask) -> Config:
    """Offer the columns with the last one's kind of entities, and else any with tags."""

    def entity_types(name: Column) -> set[str]:
        is_tagged = task_config.are_entity_tags(table[name].strings(), 0.9)
        return {tag[2:] for tag in table[name].distinct()[0] if is_tagged and tag != "O"}

    last = entity_types(table.names[-1])
    # GermEval's last column has only the nested entities, and a tagger's output the predictions.
    names = [name for name in table.names[1:-1] if entity_types(name) & last] + table.names[-1:]
    if len(table.names) > 2 and not last:
        # CoNLL-U's other columns hold words and the numbers of words.
        names = [4, 5, 6, 8, 10] if len(table.names) == 10 else table.names[1:]
        names = [name for name in names if 1 < len(table[name].texts.unique()) <= _MOST_TAGS]
    question = "Which column holds the tags?"
    name = _choose(table, names or table.names[1:], "label_column", question, ask)
    assert name is not None
    config = task_config.for_tags(table[name].strings(), ask)
    return config | ({"label_column": name} if len(table.names) > 2 else {})


def _choose(
    table: Table,
    names: Sequence[Column],
    key: str,
    question: str,
    ask: Ask,
    no_column: dict[str, str] | None = None,
) -> Column | None:
    """Return the only column, or the one that the organiser picks. None for any of `no_column`."""
    if len(names) == 1 and not no_column:
        return names[0]
    columns = {clean(str(name)): name for name in names}
    starts = {
        choice: "starts with " + ", ".join(shortened(x, 20) or '""' for x in table[name].sample[:3])
        for choice, name in columns.items()
    }
    return columns.get(ask(key, question, starts | (no_column or {})))


def _values(cells: Cells) -> list[Any]:
    """Return the cells as JSON had them, or as numbers if all of a table's are."""
    if cells.parsed is not None:
        return list(map(json.loads, cells.parsed.to_pylist()))
    texts = cells.strings()
    numbers = list(map(parse_number, filter(None, texts)))
    return list(texts) if None in numbers else list(numbers)
