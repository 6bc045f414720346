"""The settings form's fields: how each shows a key of the benchmark file, and reads it back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from ...core.errors import Refusal
from ...core.numerals import parse_number, with_thousands
from ...core.text import quoted
from ...db.text import printable
from ...organising.benchmark.editing import value_of
from ...organising.dates import in_zone, parse_moment, place_named, zone_of

Control = Literal[
    "text", "long", "number", "numbers", "tick", "list", "lines", "groups", "moment", "choice"
]

ZONE = " zone"
"""Ends the name of a moment's second input."""


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    control: Control = "text"
    hint: str = ""
    needs_kind: bool = False
    """If so, it is offered only to a stored task whose kind has the key."""

    def shown(self, name: str, section: object) -> dict[str, str]:
        """Return the texts of this field's inputs. `section` is None for a new section."""
        value = value_of(section, self.key)
        match self.control:
            case "tick":
                return {name: "true" if value else "false"}
            case "moment":
                local = f"{value:%Y-%m-%dT%H:%M:%S}" if value else ""
                place = value_of(section, f"{self.key}_zone")
                return {name: local, name + ZONE: zone_of(value, place) if value else "UTC"}
            case "list" | "numbers" | "lines":
                between = "\n" if self.control == "lines" else ", "
                return {name: between.join(map(_text, value or ()))}
            case "groups":
                return {name: "\n".join(f"{key}: {'; '.join(own)}" for key, own in value.items())}
        return {name: _text(value)}

    def changes(
        self, name: str, typed: Mapping[str, str], shown: Mapping[str, str]
    ) -> dict[str, Any]:
        """Return the keys that differ from what the form showed."""
        new, old = self._keys(name, typed), self._keys(name, shown)
        return {key: value for key, value in new.items() if repr(value) != repr(old[key])}

    def _keys(self, name: str, typed: Mapping[str, str]) -> dict[str, Any]:
        keys = {self.key: self._read(name, typed)}
        if self.control == "moment":  # TOML keeps only the offset, which summer time changes
            keys[f"{self.key}_zone"] = keys[self.key] and place_named(typed.get(name + ZONE, ""))
        return keys

    def _read(self, name: str, typed: Mapping[str, str]) -> Any:
        """Return the value typed into this field, or None where it is left empty."""
        text = printable(re.sub(r"\r\n?", "\n", typed.get(name, ""))).strip()
        if self.control == "tick":
            return text == "true"
        if not text:
            return None
        match self.control:
            case "number":
                return _number(text)
            case "numbers":
                return tuple(map(_number, re.split(r"\s*(?:[,;]|\bto\b)\s*|\s+", text.strip("[]"))))
            case "list" | "lines":
                parts = text.split("\n") if self.control == "lines" else re.split("[,;]", text)
                return tuple(filter(None, map(str.strip, parts))) or None
            case "groups":
                return dict(map(_group, filter(str.strip, text.split("\n"))))
            case "moment":
                return _moment(text, typed.get(name + ZONE, ""))
        return text + "\n" if "\n" in text else text


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def _number(text: str) -> float:
    number = with_thousands(text) or parse_number(text.removesuffix("%"))
    if number is None or not abs(number) < 1e15:
        raise Refusal(f"{quoted(text)} is not a number.")
    number = number / 100 if text.endswith("%") else number
    return int(number) if number == int(number) else number


def _group(line: str) -> tuple[str, tuple[str, ...]]:
    name, _, rest = line.partition(": ")
    if not (members := tuple(filter(None, map(str.strip, rest.split(";"))))):
        raise Refusal(f"{quoted(line)} needs a name and its classes, as in animals: cat; dog.")
    return name.strip(), members


def _moment(text: str, zone: str) -> datetime:
    """Parse a time in `zone`, unless it names its own, as one typed without a picker may."""
    moment = parse_moment(text)
    has_own_zone = re.search(r":\d\d ?(?![ap]\.?m)[a-z+-]", text, re.IGNORECASE)
    return moment if has_own_zone else in_zone(moment.replace(tzinfo=None), zone)


GENERAL = (
    Field("title", "Title"),
    Field("description", "Description", "long", "Markdown. Its first paragraph heads every page."),
    Field("contact", "Contact", hint="An address for entrants' questions."),
    Field("data_url", "Link to the data", hint="If it lies on another site."),
    Field("listing", "Who sees it", "choice"),
    Field("decimals", "Decimals", "number", "Of every published score."),
    Field("overall", "One overall score", "tick", "Otherwise each task is a contest of its own."),
)
RULES = (
    Field("rules.per_day", "Submissions a day", "number", "For each team."),
    Field("rules.per_30_days", "In 30 days", "number"),
    Field("rules.total", "In all", "number", "With all three empty, safe defaults apply."),
    Field(
        "rules.strangers_per_30_days",
        "Strangers' uploads in 30 days",
        "number",
        "Shared by all who signed up uninvited, until you approve them. Empty for 20.",
    ),
    Field("rules.max_team_size", "Members of a team", "number", "Empty for no limit."),
    Field("rules.unlimited", "No limits at all", "tick", "Entrants can then learn the labels."),
    Field("rules.review", "Review entries", "tick", "You approve each before it is public."),
    Field("rules.public_by_default", "Entries are public by default", "tick"),
)
REGISTRATION = (
    Field("terms", "Terms", "long", "Markdown. After a change, everyone accepts them again."),
    Field("rules.ask", "Questions", "lines", "One on each line, such as Affiliation or Email."),
    Field("rules.approve_entrants", "Approve each entrant", "tick", "Before data and uploads."),
)
PHASE = (
    Field("name", "Name", hint="Lower-case letters, digits, - and _."),
    Field("labels_from", "Labels", "choice", "A phase that shares opens with the other's reveal."),
    Field("opens", "Opens", "moment"),
    Field("closes", "Closes", "moment"),
    Field("holdout_share", "Share of rows held out", "number", "Empty for half, with a deadline."),
    Field("finals", "Finals for each team", "number"),
    Field("rules.per_day", "Submissions a day", "number", "In place of the benchmark's."),
    Field("rules.total", "Submissions in all", "number", "In place of the benchmark's."),
    Field("blind", "Blind", "tick", "Only organisers see scores before the reveal."),
    Field("public_labels", "Public labels", "tick", "They are no secret, so nothing guards them."),
    Field("late_entries", "Take late entries", "tick", "They are scored and not ranked."),
)
_SCORING = (
    Field(
        "extract",
        "Take the answer from a model's text",
        "choice",
        "A text without an answer is then wrong. A pattern of your own is set in the text editor.",
    ),
    Field("answer_after", "Answer after", hint="Only what follows these words is scored."),
    Field("take", "Of several answers, take", "choice", "Base models run on, so take the first."),
    Field("normalise", "Compare answers as", "choice", "squad suits English words alone."),
    Field("samples", "Answers for each row", "number", "For pass@k and maj@k."),
    Field(
        "pooled_classes",
        "Pooled classes",
        "groups",
        "Classes that are averaged as one, with a line such as animals: cat; dog for each pool.",
    ),
    Field("empty_score", "Two empty sets score", "number", "1 or 0, under f1_samples and jaccard."),
    Field("relevant_from", "Relevant from", "number", "The lowest grade that counts as relevant."),
    Field("tags", "Slices", "list", "Columns of the label file. Load it again after a change."),
    Field("average_over", "Average over", hint="One of the slices' columns, as MMLU's subject."),
    Field("rescale", "Rescale", "numbers", "The values that score 0 and 100, such as 25, 100."),
)
TASK = (
    Field("name", "Name", hint="Entrants name their files after it. A rename keeps everything."),
    Field("title", "Title"),
    Field("kind", "Kind", "choice"),
    Field("metrics", "Metrics", "list", "With commas between them."),
    Field("ranked_by", "Ranked by", "list", "The score is their mean. Empty for all the metrics."),
    Field("classes", "Classes", "lines", "One on each line."),
    Field("positive", "Positive class", hint="For f1, and for a lone probability."),
    Field("range", "Range", "numbers", "Of a regression, such as 0, 5."),
    Field("weight", "Weight", "number", "In the overall score."),
    *(replace(each, needs_kind=True) for each in _SCORING),
    Field("packages", "Packages", "lines", "For its scorer. One on each line, such as scipy."),
    Field(
        "show_errors",
        "Show errors",
        "tick",
        "Entrants see its scorer's log, which may hold labels.",
    ),
    Field("diagnostic", "Diagnostic", "tick", "It is scored, and does not count."),
)
PAGE = (
    Field("title", "Title", hint="On its tab."),
    Field("text", "Text", "long"),
)
ENTRY_FIELD = (
    Field("name", "Name", hint="Lower-case letters, digits, - and _. A rename keeps the values."),
    Field("title", "Title", hint="On the form, and above its column."),
    Field("type", "Type", "choice", "A number can be plotted, and a choice filters the board."),
    Field("unit", "Unit", hint="Of a number, such as USD."),
    Field("choices", "Choices", "lines", "Of a choice. One on each line."),
    Field("required", "Required", "tick", "An entry must state it to become public."),
)
