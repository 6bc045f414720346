"""Every page."""

from fastapi import APIRouter, Depends

from . import account, admin, api_docs, boards, entries, signing_in, submitting
from .page import visit

router = APIRouter(include_in_schema=False, dependencies=[Depends(visit)])
for pages in (boards, entries, submitting, signing_in, account, admin, api_docs):
    router.include_router(pages.router)
