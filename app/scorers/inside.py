"""Runs beside the scorer, inside the sandbox, and so imports nothing of Goldboard.

Requests come as pickles on standard input. Each reply is a line of JSON on standard output.
"""

import importlib.util
import json
import os
import pickle
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any

_metrics: dict[str, Any] = {}


def confine(user: int | None, limits: dict[str, int]) -> None:
    import resource

    Path("/proc/self/oom_score_adj").write_text("1000")
    os.nice(10)
    if user:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    for name, most in limits.items():
        resource.setrlimit(getattr(resource, name), (most, most))


def write(root: str, files: dict[str, bytes], folders: list[str]) -> None:
    for folder in folders:
        Path(root, folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755)
    os.chdir(Path(root, "program"))


def run(command: list[str], wanted: list[str], most_bytes: int) -> dict[str, Any]:
    import resource

    code = subprocess.run(command, stdin=subprocess.DEVNULL).returncode
    texts: dict[str, str | None] = {}
    for path in (Path("/app/output", name) for name in wanted):
        if path.resolve() != path or (path.exists() and not path.is_file()):
            texts[path.name] = None
        elif path.exists():
            with path.open("rb") as file:
                texts[path.name] = file.read(most_bytes).decode("utf-8-sig", "replace")
    memory = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return {"code": code, "texts": texts, "memory_bytes": memory}


def load(name: str) -> dict[str, dict[str, Any]]:
    """Import the file of metrics, and return the attributes of each of its functions."""
    spec = importlib.util.spec_from_file_location("scorer", name)
    assert spec and spec.loader
    module = sys.modules["scorer"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    _metrics.update({k: v for k, v in vars(module).items() if callable(v) and k[0] != "_"})
    return {
        name: {key: _plain(getattr(each, key, None)) for key in dir(each) if key[0] != "_"}
        for name, each in _metrics.items()
    }


def call(metric: str, attribute: str, *packed: Any) -> Any:
    import numpy as np

    arrays = list(map(_unpacked, packed))
    with np.errstate(all="ignore"):  # a resample may lack what the formula divides by
        if attribute:
            return np.array(list(getattr(_metrics[metric], attribute)(*arrays)), float).tolist()
        return float(_metrics[metric](*arrays))


def check(metric: str, packed: Any) -> list[tuple[int, str]]:
    faults = []
    for row, prediction in enumerate(_unpacked(packed)):
        try:
            _metrics[metric].check_prediction(prediction)
        except Exception as fault:
            cause = fault if isinstance(fault, ValueError) else f"It does not fit: {fault!r}."
            faults.append((row, str(cause)[:300]))
    return faults


def _unpacked(packed: Any) -> Any:
    import numpy as np

    dtype, shape, items = packed
    if isinstance(items, list):
        return np.fromiter(items, object, len(items))
    return np.frombuffer(items, dtype).reshape(shape).copy()


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        return sorted(map(str, value))[:20]
    return value if value is None or isinstance(value, str | int | float) else bool(callable(value))


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the scorer prints is its log
    while requests.peek(1):
        name, *arguments = pickle.load(requests)
        try:
            reply = {"value": globals()[name](*arguments)}
        except BaseException:
            traceback.print_exc()
            sys.exit(1)
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
