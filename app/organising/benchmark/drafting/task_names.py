"""Which tasks some label files make, by their names."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from ....core.errors import Refusal
from ....core.text import clean, folded
from ....labels.downloads import SHARD, Given, sources_in
from ....reading.formats.decoding import FOREIGN_EXTENSIONS
from ....reading.naming import standard_split
from ....reading.sources import Source

_MOST_TASKS = 200
_NAMELESS = "task"
_SPLITS = ("test", None, "dev", "train")  # the likeliest to hold the hidden labels first
_SAYS_NOTHING = re.compile(
    r"gold|labels?|labell?ed|truth|solutions?|answers|refs?|references?|qrels|annotated|data|set",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"(?<![a-z])ref(?:erence)?s?(?![a-z]).*", re.IGNORECASE)


def files_by_task(paths: Sequence[Given], fallback_name: str) -> dict[str, list[Source]]:
    """Name a task for each group of files, and return its files with the likeliest split first."""
    found: dict[str, list[tuple[int, Source]]] = {}
    spellings: dict[str, str] = {}
    for source, is_named in (each for path in paths for each in sources_in(path)):
        is_data = source.may_hold_data(in_any_layout=True)
        if is_named or (is_data and source.extension not in FOREIGN_EXTENSIONS):
            name, split = _name_and_split(source.path)
            name = spellings.setdefault(folded(name), name)
            found.setdefault(name, []).append((_SPLITS.index(split), source))
    if len(found) > _MOST_TASKS:
        raise Refusal(f"These files would make {len(found):,} tasks. Give the label files alone.")
    if list(found) == [_NAMELESS]:  # any file is the one task's, whatever that is called
        found = {_as_task_name(fallback_name) or _NAMELESS: found[_NAMELESS]}
    return {name: [s for _, s in sorted(own, key=lambda x: x[0])] for name, own in found.items()}


def _name_and_split(path: PurePosixPath) -> tuple[str, str | None]:
    """Return the file's name without its split, or else its folder's, and that split."""
    stem = PurePosixPath(SHARD.sub("", path.name) or path.name)
    split = None
    for name in (stem.name if _split(stem.suffix[1:]) else stem.stem, *path.parts[-2::-1]):
        pieces = re.split(r"([\W_]+)", _REFERENCE.sub("", name))
        split = split or next(filter(None, map(_split, pieces)), None)
        # What follows such a word is left out, so that the name is still a part of the file's.
        if kept := _as_task_name("".join(_first_telling_words(pieces))):
            return kept, split
    return _NAMELESS, split


def _as_task_name(name: str) -> str:
    name = re.sub(r"[^\w .+-]", "-", clean(name))[:64].strip(" .-_+")
    return "" if name.casefold() == "overall" else name


def _first_telling_words(pieces: list[str]) -> Iterator[str]:
    has_begun = False
    for piece in pieces:
        if _split(piece) or _SAYS_NOTHING.fullmatch(piece):
            if has_begun:
                return
        elif has_begun := has_begun or piece.isalnum():
            yield piece


def _split(word: str) -> str | None:
    return split if (split := standard_split(word)) in _SPLITS else None
