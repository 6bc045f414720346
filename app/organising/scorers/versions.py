"""Taking a version of a scorer. It comes into force with the benchmark file that names it."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress

from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise
from ...accounts.callers import COMMAND_LINE, Caller
from ...benchmarks.model import Benchmark
from ...core.errors import Forbidden, Refusal
from ...core.file_trees import digest_of
from ...db.engine import Database, settings_of
from ...scorers.uploads import BenchmarkFiles, Version, with_versions
from ...spec.file import parse_spec
from ...vault.scorers import NewScorer, store_scorers, stored_scorer
from .probes import functions_in, missing_sandbox

NewScorers = Mapping[str, NewScorer]


def examined(database: Database, actor: Caller, files: BenchmarkFiles) -> NewScorers:
    """Load each file of metrics, to learn what it defines. It may have packages to install."""
    if not files.scorers:
        return {}
    with database.read() as session:
        if settings_of(session).label_uploads == "off" and actor is not COMMAND_LINE:
            raise Forbidden(
                "A scorer sees the labels, so this site takes both only on its command line. "
                "Ask an admin."
            )
        if advice := missing_sandbox(session):
            raise Refusal(advice)
    tasks = {task.program: task for task in parse_spec(files.source).tasks}
    return {
        path: NewScorer(
            digest_of(own),
            functions_in(database, tasks[path], own) if tasks[path].has_rows else {},
            own,
        )
        for path, own in files.scorers.items()
    }


def versions_of(scorers: NewScorers) -> dict[str, Version]:
    return {path: Version(each.version, each.functions) for path, each in scorers.items()}


def keep(session: Session, actor: Caller, benchmark: Benchmark, scorers: NewScorers) -> None:
    store_scorers(session, benchmark.id, benchmark.spec, scorers.values())
    for path, each in scorers.items():
        audit.record(session, actor, "upload scorer", f"{path}, version {each.version}", benchmark)


def staged(database: Database, actor: Caller, slug: str, files: BenchmarkFiles) -> str:
    """Store the scorers that came with a new file, and return the file that puts them in force."""
    if not (new := examined(database, actor, files)):
        return files.source
    with database.write(changes_pages=False) as session:
        benchmark = benchmark_to_organise(session, actor, slug)
        known = _versions(session, benchmark, files.source)
        changed = {path: each for path, each in new.items() if known.get(path) != each[:2]}
        keep(session, actor, benchmark, changed)
        return with_versions(files.source, known | versions_of(new))


def with_stored_versions(session: Session, benchmark: Benchmark, source: str) -> str:
    """Return an edited file with what the site knows of its scorers, whatever was typed there."""
    return with_versions(source, _versions(session, benchmark, source))


def _versions(session: Session, benchmark: Benchmark, source: str) -> dict[str, Version]:
    named = {path: each.version for path, each in benchmark.spec.scorers.items()}
    with suppress(AttributeError, LookupError, TypeError, ValueError, RecursionError):
        named |= {path: str(x["version"]) for path, x in tomllib.loads(source)["scorers"].items()}
    stored = {path: stored_scorer(session, benchmark.id, each) for path, each in named.items()}
    return {path: Version(each.version, each.functions) for path, each in stored.items() if each}
