"""Which benchmarks' pages a write renews. One rule decides, so no code clears a cache.

An act on a benchmark first loads its record, to learn its rules and who may act. So a write renews
the benchmarks whose records it loaded. It renews all of them if it loaded none, or if it changed or
deleted a team or a user, which benchmarks share.
"""

import secrets
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Delete, Integer, Update, bindparam, event, select, text
from sqlalchemy.orm import Session

from .tables import BenchmarkRecord, PageVersion, Site, Team, User

_SHARED_TABLES = (Team.__tablename__, User.__tablename__)
_VERSIONS = select(
    BenchmarkRecord.id, BenchmarkRecord.version_token, PageVersion.version
).outerjoin(PageVersion)
# As text, since both databases take this upsert but SQLAlchemy has no portable one.
_RENEW = text(
    "INSERT INTO page_versions (benchmark_id, version) "
    "SELECT id, :new FROM benchmarks WHERE :all OR id IN :ids "
    "ON CONFLICT (benchmark_id) DO UPDATE SET version = excluded.version"
).bindparams(bindparam("ids", type_=Integer, expanding=True))

Version = tuple[str, str | None]
"""A benchmark's version token, and its pages' version. Both are random, so neither comes twice."""


class WriteScope:
    """A watch on what one transaction touches, from before its first statement."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._benchmark_ids: set[int] = set()
        self._changes_shared_rows = False
        for name in ("loaded_as_persistent", "pending_to_persistent"):
            event.listen(session, name, self._note_record)
        event.listen(session.connection(), "before_execute", self._note_statement)

    def renew_pages(self) -> None:
        """Give new versions to the benchmarks that were touched. It needs the site's lock."""
        self._session.flush()
        is_site_wide = self._changes_shared_rows or not self._benchmark_ids
        touched = {"all": is_site_wide, "ids": list(self._benchmark_ids)}
        self._session.connection().execute(_RENEW, touched | {"new": secrets.token_hex(8)})

    def _note_record(self, _: Session, record: object) -> None:
        if isinstance(record, BenchmarkRecord):
            self._benchmark_ids.add(record.id)

    def _note_statement(self, _connection: object, statement: object, *_: Any) -> None:
        if isinstance(statement, Update | Delete) and statement.table.description in _SHARED_TABLES:
            self._changes_shared_rows = True


class SiteVersions(NamedTuple):
    revision: int
    benchmarks: Mapping[int, Version]

    def of(self, benchmark_id: int | None) -> object:
        """Return the version of a benchmark's pages, or of those that any write may change."""
        return self.benchmarks.get(benchmark_id or 0, self.revision)


def site_versions(session: Session, known: SiteVersions) -> SiteVersions:
    """Return the present versions, which takes one small query if nothing has been written."""
    revision = session.connection().execute(select(Site.revision)).scalar_one()
    if revision == known.revision:
        return known
    rows = session.connection().execute(_VERSIONS)
    return SiteVersions(revision, {id: (token, version) for id, token, version in rows})


def versions_of(session: Session, benchmark_ids: Collection[int]) -> Mapping[int, Version]:
    """Return these benchmarks' versions in a reader's snapshot, which asks for each only once."""
    # A writer has no such key: its changes get their version only as it commits.
    known: dict[int, Version] = session.info["versions"]
    if missing := set(benchmark_ids).difference(known):
        rows = session.connection().execute(_VERSIONS.where(BenchmarkRecord.id.in_(missing)))
        known.update({id: (token, version) for id, token, version in rows})
    return known


def version_of(session: Session, benchmark_id: int) -> Version:
    return versions_of(session, [benchmark_id])[benchmark_id]
