"""Every page."""

from fastapi import APIRouter, Depends

from . import account, admin, api_docs, boards, comparing, entries, signing_in, submitting
from .page import take_turn, visit

# The turn is given back before the reply is sent, so that a slow reader holds none.
router = APIRouter(
    include_in_schema=False, dependencies=[Depends(visit), Depends(take_turn, scope="function")]
)
for pages in (boards, comparing, entries, submitting, signing_in, account, admin, api_docs):
    router.include_router(pages.router)
