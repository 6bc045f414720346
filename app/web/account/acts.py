"""How the account's forms are answered, and the page that says first what an act will do."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fastapi import Response
from sqlalchemy.orm import Session

from ...accounts.callers import Caller, current
from ...accounts.secrets import digest
from ...core.errors import Conflict, Refusal
from ..page import Page, redirect
from .overview import account_page

ASK_AND_ACT = ["GET", "POST"]


class Act(NamedTuple):
    question: str
    effects: Sequence[str]
    button: str
    run: Callable[[], object]

    @property
    def stamp(self) -> str:
        return digest(repr((self.question, self.effects)))[:16]


def act_now(page: Page, done: str, act: Callable[[Session, Caller], object]) -> Response:
    """Do the act and go to the account page. `done` names the outcome, as base.html does."""
    user = page.user
    try:
        with page.database.write() as session:
            act(session, current(session, user))
    except Refusal as refusal:
        page.refusal = refusal
        return account_page(page)
    return redirect(f"/account?done={done}")


def ask_then_act(page: Page, done: str, plan: Callable[[Session, Caller], Act]) -> Response:
    """Ask on a GET. Act on a POST, unless the effects are no longer those that were read."""
    user, is_sent = page.user, page.request.method == "POST"
    try:
        with page.database.write() if is_sent else page.database.read() as session:
            act = plan(session, current(session, user))
            if is_sent and page.typed("seen") in ("", act.stamp):
                act.run()
                return redirect(f"/account?done={done}")
    except Refusal as refusal:
        page.refusal = refusal
        return account_page(page)
    if is_sent:
        page.refusal = Conflict("Something has changed since you read this page. Read it again.")
    return page.render("account/confirm.html", act=act)
