"""A task's kind and keys, guessed from its labels.

The keys become public, so they say nothing of the labels' order or frequency.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..numerals import parse_integer, parse_number
from ..text import clean, column_key, folded
from .cells import cell_text
from .generation import fitting_tokenizer
from .lists import collection
from .text import fitting_rule
from .text_cells import accepted_answers
from .trec import QUERY_KEYS

Keys = dict[str, Any]

_JUDGED_ROWS = 2000
_MOST_NUMBERED_CLASSES = 120
_WORDS_IN_A_SHORT_ANSWER, _WORDS_IN_A_SENTENCE = 6, 40
_PREFIXED = re.compile(r"[BIESLU]-(.+)")

RANKING: Keys = {"kind": "ranking", "metrics": ["ndcg@10", "map", "mrr"], "ranked_by": ["ndcg@10"]}
MULTI_ANSWER: Keys = {"kind": "multi_answer", "metrics": ["f1a", "em"], "format": "jsonl"}


def of_own_layout(text: str) -> Keys | None:
    """For CoNLL columns, TREC's judgements and MultiRC's nested questions."""
    if re.match(r'\s*\{[^\n]*"questions"\s*:\s*\[\s*\{[^\n]*"answers"', text[:100_000]):
        return MULTI_ANSWER
    rows = [line.split() for line in text.split("\n") if not re.match(r"#\s.*[\s=]", line)]
    filled = [row for row in rows if row and row[0] != "-DOCSTART-"]
    if not filled or text.lstrip().startswith(('{"', "{\n", '["', "[[", "[{", "[\n")):
        return None
    is_even = Counter(map(len, filled)).most_common(1)[0][1] > 0.95 * len(filled)
    if is_even and len(filled[-1]) == 4 and len({row[1] for row in filled[-50:] if row[1:]}) == 1:
        return RANKING if parse_integer(filled[-1][-1]) is not None else None
    tags = [row[-1] for row in filled]
    has_gaps = [] in rows[rows.index(filled[0]) : -2]
    is_tagged = sum(tag == "O" or bool(_PREFIXED.match(tag)) for tag in tags) > 0.9 * len(tags)
    is_in_columns = is_even and has_gaps and len(filled[0]) > 1 and 2 * len(set(tags)) < len(tags)
    return _sequence(tags) if (is_tagged and is_even) or is_in_columns else None


def of_columns(names: Sequence[str]) -> Keys | None:
    """For tables whose header tells."""
    keys = set(map(column_key, names))
    if not keys.isdisjoint(QUERY_KEYS) and not keys.isdisjoint(("docid", "corpusid", "docno")):
        return RANKING
    return MULTI_ANSWER if {"idxquestion", "idxanswer"} <= keys else None


def of_indicators(classes: Sequence[str], *, one_in_each_row: bool) -> Keys:
    """For a column of 0 and 1 for each class."""
    return _classification(list(classes)) if one_in_each_row else _multi_label(list(classes))


def of_values(values: list[Any], name: str, tokens: list[Any] | None) -> Keys:
    """`values` are as JSON had them, and a table's are numbers wherever they could be."""
    key = column_key(name)
    if key == "answers":
        return _texts(list(map(accepted_answers, values)), is_short=True)
    spelled = [collection(each) if isinstance(each, str) else each for each in values]
    if 2 * sum(isinstance(each, list | dict) for each in spelled) > len(values):
        return _collections([each for each in spelled if each is not None], key, tokens)
    texts = [clean(cell_text(each)) for each in values]
    scored = [text for text in texts if text not in ("", "-")]
    if any(parse_number(text) is None for text in scored):
        scored = [text for text in scored if text != "-1"]  # the mark of a row that is not scored
    words = [word for text in scored[:_JUDGED_ROWS] for word in text.split()]
    if len(words) > len(scored[:_JUDGED_ROWS]) and _are_tags(words):
        return _sequence([word for text in scored for word in text.split()])
    numbers = [number for number in map(parse_number, scored) if number is not None]
    if scored and len(numbers) == len(scored):
        return _numbers(numbers, is_text=key == "answer" or isinstance(values[0], str))
    parts = {part.strip() for text in scored for part in re.split("[;|,]", text)} - {""}
    if len(parts) < len(set(scored)) and _are_classes(parts, len(scored)):
        return _multi_label(_sorted(parts))
    if len(set(scored)) > 1 and _are_classes(set(scored), len(scored)):
        return _classification(_sorted(set(scored)))
    return _texts([(text,) if text else () for text in texts], is_short=key == "answer")


def _collections(rows: list[Any], key: str, tokens: list[Any] | None) -> Keys:
    items = [item for row in rows if isinstance(row, list) for item in row]
    if all(isinstance(row, dict) for row in rows):
        grades = [grade for row in rows for grade in row.values()]
        is_graded = all(type(each) is int for each in grades) and len(set(map(tuple, rows))) > 1
        return RANKING if is_graded else {"kind": "custom", "metrics": ["my_metric"]}
    if key in ("relevant", "qrels", "positives", "documents", "docids"):
        return RANKING
    texts = [clean(cell_text(item)) for item in items]
    lengths = tokens and [len(collection(each) or ()) for each in tokens]
    if texts and (lengths == list(map(len, rows)) or _are_tags(texts)):
        return _sequence(texts)
    if any(isinstance(item, dict) for item in items):
        return {"kind": "custom", "metrics": ["my_metric"]}
    if _are_classes(set(texts), len(texts)) and not any(isinstance(x, list) for x in items):
        return _multi_label(_sorted(set(texts)))
    if key.startswith(("ref", "answer", "target")) or _mean_words(texts) > _WORDS_IN_A_SHORT_ANSWER:
        return _texts([tuple(map(cell_text, row)) for row in rows], is_short=key == "answer")
    return {"kind": "multi_label", "metrics": ["f1_micro", "em"], "ranked_by": ["f1_micro"]}


def _numbers(numbers: list[float], *, is_text: bool) -> Keys:
    distinct = set(numbers)
    are_whole = all(each.is_integer() for each in distinct)
    is_dense = max(distinct) - min(distinct) < 1.5 * len(distinct) or len(distinct) <= 10
    if (
        are_whole
        and is_dense
        and 1 < len(distinct) <= min(_MOST_NUMBERED_CLASSES, len(numbers) - 1)
    ):
        # A rare -1 marks a row that is not scored. A common one is a class, as in -1, 0 and 1.
        if len(distinct) > 2 and min(distinct) == -1 and numbers.count(-1) < 0.05 * len(numbers):
            distinct.remove(-1)
        return _classification([f"{each:.0f}" for each in sorted(distinct)])
    if is_text:
        return {"kind": "text", "metrics": ["em"], "normalise": "number"}
    low, high = min(0, -_round_up(-min(distinct))), _round_up(max(distinct))
    span = [low, high if high > low else low + 1]
    if high - low > 100:
        return {
            "kind": "regression",
            "range": span,
            "metrics": ["rmse", "mae"],
            "ranked_by": ["rmse"],
        }
    return {"kind": "regression", "range": span, "metrics": ["pearson", "spearman"]}


def _round_up(number: float) -> int:
    """To 1, 2 or 5 times a power of ten, which gives no label away."""
    if number <= 0:
        return 0
    power = 10 ** max(0, math.floor(math.log10(number)))
    return int(next(step * power for step in (1, 2, 5, 10) if step * power >= number))


def _classification(classes: list[str]) -> Keys:
    keys: Keys = {"kind": "classification", "classes": classes}
    positive = [each for each in classes if each.lower() in ("1", "true", "yes")]
    if len(classes) == 2 and positive:
        return keys | {"positive": positive[0], "metrics": ["accuracy", "f1"]}
    return keys | {"metrics": ["accuracy", "f1_macro"]}


def _multi_label(classes: list[str]) -> Keys:
    return {"kind": "multi_label", "classes": classes, "metrics": ["f1_micro", "f1_macro"]}


def _sequence(tags: list[str]) -> Keys:
    if not _are_tags(tags):
        return {"kind": "sequence", "classes": _sorted(set(tags)), "metrics": ["token_accuracy"]}
    types = {found[1] for found in map(_PREFIXED.fullmatch, set(tags)) if found}
    metrics = ["entity_f1", "entity_precision", "entity_recall"]
    return {
        "kind": "sequence",
        "classes": _sorted(types),
        "metrics": metrics,
        "ranked_by": metrics[:1],
    }


def _texts(rows: Sequence[Sequence[str]], *, is_short: bool) -> Keys:
    texts = [text for row in rows[:_JUDGED_ROWS] for text in row]
    tokenizer = fitting_tokenizer(texts)
    length = fmean(map(len, texts)) / 2 if tokenizer in ("zh", "char") else _mean_words(texts)
    if is_short or length <= _WORDS_IN_A_SHORT_ANSWER:
        keys: Keys = {"kind": "text", "metrics": ["token_f1", "em"]}
        if (rule := fitting_rule(texts)) != "squad":
            keys |= {"normalise": rule} | ({"metrics": ["em"]} if rule != "multilingual" else {})
        return keys | ({} if all(rows) else {"unanswerable": True})
    keys = {"kind": "generation", "metrics": ["bleu", "chrf"]}
    whole = " ".join(texts)
    if length > _WORDS_IN_A_SENTENCE:
        keys["metrics"] = ["rouge1", "rouge2", "rougeL"]
    elif not re.search("[.,?!。]", whole) and (whole.islower() or whole.isupper()):
        return keys | {"metrics": ["wer", "cer"], "ranked_by": ["wer"]}  # transcripts
    is_needed = tokenizer in ("zh", "char") or (tokenizer == "intl" and "rouge1" in keys["metrics"])
    return keys | ({"tokenizer": tokenizer} if is_needed else {})


def _mean_words(texts: Sequence[str]) -> float:
    return fmean(len(text.split()) for text in texts[:_JUDGED_ROWS]) if texts else 0


def _are_tags(words: Sequence[str]) -> bool:
    prefixed = sum(bool(_PREFIXED.fullmatch(word)) for word in words)
    return prefixed > 0 and prefixed + words.count("O") > 0.99 * len(words)


def _are_classes(names: set[str], uses: int) -> bool:
    """Each is short and, on average, used a few times."""
    is_few = len(names) <= max(uses / 5, min(uses - 1, 5))
    return 0 < len(names) <= 5000 and is_few and _mean_words(list(names)) <= 8


def _sorted(names: set[str]) -> list[str]:
    """One spelling of each, with numbers in their order."""
    by_key = {folded(name): name for name in sorted(names)}
    return sorted(by_key.values(), key=lambda name: (parse_number(name) or 0, folded(name)))
