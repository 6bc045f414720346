"""Calls a function in another process, with limits on its time and its memory.

Each process has a pipe of its own and shares no lock, so it can be killed at any moment.
"""

import logging
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import psutil

from ..core.errors import Refusal
from ..core.garbage import collect_rarely

Argument = TypeVar("Argument")
Result = TypeVar("Result")
Ask = Callable[[str], Any]
"""Gets a value from the caller by its name, for what a process needs only now and then."""

_WATCH_SECONDS = 0.05
_KEPT_BLOCK_BYTES = 31 * 2**20
_MOST_IDLE_BYTES = 512 * 2**20  # a larger process is replaced, so that its memory comes back

_idle: list["_Process"] = []
_log = logging.getLogger("goldboard")


class Budget(NamedTuple):
    seconds: float
    memory_bytes: int


class CallFailed(Exception):
    def __init__(self, cause: Literal["time", "memory", "died", "error"]) -> None:
        super().__init__(cause)
        self.cause = cause


def call_in_process(
    function: Callable[[Argument, Ask], Result],
    argument: Argument,
    answers: Mapping[str, Callable[[], Any]],
    budget: Budget,
) -> Result:
    """Return the function's result, or raise its refusal. Any other end is a `CallFailed`.

    The pool has as many processes as there were calls at once, so the callers bound its size.
    """
    process = _idle_process() or _Process()
    try:
        kind, value = process.call(function, argument, answers, budget)
    except BaseException:
        process.kill()
        raise
    if process.memory_bytes() > _MOST_IDLE_BYTES:
        process.kill()
    else:
        _idle.append(process)
    if kind == "raised":
        raise value
    result: Result = value
    return result


def end_idle_processes() -> None:
    while process := _idle_process():
        process.kill()


def _idle_process() -> "_Process | None":
    """Return the one that was used last, which most likely has what the call needs."""
    with suppress(IndexError):
        while not (process := _idle.pop()).is_alive():
            process.kill()
        return process
    return None


class _Process:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve_calls, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def call(
        self,
        function: object,
        argument: object,
        answers: Mapping[str, Callable[[], Any]],
        budget: Budget,
    ) -> tuple[str, Any]:
        deadline = time.monotonic() + budget.seconds
        try:
            self._pipe.send((function, argument))
            while True:
                if time.monotonic() > deadline:
                    raise CallFailed("time")
                if not self._pipe.poll(_WATCH_SECONDS):
                    if self.memory_bytes() > budget.memory_bytes:
                        raise CallFailed("memory")
                    continue
                match self._pipe.recv():
                    case "started", _:  # a new process has done its imports
                        deadline = time.monotonic() + budget.seconds
                    case "ask", name:
                        self._pipe.send(answers[name]())
                    case "log", (name, level, message):
                        logging.getLogger(name).log(level, "%s", message)
                    case kind, value:
                        return kind, value
        except (EOFError, OSError):
            self._process.join(1)
            _log.error("A worker process died, with the exit code %s.", self._process.exitcode)
            raise CallFailed("died") from None

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def memory_bytes(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).memory_info().rss
        return 0

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


class _PipeHandler(logging.Handler):
    """A handler that logs in the caller's process, which knows the request's id."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        self._pipe.send(("log", (record.name, record.levelno, record.getMessage())))


def _serve_calls(pipe: Connection) -> None:
    def ask(name: str) -> Any:
        pipe.send(("ask", name))
        return pipe.recv()

    def serve(function: Callable[[Any, Ask], Any], argument: Any) -> None:
        pipe.send(("started", None))
        try:
            pipe.send(("returned", function(argument, ask)))
        except Refusal as refusal:
            pipe.send(("raised", refusal))
        except Exception as error:  # whose message may quote a label
            place = traceback.extract_tb(error.__traceback__)[-1]
            _log.error("%s at %s:%s", type(error).__name__, Path(place.filename).name, place.lineno)
            pipe.send(("raised", CallFailed("memory" if type(error) is MemoryError else "error")))

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C lets the server finish its uploads
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(OSError):  # Linux then kills this process first when memory runs out
        Path("/proc/self/oom_score_adj").write_text("1000")
    _log.handlers, _log.propagate = [_PipeHandler(pipe)], False
    collect_rarely()
    # Once it has freed so large a block, glibc keeps a call's memory for the next one, where it
    # would otherwise give it back and take each page anew.
    bytes(_KEPT_BLOCK_BYTES)
    with suppress(EOFError, OSError):
        while True:
            serve(*pipe.recv())


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
