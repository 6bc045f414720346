"""Reads one upload under a cap on memory and processor time, and prints the problems' codes."""

import re
import resource
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa

from goldboard.core.errors import InvalidFiles
from goldboard.core.files import NamedFile
from goldboard.core.rows import Rows
from goldboard.core.settings import MIB, Limits
from goldboard.reading.predictions import read_predictions
from goldboard.spec.file import load_spec

SPARE_MEMORY_BYTES = 128 * MIB
SECONDS = 20


def peak_bytes():
    """Of memory in use. Arrow reserves far more addresses than it fills."""
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])


if __name__ == "__main__":
    path = Path(sys.argv[1])
    spec, upload = load_spec("glue"), NamedFile(path.name, path.read_bytes())
    rows = {task.name: Rows(np.arange(task.sizes["test"])) for task in spec.tasks}
    pa.array([0])  # loads pandas, where that is installed
    before = peak_bytes()
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS,) * 2)
    try:
        read_predictions(spec, rows, [upload], limits=Limits())
    except InvalidFiles as refusal:
        for problem in refusal.problems:
            print(problem.code, problem.message)
    assert (grown := peak_bytes() - before) < SPARE_MEMORY_BYTES, f"{grown // MIB} MiB"
