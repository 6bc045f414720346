"""A benchmark file with the scorers that it names, from a path or an upload."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ..core.errors import Refusal, ScoringFailed, TooLarge
from ..core.file_trees import Files, under
from ..core.files import Listing, NamedFile
from ..core.settings import MIB, Limits
from ..core.text import listed
from ..kinds.metric import PLUGIN_ATTRIBUTES, misspelt_attribute
from ..reading.whole_files import contents_of, listing_of
from ..spec.benchmark import BenchmarkSpec
from ..spec.editing import with_scorers
from ..spec.file import decode_source, parse_spec, read_source, require_editable_size
from .programs import as_program
from .session import Functions

MAX_SCORER_BYTES = 64 * MIB


class BenchmarkFiles(NamedTuple):
    source: str
    """Without [scorers], so that an old copy of the file brings back no old version."""
    scorers: dict[str, Files]
    """By path, those that came with it."""


class Version(NamedTuple):
    version: str
    functions: Functions


def read_from_disk(preset_or_path: str) -> BenchmarkFiles:
    def beside(path: str) -> Files:
        found = (Path(preset_or_path).parent / name for name in _names_of(path))
        return contents_of(listing_of([each for each in found if each.exists()][:1]))

    return _with_scorers(read_source(preset_or_path), preset_or_path, beside)


def read_from_listing(listing: Listing, limits: Limits | None) -> BenchmarkFiles:
    """Read the benchmark file that lies highest, and the scorers beside it."""
    paths = [each for each in map(PurePosixPath, listing) if each.suffix.lower() == ".toml"]
    paths = [each for each in paths if each.name != "pyproject.toml"] or list(
        map(PurePosixPath, listing)
    )
    highest = [each for each in paths if len(each.parts) == min(len(x.parts) for x in paths)]
    if len(highest := [x for x in highest if x.name == "benchmark.toml"] or highest) != 1:
        raise Refusal(
            "Send one benchmark file, a zip of it and its scorers, or a bundle with "
            f"competition.yaml. This has {listed(listing, most=5) or 'no file'}."
        )
    name = str(highest[0])
    content, beside = (
        contents_of({name: listing[name]})[name],
        under(name.rpartition("/")[0], listing),
    )
    require_editable_size(content)
    source = decode_source(content, name)
    return _with_scorers(source, name, lambda path: contents_of(listing_at(path, beside, limits)))


def listing_at(path: str, listing: Listing, limits: Limits | None) -> Listing:
    """Return a folder's or a zip's files, or a file alone. x.zip and x/ stand for each other."""
    for name in _names_of(path):
        if name in listing:
            file = NamedFile(PurePosixPath(name).name, contents_of({name: listing[name]})[name])
            return listing_of([file], limits)
        if inside := under(name, listing):
            return inside
    return {}


def checked_scorer(path: str, files: Files) -> Files:
    if sum(map(len, files.values())) > MAX_SCORER_BYTES:
        raise TooLarge(
            f"{path} is larger than a scorer's limit of {MAX_SCORER_BYTES // MIB} MiB. Load its "
            "data with the task's reference files."
        )
    if not path.endswith(".py"):
        return as_program(path, files)
    if len(files) != 1 or not min(files).endswith(".py"):
        raise Refusal(f"{path} is a file of metrics, so send one .py file for it.")
    return {PurePosixPath(path).name: content for content in files.values()}


def with_versions(source: str, versions: Mapping[str, Version]) -> str:
    """Write into the file what it must know of these scorers, which are all that it names."""
    spec, table = parse_spec(without_versions(source)), dict[str, dict[str, Any]]()
    for path in programs_of(spec):
        if path not in versions:
            raise Refusal(
                f'The benchmark file names the program "{path}", which did not come with it. Put '
                "it beside the file or, in the browser and the API, send a zip of both."
            )
        version, functions = versions[path]
        named = dict.fromkeys(
            m for task in spec.tasks if task.program == path for m in task.metrics
        )
        metrics = {
            name: _attributes(path, name, functions[name]) for name in named if name in functions
        }
        table[path] = {"version": version} | ({"metrics": metrics} if metrics else {})
    parse_spec(pinned := with_scorers(source, table))
    return pinned


def without_versions(source: str) -> str:
    with suppress(ValueError, RecursionError):  # parse_spec words a file's faults
        return with_scorers(source, {})
    return source


def programs_of(spec: BenchmarkSpec) -> list[str]:
    return list(dict.fromkeys(task.program for task in spec.tasks if task.program))


def with_log(failure: ScoringFailed) -> Refusal:
    """Return the failure for someone who may see what the scorer printed."""
    return ScoringFailed(
        f"{failure} Its log ends:\n{failure.log[-2000:]}" if failure.log else str(failure)
    )


def _with_scorers(source: str, origin: str, find: Callable[[str], Files]) -> BenchmarkFiles:
    source = without_versions(source)
    found = {path: find(path) for path in programs_of(parse_spec(source, origin))}
    return BenchmarkFiles(
        source, {path: checked_scorer(path, own) for path, own in found.items() if own}
    )


def _names_of(path: str) -> list[str]:
    return [path, path.removesuffix(".zip"), f"{path}.zip"]


def _attributes(path: str, name: str, attributes: Mapping[str, Any]) -> dict[str, Any]:
    if fault := misspelt_attribute(attributes):
        raise Refusal(f'The metric "{name}" of {path} has {fault}')
    own = {key: attributes.get(key) for key in PLUGIN_ATTRIBUTES}
    return {key: value for key, value in own.items() if value is not None}
