"""What a path says about the task and the split that a file is for."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from ..core.text import folded
from ..kinds.keys import TaskConfig
from .sources import DATA_EXTENSIONS

_SPLITS = {
    "test": "test",
    "dev": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "train": "train",
    "training": "train",
}


class NameMatch(IntEnum):
    EXACT = 0
    WORD = 1
    FOLDER = 2
    ANY = 3
    """The benchmark has one task, so every name will do."""


class Match(NamedTuple):
    name_match: NameMatch
    tasks: list[TaskConfig]
    """More than one only when the name fits them equally well."""

    @property
    def has_own_layout(self) -> bool:
        return any(task.conventions.has_own_layout for task in self.tasks)


class Words:
    """A name's words, so that sst2, SST-2 and sst_2 are alike, and "rte" is not in "sorted"."""

    def __init__(self, name: str) -> None:
        self.words: list[str] = re.findall(r"[^\W_]+", folded(name))
        self.joined = "".join(self.words)
        self._edges = {0, *accumulate(map(len, self.words))}

    def has(self, joined: str) -> bool:
        return (
            bool(joined)
            and joined in self.joined
            and any(
                self.joined.startswith(joined, edge) and edge + len(joined) in self._edges
                for edge in self._edges
            )
        )


class TaskNames:
    def __init__(self, tasks: Sequence[TaskConfig]) -> None:
        self._tasks = list(tasks)
        self._has_own_layouts = any(task.conventions.has_own_layout for task in tasks)
        self._exact = {folded(task.name): task for task in tasks}
        owned = {Words(task.name).joined for task in tasks}
        self._names = [
            (name, task)
            for task in tasks
            for name in other_names(task)
            if name not in owned or name == Words(task.name).joined  # an old name may be reused
        ]
        self._suffixed = [
            (Words(task.download.folder or task.name).joined, suffix, task)
            for task in tasks
            if (suffix := Words(task.download.suffix).joined)
        ]

    def match(self, path: PurePosixPath) -> Match | None:
        if exact := self._exact.get(folded(path.stem)):
            return Match(NameMatch.EXACT, [exact])
        # In hyp.de-en and ner_run1.0, what follows the last dot is a part of the name.
        is_whole = self._has_own_layouts and path.suffix.lower() not in DATA_EXTENSIONS
        if is_whole and (exact := self._exact.get(folded(path.name))):
            return Match(NameMatch.EXACT, [exact])
        stem = Words(path.name if is_whole else path.stem)
        for distance, place in enumerate([stem, *map(Words, path.parts[-2:-12:-1])]):
            found = [(len(name), task) for name, task in self._names if place.has(name)]
            found += [
                (len(folder + suffix), task)
                for folder, suffix, task in self._suffixed
                if place.has(folder) and (stem.has(suffix) or place.has(suffix))
            ]
            if found:
                longest = max(length for length, _ in found)
                best = {task.name: task for length, task in found if length == longest}
                return Match(NameMatch.FOLDER if distance else NameMatch.WORD, [*best.values()])
        return Match(NameMatch.ANY, self._tasks) if len(self._tasks) == 1 else None


def other_names(task: TaskConfig) -> set[str]:
    names = [task.name, *task.aliases]
    if task.download.folder and not task.download.suffix:
        names.append(task.download.folder)
    return {Words(name).joined for name in names}


def standard_split(split: str) -> str:
    return _SPLITS.get(split.strip().lower(), split.strip())


def split_in(path: PurePosixPath, task: TaskConfig, also: str | None = None) -> str | None:
    """Return the split in the file's or its folder's name. `also` is one more to know."""
    stem = Words(path.name if path.suffix.lower()[1:] in _SPLITS else path.stem)  # as in qrels.dev
    if also and also not in _SPLITS and stem.has(Words(also).joined):
        return also
    own = Words(task.name).words
    for word in reversed(stem.words):
        if word in _SPLITS and (word not in own or stem.words.count(word) > 1):
            return _SPLITS[word]
    folder = path.parent.name.lower()
    return _SPLITS.get(folder) if folder not in own else None
