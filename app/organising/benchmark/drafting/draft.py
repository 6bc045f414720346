"""From label files to the text of a benchmark file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....core.cells import cell_text
from ....core.errors import InvalidFiles, Problem, Refusal
from ....core.findings import Findings, about
from ....core.rows import Labels
from ....core.table import Column, Table
from ....core.text import file_label, listed, shortened
from ....kinds.contract import Task
from ....labels.downloads import Given
from ....labels.loading import read_labels
from ....reading.sources import Source
from ....spec.file import parse_spec, slug_for, without_tasks
from .columns import TaskGuess, guess_task, label_candidates, named_label_column
from .label_file import LabelFile, read_label_file
from .questions import NeedsAnswers, Question, Questionnaire, Unanswered
from .task_names import files_by_task

_SHOWN_ROWS, _SHOWN_CHARACTERS = 3, 80
_EVERY_COLUMN = "all"
_ALTERNATIVES = {
    "classification": 'or "probability", for auc or log_loss',
    "custom": "its metrics are plug-ins, which you write",
}


class PreviewRow(NamedTuple):
    task: str
    id: str
    label: str


@dataclass(repr=False)
class Draft:
    source: str
    tasks: dict[str, TaskGuess]
    questions: list[Question]
    notes: list[Problem]
    """What `labels load` would say of these files, and which of them were left out."""
    first_rows: list[PreviewRow]
    """Gold labels. They are for the reply to whoever sent the files, and are never stored."""


def draft_benchmark(
    paths: Sequence[Given], file_stem: str, answers: Mapping[str, str] | None = None
) -> Draft:
    """Draft a task for each group of files. Raise NeedsAnswers where the labels do not tell."""
    notes: list[Problem] = []
    questionnaire, tasks, sections = Questionnaire(answers or {}), {}, []
    for name, sources in files_by_task(paths, file_stem).items():
        if file := _labelled_file(sources, notes):
            with suppress(Unanswered):
                for own, guess in _guesses(name, file, questionnaire):
                    tasks[own] = guess
                    sections.append(_section(own, file.source, guess))
    if any(question.answer is None for question in questionnaire.questions):
        raise NeedsAnswers(questionnaire.questions)
    if not tasks:
        names = listed(each if isinstance(each, Path) else each.name for each in paths)
        raise InvalidFiles(
            notes or [Problem("no_task_files", None, None, f"No labels in {names}.")]
        )
    text = without_tasks(file_stem) + "\n".join(sections)
    if "overall = false" in _fault_of(text):
        text = text.replace("# overall = false", "overall = false")
    draft = Draft(text, tasks, questionnaire.questions, notes, [])
    if fault := _fault_of(text):
        notes.append(about(file_stem, "incomplete", fault))
        return draft
    try:
        reading = read_labels(spec := parse_spec(text), paths)
    except InvalidFiles as refusal:
        notes += refusal.problems
        return draft
    notes += reading.warnings
    for name, labels in reading.labels.items():
        draft.first_rows += _first_rows(spec.task(name), labels)
    return draft


class _EveryColumn(Exception):
    """The organiser wants a task for each of these columns."""


def _guesses(
    name: str, file: LabelFile, questionnaire: Questionnaire
) -> list[tuple[str, TaskGuess]]:
    def ask(key: str, text: str, choices: Mapping[str, str]) -> str:
        columns = [each for each in choices if each in file.table.names]
        if key == "label_column" and len(columns) > 1 and _EVERY_COLUMN not in choices:
            choices = {**choices, _EVERY_COLUMN: "a task for each of these columns"}
            if (answer := questionnaire.ask(name, key, text, choices)) == _EVERY_COLUMN:
                raise _EveryColumn(*columns)
            return answer
        return questionnaire.ask(name, key, text, choices)

    def ask_of(column: str, key: str, text: str, choices: Mapping[str, str]) -> str:
        return column if key == "label_column" else questionnaire.ask(column, key, text, choices)

    try:
        return [(name, guess_task(file, ask))]
    except _EveryColumn as every:
        return [(slug_for(x) or x, guess_task(file, partial(ask_of, x))) for x in every.args]


def _fault_of(source: str) -> str:
    try:
        parse_spec(source)
    except Refusal as refusal:
        return str(refusal).partition(": ")[2]
    return ""


def _labelled_file(sources: list[Source], notes: list[Problem]) -> LabelFile | None:
    """Return the first file, unless a later split has the column of labels that it lacks."""
    best, faults = None, []
    for source in sources:
        with (findings := Findings(source.name)).recording():
            file = read_label_file(source, findings)
            if file.layout != "table":
                return best or file
            candidates, is_named = label_candidates(file.table), named_label_column(file.table)
            if not best or _adds_labels(best.table, file.table, candidates):
                best = file
            if best is file and (is_named or not file.table.has_header):
                return file
        faults += findings.problems.summary()
    notes += [] if best else faults[:1]
    return best


def _adds_labels(first: Table, later: Table, candidates: list[Column]) -> bool:
    has_same_inputs = set(label_candidates(first)) <= set(later.names)
    return has_same_inputs and len(set(candidates) - set(first.names)) == 1


def _first_rows(task: Task, labels: Labels) -> Iterator[PreviewRow]:
    rows = np.flatnonzero(labels.scored)[:_SHOWN_ROWS]
    values = task.to_python(labels.answers.take(rows)).tolist()
    for id_, value in zip(labels.rows.ids[rows], values, strict=True):
        label = " | ".join(map(cell_text, value if isinstance(value, tuple) else [value]))
        yield PreviewRow(task.name, *(shortened(str(x), _SHOWN_CHARACTERS) for x in (id_, label)))


def _section(name: str, source: Source, guess: TaskGuess) -> str:
    lines = [f"# From {file_label(source.path.name)}.", "[[tasks]]"]
    for key, value in ({"name": name} | guess.config).items():
        advice = _ALTERNATIVES.get(value) if key == "kind" else None
        lines.append(f"{key} = {_toml(value)}" + (f"  # {advice}" if advice else ""))
    if guess.slice_columns:
        lines.append(f"# tags = {_toml(guess.slice_columns)}  # a score for each of their values")
    return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    """Write a value as TOML, whose strings, numbers and lists are JSON's."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) < 88 or not isinstance(value, list):
        return text
    lines = [""]
    for item in map(_toml, value):
        lines += [""] if lines[-1] and len(lines[-1] + item) > 90 else []
        lines[-1] += f" {item},"
    return "[\n" + "".join(f"   {line}\n" for line in lines) + "]"
