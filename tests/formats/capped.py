"""Reads one upload under a cap on memory and processor time, and prints the problems' codes."""

import resource
import sys
from pathlib import Path

import numpy as np

from goldboard.errors import InvalidFiles
from goldboard.formats.files import NamedFile
from goldboard.formats.predictions import read_predictions
from goldboard.scoring.rows import Rows
from goldboard.scoring.spec_file import load_spec
from goldboard.settings import MIB, Limits

SPARE_MEMORY_BYTES = 128 * MIB
SECONDS = 20

if __name__ == "__main__":
    path = Path(sys.argv[1])
    spec, upload = load_spec("glue"), NamedFile(path.name, path.read_bytes())
    rows = {task.name: Rows(np.arange(task.sizes["test"])) for task in spec.tasks}
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEMORY_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS,) * 2)
    try:
        read_predictions(spec, rows, [upload], limits=Limits())
    except InvalidFiles as refusal:
        for problem in refusal.problems:
            print(problem.code, problem.message)
