"""CodaLab's and Codabench's contract with a scoring program: its command, folders and scores."""

import json
import math
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..core.errors import Refusal
from ..core.file_trees import Files, lone_folder, under

SCORE_FILES = ("scores.json", "scores.txt")
DETAILS_FILE = "detailed_results.html"
FOLDERS = ["program", "input/ref", "input/res", "output", "shared", "tmp"]

_MAX_YAML_CHARACTERS = 100_000
_METADATA = ("metadata.yaml", "metadata")
_PLACES = {
    "program": "/app/program",
    "input": "/app/input",
    "output": "/app/output",
    "hidden": "/app/input/ref",
    "predictions": "/app/input/res",
    "shared": "/app/shared",
    "tmp": "/app/tmp",
}


def as_program(path: str, files: Files) -> Files:
    """Return a scoring program's files from its metadata down, or refuse one without a command."""
    while not files.keys() & _METADATA and (folder := lone_folder(files)):
        files = under(folder, files)
    command_of(path, files)
    return files


def command_of(path: str, files: Files) -> list[str]:
    import yaml

    text = next((files[name] for name in _METADATA if name in files), b"")
    with suppress(yaml.YAMLError, AttributeError, ValueError, RecursionError):
        if (
            isinstance(line := yaml.safe_load(text[:_MAX_YAML_CHARACTERS]).get("command"), str)
            and line.strip()
        ):
            return shlex.split(re.sub(rf"\$({'|'.join(_PLACES)})", lambda m: _PLACES[m[1]], line))
    raise Refusal(
        f"{path} needs a metadata.yaml with a line such as: command: python $program/score.py "
        "$input $output"
    )


def laid_out(program: Files, reference: Files, upload: Files) -> Files:
    """Return every file of a run, by its path below /app."""
    if (folder := lone_folder(upload)) and not under(folder, reference):
        upload = under(folder, upload)
    places = {"program": program, "input/ref": reference, "input/res": upload}
    return {f"{place}/{path}": each for place, own in places.items() for path, each in own.items()}


def scores_in(name: str, text: str, metrics: Iterable[str]) -> dict[str, float]:
    """Return the finite values that a file of scores has for these metrics."""
    import yaml

    written: dict[str, Any] = {}
    with suppress(yaml.YAMLError, ValueError, TypeError, RecursionError):
        if name == "scores.json":
            written = dict(json.loads(text))
        elif text.lstrip().startswith("{"):  # Codabench reads this file as YAML
            written = dict(yaml.load(text[:_MAX_YAML_CHARACTERS], yaml.BaseLoader))
        else:
            # A key that is repeated further in, as for each class, is not the score.
            lines = sorted(text.splitlines(), key=lambda line: len(line.lstrip()) - len(line))
            pairs = (line.rpartition(":") for line in lines)
            written = {key.strip().strip("\"'"): value for key, _, value in pairs}
    scores = {}
    for metric in metrics:
        with suppress(KeyError, ValueError, TypeError, OverflowError):
            if math.isfinite(value := float(written[metric])):
                scores[metric] = value
    return scores
