"""What one process shares between its requests."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from ..accounts.mailer import Mailer
from ..db.engine import Database
from ..organising.job_runner import JobRunner
from ..settings import Settings
from .lanes import Lane, LaneName
from .token_uses import TokenUses
from .upload_room import UploadRoom

API_PREFIX = "/api/v1"


@dataclass(frozen=True)
class Site:
    settings: Settings
    database: Database
    lanes: dict[LaneName, Lane]
    upload_room: UploadRoom
    upload_threads: Executor
    """Always the same few, since each thread keeps some of the memory that it has used."""
    data_file_room: UploadRoom
    jobs: JobRunner
    mailer: Mailer
    token_uses: TokenUses


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _current_site(request: Request) -> Site:
    return site_of(request)


CurrentSite = Annotated[Site, Depends(_current_site)]
