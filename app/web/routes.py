"""Every page."""

from fastapi import APIRouter, Depends

from . import admin, api_docs
from .account import routes as account
from .benchmark import boards, comparing, content, registering, reports
from .entries import pages as entry_pages
from .entries import submitting
from .organiser import routes as organiser
from .page import take_turn, visit

# The turn is given back before the reply is sent, so that a slow reader holds none.
router = APIRouter(
    include_in_schema=False, dependencies=[Depends(visit), Depends(take_turn, scope="function")]
)
for pages in (boards, content, registering, comparing, reports, entry_pages, submitting):
    router.include_router(pages.router)
for pages in (account, admin, organiser, api_docs):
    router.include_router(pages.router)
