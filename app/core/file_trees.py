"""Files that are kept as they are: a scorer, its reference data, or an upload for it."""

import hashlib
from collections.abc import Mapping
from typing import TypeVar

import pyarrow as pa

from .rows import Answers

Files = dict[str, bytes]
"""By relative path, with / between its parts."""
Content = TypeVar("Content")

_TREES = pa.list_(pa.struct([("path", pa.string()), ("content", pa.large_binary())]))


def as_one_answer(files: Files) -> Answers:
    """Return the files as a task's only row, which is stored and fixed as any labels are."""
    return pa.array([sorted(files.items())], _TREES)


def files_in(answers: Answers) -> Files:
    return {each["path"]: each["content"] for each in answers[0].as_py()}


def digest_of(files: Files) -> str:
    digest = hashlib.sha256()
    for path, content in sorted(files.items()):
        digest.update(f"{path}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:16]


def under(folder: str, files: Mapping[str, Content]) -> dict[str, Content]:
    start = f"{folder}/" if folder else ""
    return {path[len(start) :]: each for path, each in files.items() if path.startswith(start)}


def lone_folder(files: Mapping[str, object]) -> str:
    """Return the folder that holds all the files, or "" if there is none."""
    tops = {path.partition("/")[0] if "/" in path else "" for path in files}
    return tops.pop() if len(tops) == 1 else ""
