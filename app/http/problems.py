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

# What each error status of the API means, for its OpenAPI description and its page.
MEANINGS = {
    400: "The body is malformed, or the connection closed before its end.",
    401: "The token is unknown or revoked, or is needed and was not sent.",
    403: "You may not do this now: the phase is not open, you are not registered, the entry is "
    "not your team's, or it is for organisers.",
    404: "There is no such benchmark, phase, task, entry or file, or none that you may see.",
    408: "The body stopped arriving. Nothing was stored.",
    409: "The act conflicts with how things stand. With the code `needs_confirmation`, read its "
    "`preview`, and send it again with `confirm=true`.",
    412: "The benchmark's file is no longer the one that `If-Match` names.",
    416: "The range starts past the end of the file.",
    413: "The request or one of its files is past a limit on size.",
    422: "A parameter, a field or a file was refused. `problems` says what to fix.",
    429: "Your quota is spent, or you sent too many requests. "
    "If waiting will help, `Retry-After` gives the seconds.",
    431: "The address and the headers are too long.",
    500: "The site has a fault. The organiser's log has more.",
    503: "The site is busy, its database is down, or the benchmark is closed. Try again later.",
    507: "The site's disk is full. Nothing was stored.",
}
ERRORS_OF_ANY_ROUTE = (408, 429, 431, 500)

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
    """Validate a form's fields against the model. One that is empty counts as left out."""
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
