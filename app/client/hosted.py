"""A benchmark on a site, as an entrant uses it."""

import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError

from ..core.errors import InvalidFiles, NotFound, Problem, QuotaSpent, ScoringFailed, Unavailable
from ..core.files import NamedFile
from ..core.settings import Limits
from ..core.text import clean, listed
from ..kinds.keys import STORED, TaskConfig
from ..kinds.registry import KINDS
from ..spec.fields import PREFIX
from .connection import Connection, Reply
from .in_memory import Data, prediction_files
from .progress import Note
from .replies import Benchmark, CheckReport, Entry, Quota, Standings, Task

_POLL_SECONDS = 1

Fields = Mapping[str, str | bool | None]


class HostedBenchmark:
    def __init__(
        self, connection: Connection, slug: str, phase: str | None, team: str | None = None
    ) -> None:
        self._connection, self._team = connection, team and _encodable(team)
        if not (slug := clean(slug)).strip("."):
            raise NotFound("SLUG must be a benchmark's name on the site, such as glue.")
        self._path = f"/benchmarks/{quote(slug, safe='')}"
        self.facts = connection.get(Benchmark, self._path, phase=phase, team=self._team).value
        if self.facts.closed:
            raise Unavailable(self.facts.closed)

    def standings(self, **view: str | int | None) -> Reply[Standings]:
        path = f"{self._path}/leaderboard"
        return self._connection.get(Standings, path, phase=self.facts.phase, **view)

    def current_quota(self) -> Quota | None:
        return self._connection.get(
            Benchmark, self._path, phase=self.facts.phase, team=self._team
        ).value.quota

    def require_a_slot(self) -> None:
        """Refuse at once an upload for which the site has no slot."""
        if self.facts.quota and self.facts.quota.remaining == 0:
            advice = next_slot(self.facts.quota) or "Only an admin can grant more."
            where = " on every task" if self.facts.quota.tasks else ""
            raise QuotaSpent(f"Your team has used its quota of submissions{where}. {advice}", None)

    def pick_files(self, predictions: Data, limits: Limits) -> list[NamedFile]:
        tasks = list(map(_as_keys, self.facts.tasks))
        return prediction_files(self.facts.title, tasks, predictions, limits)

    def check(
        self, files: Sequence[NamedFile], fields: Fields, *, partial: bool
    ) -> Reply[CheckReport]:
        """Ask the site which tasks the files answer, since it alone knows the ids."""
        path = f"{self._path}/check"
        reply = self._connection.post(CheckReport, path, self._form(fields), files, {}, "Checking")
        report = reply.value
        missing = [t.name for t in self.facts.tasks if t.open and t.name not in report.tasks]
        if missing and self.facts.overall and not partial:
            message = (
                f"No predictions for {listed(missing, most=50)}, so nothing was submitted. "
                "Add them, or use --partial to send the rest."
            )
            others = [each for each in report.warnings if each.code != "missing_tasks"]
            raise InvalidFiles([Problem("missing_tasks", None, None, message)], others)
        return reply

    def submit(
        self, files: Sequence[NamedFile], fields: Fields, tell: Note, *, partial: bool
    ) -> Reply[Entry]:
        """Return the scored entry. Where every task is needed, the free check comes first."""
        if self.facts.overall and not partial:
            self.check(files, fields, partial=False)
        path = f"{self._path}/submissions"
        key = {"Idempotency-Key": secrets.token_urlsafe()}
        try:
            reply = self._connection.post(Entry, path, self._form(fields), files, key, "Submitting")
        except Unavailable as error:
            advice = "The entry may have arrived: see `goldboard entries` before you send it again."
            raise Unavailable(f"{error} {advice}") from None
        return self._scored(reply, tell)

    def _scored(self, reply: Reply[Entry], tell: Note) -> Reply[Entry]:
        """Wait for an entry that needs an organiser's scorer, and tell of each step."""
        told = ""
        while (entry := reply.value).state in ("queued", "running"):
            step = (
                f"is number {entry.place_in_queue} in the queue" if entry.place_in_queue else "runs"
            )
            if step != told:
                tell(f"Entry {entry.id} {(told := step)}. It is stored: {entry.page_url}")
            time.sleep(_POLL_SECONDS)
            with suppress(Unavailable):  # the entry outlives a restart
                reply = self._connection.get(Entry, f"/submissions/{entry.id}")
        if entry.state == "failed":
            raise ScoringFailed.of_entry(entry.failure, entry.page_url, entry.log)
        return reply

    def _form(self, fields: Fields) -> dict[str, str]:
        form = {
            # Bytes that the shell passed in another encoding cannot be sent as they are.
            name: str(value).lower() if isinstance(value, bool) else _encodable(value)
            for name, value in {**fields, "team": self._team}.items()
            if value is not None
        }
        # Named, so that a phase that opens meanwhile does not get files checked for this one.
        return form | {"phase": self.facts.phase}


def stated_fields(values: Mapping[str, float | str | None]) -> dict[str, str]:
    """Return the form fields that state these values of a benchmark's fields."""
    return {
        _encodable(PREFIX + name): str(value) for name, value in values.items() if value is not None
    }


def next_slot(quota: Quota) -> str:
    opens = quota.next_slot_at
    which = "A further" if quota.remaining else "The next"
    return f"{which} slot opens on {opens:%Y-%m-%d at %H:%M:%S} UTC." if opens else ""


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _as_keys(task: Task) -> TaskConfig:
    """Return enough of a task to recognise its files. Of a newer site's kind, that is the names."""
    names: dict[str, Any] = {"name": task.name, "kind": task.kind, "metrics": ("any",)}
    names |= {
        "file_names": task.file_names,
        "format": "jsonl" if task.file_name.endswith(".jsonl") else "tsv",
    }
    with suppress(KeyError, ValidationError):
        kind = KINDS[task.kind]
        own = task.model_dump(
            include=kind.model_fields.keys() - TaskConfig.model_fields.keys()
            | {"ids", "label_column"}
        )
        return kind.model_validate(own | names, context=STORED)
    return TaskConfig.model_construct(**names)
