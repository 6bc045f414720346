"""Who is calling: the API believes only a token, and the pages only a cookie."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..accounts.callers import Caller
from ..accounts.sign_ins import caller_signed_in
from ..accounts.tokens import caller_with_token
from ..core.errors import NotSignedIn
from ..leaderboard.visibility import Viewer
from .concurrency import turn_of
from .cookies import SIGN_IN_COOKIE, read_cookie
from .site import site_of

_bearer = HTTPBearer(auto_error=False, description="A token from your account page.")


async def _token_viewer(
    request: Request, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Viewer:
    site, caller = site_of(request), None
    if credentials is not None:
        caller, token = await site.read(partial(caller_with_token, token=credentials.credentials))
        site.token_uses.note(token)
    return Viewer(caller, site.settings.url)


TokenViewer = Annotated[Viewer, Depends(_token_viewer)]


async def _token_caller(viewer: TokenViewer) -> Caller:
    if viewer.caller is None:
        raise NotSignedIn("Send a token from your account page: Authorization: Bearer TOKEN.")
    return viewer.caller


TokenCaller = Annotated[Caller, Depends(_token_caller)]


async def _take_turn(request: Request, viewer: TokenViewer) -> AsyncIterator[None]:
    async with turn_of(request, viewer.caller):
        yield


# Given back before the reply is sent, so that a slow reader holds no turn.
TOKEN_TURN = Depends(_take_turn, scope="function")


async def cookie_caller(request: Request) -> Caller | None:
    secret = read_cookie(request, SIGN_IN_COOKIE)
    return await site_of(request).read(partial(caller_signed_in, secret=secret)) if secret else None
