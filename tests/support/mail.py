"""A real mail server on loopback, and what reaches it."""

import asyncio
import email
import email.policy
import re
import threading
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from goldboard.mail.outbox import backlog
from tests.support.postgres import free_port
from tests.support.server import wait_until


class MailServer:
    def __init__(self, site):
        self.site, self.port, self.received, self.answers = site, free_port(), [], {}
        """`answers` gives what it says to an address that it does not take, or to DATA."""
        self.raw = b""
        """The last mail as it came."""
        self.is_awake = threading.Event()
        self.is_awake.set()
        site.env["GOLDBOARD_SMTP_URL"] = f"smtp://127.0.0.1:{self.port}"
        site.env["GOLDBOARD_MAIL_FROM"] = "board@example.org"

    @contextmanager
    def running(self, **options):
        controller = Controller(self, "127.0.0.1", self.port, ready_timeout=30, **options)
        controller.start()
        try:
            yield self
        finally:
            self.is_awake.set()
            controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        while not self.is_awake.is_set():
            await asyncio.sleep(0.02)
        if address not in self.answers:
            envelope.rcpt_tos.append(address)
        return self.answers.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "DATA" in self.answers:
            return self.answers["DATA"]
        self.raw = envelope.content
        self.received.append(email.message_from_bytes(self.raw, policy=email.policy.default))
        return "250 OK"

    def take(self):
        """All that has come since the last call, once the outbox is empty."""
        with self.site.database() as database:

            def is_empty():
                with database.read() as session:
                    return not backlog(session).waiting

            wait_until(is_empty, "an empty outbox")
        taken, self.received = self.received, []
        return taken

    def link_for(self, address):
        """In the one mail that has come."""
        [mail] = self.take()
        assert mail["To"] == address
        return last_link(mail)


def last_link(mail):
    return re.findall(r"https?://[^/\s]+(/\S+)", mail.get_content())[-1]
