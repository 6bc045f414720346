"""A benchmark file, drafted from label files."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..errors import InvalidFiles, Problem, Refusal
from ..findings import Findings, about
from ..kinds.guessing import Keys
from ..spec.file import parse_spec, without_tasks
from ..text import clean, file_label, folded, listed
from .decoding import FOREIGN_EXTENSIONS
from .downloads import Given, sources_in
from .files import Source
from .label_guess import Guess, guess_task
from .labels import read_labels
from .naming import SHARD, standard_split

_MOST_TASKS = 200
_NAMELESS = "task"
_SPLITS = ("test", None, "dev", "train")  # the likeliest to hold the hidden labels first
_SAYS_NOTHING = re.compile(
    r"gold|labels?|labell?ed|truth|solutions?|answers|refs?|references?|qrels|annotated|data|set",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"(?<![a-z])ref(?:erence)?s?(?![a-z]).*", re.IGNORECASE)
_ALTERNATIVES = {
    "classification": 'or "probability", for auc or log_loss',
    "custom": "its metrics are plug-ins, which you write",
}


@dataclass
class Draft:
    source: str
    tasks: dict[str, str]
    """Each one's kind, by its name."""
    notes: list[Problem] = field(default_factory=list)
    """What `labels load` would say of these files, and which of them were left out."""


def draft_benchmark(paths: Sequence[Given], file_stem: str) -> Draft:
    notes: list[Problem] = []
    guesses = {}
    tasks = _by_task(paths)
    for name, sources in tasks.items():
        if found := _best_guess(sources, notes):
            is_free = name == _NAMELESS and len(tasks) == 1  # any file is then the one task's
            guesses[(is_free and _fit_for_a_task(file_stem)) or name] = found
    if not guesses:
        names = listed(each if isinstance(each, Path) else each.name for each in paths)
        raise InvalidFiles(
            notes or [Problem("no_task_files", None, None, f"No labels in {names}.")]
        )
    sections = (_section(name, *each) for name, each in guesses.items())
    text = without_tasks(file_stem) + "\n".join(sections)
    try:
        notes += read_labels(parse_spec(text), paths).warnings
    except InvalidFiles as refusal:
        notes += refusal.problems
    except Refusal as refusal:
        if "overall = false" in str(refusal):
            text = text.replace("# overall = false", "overall = false")
        else:
            notes.append(about(file_stem, "incomplete", str(refusal).partition(": ")[2]))
    return Draft(text, {name: each.keys["kind"] for name, (_, each) in guesses.items()}, notes)


def _best_guess(sources: list[Source], notes: list[Problem]) -> tuple[Source, Guess] | None:
    found, faults = [], []
    for source in sources:
        with (findings := Findings(source.name)).recording():
            found.append((source, guess := guess_task(source, findings)))
            if guess.is_sure:
                return source, guess
        faults += findings.problems.summary()
    notes += [] if found else faults[:1]
    # Of splits with the same texts, that with labels has classes, or else a column more.
    return max(found, key=lambda x: ("classes" in x[1].keys, len(x[1].other_columns)), default=None)


def _by_task(paths: Sequence[Given]) -> dict[str, list[Source]]:
    """Each task's files, the likeliest first."""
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
    return {name: [s for _, s in sorted(own, key=lambda x: x[0])] for name, own in found.items()}


def _name_and_split(path: PurePosixPath) -> tuple[str, str | None]:
    """The file's name without its split, or else its folder's."""
    stem = PurePosixPath(SHARD.sub("", path.name) or path.name)
    split = None
    for name in (stem.name if _split(stem.suffix[1:]) else stem.stem, *path.parts[-2::-1]):
        pieces = re.split(r"([\W_]+)", _REFERENCE.sub("", name))
        split = split or next(filter(None, map(_split, pieces)), None)
        # What follows such a word is left out, so that the name is still a part of the file's.
        if kept := _fit_for_a_task("".join(_first_run(pieces))):
            return kept, split
    return _NAMELESS, split


def _fit_for_a_task(name: str) -> str:
    name = re.sub(r"[^\w .+-]", "-", clean(name))[:64].strip(" .-_+")
    return "" if name.casefold() == "overall" else name


def _first_run(pieces: list[str]) -> Iterator[str]:
    has_begun = False
    for piece in pieces:
        if _split(piece) or _SAYS_NOTHING.fullmatch(piece):
            if has_begun:
                return
        elif has_begun := has_begun or piece.isalnum():
            yield piece


def _split(word: str) -> str | None:
    return split if (split := standard_split(word)) in _SPLITS else None


def _section(name: str, source: Source, guess: Guess) -> str:
    keys: Keys = {"name": name} | guess.keys
    lines = [f"# From {file_label(source.path.name)}.", "[[tasks]]"]
    for key, value in keys.items():
        advice = _ALTERNATIVES.get(value) if key == "kind" else None
        lines.append(f"{key} = {_toml(value)}" + (f"  # {advice}" if advice else ""))
    if guess.slice_columns:
        lines.append(f"# tags = {_toml(guess.slice_columns)}  # a score for each of their values")
    if guess.other_columns:
        lines.append(f"# The file's other columns: {listed(guess.other_columns)}")
    return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) < 88 or not isinstance(value, list):
        return text
    lines = [""]
    for item in map(_toml, value):
        lines += [""] if lines[-1] and len(lines[-1] + item) > 90 else []
        lines[-1] += f" {item},"
    return "[\n" + "".join(f"   {line}\n" for line in lines) + "]"
