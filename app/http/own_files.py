"""A team's upload, back to it, for a token and for a signed-in browser alike."""

from typing import Annotated

from fastapi import Path, Response

from ..core.files import portable_path
from ..core.text import clean
from ..db.engine import Database
from ..leaderboard.visibility import Viewer
from ..submissions.files import uploaded_file
from .spool import Spool, saved_as

FileNumber = Annotated[int, Path(ge=1, le=10**9, description="Its place in `files`, from 1.")]


def upload_response(database: Database, viewer: Viewer, entry_id: str, number: int) -> Response:
    with database.read() as session:
        file = uploaded_file(session, viewer, entry_id, number)
    (spool := Spool()).write(file.content)
    name = clean(portable_path(file.name).name) or "upload"
    return spool.response("application/octet-stream", saved_as(name))
