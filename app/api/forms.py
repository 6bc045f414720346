"""What the API's forms share."""

from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, Field

from ..access import benchmark_to_organise
from ..accounts.callers import Caller
from ..core.errors import Refusal
from ..core.files import NamedFile
from ..http.bodies.uploads import ReceivedForm
from ..http.callers import TokenCaller
from ..http.site import CurrentSite


class Confirmation(BaseModel):
    confirm: bool = Field(default=False, description="Go ahead with what the preview says.")


async def _fields(request: Request, _: TokenCaller) -> dict[str, str]:
    if "json" in request.headers.get("content-type", ""):
        raise Refusal("This route takes a form, not JSON (curl: -F NAME=VALUE).")
    async with request.form() as form:
        texts = {name: value for name, value in form.items() if isinstance(value, str)}
    return {**request.query_params, **texts}


Fields = Annotated[dict[str, str], Depends(_fields)]
"""Of a form without files, in either encoding."""


def _organiser(slug: str, caller: TokenCaller, site: CurrentSite) -> Caller:
    with site.database.read() as session:
        benchmark_to_organise(session, caller, slug)
    return caller


Organiser = Annotated[Caller, Depends(_organiser)]
"""Others are refused before their body is read."""


def fields_of(request: Request, form: ReceivedForm) -> dict[str, str]:
    return {**request.query_params, **form.fields}


def benchmark_file(form: ReceivedForm) -> NamedFile:
    if len(files := form.files()) != 1:
        raise Refusal('Attach one benchmark file as "file" (curl: -F file=@NAME.toml).')
    return files[0]
