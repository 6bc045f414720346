"""Steps that people take to get into their accounts."""

import re
import time
from datetime import timedelta
from urllib.parse import urlsplit

import pyotp
from sqlalchemy import select

from goldboard.db.tables import SignIn
from tests.support.site import PASSWORD


def who_is_in(browser):
    page = browser.get("/account")
    return re.search(r"<h1>(.*?)</h1>", page.text)[1] if page.status_code == 200 else None


def sign_up(browser, name, path="/signup", **fields):
    return browser.post(path, name=name, password=PASSWORD, **fields)


def path_of(printed_link):
    parts = urlsplit(printed_link.strip())
    return f"{parts.path}?{parts.query}".rstrip("?")


def age_sign_ins(site):
    """As if everyone had signed in an hour ago."""
    with site.database() as database, database.write() as session:
        for each in session.scalars(select(SignIn)):
            each.expires_at -= timedelta(hours=1)


def turn_second_factor_on(browser):
    """Returns the code that the app shows next, and the recovery codes."""
    page = browser.text("/account/second-factor?made=once")
    app = pyotp.TOTP(re.search(r'id="key"[^>]*>(\w+)', page)[1])
    answer = browser.post("/account/second-factor", nonce="once", code=app.now())
    return app.at(time.time() + 30), recovery_codes(browser.text(answer.headers["location"]))


def recovery_codes(page):
    return re.search(r'id="recovery-codes"[^>]*>([^<]+)', page)[1].split()
