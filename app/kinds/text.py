"""A short text for each row, as in SQuAD and ReCoRD. A label is a list of accepted answers."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..findings import Findings
from ..text import clean, clean_all, quoted
from .cells import Cells, cell_text, is_printed_bytes
from .contract import AnswerHelp, Parser, Record, Task, objects_in, usage_of
from .metric import Metric, by_name
from .rows import Answers, Mask, Positions
from .tally import Tally
from .text_overlap import Overlap, Tokens, best_overlap, tokenise

_STRING = r"""(?:"(?:[^"\\]|\\["'\\nrtxuU])*+"|'(?:[^'\\]|\\["'\\nrtxuU])*+')"""
_PRINTED_LIST = re.compile(rf"\[\s*+(?:{_STRING}[\s,]*+)*+\]")
_PRINTED_ANSWERS = re.compile(  # SQuAD's, as a table holds them
    rf"""\{{(?:[^{{}}]{{0,999}}, )?["']text["']: ?(?:array\()?({_PRINTED_LIST.pattern})"""
)
_PIPELINE_KEYS = ("answer", "label", "generated_text")


class Text(Task):
    # The evidence is the mean of each field of Overlap.
    built_in_metrics: ClassVar = by_name(
        Metric("token_f1", "Token F1", itemgetter(0)), Metric("em", "Exact match", itemgetter(1))
    )
    answer_keys: ClassVar = ("answers", "answer")
    learning: ClassVar = "quote"

    kind: Literal["text"]

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return _AcceptedAnswers() if for_labels else _Texts()

    def flatten(self, record: Record, *, in_full: bool) -> list[Record] | None:
        if isinstance(record.get("paragraphs"), list):  # an article of SQuAD
            parts = (
                self.flatten(each, in_full=in_full) for each in objects_in(record["paragraphs"])
            )
            return [row for rows in parts if rows for row in rows] or None
        if "qas" not in record:
            return None
        # The texts get the names that Hugging Face's flat exports give them.
        above = usage_of(record) | _passage(record) if in_full else {}
        return [above | query for query in objects_in(record["qas"])]

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        accepted = _tokens(gold)

        def tally(predicted: Answers) -> Tally:
            cell_of: dict[Overlap, int] = {}
            overlaps = map(best_overlap, predicted.to_pylist(), accepted)
            cells = np.array([cell_of.setdefault(each, len(cell_of)) for each in overlaps])
            facts = np.array(list(cell_of), np.float64).T
            return Tally(lambda weights: weights.mean(*facts), np.bincount(cells), lambda: cells)

        return tally

    def plain(self, answers: Answers) -> NDArray[Any]:
        items = (tuple(each) if isinstance(each, list) else each for each in answers.to_pylist())
        return np.fromiter(items, object, len(answers))

    def is_wrong(self, gold: Answers, predicted: Answers) -> Mask:
        overlaps = map(best_overlap, predicted.to_pylist(), _tokens(gold))
        return np.array([not each.exact for each in overlaps], np.bool_)

    def sample_answer(self) -> Answers:
        return pa.array(["answer"])

    def to_cells(self, predictions: Answers) -> list[Any]:
        return list(clean_all(predictions.to_pylist()))

    @property
    def answer_help(self) -> AnswerHelp:
        return AnswerHelp("A short text")

    def summary(self, labels: Answers) -> str:
        return "text"

    def candidates(self, columns: Sequence[Cells]) -> Sequence[Sequence[str]]:
        rows = zip(*(column.values() for column in columns), strict=True)
        return [[text for cell in row for text in accepted_answers(cell)] for row in rows]

    def likeliest_answer(self, labels: Answers) -> Answers:
        return pa.array([Counter(labels.flatten().to_pylist()).most_common(1)[0][0]])

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        return pa.array([f"entity{number}" for number in random.integers(50, size=count)])

    def as_labels(self, predictions: Answers) -> Answers:
        return pa.ListArray.from_arrays(np.arange(len(predictions) + 1), predictions)


class _Texts(Parser):
    takes_any_text = True

    def is_valid(self, text: str) -> bool:
        return True

    def without_label(self, cells: Cells) -> Mask:
        return np.array([not accepted_answers(value) for value in cells.values()], np.bool_)

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        texts = cells.values()
        if cells.is_nested is not None:
            texts = list(map(_only_text, texts))
            message = "The prediction is a list or an object. Give one string."
            nested = [row for row, text in enumerate(texts) if text is None]
            findings.problems.add_rows("unknown_label", nested, lines, message)
            texts = Cells.of(texts).strings()
        if any(texts) and all(map(is_printed_bytes, filter(None, texts))):
            message = (
                f"The answers are printed bytes, as in {quoted(max(texts))}, and were decoded."
            )
            findings.warnings.add("printed_bytes", None, message)
            texts = list(map(_decoded, texts))
        return pa.array(list(clean_all(texts)), pa.string())


class _AcceptedAnswers(_Texts):
    def is_valid(self, text: str) -> bool:
        return bool(accepted_answers(text))

    def is_attempt(self, text: str) -> bool:
        return True

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        labels = list(map(accepted_answers, cells.values()))
        message = "This row has no answer. Give a string or a list of strings."
        empty = [row for row, label in enumerate(labels) if not label]
        findings.problems.add_rows("unknown_label", empty, lines, message)
        return pa.array(labels, pa.list_(pa.string()))


def accepted_answers(value: Any) -> tuple[str, ...]:
    """A text label: a string, or a list of strings or of {"text": …}."""
    if isinstance(value, dict):
        value = value.get("text")
    elif isinstance(value, str) and (printed := _PRINTED_ANSWERS.match(value)):
        value = _printed_list(printed[1])
    elif isinstance(value, str) and value.lstrip().startswith("["):
        value = _printed_list(value.strip())
    items = value if isinstance(value, list) else [value]
    items = [item.get("text") if isinstance(item, dict) else item for item in items]
    if any(isinstance(item, list | dict) for item in items):
        return ()
    return tuple(dict.fromkeys(filter(None, (clean(cell_text(item)) for item in items))))


def _printed_list(text: str) -> list[str] | str:
    """A list as JSON, Python or NumPy prints it into a table. Anything else is plain text."""
    if _PRINTED_LIST.fullmatch(text):
        with suppress(ValueError):
            return list(json.loads(text))
        with suppress(SyntaxError, ValueError):
            return [ast.literal_eval(item) for item in re.findall(_STRING, text)]
    return text


def _only_text(value: Any) -> str | None:
    """The item of a one-item list, or the answer in a pipeline's object."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict):
        value = next((value[key] for key in _PIPELINE_KEYS if key in value), value)
    return None if isinstance(value, list | dict) else cell_text(value)


def _decoded(printed: str) -> str:
    escaped = printed[2:-1].encode()
    octets = re.sub(rb"\\(x[0-9a-f]{2}|.)", _octet, escaped)
    return octets.decode(errors="replace")


def _octet(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes.fromhex(code[1:].decode()) if len(code) == 3 else b" " if code in b"nrt" else code


def _tokens(gold: Answers) -> list[tuple[Tokens, ...]]:
    return [tuple({tokenise(answer) for answer in answers}) for answers in gold.to_pylist()]


def _passage(record: Record) -> Record:
    passage = record.get("passage")
    if not isinstance(passage, dict):
        return {key: record[key] for key in ("passage", "context") if key in record}
    text, entities = cell_text(passage.get("text")), passage.get("entities")
    spans = [
        text[each["start"] : each["end"] + 1]
        for each in (entities if isinstance(entities, list) else ())
        if isinstance(each, dict) and {type(each.get("start")), type(each.get("end"))} == {int}
    ]
    return {"passage": text, "entities": spans}
