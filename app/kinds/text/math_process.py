"""Answers questions on formulas with math-verify, a line of JSON each. It is run as a script.

A formula can keep SymPy inside one operation, where no signal handler runs. So this process ends
itself at the time limit, and its parent starts another.
"""

import faulthandler
import json
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any

from math_verify import parse, verify

_MAX_MEMORY_BYTES = 2 * 2**30


@lru_cache(maxsize=10_000)
def _parsed(text: str) -> Any:
    return parse(text, parsing_timeout=None)


def _is_same(label: str, answer: str) -> bool:
    return bool(verify(_parsed(label), _parsed(answer), timeout_seconds=None))


def _spelling(answer: str) -> str:
    formula = next(iter(_parsed(answer)), answer)
    with suppress(Exception):  # most formulas are no number
        return f"{float(formula):.9g}"
    return str(formula)


def main(seconds: float) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit holds already
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    replies, sys.stdout = sys.stdout, sys.stderr
    # The first formula loads the parser, which must not count against a row.
    print(json.dumps(_is_same(r"$\frac{x}{2} + \sqrt{4}$", "$2 + 0.5x$")), file=replies, flush=True)
    for line in sys.stdin:
        faulthandler.dump_traceback_later(seconds, exit=True)
        texts = json.loads(line)
        reply = _is_same(*texts) if len(texts) == 2 else _spelling(*texts)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]))
