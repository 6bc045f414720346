"""The API's reference, rendered from its OpenAPI description without any script."""

import json
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from ..core.errors import InvalidFiles, Problem
from ..core.read_as import ReadAs, RowAsRead
from ..core.settings import MIB
from ..http.problems import ERRORS_OF_ANY_ROUTE, MEANINGS, describe
from ..leaderboard.views import Entry, EntryFile
from ..scoring.results import Figure, TaskResult
from ..submissions.check import CheckReport
from .page import CurrentPage

router = APIRouter()

_LIMITS = {
    "minimum": "At least {:,}.",
    "maximum": "At most {:,}.",
    "maxLength": "At most {:,} characters.",
}


@router.get("/docs")
def show_api_docs(page: CurrentPage) -> Response:
    return page.render(
        "api_docs.html",
        api=page.request.app.openapi(),
        samples=_samples(page.site.settings.url),
        errors_of_any_route={status: MEANINGS[status] for status in ERRORS_OF_ANY_ROUTE},
        type_of=_type_of,
        default_and_limits=_default_and_limits,
        size=_size,
    )


def _samples(url: str) -> dict[str, str]:
    """Return sample replies by type. The real replies' models make them, so the fields match."""
    score = Figure(value=70.0, low=64.6, high=75.5)
    result = TaskResult(
        score=score,
        metrics={"accuracy": score},
        labels_revision=1,
        metric_versions={"accuracy": "1"},
        signatures={"accuracy": "accuracy|version:1"},
    )
    rows = [RowAsRead(id=0, answer="positive")]
    read_as = ReadAs(file="reviews.tsv", id_column="index", answer_column="prediction", rows=rows)
    entry_id = "qmwpzfta"
    entry = Entry(
        overall=score,
        tasks={"reviews": result},
        id=entry_id,
        benchmark="SLUG",
        phase="test",
        name="My model",
        team="My team",
        submitted_at=datetime(2027, 1, 10, 9, 30, tzinfo=UTC),
        page_url=f"{url}/submissions/{entry_id}",
        final=False,
        answered=["reviews"],
        editable=True,
        files=[EntryFile(name="reviews.tsv", size=3607, sha256="9f2c…41e7")],
        read_as={"reviews": read_as},
    )
    advice = '"good" is not a class of reviews. Use negative or positive.'
    replies: list[BaseModel] = [
        entry,
        CheckReport(
            phase="test", split="test", tasks=["reviews"], warnings=[], read_as={"reviews": read_as}
        ),
        describe(InvalidFiles([Problem("unknown_label", "reviews.tsv", 14, advice)])),
    ]
    return {type(each).__name__: each.model_dump_json(indent=2) for each in replies}


def _type_of(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if options := schema.get("anyOf"):
        return " or ".join(map(_type_of, options))
    if "enum" in schema:
        return " or ".join(f'"{value}"' for value in schema["enum"])
    if "items" in schema:
        return f"list of {_type_of(schema['items'])}"
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f"map of {_type_of(values)}"
    return "file" if schema.get("format") == "binary" else str(schema.get("type", "any"))


def _default_and_limits(schema: dict[str, Any]) -> str:
    default = schema.get("default")
    sentences = [] if default in (None, "") else [f"By default {json.dumps(default)}."]
    for option in schema.get("anyOf", [schema]):
        sentences += [
            words.format(int(option[key])) for key, words in _LIMITS.items() if key in option
        ]
    return " ".join(sentences)


def _size(count: int) -> str:
    return f"{count:,} bytes" if count % MIB else f"{count // MIB:,} MiB"
