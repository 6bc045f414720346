"""Every page."""

from fastapi import APIRouter, Depends

from . import (
    admin,
    api_docs,
    boards,
    comparing,
    content,
    entries,
    registering,
    submitting,
)
from .account import routes as account
from .organiser import routes as organiser
from .page import take_turn, visit

# The turn is given back before the reply is sent, so that a slow reader holds none.
router = APIRouter(
    include_in_schema=False, dependencies=[Depends(visit), Depends(take_turn, scope="function")]
)
for pages in (boards, content, registering, comparing, entries, submitting):
    router.include_router(pages.router)
for pages in (account, admin, organiser, api_docs):
    router.include_router(pages.router)
