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

from ..db.text import printable
from ..errors import Forbidden, Unavailable
from ..settings import Settings
from ..text import shortened
from .addresses import normal_address
from .secrets import derived_secret

CALLBACK_PATH = "/signin/sso/callback"
TIMEOUT_SECONDS = 5

_CLOCK_SKEW_SECONDS = 60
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


def authorization_url(settings: Settings, state: str, secret: str) -> str:
    """`secret` is this attempt's, and only its browser can bring it back."""
    with _provider(settings) as client:
        made = client.create_authorization_url(
            settings.url + CALLBACK_PATH,
            state=state,
            nonce=derived_secret(secret, "nonce"),
            code_verifier=derived_secret(secret, "verifier"),
        )
    return str(made["url"])


def identity_from(settings: Settings, code: str, secret: str) -> Identity:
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
        known: Mapping[str, Any] = claims
        is_whole = "email" in claims and ("preferred_username" in claims or "name" in claims)
        if not is_whole and client.server_metadata.get("userinfo_endpoint"):
            known = client.userinfo(token={**token, "userinfo": claims}) | claims
    name = next(str(known[key]) for key in _NAMES if known.get(key))
    is_verified = known.get("email_verified") in (True, "true")
    return Identity(
        str(claims["iss"]),
        printable(str(claims["sub"])),
        name.partition("@")[0],  # a name is public, and an address is not
        (is_verified and normal_address(str(known.get("email", "")))) or "",
    )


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
