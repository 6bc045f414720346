"""An upload's files, to the database and back to their team."""

import hashlib
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from ..core.errors import NotFound
from ..core.files import NamedFile
from ..db.stored_files import pack_file, unpack_file
from ..db.tables import UploadedFile
from ..leaderboard.entries import find_submission
from ..leaderboard.visibility import Viewer, visibility_of


class PackedFile(NamedTuple):
    facts: dict[str, Any]
    """Its name, size and checksum."""
    content: bytes


def packed_file(file: NamedFile) -> PackedFile:
    checksum = hashlib.sha256(file.content).hexdigest()
    facts = {"name": file.name, "size": len(file.content), "sha256": checksum}
    return PackedFile(facts, pack_file(file.content))


def uploaded_file(session: Session, viewer: Viewer, entry_id: str, number: int) -> NamedFile:
    submission, _, phase = find_submission(session, viewer, entry_id)
    # With its public scores, another team's predictions would say much about the labels.
    if not visibility_of(viewer.caller, submission, phase).inside:
        raise NotFound("Only an entry's own team can download its files.")
    if (stored := session.get(UploadedFile, (submission.id, number - 1))) is None:
        raise NotFound(f"This entry has no file {number}.")
    return NamedFile(stored.name, unpack_file(stored.content))
