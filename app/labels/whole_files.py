"""The reference files of a task that a program scores."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from ..core.file_trees import Files, as_one_answer
from ..core.files import Listing
from ..core.rows import Labels, Rows
from ..core.text import folded
from ..kinds.contract import Task
from ..reading.sources import Source
from ..reading.whole_files import contents_of, listing_of
from .downloads import Given, UploadedLabels


def as_labels(files: Files) -> Labels:
    return Labels(Rows(np.arange(1)), as_one_answer(files))


def find_reference(task: Task, paths: Sequence[Given], *, takes_all: bool) -> Files:
    """Return all the files, or else those in a folder or a file that is named after the task."""
    own: Listing = {}
    for given in (each for each in paths if not isinstance(each, Source)):
        if isinstance(given, UploadedLabels):
            listing = listing_of([given.file], given.limits)
        else:
            listing = listing_of([given])
        is_named = folded(PurePosixPath(given.name).stem) == folded(task.name)
        own |= listing if takes_all or is_named else _named_after(folded(task.name), listing)
    return contents_of(own)


def _named_after(name: str, listing: Listing) -> Listing:
    own = {}
    for path, chunks in listing.items():
        *folders, file = parts = path.split("/")
        if name in (names := [*map(folded, folders), folded(PurePosixPath(file).stem)]):
            own["/".join(parts[names.index(name) + 1 :]) or file] = chunks
    return own
