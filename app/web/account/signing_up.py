"""Signing up with a password."""

from fastapi import APIRouter, Response

from ...accounts import sign_ups
from ...core.errors import Forbidden, NotFound
from ...http.concurrency import client_address, limit_concurrency
from ..page import CurrentPage, redirect, refused_on
from .return_urls import invitation_of, next_page, remember_return_url, return_url_of, signed_in

router = APIRouter()


@router.get("/signup")
def show_sign_up(page: CurrentPage) -> Response:
    secret, is_open = invitation_of(page), True
    with page.database.read() as session:
        address, invitation = sign_ups.mailed_address(session, secret)
        try:
            sign_ups.require_invitation(session, invitation)
        except Forbidden:
            is_open = False
        except NotFound:
            if page.refusal is None:
                raise
    return page.render("account/sign_up.html", is_open=is_open, address=address)


@router.post("/signup")
@limit_concurrency("passwords")
@refused_on(show_sign_up)
def sign_up(page: CurrentPage) -> Response:
    name, password, email = map(page.typed, ("name", "password", "email"))
    newcomer = sign_ups.Newcomer(
        name, password, email, invitation_of(page), client_address(page.request)
    )
    settings, path = page.site.settings, next_page(page, return_url_of(page).path)
    if settings.signup_domains and email:
        sign_ups.mail_sign_up_link(page.database, settings, newcomer)
        return remember_return_url(page, redirect(page.link(sent="true")), path)
    return signed_in(page, sign_ups.sign_up(page.database, settings, newcomer), path)
