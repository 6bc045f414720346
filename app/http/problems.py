"""Errors to responses, as RFC 9457 problem details."""

import logging
import traceback
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any, TypeVar

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ..core.errors import InvalidFields, InvalidFiles, NeedsConfirmation, Problem, Refusal, TooOften
from ..core.field_faults import fault_of
from ..db.faults import as_refusal
from ..db.text import printable

MEDIA_TYPE = "application/problem+json"
RETRY_UNAVAILABLE_SECONDS = 5

Model = TypeVar("Model", bound=BaseModel)

_log = logging.getLogger("goldboard.core.errors")


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    problems: list[Problem] = Field(default_factory=list, description="What to fix in an upload.")
    warnings: list[Problem] = Field(default_factory=list)
    preview: list[str] = Field(
        default_factory=list,
        exclude_if=lambda lines: not lines,
        description="With the code needs_confirmation, what the act would do.",
    )
    headers: dict[str, str] = Field(default_factory=dict, exclude=True)


def invalid_fields(errors: Iterable[Mapping[str, Any]]) -> InvalidFields:
    def message(error: Mapping[str, Any]) -> str:
        field = next((part for part in reversed(error["loc"]) if isinstance(part, str)), "body")
        return printable(f"{field[:64]}: {fault_of(error)}.")

    return InvalidFields([message(error) for error in list(errors)[:20]])


def validated(model: type[Model], fields: Mapping[str, str]) -> Model:
    """A form's fields. One that is empty counts as left out."""
    try:
        return model.model_validate({name: value for name, value in fields.items() if value})
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None


def describe(error: Exception) -> ProblemDetails:
    if isinstance(error, RequestValidationError):
        error = invalid_fields(error.errors())
    if isinstance(error, ClientDisconnect):
        error = HTTPException(400, "The connection closed before the request was complete.")
    if isinstance(error, HTTPException):
        return _of_http_error(error)
    if fault := as_refusal(error):
        _log.error("%s (%s)", fault, type(getattr(error, "orig", error)).__name__)
        error = fault
    if not isinstance(error, Refusal):
        # Without the message, which could quote a label or a password.
        place = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Unexpected %s\n%s", type(error).__name__, place)
        return _details(
            500, "internal_error", "Something went wrong. The organiser's log has more."
        )
    return _of_refusal(error)


def problem_response(details: ProblemDetails) -> Response:
    return Response(details.model_dump_json(), details.status, details.headers, MEDIA_TYPE)


def _of_refusal(refusal: Refusal) -> ProblemDetails:
    details = _details(refusal.status, refusal.code, printable(str(refusal)))
    details.problems, details.warnings = refusal.problems, refusal.warnings
    if isinstance(refusal, NeedsConfirmation):
        details.preview = refusal.preview
    if isinstance(refusal, InvalidFiles):
        more = len(refusal.problems) - 1
        details.detail = f"{refusal.problems[0]}" + (f" (and {more} more)" if more else "")
    if isinstance(refusal, TooOften) and refusal.retry_after_seconds:
        details.headers["Retry-After"] = str(refusal.retry_after_seconds)
    if refusal.status == HTTPStatus.SERVICE_UNAVAILABLE:
        details.headers["Retry-After"] = str(RETRY_UNAVAILABLE_SECONDS)
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        details.headers["WWW-Authenticate"] = "Bearer"
    return details


def _of_http_error(error: HTTPException) -> ProblemDetails:
    details = _details(error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail)
    details.headers = dict(error.headers or {})
    if error.status_code == HTTPStatus.NOT_FOUND:
        details.detail = "There is nothing at this address."
    if error.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        details.code = "too_large"
        details.problems = [Problem("too_large", None, None, error.detail)]
    return details


def _details(status: int, code: str, detail: str) -> ProblemDetails:
    return ProblemDetails(title=HTTPStatus(status).phrase, status=status, detail=detail, code=code)
