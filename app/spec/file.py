"""From a preset's name or a TOML file to a BenchmarkSpec, with errors that name the key."""

import difflib
import json
import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ..errors import Refusal
from ..kinds.keys import STORED, Download, Section, TaskKeys
from ..kinds.registry import KINDS, kinds_with_key
from ..text import clean, listed
from .benchmark import ZONE_ADVICE, BenchmarkSpec, PhaseSpec, Rules

PRESET_FOLDER = Path(__file__).parent / "presets"
PRESETS = ("glue", "superglue")

_SECTIONS: dict[str, type[Section]] = {
    "rules": Rules,
    "phases": PhaseSpec,
    "download": Download,
}
_HEADERS: dict[str, type[Section]] = {
    "under [rules]": Rules,
    "under [[phases]]": PhaseSpec,
    "at the top of the file, before any section": BenchmarkSpec,
    "under [[tasks]]": TaskKeys,
}
_ADVICE = {
    "timezone_aware": ZONE_ADVICE,
    "missing": "is required",
    "too_short": "cannot be empty",
    "union_tag_not_found": f"kind is required. Use {listed(KINDS, 'or')}",
    "union_tag_invalid": f"unknown kind. Use {listed(KINDS, 'or')}",
}
_PATTERN_ADVICE = {
    "slug": "use lower-case letters, digits, - and _",
    "phases": "use lower-case letters, digits, - and _",
    "data_url": "must start with http:// or https://",
    "tasks": "use letters, digits, spaces and . + - _",
}


def load_spec(preset_or_path: str) -> BenchmarkSpec:
    return parse_spec(read_source(preset_or_path), preset_or_path)


def read_source(preset_or_path: str) -> str:
    is_preset = preset_or_path in PRESETS
    path = PRESET_FOLDER / f"{preset_or_path}.toml" if is_preset else Path(preset_or_path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Refusal(
            f"Cannot read {path}: {error.strerror}. "
            f"Name a benchmark file or a preset: {', '.join(PRESETS)}."
        ) from None
    try:
        text = content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{path}:{line}: this is not UTF-8. Save the file as UTF-8.") from None
    return re.sub(r"\r\n?", "\n", text)


@lru_cache(maxsize=128)
def parse_spec(source: str, origin: str = "The benchmark file") -> BenchmarkSpec:
    try:
        keys = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{origin} is not valid TOML: {error}.") from None
    try:
        return BenchmarkSpec.model_validate(keys)
    except ValidationError as error:
        found = error.errors()
        # A list whose only item is wrong is also reported as empty, which would mislead.
        causes = [each for each in found if each["type"] != "too_short" or not each["input"]]
        lines = (f"{origin}: {_explain(each, keys)}." for each in causes or found)
        raise Refusal("\n".join(lines)) from None


def stored_spec(source: str) -> BenchmarkSpec:
    """A file that was accepted once. Neither a missing plug-in nor a newer rule refuses it."""
    return BenchmarkSpec.model_validate(tomllib.loads(source), context=STORED)


def starting_point(preset_or_path: str | None, file_stem: str) -> str:
    """An editable benchmark file, blank or copied, with the slug that its file's name suggests."""
    source = read_source(preset_or_path or str(PRESET_FOLDER / "blank.toml"))
    spec = parse_spec(source, preset_or_path or "")
    slug = re.sub(r"[^a-z0-9_]+", "-", file_stem.lower()).strip("-_")[:64]
    return with_slug(source, slug or spec.slug)


def without_tasks(file_stem: str) -> str:
    """The blank file's top level, rules and phases, with the file's name for a title."""
    top = starting_point(None, file_stem).partition("# A task is one")[0]
    title = json.dumps(clean(file_stem)[:200] or "My benchmark", ensure_ascii=False)
    return top.replace('"My benchmark"', title)


def with_slug(source: str, slug: str) -> str:
    """The same file under another slug, with its comments kept."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", slug):
        raise Refusal(f'"{slug}" cannot be a slug: {_PATTERN_ADVICE["slug"]}.')
    if parse_spec(source).slug == slug:
        return source
    for line in re.finditer(r"""(?m)^[ \t]*["']?slug["']?[ \t]*=[ \t]*["']+[\w-]+["']+""", source):
        renamed = f'{source[: line.start()]}slug = "{slug}"{source[line.end() :]}'
        if parse_spec(renamed).slug == slug:
            return renamed
    raise Refusal('The benchmark file needs a line like slug = "my-benchmark".')


def _explain(error: ErrorDetails, keys: dict[str, Any]) -> str:
    path = error["loc"]
    names = [part for part in path if isinstance(part, str)]
    sections = _SECTIONS
    if names[:1] == ["tasks"] and len(names) > 1:
        sections = sections | {"tasks": KINDS[names.pop(1)]}
    message = _ADVICE.get(error["type"], error["msg"].removeprefix("Value error, "))
    if error["type"] == "string_pattern_mismatch":
        message = _PATTERN_ADVICE.get(names[-1]) or _PATTERN_ADVICE[names[0]]
    if error["type"] == "extra_forbidden":
        section = sections[names[-2]] if len(names) > 1 else BenchmarkSpec
        message = f"unknown key. {_where_it_belongs(names[-1], section)}"
    if len(path) > 1 and isinstance(path[1], int):
        entry = keys[names[0]][path[1]]
        name = entry.get("name") if isinstance(entry, dict) else None
        names[0] = names[0].removesuffix("s") + (f' "{name}"' if name else f" {path[1] + 1}")
    return f"{', '.join(names)}: {message}" if names else message


def _where_it_belongs(key: str, section: type[Section]) -> str:
    for header, home in _HEADERS.items():
        if key in home.model_fields:
            return f"It belongs {header}"
    if kinds := kinds_with_key(key):
        return f"It belongs under [[tasks]], for {' or '.join(kinds)} tasks"
    known = list(section.model_fields)
    nearest = difflib.get_close_matches(key, known, n=1)
    return f"Use {nearest[0]}" if nearest else f"The keys here are {', '.join(known)}"
