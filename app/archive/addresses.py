"""Which of the site's addresses an archive keeps, and in which file."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, quote, unquote, urlencode

from ..spec.fields import PREFIX

_BOARD = ("phase", "standings", "entries", "task", "offset")
_DOWNLOAD = (*_BOARD, "as_shown")
_SLUG = r"(?P<slug>\w[\w.-]*)"

# A path, what turns it into a file's name, and the parameters that make another file of it.
# Every other parameter multiplies the pages without adding a fact.
_KEPT = (
    (r"/", "index.html", ()),
    (rf"/benchmarks/{_SLUG}", "/index.html", _BOARD),
    (rf"/benchmarks/{_SLUG}/(about|report)", "/index.html", ("phase",)),
    (rf"/benchmarks/{_SLUG}/report/\d+/[\w-]+\.(svg|pdf|csv|tex|json|zip)", "", ()),
    (rf"/benchmarks/{_SLUG}/(files|pages/[\w-]+)", "/index.html", ()),
    (rf"/benchmarks/{_SLUG}/announcements", "/index.html", ("offset",)),
    (rf"/benchmarks/{_SLUG}/announcements\.atom", "", ()),
    (r"/submissions/\w+", "/index.html", ()),
    (rf"/api/v1/benchmarks/{_SLUG}/leaderboard", ".json", _DOWNLOAD),
    (rf"/api/v1/benchmarks/{_SLUG}/leaderboard\.(csv|tex)", "", _DOWNLOAD),
    (rf"/api/v1/benchmarks/{_SLUG}/(sample\.zip|citations\.bib)", "", ("phase",)),
    (r"/static(/\w[\w.-]*)+", "", ()),
)
_DATA_FILE = re.compile(rf"/benchmarks/{_SLUG}/files/(?P<name>[^/]+)")
# A web host would serve other files as it sees fit, and so maybe as a page that runs scripts.
_INERT = re.compile(
    r"\.(zip|gz|tgz|tar|bz2|xz|zst|7z|txt|tsv|csv|jsonl?|parquet|xlsx|pdf|png|jpe?g|gif|webp)"
)
MADE_INERT = ".bin"


@dataclass(frozen=True)
class Address:
    url: str
    file: PurePosixPath
    """A page is its folder's index, so that links to the live site keep working on a web host."""
    is_data_file: bool = False


def kept_address(path: str, query: str, default_phases: Mapping[str, str]) -> Address | None:
    """Return one address for all ways to spell it, or None for what only a server can answer."""
    path = unquote(path)
    if found := _DATA_FILE.fullmatch(path):
        file = PurePosixPath("benchmarks", found["slug"], "files", _inert(found["name"]))
        return Address(quote(path), file, is_data_file=True)
    for pattern, ending, names in _KEPT:
        if found := re.fullmatch(pattern, path):
            asked = dict(parse_qsl(query))
            if asked.get("sort", "").startswith(PREFIX):
                return None
            if "sort" in asked:
                asked.setdefault("task", asked["sort"])  # a task's board is in that task's order
            if asked.get("phase") == default_phases.get(found.groupdict().get("slug", "")):
                asked.pop("phase", None)
            parameters = {name: asked[name] for name in names if name in asked}
            url = f"{path}?{urlencode(parameters)}" if parameters else path
            return Address(url, _file(path + ending, parameters))
    return None


def _file(path: str, parameters: Mapping[str, str]) -> PurePosixPath:
    plain = PurePosixPath(path.removeprefix("/"))
    marks = "".join(f",{name}={value}" for name, value in parameters.items())
    return plain.with_stem(plain.stem + re.sub(r"[^\w.+,=-]", "~", marks))


def _inert(name: str) -> str:
    """Return a name that any file system takes, and that no web host runs."""
    safe = re.sub(r"^\.|[^\w.+-]", "_", name)
    if safe != name or len(name.encode()) > 200:
        safe = f"{hashlib.sha256(name.encode()).hexdigest()[:8]}-{safe[-60:]}"
    return safe if _INERT.fullmatch(PurePosixPath(safe).suffix.lower()) else safe + MADE_INERT
