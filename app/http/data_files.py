"""Data files over HTTP, a piece at a time in both directions."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from http import HTTPStatus
from pathlib import PurePosixPath

from anyio import to_thread
from fastapi import HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from ..access import benchmark_to_organise
from ..accounts.callers import Caller
from ..db.base import now
from ..db.organiser_tables import DataFile
from ..organising.content.data_files import MAX_FILES, too_large
from ..submissions.data_files import file_to_download, read_piece
from .bodies.multipart import MultipartForm
from .bodies.uploads import ReceivedForm
from .concurrency import client_address
from .middleware import IS_HEAD
from .request_limits import MAX_FORM_BYTES, raise_limit
from .site import site_of
from .spool import PIECE_BYTES, saved_as

IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
_ANY_TYPE = "application/octet-stream"
FILE_TYPES = (*IMAGE_TYPES.values(), _ANY_TYPE)

# Should a browser show a file after all, it runs nothing and has no origin.
_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")


@asynccontextmanager
async def receive_data_files(request: Request, caller: Caller) -> AsyncIterator[ReceivedForm]:
    """Receive a form of data files. Only an organiser gets to send this much."""
    site, slug = site_of(request), request.path_params["slug"]
    await site.read(lambda session: benchmark_to_organise(session, caller, slug))
    limit = site.settings.max_data_file_bytes + MAX_FORM_BYTES
    raise_limit(request, limit, str(too_large(site.settings)))
    form = MultipartForm(MAX_FILES)
    with site.data_file_room.place(caller.user_id) as take_bytes, closing(form.spool):
        await form.receive(request, take_bytes)
        yield ReceivedForm(form, now())


def file_response(request: Request, caller: Caller | None, slug: str, name: str) -> Response:
    with site_of(request).database.read() as session:
        file = file_to_download(session, caller, slug, name)
    etag = f'"{file.sha256}"'
    headers = {
        **saved_as(str(file.name)),
        "ETag": etag,
        "Accept-Ranges": "bytes",
        "Cache-Control": "private, no-cache",
        "Content-Security-Policy": _POLICY,
    }
    if etag in request.headers.get("if-none-match", ""):
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    is_same = request.headers.get("if-range", etag) == etag
    part = _range(request.headers.get("range", ""), file.size) if is_same else None
    if part:
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{file.size}"
    wanted = part or range(file.size)
    return StreamingResponse(
        _pieces(request, caller, file, range(0) if request.scope.get(IS_HEAD) else wanted),
        HTTPStatus.PARTIAL_CONTENT if part else HTTPStatus.OK,
        headers | {"Content-Length": str(len(wanted))},
        IMAGE_TYPES.get(PurePosixPath(str(file.name)).suffix.lower(), _ANY_TYPE),
    )


def _range(header: str, size: int) -> range | None:
    """Parse a Range header. Return None for several or a faulty one, which a server may ignore."""
    found = _RANGE.fullmatch(header.strip().lower())
    if not found or not any(found.groups()):
        return None
    first, last = (int(each) if each else None for each in found.groups())
    if first is not None and last is not None and last < first:
        return None
    start = max(0, size - (last or 0)) if first is None else first
    if start >= size:
        message = f"The file has {size:,} bytes, so nothing is left from there."
        raise HTTPException(416, message, {"Content-Range": f"bytes */{size}"})
    return range(start, size if first is None or last is None else min(last + 1, size))


async def _pieces(
    request: Request, caller: Caller | None, file: DataFile, wanted: range
) -> AsyncIterator[bytes]:
    site, start = site_of(request), wanted.start
    who = caller.user_id if caller else client_address(request)
    while start < wanted.stop:
        async with site.concurrency["files"].turn(who):
            piece = await to_thread.run_sync(read_piece, site.database, file.id, start, wanted.stop)
        start += len(piece)
        # Small ones, or a slow reader would look like one who has stalled.
        for at in range(0, len(piece), PIECE_BYTES):
            yield piece[at : at + PIECE_BYTES]
