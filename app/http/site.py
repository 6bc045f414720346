"""What one process shares between its requests."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from anyio import to_thread
from fastapi import Depends, Request
from sqlalchemy.orm import Session

from ..core.settings import Settings
from ..db.engine import Database
from ..workers.queues import Runner
from .bodies.upload_room import UploadRoom
from .concurrency import ConcurrencyLimit, Workload
from .token_uses import TokenUses

API_PREFIX = "/api/v1"

Found = TypeVar("Found")


@dataclass(frozen=True)
class Site:
    settings: Settings
    database: Database
    concurrency: dict[Workload, ConcurrencyLimit]
    upload_room: UploadRoom
    data_file_room: UploadRoom
    jobs: Runner
    token_uses: TokenUses

    async def read(self, query: Callable[[Session], Found]) -> Found:
        """Run the query in a thread, for code on the event loop."""

        def in_thread() -> Found:
            with self.database.read() as session:
                return query(session)

        return await to_thread.run_sync(in_thread)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _current_site(request: Request) -> Site:
    return site_of(request)


CurrentSite = Annotated[Site, Depends(_current_site)]
