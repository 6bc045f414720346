"""Providers that differ from oidc-provider-mock, each played as its own documents describe it."""

import json
import ssl
import threading
import time
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey

from goldboard.accounts.oidc import fault_of_issuer
from goldboard.main import server as serving
from tests.support.accounts import who_is_in
from tests.support.certificates import make_certificate

pytestmark = pytest.mark.one_database

KEY = ECKey.generate_key("P-256", auto_kid=True)
BASIC, POST = "client_secret_basic", "client_secret_post"
ADDRESS = {"name": "Ada", "email": "ada@example.org"}


class PlayedProvider(HTTPServer):
    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), Handler)
        self.site, self.way, self.seconds, self.ways_tried = site, BASIC, 3600, []
        self.metadata, self.key, self.claims, self.userinfo = {}, {}, {}, {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        site.env |= {"GOLDBOARD_OIDC_CLIENT_ID": "board", "GOLDBOARD_OIDC_CLIENT_SECRET": "secret"}
        site.env["GOLDBOARD_OIDC_ISSUER"] = self.url

    @contextmanager
    def running(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        with self:
            try:
                yield self
            finally:
                self.shutdown()

    def answer(self, path, form, authorization):
        if path.endswith("/openid-configuration") and "wrong" not in path:
            urls = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
            usual = {"issuer": self.url, "id_token_signing_alg_values_supported": ["ES256"]}
            return 200, {each: f"{self.url}/{each}" for each in urls} | usual | self.metadata
        if path == "/jwks_uri":
            return 200, {"keys": [KEY.as_dict(private=False) | self.key]}
        if path == "/userinfo_endpoint":
            is_allowed = authorization == "Bearer access" and self.userinfo is not None
            return (200, {"sub": "0000-0001"} | self.userinfo) if is_allowed else (401, {})
        if path != "/token_endpoint":
            return 404, {}
        in_header = authorization == f"Basic {b64encode(b'board:secret').decode()}"
        self.ways_tried.append(BASIC * in_header + POST * (form.get("client_secret") == "secret"))
        if self.ways_tried[-1] != self.way:
            return 401, {"error": "invalid_client"}
        claims = {"iss": self.url, "sub": "0000-0001", "aud": "board", "nonce": form["code"]}
        claims |= {"iat": int(time.time()), "exp": int(time.time()) + self.seconds} | self.claims
        tokens = {"access_token": "access", "token_type": "bearer", "expires_in": self.seconds}
        return 200, tokens | {"id_token": jwt.encode({"alg": "ES256", "kid": KEY.kid}, claims, KEY)}

    def sign_on(self, browser):
        asked = dict(parse_qsl(urlsplit(browser.get("/signin/sso").headers["location"]).query))
        return browser.get(f"/signin/sso/callback?state={asked['state']}&code={asked['nonce']}")

    def signed_on(self):
        self.sign_on(browser := self.site.visitor.pages)
        return who_is_in(browser)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        status, content = self.server.answer(self.path, form, self.headers["Authorization"])
        self.send_response(status)
        self.send_header("Content-Length", len(body := json.dumps(content).encode()))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        """Keep quiet, since tests read what the commands print."""


@pytest.fixture
def played(site):
    with PlayedProvider(site).running() as provider:
        yield provider


def test_okta_verifies_an_address_only_at_userinfo_with_a_token_of_a_minute(site, played):
    site.env["GOLDBOARD_SIGNUP_DOMAINS"] = "example.org"
    played.claims, played.seconds = ADDRESS, 60
    played.userinfo = None
    assert "did not give a verified address" in played.sign_on(site.visitor.pages).text
    played.userinfo = ADDRESS | {"email_verified": True}
    assert played.signed_on() == "Ada"


def test_entra_has_an_issuer_for_each_tenant_and_its_own_claim_for_an_address(site, played):
    site.env["GOLDBOARD_SIGNUP_DOMAINS"] = "example.org"
    site.env["GOLDBOARD_OIDC_ISSUER"] = f"{played.url}/organizations/v2.0"
    template, ours, theirs = (f"{played.url}/{each}/v2.0" for each in ("{tenantid}", "11", "22"))
    played.metadata = {"issuer": template}
    right = ADDRESS | {"iss": ours, "tid": "11", "xms_edov": True}
    for wrong, key_issuer in [
        ({"xms_edov": False}, template),
        ({"tid": "22"}, template),
        ({"iss": template}, template),
        ({"iss": "https://elsewhere.example/11/v2.0"}, template),
        ({}, theirs),
    ]:
        played.claims, played.key = right | wrong, {"issuer": key_issuer}
        assert played.sign_on(site.visitor.pages).status_code == 403, wrong

    played.claims, played.key = right, {"issuer": template}
    played.sign_on(browser := site.visitor.pages)
    assert (who_is_in(browser), ">Linked<" in browser.text("/account")) == ("Ada", True)
    played.claims = right | {"iss": theirs, "tid": "22", "name": "Eve", "email": "eve@example.org"}
    assert played.signed_on() == "Eve"


def test_orcid_takes_the_secret_in_the_form_and_names_people_in_two_parts(site, played):
    played.metadata, played.way = {"token_endpoint_auth_methods_supported": [POST]}, POST
    played.claims = {"amr": "pwd"}
    asking = played.sign_on(browser := site.visitor.pages).headers["location"]
    assert "did not tell us your name" in browser.text(asking)
    played.userinfo = {"name": None, "given_name": "Ada", "family_name": "Lovelace"}
    assert (played.signed_on(), played.ways_tried) == ("Ada Lovelace", [POST, POST])


def test_a_client_may_be_held_to_the_second_way_that_the_provider_lists(played):
    played.metadata, played.way = {"token_endpoint_auth_methods_supported": [BASIC, POST]}, POST
    played.claims = ADDRESS | {"iss": "https://elsewhere.example"}
    assert played.signed_on() is None
    played.claims = ADDRESS
    assert played.signed_on() == "Ada"


def test_the_server_says_at_its_start_what_is_wrong_with_the_issuer(site, played, monkeypatch):
    monkeypatch.setattr(serving, "serve", lambda *_: None)
    assert "warning" not in site.cli("serve", "--port", "0").err
    for path, metadata, words in [
        ("/wrong", {}, "/wrong/.well-known/openid-configuration answers 404"),
        ("/realm", {}, f"is {played.url}/realm, but the provider calls itself {played.url}."),
        ("", {"jwks_uri": None}, "it has no jwks_uri"),
    ]:
        site.env["GOLDBOARD_OIDC_ISSUER"], played.metadata = played.url + path, metadata
        started = site.cli("serve", "--port", "0")
        assert (started.code, words in started.err) == (0, True), started.err


def test_a_provider_may_have_its_certificate_from_a_private_authority(site):
    played, context = PlayedProvider(site), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    make_certificate(site.folder)
    context.load_cert_chain(site.folder / "fullchain.pem", site.folder / "privkey.pem")
    played.socket, played.claims = context.wrap_socket(played.socket, server_side=True), ADDRESS
    site.env["GOLDBOARD_OIDC_ISSUER"] = played.url = played.url.replace("http", "https")
    with played.running():
        assert "Set GOLDBOARD_CA_FILE" in fault_of_issuer(site.settings)
        site.env["GOLDBOARD_CA_FILE"] = str(site.folder / "fullchain.pem")
        assert played.signed_on() == "Ada"
