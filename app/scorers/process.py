"""A scorer's process, with bounds on its time, memory, processes and output."""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Literal, cast

import psutil

from ..core.settings import MIB, Settings
from .bubblewrap import sandboxed_python, spare_user
from .environments import environment_with, packages_in

MAX_PROCESSES = 128
MAX_PRINTED_BYTES = 64 * MIB
KEPT_LOG_BYTES = MIB // 2  # of its start, and as much of its end

_MAX_REPLY_BYTES = 128 * MIB
_WATCH_SECONDS = 0.1
_INSIDE = Path(__file__).with_name("inside.py")

Overrun = Literal["time", "memory", "processes", "output", "stopped"]


class Ended(Exception):
    """The process gave no reply."""


class ScorerProcess:
    def __init__(
        self,
        packages: tuple[str, ...],
        seconds: int,
        settings: Settings,
        stopping: threading.Event,
        *,
        is_sandboxed: bool,
    ) -> None:
        if is_sandboxed:
            environment = environment_with(packages, settings.scorer_cache_dir)
            python, variables = sandboxed_python(environment, settings), {}
        else:
            python, variables = [sys.executable], {**os.environ, "PYTHONUNBUFFERED": "1"}
            if packages:
                environment = environment_with(packages, settings.scorer_cache_dir)
                variables["PYTHONPATH"] = str(packages_in(environment))
        self.most_seconds, self.seconds, self.memory_bytes = seconds, 0.0, 0
        self.overrun: Overrun | None = None
        self._settings, self._stopping, self._closed = settings, stopping, threading.Event()
        self._start, self._end, self._printed = b"", b"", 0
        pipe, command = subprocess.PIPE, [*python, "-P", "-c", _INSIDE.read_text()]
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=variables
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._threads = [
            threading.Thread(target=f, daemon=True) for f in (self._watch, self._listen)
        ]
        for thread in self._threads:
            thread.start()

    def confine(self) -> None:
        """Set the limits that the kernel holds to. The watch only adds to them."""
        limits = {
            "RLIMIT_DATA": self._settings.max_scorer_memory_bytes,
            "RLIMIT_FSIZE": self._settings.max_scorer_disk_bytes,
            "RLIMIT_NPROC": 2 * MAX_PROCESSES,
            "RLIMIT_NOFILE": 1024,
            "RLIMIT_CORE": 0,
        }
        self.ask("confine", spare_user(), limits)

    def ask(self, *request: object) -> Any:
        """Call a function of inside.py. What comes back is JSON, of any shape."""
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            return json.loads(self._replies.readline(_MAX_REPLY_BYTES))["value"]
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            raise Ended from None

    @property
    def log(self) -> str:
        lost = self._printed - len(self._start) - len(self._end)
        gap = f"\n[{lost:,} bytes are left out]\n".encode() if lost else b""
        return (self._start + gap + self._end).decode(errors="replace").replace("\0", "\ufffd")

    def close(self) -> None:
        self._closed.set()
        self._process.kill()
        self._process.wait()
        for thread in self._threads:
            thread.join(5)
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _kill(self, overrun: Overrun) -> None:
        self.overrun = self.overrun or overrun
        self._process.kill()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stderr) as printed:
            while chunk := os.read(printed.fileno(), MIB):
                room = KEPT_LOG_BYTES - len(self._start)
                self._start += chunk[:room]
                self._end = (self._end + chunk[room:])[-KEPT_LOG_BYTES:]
                self._printed += len(chunk)
                if self._printed > MAX_PRINTED_BYTES:
                    self._kill("output")
                    return

    def _watch(self) -> None:
        began = time.monotonic()
        while not self._closed.wait(_WATCH_SECONDS):
            family, memory = [], 0
            with suppress(psutil.Error):
                own = psutil.Process(self._process.pid)
                family = [own, *own.children(recursive=True)]
            for each in family:
                with suppress(psutil.Error):
                    memory += each.memory_info().rss
            self.memory_bytes = max(self.memory_bytes, memory)
            if self._stopping.is_set():
                self._kill("stopped")
            elif len(family) > MAX_PROCESSES:
                self._kill("processes")
            elif memory > self._settings.max_scorer_memory_bytes:
                self._kill("memory")
            elif time.monotonic() - began > self.most_seconds:
                self._kill("time")
        self.seconds = time.monotonic() - began
