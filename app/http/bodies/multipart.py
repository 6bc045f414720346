"""A multipart form, with all its files in one spool. Starlette keeps a MiB of each in memory."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus

from fastapi import Request
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.exceptions import HTTPException

from ..request_limits import MAX_FORM_BYTES
from ..spool import Spool

MAX_FIELDS = 64
_MAX_HEADER_OPTIONS = 32  # thousands take long to parse, on the thread that serves everyone


@dataclass
class FilePart:
    field: str
    name: str
    start: int
    size: int = 0


class MultipartForm:
    def __init__(self, max_files: int) -> None:
        self.fields: dict[str, str] = {}
        self.files: list[FilePart] = []
        self.spool = Spool()
        self._max_files = max_files
        self._header, self._value, self._disposition = b"", b"", b""
        self._field: str | None = None
        """The name of the part in hand, unless that is a file."""
        self._text = bytearray()
        self._field_count = self._field_bytes = 0
        self._is_in_part = False

    async def receive(self, request: Request, on_bytes: Callable[[int], Awaitable[None]]) -> None:
        kind, options = parse_options_header(request.headers.get("content-type"))
        if kind != b"multipart/form-data":
            return
        try:
            parser = MultipartParser(
                options[b"boundary"],
                {
                    "on_header_field": self._on_header_field,
                    "on_header_value": self._on_header_value,
                    "on_header_end": self._on_header_end,
                    "on_headers_finished": self._on_headers_finished,
                    "on_part_data": self._on_part_data,
                    "on_part_end": self._on_part_end,
                },
            )
            async for chunk in request.stream():
                await on_bytes(len(chunk))
                parser.write(chunk)
            parser.finalize()
        except (FormParserError, KeyError):
            raise _malformed("The form is not valid multipart/form-data.") from None
        # Part of a file could be scored as if it were all of it.
        if self._is_in_part:
            raise _malformed("The form is cut short: its closing boundary is missing.")

    def _on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def _on_header_end(self) -> None:
        if self._header.lower() == b"content-disposition":
            self._disposition = self._value
        self._header = self._value = b""

    def _on_headers_finished(self) -> None:
        if self._disposition.count(b";") > _MAX_HEADER_OPTIONS:
            raise _malformed("A part's header has too many semicolons. Rename the file.")
        options, self._disposition = parse_options_header(self._disposition)[1], b""
        self._field, self._is_in_part = _decoded(options[b"name"]), True
        if b"filename" in options:
            self.files.append(
                FilePart(self._field, _decoded(options[b"filename"]), self.spool.size)
            )
            self._field = None
        else:
            self._field_count += 1
        if len(self.files) > self._max_files:
            raise HTTPException(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"The upload has more than the limit of {self._max_files:,} files. Send only "
                "the predictions, or ask the organiser to raise GOLDBOARD_MAX_MEMBERS.",
            )
        if self._field_count > MAX_FIELDS:
            raise _malformed(f"The form has more than the limit of {MAX_FIELDS} fields.")

    def _on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._field is None:
            self.spool.write(memoryview(data)[start:end])
            self.files[-1].size += end - start
            return
        self._text += data[start:end]
        self._field_bytes += end - start
        if self._field_bytes > MAX_FORM_BYTES:
            raise _malformed(
                f"The fields are larger than their limit of {MAX_FORM_BYTES:,} bytes. "
                "Attach the predictions as a file (curl: -F file=@NAME.zip)."
            )

    def _on_part_end(self) -> None:
        if self._field is not None:
            self.fields[self._field], self._text = _decoded(self._text), bytearray()
        self._is_in_part = False


def _decoded(text: bytes | bytearray) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("latin-1")  # as curl sends it from a Windows console


def _malformed(message: str) -> HTTPException:
    return HTTPException(HTTPStatus.BAD_REQUEST, message)
