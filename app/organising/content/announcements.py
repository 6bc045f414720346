"""What organisers tell everyone who follows a benchmark."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ... import audit, notices
from ...access import benchmark_to_organise
from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark
from ...core.errors import Conflict, InvalidFields, NotFound
from ...core.text import quoted, shortened
from ...db.base import now
from ...db.organiser_tables import Announcement
from ...db.text import is_invisible, one_line, paragraphs, printable
from ...mail.outbox import sends_mail
from ...spec.prose import check_texts

MAX_LENGTH = 10_000
MAX_ANNOUNCEMENTS = 500

_REPEAT_WINDOW = timedelta(minutes=10)


def announcements_of(
    session: Session, benchmark: Benchmark, limit: int | None = None, offset: int = 0
) -> Sequence[Announcement]:
    """Return the benchmark's announcements, newest first."""
    query = select(Announcement).filter_by(benchmark_id=benchmark.id)
    query = query.order_by(Announcement.created_at.desc(), Announcement.id)
    return session.scalars(query.limit(limit).offset(offset)).all()


def count_announcements(session: Session, benchmark: Benchmark) -> int:
    own = select(func.count()).where(Announcement.benchmark_id == benchmark.id)
    return session.scalars(own).one()


def checked_text(typed: str) -> str:
    """Return the text to store. A request calls this before the lock, as it may be slow."""
    text = typed.replace("\r\n", "\n")
    if len(text) > MAX_LENGTH:
        raise InvalidFields([f"text: takes at most {MAX_LENGTH:,} characters. Link to a page."])
    if is_invisible(text := paragraphs(printable(text))):
        raise InvalidFields(["text: write the announcement."])
    try:
        check_texts([("text:", text)])
    except ValueError as fault:
        raise InvalidFields([f"{fault}."]) from None
    return text


def announce(
    session: Session, actor: Caller, slug: str, text: str, *, mail: bool = False
) -> Announcement:
    """Add an announcement. The same text twice in a row is one: a double click, or a retry."""
    benchmark = benchmark_to_organise(session, actor, slug)
    if mail and not sends_mail(session):
        raise Conflict("This site sends no mail: its operator has not set GOLDBOARD_SMTP_URL.")
    text = checked_text(text)
    earlier = announcements_of(session, benchmark, limit=1)
    if earlier and earlier[0].text == text and now() - earlier[0].created_at < _REPEAT_WINDOW:
        return earlier[0]
    if count_announcements(session, benchmark) >= MAX_ANNOUNCEMENTS:
        raise Conflict(f"A benchmark may have {MAX_ANNOUNCEMENTS} announcements. Remove some.")
    added = Announcement(
        id=secrets.token_hex(6), benchmark_id=benchmark.id, text=text, created_at=now()
    )
    session.add(added)
    audit.record(session, actor, "announce", _in_short(added), benchmark)
    if mail:
        notices.of_announcement(session, benchmark, text, _in_short(added))
    return added


def remove_announcement(session: Session, actor: Caller, slug: str, announcement_id: str) -> None:
    benchmark = benchmark_to_organise(session, actor, slug)
    found = session.get(Announcement, printable(announcement_id))
    if found is None or found.benchmark_id != benchmark.id:
        raise NotFound(f"There is no announcement {quoted(announcement_id)}, or no longer.")
    session.delete(found)
    audit.record(session, actor, "remove announcement", _in_short(found), benchmark)


def _in_short(announcement: Announcement) -> str:
    return shortened(one_line(announcement.text), 80)
