"""Each entry lists its files, with their sizes and checksums."""

import hashlib
from collections import defaultdict

import pyarrow as pa
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_PACKED_MARK = bytes.fromhex("89476f6c64626f6172647a0d0a1a0ac5")
_FILES = sa.table(
    "uploaded_files", *map(sa.column, ("submission_id", "position", "name", "content"))
)
_ENTRIES = sa.table("submissions", sa.column("id"), sa.column("files", sa.JSON))


def upgrade() -> None:
    op.add_column("submissions", sa.Column("files", sa.JSON, nullable=False, server_default="[]"))
    execute, files, listings = op.get_bind().execute, _FILES.c, defaultdict(list)
    names = sa.select(files.submission_id, files.position, files.name).order_by(files.position)
    # One at a time, since a site's uploads need not fit in memory.
    for entry, position, name in execute(names).all():
        own = sa.select(files.content).filter_by(submission_id=entry, position=position)
        content = _unpacked(bytes(execute(own).scalar_one()))
        checksum = hashlib.sha256(content).hexdigest()
        listings[entry].append({"name": name, "size": len(content), "sha256": checksum})
    for entry, listing in listings.items():
        execute(sa.update(_ENTRIES).filter_by(id=entry).values(files=listing))


def _unpacked(stored: bytes) -> bytes:
    if not stored.startswith(_PACKED_MARK):
        return stored
    size, body = stored[len(_PACKED_MARK) :][:8], stored[len(_PACKED_MARK) + 8 :]
    return bytes(pa.Codec("zstd").decompress(body, int.from_bytes(size), asbytes=True))
