"""The parts of the OpenAPI description that FastAPI cannot infer."""

from typing import Annotated, Any

from fastapi import FastAPI, Response
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, Field, field_validator

from ..http.problems import MEANINGS, MEDIA_TYPE, ProblemDetails
from ..submissions import details
from ..submissions.details import MAX_PARAMETER_COUNT, UploadOptions

Responses = dict[int | str, dict[str, Any]]

ORGANISING = "Organising"
"""The tag of the routes that take only a token made for organising."""

_COMPONENTS = "#/components/schemas/"
_CountOrSpelled = Annotated[int, Field(ge=0, le=MAX_PARAMETER_COUNT)] | str | None


# A form has only text, so its model converts freely. JSON is held to the types described.
class EntryEdit(details.EntryEdit):
    __doc__ = details.EntryEdit.__doc__

    @field_validator("public", "anonymous", "final", "withdrawn", mode="before")
    @classmethod
    def _true_or_false(cls, value: object) -> object:
        if not isinstance(value, bool | None):
            raise ValueError("must be true or false, without quotes")
        return value

    @field_validator("parameter_count", mode="before", json_schema_input_type=_CountOrSpelled)
    @classmethod
    def _not_true_or_false(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("must be a number")
        return value

    @field_validator("fields", mode="before")
    @classmethod
    def _numbers_and_texts(cls, values: object) -> object:
        for value in values.values() if isinstance(values, dict) else ():
            if isinstance(value, bool | list | dict):
                raise ValueError("each value must be a number, a text or null")
        return values


def errors(*statuses: int) -> Responses:
    content = {MEDIA_TYPE: {"schema": {"$ref": f"{_COMPONENTS}ProblemDetails"}}}
    return {each: {"description": MEANINGS[each], "content": content} for each in statuses}


def download(media_type: str, *statuses: int) -> dict[str, Any]:
    """Return the options of a route that answers with a file, or with one of these errors."""
    file: Responses = {200: {"description": "The file.", "content": {media_type: {}}}}
    return {"response_class": Response, "responses": file | errors(*statuses)}


def upload_body(*required: str) -> dict[str, Any]:
    files = "A zip or a prediction file. Repeat the field for several."
    return form_body(UploadOptions, *required, files=files)


def form_body(
    model: type[BaseModel] | None, *required: str, file: str = "", files: str = ""
) -> dict[str, Any]:
    """Describe a route's form for OpenAPI. `file` or `files` describes the field "file".

    Forms are read by hand, because FastAPI would receive them before knowing the caller.
    """
    fields: dict[str, Any] = {}
    if file or files:
        binary = {"type": "string", "format": "binary"}
        fields["file"] = {"type": "array", "items": binary} if files else dict(binary)
        fields["file"]["description"] = file or files
    properties = model.model_json_schema()["properties"] if model else {}
    fields |= {name: _without_null(field) for name, field in properties.items()}
    schema = {"type": "object", "properties": fields, "required": list(required)}
    content = {"multipart/form-data": {"schema": schema}}
    return {"requestBody": {"required": bool(required), "content": content}}


def _without_null(field: dict[str, Any]) -> dict[str, Any]:
    """Remove null from a field's schema. A form can leave a field out, but cannot say null."""
    rest = {key: value for key, value in field.items() if key != "anyOf" and value is not None}
    kinds: list[dict[str, Any]] = field.get("anyOf", [{}])
    (kind,) = (each for each in kinds if each.get("type") != "null")
    return kind | rest


def describe_api(app: FastAPI) -> dict[str, Any]:
    schema = get_openapi(
        title=app.title, version=app.version, description=app.description, routes=app.routes
    )
    problem = ProblemDetails.model_json_schema(
        ref_template=_COMPONENTS + "{model}", mode="serialization"
    )
    schema["components"]["schemas"] |= problem.pop("$defs") | {"ProblemDetails": problem}
    for operations in schema["paths"].values():
        for method, operation in operations.items():
            is_own = operation["operationId"] == "list_submissions"
            if method == "get" and not is_own and ORGANISING not in operation["tags"]:
                operation["security"].append({})  # public data needs no token
    return schema
