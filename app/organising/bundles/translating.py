"""From a bundle to a benchmark file, with its scorers, reference files and data files."""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import tomlkit

from ...core.errors import Problem, Refusal
from ...core.file_trees import Files, digest_of, under
from ...core.files import Listing, NamedFile
from ...core.settings import Limits
from ...core.text import clean, listed, quoted
from ...reading.whole_files import contents_of
from ...scorers.failures import PYTHON_2
from ...scorers.uploads import BenchmarkFiles, checked_scorer, listing_at
from ...spec.benchmark import MAX_PAGES
from ...spec.file import slug_for
from . import manifest
from .manifest import Phase, Task, read_manifest
from .python_files import imported_packages, is_python_2

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_SAMPLE = re.compile(r"(?i)(?!.*code)((sample|example)[\w-]*)?(submission|solution)s?(\.zip)?")
_WITHOUT_EFFECT = {"color", "allow_teams"}


class DataFile(NamedTuple):
    file: NamedFile
    phase: str


class Trial(NamedTuple):
    name: str
    phase: str
    files: Files


class Bundle:
    def __init__(self, listing: Listing, limits: Limits | None) -> None:
        path = manifest_in(listing)
        assert path is not None
        self._listing, self._limits = under(path.rpartition("/")[0], listing), limits
        self._manifest = read_manifest(self._content(manifest.NAME))
        self._refuse_what_cannot_run()
        self.notes: list[Problem] = []
        """What could not be carried over, and what the organiser should check."""
        self.references: dict[str, dict[str, Files]] = {}
        """By phase and by task."""
        self.data_files: dict[str, DataFile] = {}
        self.trials: list[Trial] = []
        self._scorers: dict[str, Files] = {}
        self._tasks: dict[tuple[object, str], dict[str, Any]] = {}
        self.files = BenchmarkFiles(tomlkit.dumps(self._benchmark()), self._scorers)

    def note(self, message: str, code: str = "not_carried_over") -> None:
        if (note := Problem(code, None, None, message)) not in self.notes:
            self.notes.append(note)

    def _refuse_what_cannot_run(self) -> None:
        for task in self._manifest.tasks:
            if task.ingestion_program:
                raise Refusal(
                    "This bundle has an ingestion program, which runs entrants' code. Goldboard "
                    "runs none: it takes competitions to which entrants send results."
                )
            named = task.scoring_program, task.reference_data
            if task.key or any(_UUID.fullmatch(each or "") for each in named):
                raise Refusal(
                    "This bundle names its data by UUID, so the data lies on the old site. "
                    "Download it there, put it in the bundle, and name it by its path."
                )

    def _benchmark(self) -> dict[str, Any]:
        own = self._manifest
        self._columns = self._usable_columns()
        phases = [self._phase(each) for each in own.phases]
        if not self._tasks:
            raise Refusal("The bundle holds none of the scoring programs that it names.")
        pages = [{"title": clean(x.title)[:60], "text": self._page(x.file)} for x in own.pages]
        pages = [page for page in pages if page["text"]]
        about = [f"## {x.name}\n\n{x.description}" for x in own.phases if x.description.strip()]
        if about and all(str(page["title"]).casefold() != "phases" for page in pages):
            pages.append({"title": "Phases", "text": _long("\n\n".join(about))})
        if len(pages) > MAX_PAGES:
            self.note(f"Only the first {MAX_PAGES} pages were kept.")
        parts = own, *own.phases, *own.tasks, *own.leaderboards[:1]
        others = {key for part in parts for key in part.other_keys} - _WITHOUT_EFFECT
        if others := others - {"title", "key", "index", "solutions"}:
            self.note(f"These keys have no effect here: {listed(sorted(others), most=50)}.")
        return {
            "slug": slug_for(own.title) or "my-benchmark",
            "title": clean(own.title)[:200],
            "description": own.description,
            "contact": own.contact_email[:200],
            "listing": "draft",
            "decimals": 0,
            "overall": len(self._tasks) == 1,
            "terms": self._page(own.terms) if own.terms else "",
            "rules": {"approve_entrants": own.needs_approval},
            "phases": phases,
            "tasks": list(self._tasks.values()),
            **({"pages": pages[:MAX_PAGES]} if pages else {}),
        }

    def _usable_columns(self) -> dict[str, manifest.Column]:
        every = self._manifest.columns
        if left_out := [each.key for each in every if each.computation or each.hidden]:
            self.note(f"Computed and hidden columns were left out: {listed(left_out)}.")
        columns = {each.key: each for each in every if each.key not in left_out}
        if not columns:
            raise Refusal(f"{manifest.NAME} has no column of scores for its leaderboard.")
        if len(columns) > 1:
            first, *others = columns
            message = f"{first} ranks the entries, and the board only shows {listed(others)}."
            self.note(f"{message} To rank by another, change ranked_by.", "check_ranking")
        return columns

    def _phase(self, phase: Phase) -> dict[str, Any]:
        own, name = self._manifest, _unused(slug_for(phase.name) or "phase", self.references)
        self.references[name] = {}
        if not phase.is_scoring_only:
            self.note(f'The phase "{name}" took code. Here its entrants send their results.')
        for task in (each for each in own.tasks if each.index in phase.tasks):
            task_name = self._task(task, phase)
            reference = self._files(task.reference_data)
            if task_name and (reference or not task.reference_data):
                self.references[name][task_name] = reference
            else:
                lacking = task.reference_data if task_name else task.scoring_program
                self.note(f'The bundle lacks {lacking}, so "{name}" has no labels yet.')
            if task.input_data not in (None, phase.public_data):
                self.note(f"{task.input_data} was input for entrants' code, and was left out.")
        for path in filter(None, (phase.public_data, phase.starting_kit)):
            self._data_file(path, name)
        if self.references[name]:
            self.trials += self._trials(phase, name)
        per_day, total = phase.max_submissions_per_day, phase.max_submissions
        if own.version == 2:
            per_day, total = 5 if per_day is None else per_day, 100 if total is None else total
        limits = {key: most for key, most in (("per_day", per_day), ("total", total)) if most}
        is_in_order = not (phase.start and phase.end) or phase.start < phase.end
        if not is_in_order:
            self.note(f'The phase "{name}" would end before it starts, so it has no end.')
        keys = {
            "name": name,
            "opens": phase.start,
            "closes": phase.end if is_in_order else None,
            "blind": phase.hide_output or phase.leaderboard_management_mode == "hide_results",
            "rules": limits or {"unlimited": per_day == 0 == total},
        }
        return {key: value for key, value in keys.items() if value}

    def _task(self, task: Task, phase: Phase) -> str | None:
        """Return the task's name. A first version's phases share a task if they share a program."""
        path = str(task.scoring_program).strip("/").removesuffix(".zip")
        if not (files := self._files(task.scoring_program)):
            return None
        files = checked_scorer(path, files)
        key = self._manifest.version == 2 and (task.index,), digest_of(files)
        if key not in self._tasks:
            self._scorers[path], first = files, next(iter(self._columns))
            names = [each["name"] for each in self._tasks.values()]
            self._tasks[key] = {
                "name": _unused(slug_for(task.name).replace("overall", "all") or "task", names),
                "title": task.name if self._manifest.version == 2 else "",
                "description": task.description,
                "kind": "program",
                "program": path,
                "packages": imported_packages(files),
                "timeout_seconds": 600,
                "metrics": list(self._columns),
                "ranked_by": [first],
                "lower_is_better": [k for k, x in self._columns.items() if x.sorting == "asc"],
                "fewest_decimals": {
                    k: min(max(x.precision, 0), 6) for k, x in self._columns.items()
                },
            }
            if is_python_2(files):
                self.note(f"{path} {PYTHON_2}.", "python_2")
        keys = self._tasks[key]
        keys["timeout_seconds"] = min(
            max(keys["timeout_seconds"], phase.execution_time_limit or 0), 3600
        )
        return str(keys["name"])

    def _trials(self, phase: Phase, name: str) -> Iterator[Trial]:
        paths = [x.path for x in self._manifest.solutions if set(x.tasks) & set(phase.tasks)]
        places = [(path, self._listing) for path in filter(None, paths)]
        if not self._manifest.solutions and not self.trials:
            for listing in (self._listing, self._listing_at(phase.starting_kit)):
                tops = sorted({path.partition("/")[0] for path in listing})
                places += [(path, listing) for path in filter(_SAMPLE.fullmatch, tops)]
        for path, listing in places[:1]:
            if files := contents_of(listing_at(_plain(path), listing, self._limits)):
                yield Trial(f"Trial of {PurePosixPath(path).name}"[:100], name, files)

    def _data_file(self, path: str, phase: str) -> None:
        path, name = path.strip("/"), PurePosixPath(path).name
        if path in self.data_files:
            return
        if path in self._listing:
            content = self._content(path)
        elif files := self._files(path):
            name, content = f"{name.removesuffix('.zip')}.zip", zipped(files)
        else:
            self.note(f"The bundle lacks the data file {path}.")
            return
        if any(each.file.name == name for each in self.data_files.values()):
            name = f"{phase}-{name}"
        self.data_files[path] = DataFile(NamedFile(name, content), phase)

    def _page(self, path: str) -> Any:
        from markdownify import markdownify

        if (path := path.removeprefix("./")) not in self._listing:
            self.note(f"The bundle lacks the page {quoted(path)}.")
            return ""
        text = self._content(path).decode("utf-8-sig", "replace")
        if not path.lower().endswith((".md", ".markdown")) or text.lstrip().startswith("<"):
            text = markdownify(text[:1_000_000], heading_style="ATX")
        return _long(re.sub(r"\r\n?", "\n", text).strip())

    def _listing_at(self, path: str | None) -> Listing:
        return listing_at(_plain(path), self._listing, self._limits) if path else {}

    def _files(self, path: str | None) -> Files:
        return contents_of(self._listing_at(path))

    def _content(self, path: str) -> bytes:
        return contents_of({path: self._listing[path]})[path]


def manifest_in(listing: Listing) -> str | None:
    """Return the path of the highest competition.yaml, if these files are one bundle."""
    found = [path for path in listing if PurePosixPath(path).name == manifest.NAME]
    highest = [path for path in found if path.count("/") == min(x.count("/") for x in found)]
    if len(highest) > 1:
        raise Refusal(f"This holds several bundles: {listed(highest, most=3)}. Send one of them.")
    return next(iter(highest), None)


def zipped(files: Files) -> bytes:
    """Return a zip that has the same bytes whenever it is made."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _plain(path: str) -> str:
    return path.strip("/").removeprefix("./")


def _long(text: str) -> Any:
    return tomlkit.string(text, multiline="\n" in text) if text else ""


def _unused(name: str, taken: Collection[str]) -> str:
    numbered = (name[:60] + f"-{number}" * (number > 1) for number in range(1, len(taken) + 2))
    return next(each for each in numbered if each not in taken)
