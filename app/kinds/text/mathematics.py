"""Whether two answers are equal as mathematics, asked of a process that has a time limit."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Hashable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...core.errors import Unavailable
from ..replies.extracting import words_in

ROW_SECONDS = 5
NEEDS_EXTRA = (
    'normalise = "math" needs math-verify. In a checkout of Goldboard, run: pip install ".[math]"'
)

_DELIMITER = re.compile(r"(?<!\\)(?:\$.+\$|\\[(\[]|\\boxed)")
_FEWEST_WORDS_OF_PROSE = 3
_SHORT_REPLY = re.compile(r"(?:[A-Z][a-z]+[ :]|\*\*).*\d|[\d,.-]+\.\Z")  # as "Answer: 7" and "7."


class _MathProcess:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def ask(self, *texts: str) -> Any:
        """Return the reply, or None if the formulas outlast the time limit."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = self._started()
            assert self._process.stdin and self._process.stdout
            with suppress(OSError):
                print(json.dumps(texts), file=self._process.stdin, flush=True)
                if line := self._process.stdout.readline():
                    return json.loads(line)
            self._process.communicate()
            # Its own limit, or an error, ends it with 1. Being killed says nothing of the answer.
            if self._process.returncode != 1:
                raise Unavailable("The process that compares formulas was stopped. Try again.")
            return None

    def _started(self) -> subprocess.Popen[str]:
        script = Path(__file__).with_name("math_process.py")
        process = subprocess.Popen(
            [sys.executable, "-P", str(script), str(ROW_SECONDS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # which would quote labels
            env={k: v for k, v in os.environ.items() if not k.startswith(("GOLDBOARD_", "PG"))},
            text=True,
            start_new_session=True,  # Ctrl-C must not pass for a wrong answer
        )
        if not process.stdout or process.stdout.readline().strip() != "true":
            process.communicate()
            raise Unavailable(f"{NEEDS_EXTRA}.")
        return process


_process = _MathProcess()


def is_installed() -> bool:
    return importlib.util.find_spec("math_verify") is not None


@lru_cache(maxsize=4096)
def is_same(label: str, answer: str) -> bool:
    return label == answer or bool(answer and _process.ask(_as_latex(label), _as_reply(answer)))


@lru_cache(maxsize=4096)
def ballot(answer: str) -> Hashable:
    return str(_process.ask(_as_reply(answer)) or answer)


def _as_reply(text: str) -> str:
    return text if _SHORT_REPLY.match(text) else _as_latex(text)


def _as_latex(text: str) -> str:
    """Mark a bare formula as one. math-verify would take the last number out of it."""
    is_prose = len(words_in(text)) >= _FEWEST_WORDS_OF_PROSE and any(map(str.isdigit, text))
    return text if is_prose or _DELIMITER.search(text) else f"\\boxed{{{text}}}"
