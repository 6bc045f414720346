"""The server process."""

import gc
import os
import signal
import socket
import sys

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from ..errors import Refusal
from ..garbage import collect_rarely
from ..http.logs import configure_logging
from ..settings import Settings
from .application import create_app


def app_of_this_process(settings: Settings | None = None) -> FastAPI:
    """A worker process reads its settings from the environment."""
    configure_logging()
    app = create_app(settings or Settings())
    # A large board or upload makes many small objects, and each full collection would walk
    # through every imported library again.
    gc.freeze()
    collect_rarely()
    return app


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything is printed, so that a printed address always answers."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Refusal(f"Cannot listen on {host}:{port}: {reason}. Try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "127.0.0.1" if host == "0.0.0.0" else "::1" if host == "::" else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(settings: Settings, listener: socket.socket, workers: int = 1) -> None:
    """Until SIGTERM or Ctrl-C, after which it finishes the requests in hand."""
    config = uvicorn.Config(
        app_of_this_process(settings) if workers == 1 else f"{__name__}:app_of_this_process",
        factory=workers > 1,
        workers=workers,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=settings.trusted_proxies,
        access_log=False,
        server_header=False,
        log_level="warning",
        ws="none",
        # A worker that is slow to answer its parent is killed, with the uploads that it holds.
        timeout_worker_healthcheck=60,
    )
    if workers > 1:
        os.environ["GOLDBOARD_URL"] = settings.url
        _Workers(config, sockets=[listener]).run()
        return
    exit_cleanly_on_signals()
    uvicorn.Server(config).run(sockets=[listener])


class _Workers(Multiprocess):
    def terminate_all(self) -> None:
        # Left open here, the port would take connections that no worker will ever answer.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def exit_cleanly_on_signals() -> None:
    """Uvicorn raises the signal again once it has stopped. Stopping on request is a success."""
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
