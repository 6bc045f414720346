"""Receiving an upload, once its sender is known."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from anyio import to_thread
from fastapi import Request
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from ..db.base import now
from ..db.text import printable
from ..errors import InvalidFiles, Problem
from ..reading.files import NamedFile
from ..submissions.details import UploadOptions
from ..submissions.upload import Upload
from .body_limit import MAX_FORM_BYTES, raise_limit
from .problems import invalid_fields
from .site import Site, site_of

MAX_FILE_NAME_LENGTH = 255
_PART_HEADER_BYTES = 512

Result = TypeVar("Result")


@dataclass(frozen=True)
class ReceivedForm:
    """Large files wait in temporary files, not in memory."""

    form: FormData
    at: datetime

    @cached_property
    def fields(self) -> dict[str, str]:
        return {name: value for name, value in self.form.items() if isinstance(value, str)}

    def as_upload(self, slug: str, idempotency_key: str | None = None) -> Upload:
        try:
            options = UploadOptions.model_validate({k: v for k, v in self.fields.items() if v})
        except ValidationError as error:
            raise invalid_fields(error.errors()) from None
        files = [
            NamedFile(printable(part.filename or "")[-MAX_FILE_NAME_LENGTH:], part.file.read())
            for part in self.form.getlist("file")
            # A browser sends a nameless, empty part when no file was chosen.
            if isinstance(part, UploadFile) and (part.filename or part.size)
        ]
        if not files:
            advice = 'No file was sent. Attach the predictions as "file" (curl: -F file=@NAME.zip).'
            raise InvalidFiles([Problem("no_task_files", None, None, advice)])
        return Upload(slug, files, options, self.at, idempotency_key)


@asynccontextmanager
async def receive_upload(request: Request) -> AsyncIterator[ReceivedForm]:
    limits = site_of(request).settings
    # The reader holds the files themselves to the exact limit.
    framing = MAX_FORM_BYTES + _PART_HEADER_BYTES * limits.max_members
    raise_limit(
        request,
        limits.max_upload_bytes + framing,
        f"The upload is larger than the limit of {limits.max_upload_bytes:,} bytes. Zip the files, "
        "or ask the organiser to raise GOLDBOARD_MAX_UPLOAD_BYTES.",
    )
    try:
        form = await request.form(
            max_files=limits.max_members, max_fields=64, max_part_size=MAX_FORM_BYTES
        )
    except HTTPException as error:
        if error.detail.startswith("Too many files"):
            raise HTTPException(
                413,
                f"The upload has more than the limit of {limits.max_members:,} files. Send only "
                "the predictions, or ask the organiser to raise GOLDBOARD_MAX_MEMBERS.",
            ) from None
        raise
    try:
        yield ReceivedForm(form, now())
    finally:
        await form.close()


async def in_upload_slot(site: Site, work: Callable[[], Result]) -> Result:
    """Only a few uploads are read into memory and parsed at once. A rush waits its turn."""
    return await to_thread.run_sync(work, limiter=site.upload_slots)
