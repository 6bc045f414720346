"""The texts around each row of a nested file, which the label reader has no need to keep.

They get the names that Hugging Face's flat exports of MultiRC and ReCoRD give them.
"""

from collections.abc import Iterator
from typing import Any

from ...formats.decoding import find_encoding, line_blocks, text_blocks
from ...formats.expectation import Expectation
from ...formats.files import Source
from ...formats.findings import Findings
from ...formats.json_text import document_records, line_records

Record = dict[str, Any]


def surrounding_texts(source: Source, expected: Expectation) -> Iterator[Record]:
    """One record for each row, in the order in which the label reader gives the rows."""
    for record in _records(source, expected):
        passage = record.get("passage")
        holder = passage if isinstance(passage, dict) else record
        text = passage if isinstance(passage, str) else holder.get("text")
        if expected.task.kind == "multi_answer":
            for question in _objects(holder.get("questions")):
                asked = {"paragraph": text, "question": question.get("question")}
                for answer in _objects(question.get("answers")):
                    yield asked | {"answer": answer.get("text")}
        else:
            entities = [_span(text, each) for each in _objects(holder.get("entities"))]
            around = {"passage": text, "entities": entities}
            yield from (around for _ in _objects(record.get("qas")))


def _records(source: Source, expected: Expectation) -> Iterator[Record]:
    encoding = find_encoding(source)
    first_line = next(text_blocks(source, encoding), "").lstrip().partition("\n")[0].strip()
    blocks = text_blocks(source, encoding)
    if first_line == "{" or first_line.startswith("["):
        batches = document_records(blocks, expected)
    else:
        lines = line_blocks(blocks, expected.max_row_bytes)
        batches = line_records(lines, expected, Findings(source.name))
    for _, records in batches:
        yield from _objects(records)


def _objects(items: Any) -> list[Record]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _span(text: Any, entity: Record) -> str | None:
    start, last = entity.get("start"), entity.get("end")
    if isinstance(text, str) and isinstance(start, int) and isinstance(last, int):
        return text[start : last + 1]
    return None
