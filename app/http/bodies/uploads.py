"""Receiving an upload, once its sender is known."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from io import BufferedReader
from itertools import islice

from fastapi import Request

from ...accounts.callers import Caller
from ...core.errors import InvalidFiles, Problem
from ...core.files import NamedFile, seekable
from ...db.base import now
from ...db.text import printable
from ...submissions.details import UploadOptions
from ...submissions.upload import Upload
from ..problems import validated
from ..request_limits import MAX_FORM_BYTES, raise_limit
from ..site import site_of
from .multipart import MAX_FIELDS, FilePart, MultipartForm

MAX_FILE_NAME_LENGTH = 255
_PART_HEADER_BYTES = 512


@dataclass(frozen=True)
class ReceivedForm:
    form: MultipartForm
    at: datetime

    @property
    def fields(self) -> dict[str, str]:
        return self.form.fields

    @property
    def has_files(self) -> bool:
        return bool(self._file_parts)

    @property
    def _file_parts(self) -> list[FilePart]:
        """Return the file parts, except the nameless, empty one that means no file was chosen."""
        return [
            each for each in self.form.files if each.field == "file" and (each.name or each.size)
        ]

    def files(self) -> list[NamedFile]:
        read = self.form.spool.read
        return [NamedFile(_name(part), read(part.start, part.size)) for part in self._file_parts]

    def opened_files(self) -> list[tuple[str, BufferedReader]]:
        """Open the upload's files as streams, since they may not fit in memory."""

        def read(part: FilePart, start: int, stop: int) -> bytes:
            return self.form.spool.read(part.start + start, stop - start)

        return [
            (_name(each), seekable(partial(read, each), each.size)) for each in self._file_parts
        ]

    def as_upload(
        self, slug: str, idempotency_key: str | None = None, pages_own: Collection[str] = ()
    ) -> Upload:
        """Return the upload. `pages_own` names the form fields that its page has used itself."""
        options = validated(UploadOptions, self.fields)
        if not (files := self.files()):
            advice = 'No file was sent. Attach the predictions as "file" (curl: -F file=@NAME.zip).'
            raise InvalidFiles([Problem("no_task_files", None, None, advice)])
        used = {*UploadOptions.model_fields, *pages_own}
        others = {name: text for name, text in self.fields.items() if text and name not in used}
        # A file under another name is not read, so it is as unknown as any other field.
        strays = (each.field for each in self.form.files if each.field != "file" and each.size)
        others = dict.fromkeys(islice(strays, MAX_FIELDS), "") | others
        return Upload(slug, files, options, self.at, idempotency_key, others)


def _name(part: FilePart) -> str:
    return printable(part.name[-MAX_FILE_NAME_LENGTH:])


@asynccontextmanager
async def receive_upload(request: Request, caller: Caller) -> AsyncIterator[ReceivedForm]:
    site = site_of(request)
    limits = site.settings
    # The reader holds the files themselves to the exact limit.
    framing = MAX_FORM_BYTES + _PART_HEADER_BYTES * limits.max_members
    raise_limit(
        request,
        limits.max_upload_bytes + framing,
        f"The upload is larger than the limit of {limits.max_upload_bytes:,} bytes. Zip the files, "
        "or ask the organiser to raise GOLDBOARD_MAX_UPLOAD_BYTES.",
    )
    form = MultipartForm(limits.max_members)
    with site.upload_room.place(caller.user_id) as take_bytes, closing(form.spool):
        await form.receive(request, take_bytes)
        yield ReceivedForm(form, now())
