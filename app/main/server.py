"""The server process."""

import gc
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from functools import partial

import uvicorn
from fastapi import FastAPI

from ..core.errors import Refusal
from ..core.garbage import collect_rarely
from ..core.settings import Settings
from ..http.logs import configure_logging
from ..http.request_limits import MAX_HEAD_BYTES
from .application import create_app
from .supervisor import supervise

_SWITCH_SECONDS = 0.0005
_OPEN_FILES = 65_536
_REPEAT_SECONDS = 0.05


def app_of_this_process(settings: Settings) -> FastAPI:
    configure_logging()
    app = create_app(settings)
    # A large board or upload makes many small objects, and each full collection would walk
    # through every imported library again.
    gc.freeze()
    collect_rarely()
    # After every query and every NumPy call, a request waits this long for each busy thread.
    sys.setswitchinterval(_SWITCH_SECONDS)
    _allow_many_connections()
    return app


def _allow_many_connections() -> None:
    """Raise the soft limit on open files, since the usual 1,024 is within one visitor's reach."""
    with suppress(ImportError, OSError, ValueError):  # Windows has no such limit
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def listen(host: str, port: int) -> socket.socket:
    """Bind the socket before anything is printed, so that a printed address always answers."""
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
    """Serve until SIGTERM or Ctrl-C, and then finish the requests in hand."""
    exit_cleanly_on_signals()
    if workers > 1:
        return supervise(workers, partial(serve, settings, listener), on_stop=listener.close)
    config = uvicorn.Config(
        app_of_this_process(settings),
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=settings.trusted_proxies,
        access_log=False,
        server_header=False,
        log_level="warning",
        ws="none",
        # The faster parser, httptools, reads a header of any size into memory.
        http="h11",
        h11_max_incomplete_event_size=2 * MAX_HEAD_BYTES,
    )
    return uvicorn.Server(config).run(sockets=[listener])


def exit_cleanly_on_signals() -> None:
    """Exit with success on SIGTERM or SIGINT, which Uvicorn raises again once it has stopped."""
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    sys.unraisablehook = _repeat_lost_exit


def _repeat_lost_exit(lost: "sys.UnraisableHookArgs") -> None:
    """Signal again where the exit interrupted a finalizer, since Python ignores it there."""
    if lost.exc_type is SystemExit:
        threading.Timer(_REPEAT_SECONDS, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(lost)
