"""Signing in and out with a password, and setting one by link."""

from fastapi import APIRouter, Response

from ...accounts import passwords, second_factor, sign_ins, single_sign_on
from ...accounts.links import find_link
from ...db.tables import User
from ...http.concurrency import client_address, limit_concurrency
from ...http.cookies import SIGN_IN_COOKIE, read_cookie
from ..page import CurrentPage, Page, redirect, refused_on
from .return_urls import next_page, signed_in, signed_out
from .single_sign_on import naming_secret

router = APIRouter()


@router.get("/signin")
def show_sign_in(page: CurrentPage) -> Response:
    return page.render("account/sign_in.html")


@router.post("/signin")
@limit_concurrency("passwords")
@refused_on(show_sign_in)
def sign_in(page: CurrentPage) -> Response:
    credentials = page.typed("name"), page.typed("password")
    started = passwords.sign_in(
        page.database, page.site.settings, *credentials, client_address(page.request)
    )
    return signed_in(page, started, next_page(page))


def _code_page(page: Page) -> Response:
    with page.database.read() as session:
        is_reset = sign_ins.deferred_reset(session, _own_secret(page)) is not None
    return page.render("account/code.html", is_reset=is_reset)


@router.get("/signin/code")
def show_code_form(page: CurrentPage) -> Response:
    with page.database.read() as session:
        waiting = sign_ins.find_sign_in(session, _own_secret(page))
    if waiting and waiting.needs_code:
        return _code_page(page)
    return redirect(next_page(page) if waiting else page.link("/signin"))


@router.post("/signin/code")
@refused_on(_code_page)
def give_code(page: CurrentPage) -> Response:
    second_factor.give_code(page.database, _own_secret(page), page.typed("code"))
    return redirect(next_page(page))


@router.get("/signin/link/{secret}")
def sign_in_by_link(secret: str, page: CurrentPage) -> Response:
    with page.database.write(changes_pages=False) as session:
        started = sign_ins.sign_in_by_link(session, secret)
    return signed_in(page, started, next_page(page))


@router.post("/signout")
def sign_out(page: CurrentPage) -> Response:
    with page.database.write(changes_pages=False) as session:
        sign_ins.sign_out(session, _own_secret(page))
        single_sign_on.end_naming(session, naming_secret(page))
    return signed_out(page)


@router.get("/forgot")
def show_forgot(page: CurrentPage, sent: str = "") -> Response:
    return page.render("account/forgot.html", sent=sent)


@router.post("/forgot")
@refused_on(show_forgot)
def forgot(page: CurrentPage) -> Response:
    origin = client_address(page.request)
    passwords.forget_password(page.database, page.site.settings, page.typed("name"), origin)
    return redirect("/forgot?sent=true")


@router.get("/password/{secret}")
def show_set_password(secret: str, page: CurrentPage) -> Response:
    with page.database.read() as session:
        name = session.get_one(User, find_link(session, "password", secret).user_id).name
    return page.render("account/set_password.html", name=name, secret=secret)


@router.post("/password/{secret}")
@limit_concurrency("passwords")
@refused_on(show_set_password)
def set_password(secret: str, page: CurrentPage) -> Response:
    password, origin = page.typed("password"), client_address(page.request)
    started = passwords.set_password_by_link(
        page.database, page.site.settings, secret, password, origin
    )
    return signed_in(page, started, "/account?done=password")


def _own_secret(page: Page) -> str:
    return read_cookie(page.request, SIGN_IN_COOKIE) or ""
