"""Signing up, in and out, and setting a password by link."""

import re

from fastapi import APIRouter, Response

from ..accounts import sign_ins
from ..accounts.links import find_link
from ..db.tables import User
from ..errors import Refusal
from ..http.cookies import SIGN_IN_COOKIE, read_cookie
from ..http.lanes import client_address, in_lane
from .page import CurrentPage, Page

_LOCAL_PATH = re.compile(r"/(?!/)[\w./?=&%+~-]*", re.ASCII)

router = APIRouter()


@router.get("/signin")
def show_sign_in(page: CurrentPage) -> Response:
    return page.render("sign_in.html")


@router.post("/signin")
@in_lane("passwords")
def sign_in(page: CurrentPage) -> Response:
    credentials = page.typed("name"), page.typed("password")
    try:
        secret = sign_ins.sign_in(
            page.database, page.site.settings, *credentials, client_address(page.request)
        )
    except Refusal as refusal:
        return page.render("sign_in.html", refusal)
    return page.redirect_signed_in(_next_page(page), secret)


@router.get("/signin/link/{secret}")
def sign_in_by_link(secret: str, page: CurrentPage) -> Response:
    with page.database.write(changes_pages=False) as session:
        signed_in = sign_ins.sign_in_by_link(session, secret)
    return page.redirect_signed_in(_next_page(page), signed_in)


@router.get("/signup")
def show_sign_up(page: CurrentPage, invitation: str = "") -> Response:
    if invitation:
        with page.database.read() as session:
            find_link(session, "sign_up", invitation)
    return page.render("sign_up.html", invitation=invitation)


@router.post("/signup")
@in_lane("passwords")
def sign_up(page: CurrentPage, invitation: str = "") -> Response:
    credentials = page.typed("name"), page.typed("password")
    address = client_address(page.request)
    try:
        secret = sign_ins.sign_up(
            page.database, page.site.settings, *credentials, invitation, address
        )
    except Refusal as refusal:
        return page.render("sign_up.html", refusal, invitation=invitation)
    return page.redirect_signed_in(_next_page(page), secret)


@router.post("/signout")
def sign_out(page: CurrentPage) -> Response:
    with page.database.write(changes_pages=False) as session:
        sign_ins.sign_out(session, read_cookie(page.request, SIGN_IN_COOKIE) or "")
    return page.redirect_signed_in("/", None)


@router.get("/password/{secret}")
def show_set_password(secret: str, page: CurrentPage) -> Response:
    return _password_page(page, secret)


@router.post("/password/{secret}")
@in_lane("passwords")
def set_password(secret: str, page: CurrentPage) -> Response:
    try:
        signed_in = sign_ins.set_password_by_link(
            page.database,
            page.site.settings,
            secret,
            page.typed("password"),
            client_address(page.request),
        )
    except Refusal as refusal:
        return _password_page(page, secret, refusal)
    return page.redirect_signed_in("/account?done=password", signed_in)


def _password_page(page: Page, secret: str, refusal: Refusal | None = None) -> Response:
    with page.database.read() as session:
        name = session.get_one(User, find_link(session, "password", secret).user_id).name
    return page.render("set_password.html", refusal, name=name)


def _next_page(page: Page) -> str:
    """Only ever a page of this site."""
    wanted = page.request.query_params.get("next", "")
    return wanted if _LOCAL_PATH.fullmatch(wanted) else "/"
