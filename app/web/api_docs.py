"""The API's reference, rendered from its OpenAPI description without any script."""

from typing import Any

from fastapi import APIRouter, Response

from .page import CurrentPage

router = APIRouter()


@router.get("/docs")
def show_api_docs(page: CurrentPage) -> Response:
    return page.render("api_docs.html", api=page.request.app.openapi(), type_of=_type_of)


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
