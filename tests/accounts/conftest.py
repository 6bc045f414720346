import pytest

from goldboard.workers import queues
from tests.support.mail import MailServer
from tests.support.provider import Provider


@pytest.fixture(autouse=True)
def quick_mailer(monkeypatch):
    monkeypatch.setattr(queues, "POLL_SECONDS", 0.02)


@pytest.fixture
def mail(site):
    with MailServer(site).running() as server:
        yield server


@pytest.fixture(scope="session")
def shared_provider():
    with Provider().running() as provider:
        yield provider


@pytest.fixture
def provider(site, shared_provider):
    site.env |= shared_provider.settings
    return shared_provider
