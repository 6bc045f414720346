"""Asks an OpenID Connect provider who someone is. Authlib checks the answer."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.httpx_client import OAuth2Client
from authlib.oauth2.claims import BaseClaims
from authlib.oidc.core import CodeIDToken
from authlib.oidc.discovery import get_well_known_url
from joserfc.errors import JoseError

from ..core.errors import Forbidden, Unavailable
from ..core.network import tls_context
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
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_WAYS_TO_SEND_A_SECRET = ("client_secret_basic", "client_secret_post")
# Entra's addresses for all its tenants. Each tenant is an issuer, with its id in that place.
_ALL_TENANTS, _TENANT = re.compile(r"^(\w+://[^/]+/)(?:common|organizations)(?=/|$)"), "{tenantid}"

_log = logging.getLogger("goldboard")


class Identity(NamedTuple):
    issuer: str
    subject: str
    name: str
    """Empty if the provider gives none."""
    address: str
    """Empty unless the provider has verified it."""


class _Client(OAuth2Mixin, OpenIDMixin, BaseApp):
    client_cls = OAuth2Client


class _IdToken(CodeIDToken):
    def validate_amr(self) -> None:
        """Accept any `amr`, which nothing here reads. ORCID's is a string, and not a list."""


class _WrongIssuer(Exception):
    """No provider is found at the issuer's address. The message tells the operator why."""


def fault_of_issuer(settings: Settings) -> str | None:
    """Return why nobody could sign on just now, if the provider's own description shows it."""
    try:
        _discover(settings)
    except _WrongIssuer as fault:
        return str(fault)
    return None


def is_present_issuer(settings: Settings, issuer: str) -> bool:
    """Tell whether this is the site's provider, or one of its tenants."""
    pattern = "[^/]+".join(map(re.escape, _issuer_template(settings).split(_TENANT)))
    return bool(re.fullmatch(pattern, issuer.rstrip("/")))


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
        token = _redeem(client, settings, code, derived_secret(secret, "verifier"))
        claims = client.parse_id_token(
            token,
            derived_secret(secret, "nonce"),
            {"iss": {"validate": lambda own, _: _has_its_issuer(client, own)}},
            _IdToken,
            _CLOCK_SKEW_SECONDS,
        )
        if not claims or not claims["sub"]:
            raise AuthlibBaseError("no_id_token")
        is_whole = _judges_address(claims) and ("preferred_username" in claims or "name" in claims)
        userinfo = {} if is_whole else _userinfo(client, token["access_token"], claims)
    identity = Identity(
        str(claims["iss"]),
        printable(str(claims["sub"])),
        _name_in({**userinfo, **claims}),
        _verified_address(claims if _judges_address(claims) else userinfo),
    )
    return identity, now().timestamp() - (claims.get("auth_time") or 0) < _FRESH_SECONDS


def _redeem(client: _Client, settings: Settings, code: str, verifier: str) -> Mapping[str, Any]:
    """Return the code's tokens. A provider may list two ways, and allow this client only one."""

    def fetch(way: str) -> Mapping[str, Any]:
        client.client_kwargs["token_endpoint_auth_method"] = way
        back = settings.url + CALLBACK_PATH
        return client.fetch_access_token(back, code=code, code_verifier=verifier)

    if not settings.oidc_client_secret:
        return fetch("none")
    listed = client.server_metadata.get("token_endpoint_auth_methods_supported") or ()
    first, second = sorted(_WAYS_TO_SEND_A_SECRET, key=lambda way: way not in listed)
    try:
        return fetch(first)
    except AuthlibBaseError as error:
        if error.error != "invalid_client":
            raise
        return fetch(second)


def _has_its_issuer(client: _Client, claims: BaseClaims) -> bool:
    """Check the issuer. Among Entra's tenants, a key may also be for one of them alone."""
    issuers = [client.server_metadata["issuer"]]
    if _TENANT in issuers[0]:
        keys = (key for key in client.fetch_jwk_set()["keys"] if "issuer" in key)
        issuers += [key["issuer"] for key in keys if key.get("kid") == claims.header.get("kid")]
    return all(claims["iss"] == each.replace(_TENANT, str(claims.get("tid"))) for each in issuers)


def _userinfo(client: _Client, access_token: str, claims: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return what else the provider tells of the person, if it lets this client ask."""
    if not client.server_metadata.get("userinfo_endpoint"):
        return {}
    # Without its lifetime, since Authlib counts a token's last minute as expired.
    token = {"access_token": access_token, "token_type": "bearer", "userinfo": claims}
    try:
        return client.userinfo(token=token)
    except httpx2.HTTPStatusError as error:
        if error.response.status_code not in (401, 403):
            raise
        _log.warning("The provider of single sign-on denies this site its userinfo.")
        return {}


def _judges_address(claims: Mapping[str, Any]) -> bool:
    """Tell whether the claims have an address and a verdict, which speaks only of that one."""
    return "email" in claims and ("email_verified" in claims or "xms_edov" in claims)


def _verified_address(claims: Mapping[str, Any]) -> str:
    verdict = claims.get("email_verified", claims.get("xms_edov"))  # the second is Entra's
    is_verified = str(verdict).lower() in ("true", "1")
    return (is_verified and normal_address(str(claims.get("email", "")))) or ""


def _name_in(claims: Mapping[str, Any]) -> str:
    sources = "preferred_username", "name", "given_name family_name", "nickname", "email"
    names = (
        " ".join(str(claims[key]) for key in keys.split() if claims.get(key)) for keys in sources
    )
    return next(filter(None, names), "").partition("@")[0]  # a name is public, and an address not


def _issuer_template(settings: Settings) -> str:
    return _ALL_TENANTS.sub(rf"\1{_TENANT}", str(settings.oidc_issuer).rstrip("/"))


def _discover(settings: Settings) -> dict[str, Any]:
    """Return the provider's description. Authlib's own fetch refuses that for Entra's tenants."""
    issuer = str(settings.oidc_issuer).rstrip("/")
    url = get_well_known_url(issuer, external=True)
    try:
        answer = httpx2.get(url, timeout=TIMEOUT_SECONDS, verify=tls_context(settings.ca_file))
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        advice = "Set GOLDBOARD_CA_FILE for a private authority" * ("CERTIFICATE" in str(error))
        reason = f"{str(error) or type(error).__name__}. {advice}".rstrip(". ")
        raise _WrongIssuer(f"{url} cannot be reached: {reason}.") from None
    if not answer.is_success:
        raise _WrongIssuer(f"{url} answers {answer.status_code}. Check GOLDBOARD_OIDC_ISSUER.")
    try:
        metadata = dict(answer.json())
    except (ValueError, TypeError):
        metadata = {}
    if lacking := [key for key in ("issuer", *_ENDPOINTS) if not metadata.get(key)]:
        raise _WrongIssuer(f"{url} describes no OpenID Connect provider: it has no {lacking[0]}.")
    if (named := str(metadata["issuer"])).rstrip("/") not in (issuer, _issuer_template(settings)):
        raise _WrongIssuer(
            f"GOLDBOARD_OIDC_ISSUER is {issuer}, but the provider calls itself "
            f"{shortened(printable(named), 200)}. The two must be the same."
        )
    return metadata


@contextmanager
def _provider(settings: Settings) -> Iterator[_Client]:
    """Yield a client of the provider, and turn its failures into refusals.

    Nothing is cached, so rotated keys work at once, and a dead provider gets our own page.
    """
    name = settings.oidc_name
    options = {"scope": "openid profile email", "code_challenge_method": "S256"}
    client = _Client(
        FrameworkIntegration("goldboard"),
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret,
        client_kwargs=options
        | {"timeout": TIMEOUT_SECONDS, "verify": tls_context(settings.ca_file)},
    )
    unavailable = Unavailable(f"This site cannot reach {name} just now. Try again later.")
    try:
        client.server_metadata |= _discover(settings)
        yield client
    except _WrongIssuer as fault:
        _log.warning("Single sign-on does not work: %s", fault)
        raise unavailable from None
    except (AuthlibBaseError, JoseError) as error:
        reason = shortened(printable(f"{error.error}: {error.description}".rstrip(": .")), 200)
        _log.warning("Single sign-on was refused: %s.", reason)
        raise Forbidden(f"The answer of {name} was not accepted ({reason}). Try again.") from None
    except (httpx2.HTTPError, ValueError, LookupError, TypeError, RuntimeError) as error:
        _log.warning("The provider of single sign-on failed with %s.", type(error).__name__)
        raise unavailable from None
