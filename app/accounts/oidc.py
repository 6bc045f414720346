"""Asks an OpenID Connect provider who someone is. Authlib checks the answer."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.httpx_client import OAuth2Client
from authlib.oidc.discovery import get_well_known_url
from joserfc.errors import JoseError

from ..core.errors import Forbidden, Unavailable
from ..core.settings import Settings
from ..core.text import shortened
from ..db.base import now
from ..db.text import printable
from .addresses import normal_address
from .secrets import derived_secret

CALLBACK_PATH = "/signin/sso/callback"
TIMEOUT_SECONDS = 5

_CLOCK_SKEW_SECONDS = 60
_FRESH_SECONDS = 300  # from the provider's check of a person to their return, with any consent page
_NAMES = ("preferred_username", "name", "nickname", "email", "sub")

_log = logging.getLogger("goldboard")


class Identity(NamedTuple):
    issuer: str
    subject: str
    name: str
    address: str
    """Empty unless the provider has verified it."""


class _Client(OAuth2Mixin, OpenIDMixin, BaseApp):
    client_cls = OAuth2Client


def authorization_url(settings: Settings, state: str, secret: str, *, is_fresh: bool) -> str:
    """Return the provider's page. With `is_fresh`, it asks even someone who is signed in there.

    `secret` is this attempt's, and only its browser can bring it back.
    """
    with _provider(settings) as client:
        made = client.create_authorization_url(
            settings.url + CALLBACK_PATH,
            state=state,
            nonce=derived_secret(secret, "nonce"),
            code_verifier=derived_secret(secret, "verifier"),
            **({"prompt": "login", "max_age": "0"} if is_fresh else {}),
        )
    return str(made["url"])


def identity_from(settings: Settings, code: str, secret: str) -> tuple[Identity, bool]:
    """Return who signed in, and whether the provider says that it has just checked them."""
    with _provider(settings) as client:
        token = client.fetch_access_token(
            settings.url + CALLBACK_PATH,
            code=code,
            code_verifier=derived_secret(secret, "verifier"),
        )
        nonce = derived_secret(secret, "nonce")
        claims = client.parse_id_token(token, nonce, leeway=_CLOCK_SKEW_SECONDS)
        if not claims or not claims["sub"]:
            raise AuthlibBaseError("no_id_token")
        userinfo: Mapping[str, Any] = {}
        is_whole = "email" in claims and ("preferred_username" in claims or "name" in claims)
        if not is_whole and client.server_metadata.get("userinfo_endpoint"):
            userinfo = client.userinfo(token={**token, "userinfo": claims})
    known = {**userinfo, **claims}
    name = next(str(known[key]) for key in _NAMES if known.get(key))
    # `email_verified` speaks only of the address beside it.
    source = claims if "email" in claims and "email_verified" in claims else userinfo
    is_verified = source.get("email_verified") in (True, "true")
    identity = Identity(
        str(claims["iss"]),
        printable(str(claims["sub"])),
        name.partition("@")[0],  # a name is public, and an address is not
        (is_verified and normal_address(str(source.get("email", "")))) or "",
    )
    return identity, now().timestamp() - (claims.get("auth_time") or 0) < _FRESH_SECONDS


@contextmanager
def _provider(settings: Settings) -> Iterator[_Client]:
    """Nothing is cached, so rotated keys work at once, and a dead provider gets our own page."""
    issuer, name = str(settings.oidc_issuer), settings.oidc_name
    options = {"scope": "openid profile email", "code_challenge_method": "S256"}
    client = _Client(
        FrameworkIntegration("goldboard"),
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret,
        server_metadata_url=get_well_known_url(issuer, external=True),
        client_kwargs=options | {"timeout": TIMEOUT_SECONDS},
    )
    try:
        if str(client.load_server_metadata().get("issuer")).rstrip("/") != issuer.rstrip("/"):
            raise AuthlibBaseError("another_issuer", "GOLDBOARD_OIDC_ISSUER is not what it names")
        yield client
    except (AuthlibBaseError, JoseError) as error:
        reason = shortened(printable(f"{error.error}: {error.description}".rstrip(": .")), 200)
        _log.warning("Single sign-on was refused: %s.", reason)
        raise Forbidden(f"The answer of {name} was not accepted ({reason}). Try again.") from None
    except (httpx2.HTTPError, ValueError, LookupError, TypeError, RuntimeError) as error:
        _log.warning("The provider of single sign-on failed with %s.", type(error).__name__)
        raise Unavailable(f"This site cannot reach {name} just now. Try again later.") from None
