"""Which file of an upload answers which task."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.errors import Problem
from ..core.findings import Findings, about
from ..core.rows import Answers
from ..core.settings import Limits
from ..core.text import file_label, folded, listed, quoted
from ..spec.benchmark import BenchmarkSpec
from .formats.decoding import FOREIGN_EXTENSIONS, foreign
from .naming import NameMatch, split_in
from .placing import TaskReader
from .shared_files import FileMatcher
from .sniffing import Content, sniff
from .sources import Source

_MOST_ALIKE = 10

Candidates = list[tuple[NameMatch, Source]]


@dataclass
class Choice:
    files: dict[str, Source] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    attempted: set[str] = field(default_factory=set)
    """The tasks that were sent, in a usable file or not."""
    if_perfect: dict[str, Problem] = field(default_factory=dict)
    """By task, the refusal if its file turns out to be the gold, beside another."""


def choose_files(
    spec: BenchmarkSpec,
    readers: Mapping[str, TaskReader],
    sources: Sequence[Source],
    limits: Limits | None = None,
) -> Choice:
    choice = Choice()
    matcher = FileMatcher(spec.tasks, limits)
    candidates: dict[str, Candidates] = {}
    unusable: dict[str, Source] = {}
    unknown_files: list[Source] = []
    for match, source in (pair for x in sources for pair in matcher.matches(x)):
        is_foreign = source.extension in FOREIGN_EXTENSIONS
        is_any = len(spec.tasks) == 1 and (
            len(sources) == 1 or not spec.tasks[0].conventions.has_own_layout
        )
        if (
            match
            and not is_foreign
            and (is_any or source.may_hold_data(in_any_layout=match.has_own_layout))
        ):
            for task in match.tasks:
                candidates.setdefault(task.name, []).append((match.name_match, source))
        else:
            unknown_files.append(source)
            if match and is_foreign and match.name_match == NameMatch.EXACT:
                unusable[match.tasks[0].name] = source

    doubtful: dict[str, Source] = {}
    for name, found in candidates.items():
        if name not in readers:
            message = f"{name} has no labels yet, so it is not open. This file was skipped."
            source = min(found, key=lambda each: each[0])[1]
            choice.warnings.append(about(source.name, "task_not_open", message))
        elif len(sources) == 1 and found[0][0] != NameMatch.FOLDER:
            choice.files[name] = found[0][1]
        else:
            others = _settle(readers[name], found, choice)
            unknown_files += others
            name_match, source = min(found, key=lambda each: each[0])
            if name_match == NameMatch.WORD:
                doubtful[name] = source
    choice.attempted |= choice.files.keys()
    for name, source in unusable.items():
        if name in readers and name not in choice.attempted:
            choice.attempted.add(name)
            choice.problems.append(_foreign(source))
            unknown_files.remove(source)
    if not choice.attempted:
        # With nothing else to go on, why these do not read is the most useful answer.
        choice.files = doubtful
        choice.attempted |= doubtful.keys()
    _refuse_shared_files(choice)
    used = {source.name for source in choice.files.values()}
    unknown_files = [source for source in unknown_files if source.name not in used]
    if not choice.attempted:
        choice.problems += _nothing_to_read(spec, readers, unknown_files, choice.warnings)
    message = "This is not predictions for any task, so it was skipped."
    choice.warnings += _a_few([about(each.name, "unknown_file", message) for each in unknown_files])
    return choice


class _Claim(NamedTuple):
    """How well a file seems to suit a task. The order only chooses whose faults are told."""

    content: Content
    name_match: NameMatch
    is_other_split: bool
    is_packed: bool

    def overrules(self, other: "_Claim") -> bool:
        """Tell whether a fixed name decides: the task's own, or that of its split."""
        is_own_name = self.name_match == NameMatch.EXACT != other.name_match
        return is_own_name or other.is_other_split > self.is_other_split


def _settle(reader: TaskReader, found: Candidates, choice: Choice) -> list[Source]:
    """Pick the task's file, and return those that are no predictions at all."""
    task, claims, others = reader.task, [], []
    for name_match, source in found:
        is_exact = name_match == NameMatch.EXACT
        content = Content.PREDICTIONS if is_exact else sniff(source, reader.expected)
        if content == Content.OTHER:
            others.append(source)
        else:
            is_other_split = split_in(source.path, task) not in (None, reader.rows.split)
            claims.append((_Claim(content, name_match, is_other_split, not source.is_text), source))
    if not claims:
        return others
    (best, chosen), *rest = sorted(claims, key=lambda each: each[0])
    choice.attempted.add(task.name)
    rivals = [source for claim, source in rest if claim == best]
    if rivals := rivals or _differing(
        reader, chosen, [x for x in rest if not best.overrules(x[0])]
    ):
        choice.problems.append(ambiguous_files([chosen, *rivals], task.name))
        return others
    choice.files[task.name] = chosen
    if rest:
        choice.if_perfect[task.name] = ambiguous_files([chosen, rest[0][1]], task.name)
    message = f"{file_label(chosen.name)} was read for {task.name}, and this file was not."
    choice.warnings += _a_few([about(each.name, "passed_over", message) for _, each in rest])
    return others


def _differing(
    reader: TaskReader, chosen: Source, rest: Sequence[tuple[_Claim, Source]]
) -> list[Source]:
    """Return the first other file that may hold other predictions, even if faulty ones."""
    if rest and (answers := _answers_in(reader, chosen)) is not None:
        for claim, source in rest:
            own = _answers_in(reader, source)
            if claim.content == Content.PREDICTIONS if own is None else not own.equals(answers):
                return [source]
    return []


def _answers_in(reader: TaskReader, source: Source) -> Answers | None:
    findings = Findings(source.name)
    with findings.recording():
        if read := reader.read(source, findings):
            return read[0]
    return None


def ambiguous_files(sources: Sequence[Source], task: str) -> Problem:
    paths = [file_label(source.name) for source in sources[:5]]
    more = f" and {len(sources) - 5:,} more" if len(sources) > 5 else ""
    message = f"Several files fit {task} equally well: {', '.join(paths)}{more}. Keep only one."
    return about(sources[0].name, "ambiguous_file", message)


def _refuse_shared_files(choice: Choice) -> None:
    tasks_of: dict[int, list[str]] = {}
    for name, source in choice.files.items():
        tasks_of.setdefault(id(source), []).append(name)
    for names in tasks_of.values():
        if len(names) > 1:
            source, *_ = [choice.files.pop(name) for name in names]
            message = f"The name fits {listed(names)} equally well. Name it after one task."
            choice.problems.append(about(source.name, "ambiguous_file", message))


def _foreign(source: Source) -> Problem:
    return foreign(FOREIGN_EXTENSIONS[source.extension]).about(source.name)


def _nothing_to_read(
    spec: BenchmarkSpec,
    readers: Mapping[str, TaskReader],
    unknown_files: Sequence[Source],
    warnings: Sequence[Problem],
) -> list[Problem]:
    if packed := [each for each in unknown_files if each.extension in FOREIGN_EXTENSIONS]:
        return _a_few([_foreign(source) for source in packed])
    wanted = [task.file_name for task in spec.tasks if task.name in readers]
    advice = f"Name each file after its task: {listed(wanted, most=30)}."
    if len(columns := FileMatcher(spec.tasks).columns) > 1:
        advice += f" Or send one with only the ids and the columns {listed(columns, most=30)}."
    if not wanted:
        message = "No task is open yet: the organisers have loaded no labels."
    elif any(warning.code == "task_not_open" for warning in warnings):
        message = f"Every task that was sent is not open yet. Send {listed(wanted, 'or', 30)}."
    else:
        message = f"No file holds predictions for a task. {advice}{_nearest(unknown_files, wanted)}"
    return [Problem("no_task_files", None, None, message)]


def _nearest(unknown_files: Sequence[Source], wanted: Sequence[str]) -> str:
    stems = {folded(name.rpartition(".")[0]): name for name in wanted}
    for source in unknown_files[:50]:
        if close := difflib.get_close_matches(folded(source.path.stem[:80]), stems, 1, 0.5):
            return f" The nearest to {quoted(source.path.name)} is {stems[close[0]]}."
    return ""


def _a_few(problems: list[Problem]) -> list[Problem]:
    if len(problems) <= _MOST_ALIKE:
        return problems
    *first, last = problems[:_MOST_ALIKE]
    message = f"{last.message} ({len(problems) - _MOST_ALIKE:,} more like it)"
    return [*first, Problem(last.code, last.file, last.line, message)]
