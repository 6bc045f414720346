"""A task's kind and keys, guessed from its labels. Where they fit several kinds, it asks.

The keys become public, so they hold no answer and say nothing of the labels' order or frequency.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from ....core.cells import cell_text
from ....core.numerals import parse_number
from ....core.table import Column
from ....core.text import clean, column_key, folded
from ....kinds.lists import collection
from ....kinds.spans.cells import Written
from ....kinds.text import mathematics
from ....kinds.text.parsing import accepted_answers
from ....labels.text_defaults import (
    TextRows,
    answer_marker,
    are_numbers,
    needed_normalise,
    needed_tokenizer,
    unspaced_rows,
)
from .questions import Ask
from .span_labels import are_surely_spans, as_spans

Config = dict[str, Any]
"""The keys of a task's table in the benchmark file."""

BY_LAYOUT: dict[str, Config] = {
    "ranking": {"kind": "ranking", "metrics": ["ndcg@10", "map", "mrr"], "ranked_by": ["ndcg@10"]},
    "multi_answer": {"kind": "multi_answer", "metrics": ["f1a", "em"], "format": "jsonl"},
}
_CUSTOM: Config = {"kind": "custom", "metrics": ["my_metric"]}
_OPEN_SETS: Config = {
    "kind": "multi_label",
    "metrics": ["f1_micro", "f1_samples", "em"],
    "ranked_by": ["f1_micro"],
}
_MEANINGS = {
    "classification": "each value is a class, and all are listed in public",
    "text": "short answers, which stay hidden and must be matched",
    "regression": "quantities, where a near miss is better than a far one",
    "generation": "free text, scored by its overlap with the reference",
    "multi_label": "sets, such as of classes",
    "spans": "stretches of a text, by their characters; any classes are listed in public",
    "sequence": "a tag for each token, scored by token accuracy; all tags are listed in public",
    "ranking": "the documents that are relevant to a query",
    "custom": "anything else, scored by a plug-in that you write",
}
_BINARY_CLASSES = (["false", "true"], ["no", "yes"], ["0", "1"])
_MOST_NUMBERED_CLASSES, _MOST_CLASSES, _FEW_CLASSES = 120, 5000, 10
_MISSING = ("nan", "NaN", "NA", "N/A", "null")
_LARGEST_CODE = 9999
_WORDS_IN_A_SHORT_ANSWER, _WORDS_IN_A_CLASS, _WORDS_IN_A_SENTENCE = 6, 8, 40
_LATEX = re.compile(r"\\(?:boxed|[dt]?frac|sqrt|pi|infty|circ|begin\{[pb]matrix)(?![a-z])")
_ENTITY_TAG = re.compile(r"[BIESLU]-(.+)")


def for_values(values: list[Any], column: Column, tokens: list[Any] | None, ask: Ask) -> Config:
    """Guess from a column of labels. `tokens` is the column of each row's words, if it has one."""
    key = column_key(column)
    if key == "answers":
        return _short_answers(list(map(accepted_answers, values)))
    spelled = [collection(each) if isinstance(each, str) else each for each in values]
    if 2 * sum(isinstance(each, list | dict) for each in spelled) > len(values):
        return _collections([x for x in spelled if isinstance(x, list | dict)], key, tokens, ask)
    texts = [clean(cell_text(each)) for each in values]
    scored = [text for text in texts if text not in ("", "-")]
    numbers = [number for number in map(parse_number, scored) if number is not None]
    # A missing value makes no text of a column of numbers. The load then names its line.
    if numbers and len(numbers) == sum(text not in _MISSING for text in scored):
        is_quoted = isinstance(values[0], str) and len(numbers) == len(scored)
        return _numbers(numbers, key, ask, is_text=key == "answer" or is_quoted)
    scored = [text for text in scored if text != "-1"]  # the mark of a row that is not scored
    words = [word for text in scored for word in text.split()]
    if are_entity_tags(words):
        return for_tags(words, ask)
    rows = [(text,) if text else () for text in texts]
    if answer_marker(rows) or (_are_formulas(rows) and _mean_words(rows) <= _WORDS_IN_A_CLASS):
        return _short_answers(rows)
    parts = [part.strip() for text in scored for part in re.split("[;|,]", text) if part.strip()]
    if len(set(parts)) < len(set(scored)) and _look_like_classes(parts):
        if not _has_rare(parts):
            return _multi_label(_sorted(parts))
        kind = _ask_kind(ask, "The labels could be lists or answers.", "multi_label", "text")
        return _OPEN_SETS if kind == "multi_label" else _short_answers(rows)
    if classes := _standard_classes(scored):
        return _classification(classes)
    if not _look_like_classes(scored):
        return _texts(rows, key, ask)
    is_constant = len(set(scored)) == 1
    doubt = "Every row has the same label." if is_constant else _rare(scored)
    is_doubtful = is_constant or _has_rare(scored)
    if is_doubtful and _ask_kind(ask, doubt, "classification", "text") == "text":
        return _short_answers(rows)
    return _classification(_sorted(scored))


def for_indicators(classes: list[str], *, one_in_each_row: bool) -> Config:
    """Guess from a column of 0 and 1 for each class."""
    return _classification(classes) if one_in_each_row else _multi_label(classes)


def for_tags(tags: list[str], ask: Ask) -> Config:
    if are_entity_tags(tags, 0.9):
        types = _sorted(found[1] for found in map(_ENTITY_TAG.fullmatch, set(tags)) if found)
        metrics = ["entity_f1", "entity_precision", "entity_recall"]
        return {"kind": "sequence", "classes": types, "metrics": metrics, "ranked_by": metrics[:1]}
    # Lemmas or corrected words are answers, and no set of tags.
    is_open = len(set(tags)) > max(len(tags) / 20, 50)
    if is_open and _ask_kind(ask, _rare(tags), "sequence", "custom") == "custom":
        return _CUSTOM
    return {"kind": "sequence", "classes": _sorted(tags), "metrics": ["token_accuracy"]}


def for_generation(rows: TextRows) -> Config:
    whole = " ".join(text for row in rows for text in row)
    is_long = _mean_words(rows) > _WORDS_IN_A_SENTENCE
    is_transcript = not re.search("[.,?!。]", whole) and (whole.islower() or whole.isupper())
    if is_transcript and not is_long and not unspaced_rows(rows) and max(map(len, rows)) == 1:
        return {"kind": "generation", "metrics": ["wer", "cer"], "ranked_by": ["wer"]}
    need = needed_tokenizer(rows, for_rouge=is_long)
    metrics = ["rouge1", "rouge2", "rougeL"] if is_long else ["bleu", "chrf"]
    return {"kind": "generation", "metrics": metrics, "tokenizer": need.value if need else "13a"}


def are_entity_tags(words: Sequence[str], share: float = 0.99) -> bool:
    prefixed = sum(bool(_ENTITY_TAG.fullmatch(word)) for word in words)
    return prefixed > 0 and prefixed + words.count("O") > share * len(words)


def _ask_kind(ask: Ask, doubt: str, *kinds: str) -> str:
    return ask("kind", f"{doubt} Which kind of task is it?", {k: _MEANINGS[k] for k in kinds})


def _collections(rows: list[Any], key: str, tokens: list[Any] | None, ask: Ask) -> Config:
    if all(isinstance(row, dict) for row in rows):
        grades = [grade for row in rows for grade in row.values()]
        is_graded = all(type(each) is int for each in grades) and len(set(map(tuple, rows))) > 1
        return BY_LAYOUT["ranking"] if is_graded else _CUSTOM
    if key in ("relevant", "qrels", "positives", "documents", "docids"):
        return BY_LAYOUT["ranking"]
    spans = as_spans(rows)
    if spans and are_surely_spans(spans, key):
        return _spans(spans, ask)
    items = [item for row in rows for item in row]
    if any(isinstance(item, list | dict) for item in items):
        return _CUSTOM
    texts = [clean(cell_text(item)) for item in items]
    answers = [tuple(map(cell_text, row)) for row in rows]
    lengths = tokens and [len(collection(each) or ()) for each in tokens]
    is_aligned = lengths == list(map(len, rows))
    if key.startswith(("ref", "answer")):
        return _texts(answers, key, ask)
    if texts and None not in map(parse_number, texts):
        kinds = ["multi_label", *["spans"] * bool(spans), "sequence", "ranking", "custom"]
        kind = _ask_kind(ask, "Each label is a list of numbers.", *kinds)
        if spans and kind == "spans":
            return _spans(spans, ask)
    elif is_aligned or are_entity_tags(texts):
        kind = "sequence"
    elif _look_like_classes(texts) and not _has_rare(texts):
        kind = "multi_label"
    elif _mean_words(answers) > _WORDS_IN_A_SHORT_ANSWER:
        return _texts(answers, key, ask)
    else:
        doubt = "Each label is a list: of items that are all wanted, or of which any will do."
        kind = _ask_kind(ask, doubt, "multi_label", "text", "ranking", "sequence")
    if kind == "multi_label":
        are_classes = len(set(texts)) <= _MOST_NUMBERED_CLASSES and not _has_rare(texts)
        return _multi_label(_sorted(texts)) if are_classes and texts else _OPEN_SETS
    if kind == "text":
        return _short_answers(answers)
    return for_tags(texts, ask) if kind == "sequence" else BY_LAYOUT.get(kind, _CUSTOM)


def _spans(rows: list[Written], ask: Ask) -> Config:
    names = [clean(span.label) for row in rows for span in row.spans]
    if len(set(map(folded, names))) == 1:
        metrics = ["character_f1", "character_iou", "span_f1"]
        return {"kind": "spans", "metrics": metrics, "ranked_by": metrics[:1]}
    if not all(names) or not _look_like_classes(names):
        return _CUSTOM
    if _has_rare(names) and _ask_kind(ask, _rare(names), "spans", "custom") == "custom":
        return _CUSTOM
    metrics = ["span_f1", "span_precision", "span_recall"]
    config = {"kind": "spans", "classes": _sorted(names)}
    return config | {"metrics": metrics, "ranked_by": metrics[:1]}


def _numbers(numbers: list[float], key: str, ask: Ask, *, is_text: bool) -> Config:
    distinct = set(numbers)
    # A rare -1 marks a row that is not scored. A common one is a class, as in -1, 0 and 1.
    if len(distinct) > 2 and min(distinct) == -1 and numbers.count(-1) < 0.05 * len(numbers):
        distinct.remove(-1)
    kind = "text" if is_text else "regression"
    classes = [f"{each:.0f}" for each in sorted(distinct)]
    if all(each.is_integer() for each in distinct):
        are_few = len(distinct) <= min(_MOST_NUMBERED_CLASSES, len(numbers) - 1)
        is_dense = max(distinct) - min(distinct) < 1.5 * len(distinct)
        if distinct <= {0, 1}:
            return _classification(["0", "1"])
        if are_few and is_dense and abs(min(distinct)) <= 1 < len(distinct):
            return _classification(classes)
        is_unnamed = key.isdigit() or "label" in key
        could_be_codes = len(distinct) <= _FEW_CLASSES or max(distinct) <= _LARGEST_CODE
        if (are_few and could_be_codes) or (is_unnamed and not is_text):
            kinds = ["classification"] * are_few + ["text", "regression"]
            kind = _ask_kind(ask, "The labels are whole numbers.", *kinds)
    elif is_text and key != "answer":
        kind = _ask_kind(ask, "The labels are numbers in quotes.", "text", "regression")
    if kind == "classification":
        return _classification(classes)
    if kind == "text":
        return {"kind": "text", "metrics": ["em"], "normalise": "number"}
    low, high = min(0, -_round_up(-min(numbers))), _round_up(max(numbers))
    config = {"kind": "regression", "range": [low, high if high > low else low + 1]}
    if high - low > 100:
        return config | {"metrics": ["rmse", "mae"], "ranked_by": ["rmse"]}
    return config | {"metrics": ["pearson", "spearman"]}


def _round_up(number: float) -> int:
    """Round to 1, 2 or 5 times a power of ten, which gives no label away."""
    if number <= 0:
        return 0
    power = 10 ** max(0, math.floor(math.log10(number)))
    return int(next(step * power for step in (1, 2, 5, 10) if step * power >= number))


def _standard_classes(labels: list[str]) -> list[str] | None:
    """Return all of yes and no, or of the letters of choices: a gap would tell of the labels."""
    found = _sorted(labels)
    for pair in _BINARY_CLASSES:
        if found and set(map(folded, found)) <= set(pair):
            return found if len(found) == 2 else pair
    for shape in ("{}", "({})"):
        letters = [shape.format(letter) for letter in ascii_uppercase]
        if len(found) > 1 and set(found) <= set(letters):
            letters = letters[: letters.index(found[-1]) + 1]
            return letters if 3 * len(found) >= 2 * len(letters) else None
    return None


def _classification(classes: list[str]) -> Config:
    config: Config = {"kind": "classification", "classes": classes}
    positive = [each for each in classes if each.lower() in ("1", "true", "yes")]
    if len(classes) == 2 and positive:
        return config | {"positive": positive[0], "metrics": ["accuracy", "f1"]}
    if classes[:2] in (["A", "B"], ["(A)", "(B)"]):
        return config | {"metrics": ["accuracy"], "extract": "choice"}
    return config | {"metrics": ["accuracy", "f1_macro"]}


def _multi_label(classes: list[str]) -> Config:
    return {"kind": "multi_label", "classes": classes, "metrics": ["f1_micro", "f1_macro"]}


def _texts(rows: TextRows, key: str, ask: Ask) -> Config:
    if key == "answer" or _mean_words(rows) <= _WORDS_IN_A_SHORT_ANSWER:
        return _short_answers(rows)
    # Sentences share their commonest word. Lists of words, as in a sorting puzzle, do not.
    uses = Counter(word for row in rows for word in set(" ".join(row).lower().split()))
    is_prose = max(uses.values()) > 0.1 * len(rows) or unspaced_rows(rows)
    doubt = "The labels are long, and unlike sentences."
    if not is_prose and _ask_kind(ask, doubt, "text", "generation") == "text":
        return _short_answers(rows) | {"metrics": ["em"]}
    return for_generation(rows)


def _are_formulas(rows: TextRows) -> bool:
    return sum(any(map(_LATEX.search, row)) for row in rows) > 0.05 * len(rows)


def _formulas() -> Config:
    rule = "math" if mathematics.is_installed() else "number"
    return {"kind": "text", "metrics": ["em"], "extract": "boxed", "normalise": rule}


def _short_answers(rows: TextRows) -> Config:
    config: Config = {}
    if _are_formulas(rows):
        return _formulas()
    if marker := answer_marker(rows):
        rows = [[text.rpartition(marker)[2].strip(" .") for text in row] for row in rows]
        config["answer_after"] = marker
    need = needed_normalise(rows)
    rule = "number" if are_numbers(rows) else need.value if need else "squad"
    metrics = ["token_f1", "em"] if rule in ("squad", "multilingual") else ["em"]
    config |= {} if all(rows) else {"unanswerable": True}
    return {"kind": "text", "metrics": metrics, "normalise": rule} | config


def _mean_words(rows: TextRows) -> float:
    texts = [text for row in rows for text in row] or [""]
    return (
        fmean(map(len, texts)) / 2 if unspaced_rows(rows) else fmean(len(x.split()) for x in texts)
    )


def _look_like_classes(labels: list[str]) -> bool:
    """Tell whether the values are short, and either few or on average used a few times."""
    names = set(labels)
    is_few = len(names) <= min(max(len(labels) / 5, _FEW_CLASSES), _MOST_CLASSES)
    return bool(names) and is_few and _mean_words([list(names)]) <= _WORDS_IN_A_CLASS


def _has_rare(labels: list[str]) -> bool:
    """Tell whether a value is so rare that it may be one row's answer, and no class."""
    return min(Counter(map(folded, labels)).values(), default=0) <= (1 if len(labels) < 100 else 2)


def _rare(labels: list[str]) -> str:
    return f"Some of the {len(set(labels)):,} values are so rare that they may be hidden answers."


def _sorted(names: Iterable[str]) -> list[str]:
    """Return one spelling of each name, with numbers in their order."""
    by_key = {folded(name): name for name in sorted(set(names))}
    return sorted(by_key.values(), key=lambda name: (parse_number(name) or 0, folded(name)))
