"""From a preset's name or a TOML file to a BenchmarkSpec, with errors at their lines."""

import difflib
import hashlib
import json
import re
import tomllib
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ..core.errors import InvalidBenchmark, Problem, Refusal, TooLarge
from ..core.text import clean, listed
from ..kinds.keys import STORED, Download, MarkedSpan, ScorerVersion, Section, TaskConfig
from ..kinds.registry import KINDS, kinds_with_key
from .benchmark import ZONE_ADVICE, BenchmarkSpec, PageSpec, PhaseSpec, Rules
from .fields import FieldSpec
from .lines import KeyPath, Lines, value_at

PRESET_FOLDER = Path(__file__).parent / "presets"
PRESETS = ("glue", "superglue")

MAX_SOURCE_LENGTH = 200_000

_MOST_FAULTS = 20
_SECTIONS: dict[str, type[Section]] = {
    "pages": PageSpec,
    "fields": FieldSpec,
    "rules": Rules,
    "phases": PhaseSpec,
    "download": Download,
    "marked_spans": MarkedSpan,
}
_HEADERS: dict[str, type[Section]] = {
    "under [rules]": Rules,
    "under [[phases]]": PhaseSpec,
    "at the top of the file, before any section": BenchmarkSpec,
    "under [[tasks]]": TaskConfig,
    "under [[pages]]": PageSpec,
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
    "fields": "use lower-case letters, digits, - and _",
    "pages": "needs a letter or a digit",
    "ask": "a question needs a letter or a digit",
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
    return decode_source(content, str(path))


def require_editable_size(source: str | bytes) -> None:
    """Refuse a file that is too long to accept over the network."""
    if len(source) > MAX_SOURCE_LENGTH:
        raise TooLarge(
            f"A benchmark file may have {MAX_SOURCE_LENGTH:,} characters, with its pages. Put "
            "long texts in a data file."
        )


def decode_source(content: bytes, origin: str) -> str:
    try:
        text = content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise _invalid(origin, [(line, "this is not UTF-8. Save the file as UTF-8")]) from None
    return re.sub(r"\r\n?", "\n", text)


@lru_cache(maxsize=128)
def parse_spec(source: str, origin: str = "The benchmark file") -> BenchmarkSpec:
    try:
        keys = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else source.rstrip().count("\n") + 1
        raise _invalid(origin, [(line, f"this is not valid TOML: {error}")]) from None
    except (RecursionError, ValueError):
        raise _invalid(origin, [(None, "a value is too long or too deeply nested")]) from None
    try:
        return BenchmarkSpec.model_validate(keys)
    except ValidationError as error:
        found, lines = error.errors(), Lines(source)
        # A list whose only item is wrong is also reported as empty, which would mislead.
        causes = [each for each in found if each["type"] != "too_short" or not each["input"]]
        faults = [
            (lines.of(_culprit(each, keys)), _explain(each, keys))
            for each in (causes or found)[:_MOST_FAULTS]
        ]
        raise _invalid(origin, faults) from None


def version_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:32]


def stored_spec(source: str) -> BenchmarkSpec:
    """Parse a file that was accepted once. No missing plug-in or newer rule refuses it."""
    return BenchmarkSpec.model_validate(tomllib.loads(source), context=STORED)


def starting_point(preset_or_path: str | None, file_stem: str) -> str:
    """Return a benchmark file to edit, blank or copied, with a slug made from `file_stem`."""
    source = read_source(preset_or_path or str(PRESET_FOLDER / "blank.toml"))
    spec = parse_spec(source, preset_or_path or "")
    return with_slug(source, slug_for(file_stem) or spec.slug)


def slug_for(name: str) -> str:
    """Return the name's Latin letters, without their accents, and its digits."""
    plain = "".join(map(_without_accent, clean(name[:1000]).casefold()))
    return re.sub(r"[^a-z0-9_]+", "-", plain).strip("-_")[:64]


def _without_accent(character: str) -> str:
    """Strip a letter's accent by its Unicode name, since ł and ø have no decomposed form."""
    name = unicodedata.name(character, "")
    if letter := re.match(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?(\w{1,2})\b", name):
        return letter[1].lower()
    return "" if unicodedata.combining(character) else character


def without_tasks(file_stem: str) -> str:
    """Return the blank file's top level, rules and phases, with `file_stem` for a title."""
    top = starting_point(None, file_stem).partition("# A task is one")[0]
    title = json.dumps(clean(file_stem)[:200] or "My benchmark", ensure_ascii=False)
    return top.replace('"My benchmark"', title)


def with_slug(source: str, slug: str) -> str:
    """Return the same file under another slug, with its comments kept."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", slug):
        raise Refusal(f'"{slug}" cannot be a slug: {_PATTERN_ADVICE["slug"]}.')
    if parse_spec(source).slug == slug:
        return source
    for line in re.finditer(r"""(?m)^[ \t]*["']?slug["']?[ \t]*=[ \t]*["']+[\w-]+["']+""", source):
        renamed = f'{source[: line.start()]}slug = "{slug}"{source[line.end() :]}'
        if parse_spec(renamed).slug == slug:
            return renamed
    raise Refusal('The benchmark file needs a line like slug = "my-benchmark".')


def _invalid(origin: str, faults: list[tuple[int | None, str]]) -> InvalidBenchmark:
    return InvalidBenchmark(
        [Problem("invalid_benchmark", origin, line, f"{message}.") for line, message in faults]
    )


def _culprit(error: ErrorDetails, keys: dict[str, Any]) -> KeyPath:
    """Return the key at fault or, of keys that conflict, the first that the message names."""
    path: list[str | int] = []
    for part in error["loc"]:  # which also has the names of kinds and of types
        path += [] if value_at(keys, [*path, part]) is None else [part]
    section, message = value_at(keys, path), error["msg"].removeprefix("Value error, ")
    if not isinstance(section, dict) or error["type"] == "missing":
        return path
    if error["type"] == "union_tag_invalid":
        return [*path, "kind"]
    for word in re.findall(r"[\w@-]+", message):
        for key, value in section.items():
            # A class may be any word, such as "no".
            is_listed = isinstance(value, list) and word in value
            if word == key or (is_listed and (key != "classes" or f'"{word}"' in message)):
                return [*path, key]
    return path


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
        section = sections.get(names[-2], ScorerVersion) if len(names) > 1 else BenchmarkSpec
        message = f"unknown key. {_where_it_belongs(names[-1], section)}"
    if len(path) > 1 and isinstance(path[1], int):
        entry = keys[names[0]][path[1]]
        name = entry.get("name", entry.get("title")) if isinstance(entry, dict) else None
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
