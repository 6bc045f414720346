"""What one process shares between its requests."""

from dataclasses import dataclass
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Request

from ..db.engine import Database
from ..settings import Settings

API_PREFIX = "/api/v1"


@dataclass(frozen=True)
class Site:
    settings: Settings
    database: Database
    upload_slots: CapacityLimiter


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _current_site(request: Request) -> Site:
    return site_of(request)


CurrentSite = Annotated[Site, Depends(_current_site)]
