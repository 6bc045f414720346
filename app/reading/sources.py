"""A file as the reader sees it, wherever it lies."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ..core.files import NamedFile, cannot_read, portable_path
from ..core.settings import Limits

CHUNK_BYTES = 256 * 1024
TEXT_EXTENSIONS = (".tsv", ".csv", ".txt", ".jsonl", ".json")
DATA_EXTENSIONS = (*TEXT_EXTENSIONS, ".parquet", ".xlsx", ".eval")


_NO_DATA = re.compile(
    r"(readme|licen[cs]e|changelog|notice|makefile|dockerfile)(\..*)?"
    r"|.*\.(md|rst|py|pyc|ipynb|sh|toml|ya?ml|cfg|ini|log|lock|html|bib|tex|png|jpe?g|svg"
    r"|bin|safetensors|ckpt|pth|onnx|model|vocab|zip|tar)|\..*|events\.out\..*"
)


class Source(NamedTuple):
    """A file that can be read piece by piece, any number of times."""

    name: str
    """What messages call it."""
    path: PurePosixPath
    """What ties it to a task: the name, after that of the zip or folder that holds it."""
    chunks: Callable[[], Iterable[bytes]]
    limits: Limits | None = None
    """Those of a label file that was uploaded."""
    records: list[Any] | None = None
    """In place of bytes, the rows that a caller has in memory: objects, or else bare answers."""
    other_columns: tuple[str, ...] | None = None
    """Where its columns tie it to a task, the keys of those that are other tasks'."""

    @property
    def extension(self) -> str:
        return self.path.suffix.lower()

    def may_hold_data(self, *, in_any_layout: bool) -> bool:
        """Tell by the name. A kind's own layout may end in anything but the usual others."""
        if in_any_layout:
            return not _NO_DATA.fullmatch(self.path.name.lower())
        return self.extension in DATA_EXTENSIONS

    @property
    def is_text(self) -> bool:
        """Tell whether the file is plain text. Another may be a copy that lies beside one."""
        return portable_path(self.name).suffix.lower() not in (".gz", ".parquet", ".xlsx")


def in_memory(file: NamedFile) -> Source:
    return Source(file.name, portable_path(file.name), lambda: [file.content])


def of_records(name: str, records: list[Any]) -> Source:
    return Source(f"{name}.json", portable_path(f"{name}.json"), tuple, records=records)


def on_disk(path: Path, telling_path: str) -> Source:
    def chunks() -> Iterator[bytes]:
        try:
            with path.open("rb") as file:
                yield from iter(partial(file.read, CHUNK_BYTES), b"")
        except OSError as error:
            raise cannot_read(path, error) from None

    return Source(str(path), portable_path(telling_path), chunks)
