"""Adding and removing data files, a few pieces in each transaction."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from io import BufferedReader
from itertools import islice
from typing import BinaryIO, NamedTuple

from sqlalchemy import delete, func, insert, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise
from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark
from ...core.errors import ChangedMeanwhile, NeedsConfirmation, Refusal, TooLarge
from ...core.settings import Settings
from ...core.text import clean, quoted
from ...db.base import now
from ...db.engine import Database
from ...db.organiser_tables import DataFile, DataPiece
from ...db.text import printable
from ...submissions.data_files import PIECE_BYTES, FileDetails, details_of, file_named, find_file
from .leaks import hidden_tasks, require_no_hidden_labels

AT_ONCE = "-"
MAX_FILES = 500
MAX_NAME_LENGTH = 150

_PIECES_AT_A_TIME = 8
_ABANDONED_AFTER = timedelta(hours=6)


class Audience(NamedTuple):
    """Who gets a file, and from when. None keeps what a file of the same name has."""

    phase: str | None = None
    """`AT_ONCE` takes a file's phase away."""
    public: bool | None = None

    def apply(self, benchmark: Benchmark, file: DataFile, old: DataFile | None) -> None:
        if not self.phase:
            file.phase = old.phase if old else None
        else:
            file.phase = None if self.phase == AT_ONCE else benchmark.phase(self.phase).name
        file.public = bool(old and old.public) if self.public is None else self.public


def audience_in_words(file: DataFile | FileDetails) -> str:
    who = "anyone" if file.public else "entrants"
    return f'for {who}, from the opening of "{file.phase}"' if file.phase else f"for {who}"


def add_file(
    database: Database,
    settings: Settings,
    actor: Caller,
    slug: str,
    name: str,
    content: BufferedReader,
    audience: Audience,
    *,
    may_replace: bool = False,
    may_hold_labels: bool = False,
) -> FileDetails:
    """Store a data file, which nobody sees until it is whole.

    The same file again changes only its audience.
    """
    name, size = _checked_name(name), content.seek(0, 2)
    if not size:
        raise Refusal(f"{name} is empty.")
    if size > settings.max_data_file_bytes:
        raise too_large(settings)
    content.seek(0)
    sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    new = DataFile(id=secrets.token_hex(16), size=size, sha256=sha256)

    def check(session: Session) -> tuple[Benchmark, DataFile | None]:
        benchmark = benchmark_to_organise(session, actor, slug)
        old = file_named(session, benchmark, name)
        audience.apply(benchmark, new, old)
        if old and old.sha256 != sha256 and not may_replace:
            raise NeedsConfirmation([f"This would replace another file called {name}, for good."])
        _require_room(session, settings, benchmark, size, old)
        return benchmark, old

    with database.read() as session:
        benchmark, old = check(session)
    if not may_hold_labels:
        require_no_hidden_labels(database, actor, benchmark, name, content)
    searched = hidden_tasks(benchmark).keys()

    def check_again(session: Session) -> tuple[Benchmark, DataFile | None]:
        benchmark, old = check(session)
        if not may_hold_labels and hidden_tasks(benchmark).keys() - searched:
            raise ChangedMeanwhile(f"Labels were loaded meanwhile. Add {name} again.")
        return benchmark, old

    if old and old.sha256 == sha256:
        with database.write() as session:
            if (old := check_again(session)[1]) and old.sha256 == sha256:
                old.holds_labels_of = None
                return set_audience(session, actor, slug, name, audience)
    _delete_abandoned(database)
    new.benchmark_id = benchmark.id
    try:
        _write_pieces(database, new, content)
        with database.write() as session:
            benchmark, old = check_again(session)
            if old:
                old.name = None
                session.flush()
            added = session.get_one(DataFile, new.id)
            added.name, added.added_at = name, now()
            added.phase, added.public = new.phase, new.public
            action = "replace file" if old else "add file"
            audit.record(session, actor, action, f"{name}, {audience_in_words(added)}", benchmark)
    except BaseException:
        with suppress(SQLAlchemyError):  # a later upload deletes what is left
            _delete(database, [new.id])
        raise
    _delete(database, [old.id] if old else [])
    return details_of(benchmark, added)


def refuse_some(refusals: Sequence[Refusal], added: Sequence[str]) -> None:
    """Raise the refusals of several files as one, which also names those that were added."""
    if refusals and (added or refusals[1:]):
        others = f" The others were added: {', '.join(added)}." if added else ""
        refusals[0].args = (" ".join(map(str, refusals)) + others,)
    if refusals:
        raise refusals[0]


def too_large(settings: Settings) -> TooLarge:
    return TooLarge(
        f"A data file may have {settings.max_data_file_bytes:,} bytes. Compress or split it, or "
        "ask an admin to raise GOLDBOARD_MAX_DATA_FILE_BYTES."
    )


def set_audience(
    session: Session, actor: Caller, slug: str, name: str, audience: Audience
) -> FileDetails:
    benchmark = benchmark_to_organise(session, actor, slug)
    file = find_file(session, benchmark, name)
    before = audience_in_words(file)
    audience.apply(benchmark, file, file)
    if (after := audience_in_words(file)) != before:
        audit.record(session, actor, "change file", f"{file.name}, {after}", benchmark)
    return details_of(benchmark, file)


def remove_file(database: Database, actor: Caller, slug: str, name: str) -> None:
    with database.write() as session:
        benchmark = benchmark_to_organise(session, actor, slug)
        file = find_file(session, benchmark, name)
        audit.record(session, actor, "remove file", str(file.name), benchmark)
        file.name = None
    _delete(database, [file.id])


def remove_every_file(database: Database, benchmark: Benchmark) -> None:
    with database.write() as session:
        files = session.scalars(select(DataFile).filter_by(benchmark_id=benchmark.id)).all()
        for file in files:
            file.name = None
    _delete(database, [file.id for file in files])


def _checked_name(name: str) -> str:
    name = printable(clean(re.split(r"[/\\]", name)[-1]))
    if not re.search(r"\w", name) or len(name) > MAX_NAME_LENGTH:
        raise Refusal(
            f"{quoted(name)} cannot name a file. Use a letter or a digit, and at most "
            f"{MAX_NAME_LENGTH} characters."
        )
    return name


def _require_room(
    session: Session, settings: Settings, benchmark: Benchmark, size: int, old: DataFile | None
) -> None:
    others = select(func.count(), func.coalesce(func.sum(DataFile.size), 0)).where(
        DataFile.benchmark_id == benchmark.id,
        DataFile.name.is_not(None),
        DataFile.id != (old.id if old else ""),
    )
    count, used = session.execute(others).one()
    if count >= MAX_FILES:
        raise TooLarge(f"A benchmark may have {MAX_FILES} data files. Put some in one zip.")
    if used + size > settings.max_data_bytes:
        raise TooLarge(
            f"A benchmark's data files may have {settings.max_data_bytes:,} bytes together, and "
            f"these would have {used + size:,}. Remove one, or ask an admin to raise "
            "GOLDBOARD_MAX_DATA_BYTES."
        )


def _write_pieces(database: Database, file: DataFile, content: BinaryIO) -> None:
    with database.write(changes_pages=False) as session:
        session.add(file)
    content.seek(0)
    pieces = enumerate(iter(partial(content.read, PIECE_BYTES), b""))
    while batch := list(islice(pieces, _PIECES_AT_A_TIME)):
        rows = [{"file_id": file.id, "position": at, "content": each} for at, each in batch]
        with database.write_without_site_lock() as session:
            session.connection().execute(insert(DataPiece), rows)


def _delete(database: Database, file_ids: Sequence[str]) -> None:
    for file_id in file_ids:
        own = DataPiece.file_id == file_id
        some = select(DataPiece.position).where(own).limit(4 * _PIECES_AT_A_TIME)
        is_gone = False
        while not is_gone:
            with database.write_without_site_lock() as session:
                pieces = delete(DataPiece).where(own, DataPiece.position.in_(some))
                if is_gone := not session.connection().execute(pieces).rowcount:
                    session.execute(delete(DataFile).filter_by(id=file_id))


def _delete_abandoned(database: Database) -> None:
    """Delete the files that a killed process left half written or half deleted."""
    with database.read() as session:
        stale = DataFile.name.is_(None), DataFile.added_at < now() - _ABANDONED_AFTER
        ids = session.scalars(select(DataFile.id).where(*stale)).all()
    _delete(database, ids)
