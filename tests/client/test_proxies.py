import pytest

from tests.client.commands import refused
from tests.support.postgres import free_port


@pytest.fixture(autouse=True)
def no_proxy_of_this_machine(monkeypatch):
    for scheme in ("http", "https", "all", "no"):
        for name in (f"{scheme}_proxy", f"{scheme}_proxy".upper()):
            monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(("variable", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5")])
def test_a_dead_proxy_is_named_without_its_password(monkeypatch, variable, scheme):
    monkeypatch.setenv(variable, f"{scheme}://me:hunter2@127.0.0.1:{free_port()}")
    said = refused("board", "toy", url=f"http://127.0.0.1:{free_port()}")
    assert f"through the proxy in {variable}" in said
    assert "GOLDBOARD_URL" not in said
    assert "hunter2" not in said


def test_a_proxy_of_an_unknown_kind_is_named(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://127.0.0.1:{free_port()}")
    said = refused("board", "toy", url=f"http://127.0.0.1:{free_port()}")
    assert "The proxy in ALL_PROXY cannot be used" in said


def test_a_proxy_that_is_not_used_is_not_blamed(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert "Check GOLDBOARD_URL" in refused("board", "toy", url=f"http://127.0.0.1:{free_port()}")
