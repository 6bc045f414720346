"""What one process shares between its requests."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from ..core.settings import Settings
from ..db.engine import Database
from ..workers.queues import Runner
from .bodies.upload_room import UploadRoom
from .lanes import Lane, LaneName
from .token_uses import TokenUses

API_PREFIX = "/api/v1"


@dataclass(frozen=True)
class Site:
    settings: Settings
    database: Database
    lanes: dict[LaneName, Lane]
    upload_room: UploadRoom
    data_file_room: UploadRoom
    jobs: Runner
    token_uses: TokenUses


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _current_site(request: Request) -> Site:
    return site_of(request)


CurrentSite = Annotated[Site, Depends(_current_site)]
