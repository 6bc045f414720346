import pytest
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from goldboard.core.errors import Refusal
from goldboard.core.settings import load_settings


@pytest.mark.parametrize(
    ("written", "proxy"),
    [
        ("localhost", "127.0.0.1"),
        ("localhost", "::1"),
        ("172.18.0.1/16", "172.18.9.9"),
        ("10.0.0.1 10.0.0.2", "10.0.0.2"),
        (" 10.0.0.1 , 10.0.0.2,", "10.0.0.2"),
    ],
)
@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_a_proxy_is_trusted_however_it_is_written(written, proxy):
    seen = []

    async def app(scope, *_):
        seen.append(scope["client"][0])

    server = ProxyHeadersMiddleware(app, load_settings(trusted_proxies=written).trusted_proxies)
    for caller in (proxy, "192.0.2.9"):
        headers = [(b"x-forwarded-for", b"192.0.2.1")]
        await server({"type": "http", "client": (caller, 1), "headers": headers}, None, None)
    assert seen == ["192.0.2.1", "192.0.2.9"]


@pytest.mark.parametrize("written", ["nginx", "10.0.0.1:8080", "10.0.0.1/33", "10.0.0.1;10.0.0.2"])
def test_a_proxy_that_no_caller_could_match_is_refused(written):
    with pytest.raises(Refusal, match=f'GOLDBOARD_TRUSTED_PROXIES: "{written}" is not an IP'):
        load_settings(trusted_proxies=written)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("signup_domains", "a.org https://b.org", '"https://b.org" is not a domain'),
        ("signup_domains", "a.org;b.org", '"a.org;b.org" is not a domain'),
        ("mail_from", "büro@example.org", "must be an address"),
        ("ca_file", "no/such.pem", "not a readable file of PEM certificates"),
        ("ca_file", __file__, "not a readable file of PEM certificates"),
        ("oidc_issuer", "https://login.example.org/{tenantid}/v2.0", "your tenant's id"),
    ],
)
def test_a_setting_that_could_never_work_is_refused(name, value, words):
    with pytest.raises(Refusal, match=f"GOLDBOARD_{name.upper()}: .*{words}"):
        load_settings(**{name: value})
