"""Every page about one's account."""

from fastapi import APIRouter

from . import invitations, mail, overview, security, signing_in, signing_up, single_sign_on, teams

router = APIRouter()
for pages in (signing_in, signing_up, single_sign_on, overview, teams, invitations, security, mail):
    router.include_router(pages.router)
