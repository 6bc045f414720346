"""The datasets whose JSON nests its rows: SQuAD, ReCoRD and MultiRC."""

from functools import singledispatch
from typing import Any

from ..core.cells import cell_text
from .contract import Task
from .multi_answer.task import MultiAnswer
from .text.task import Text

Record = dict[str, Any]


class Misshapen(ValueError):
    """A record starts like one of these layouts, and does not go on like it."""


@singledispatch
def nested_rows(task: Task, record: Record, *, in_full: bool) -> list[Record] | None:
    """Return the rows within a record, or None if the record is itself a row.

    With `in_full`, each row also gets what stands above it: its question, texts and usage. These
    get the names that Hugging Face's flat exports give them.
    """
    return None


@nested_rows.register
def _questions(task: Text, record: Record, *, in_full: bool) -> list[Record] | None:
    if isinstance(record.get("paragraphs"), list):  # an article of SQuAD
        parts = (_questions(task, each, in_full=in_full) for each in _objects(record["paragraphs"]))
        return [row for rows in parts if rows for row in rows] or None
    if "qas" not in record:
        return None
    above = _usage(record) | _passage(record) if in_full else {}
    return [above | query for query in _objects(record["qas"])]


@nested_rows.register
def _answers(task: MultiAnswer, record: Record, *, in_full: bool) -> list[Record] | None:
    passage = record.get("passage")
    holder = passage if isinstance(passage, dict) else record
    if "questions" not in holder:
        return None
    rows = []
    for question in _objects(holder["questions"]):
        answers = _objects(question.get("answers"))
        if in_full:
            above = _usage(record, question) | {
                "idx.paragraph": _id_of(record),
                "idx.question": _id_of(question),
                "paragraph": passage if isinstance(passage, str) else holder.get("text"),
                "question": question.get("question"),
            }
            answers = [above | {"answer": each.get("text")} | each for each in answers]
        rows += answers
    return rows


def _objects(items: Any) -> list[Record]:
    if not isinstance(items, list) or not set(map(type, items)) <= {dict}:
        raise Misshapen
    return items


def _usage(*records: Record) -> Record:
    return {key: each[key] for each in records for key in ("usage", "Usage") if key in each}


def _id_of(record: Record) -> Any:
    return record.get("idx", record.get("id", record.get("index")))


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
