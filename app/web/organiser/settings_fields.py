"""The settings form's fields: how each shows a key of the benchmark file, and reads it back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from ...db.text import printable
from ...errors import Refusal
from ...numerals import parse_number, with_thousands
from ...organising.dates import in_zone, parse_moment, zone_of
from ...organising.editing import value_of
from ...text import quoted

Control = Literal["text", "long", "number", "numbers", "tick", "list", "lines", "moment", "choice"]

ZONE = " zone"
"""Ends the name of a moment's second input."""


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    control: Control = "text"
    hint: str = ""

    def shown(self, name: str, section: object) -> dict[str, str]:
        """The texts of its inputs. A new section is None."""
        value = value_of(section, self.key)
        match self.control:
            case "tick":
                return {name: "true" if value else "false"}
            case "moment":
                local = f"{value:%Y-%m-%dT%H:%M:%S}" if value else ""
                return {name: local, name + ZONE: zone_of(value) if value else "UTC"}
            case "list" | "numbers" | "lines":
                between = "\n" if self.control == "lines" else ", "
                return {name: between.join(map(_text, value or ()))}
        return {name: _text(value)}

    def read(self, name: str, typed: Mapping[str, str]) -> Any:
        """None where it is left empty."""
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


def _moment(text: str, zone: str) -> datetime:
    """Typed by hand where a browser has no picker, and then maybe with a zone of its own."""
    moment = parse_moment(text)
    has_own_zone = re.search(r":\d\d ?(?![ap]\.?m)[a-z+-]", text, re.IGNORECASE)
    return moment if has_own_zone else in_zone(moment.replace(tzinfo=None), zone)


_NO_LIMIT = "Empty for no limit."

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
    Field("rules.per_day", "Submissions a day", "number", f"For each team. {_NO_LIMIT}"),
    Field("rules.per_30_days", "In 30 days", "number", _NO_LIMIT),
    Field("rules.total", "In all", "number", _NO_LIMIT),
    Field("rules.max_team_size", "Members of a team", "number", _NO_LIMIT),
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
    Field("holdout_share", "Share of rows held out", "number", "For the finals. Such as 0.5."),
    Field("finals", "Finals for each team", "number"),
    Field("rules.per_day", "Submissions a day", "number", "In place of the benchmark's."),
    Field("rules.total", "Submissions in all", "number", "In place of the benchmark's."),
    Field("blind", "Blind", "tick", "Only organisers see scores before the reveal."),
    Field("late_entries", "Take late entries", "tick", "They are scored and not ranked."),
)
TASK = (
    Field("name", "Name", hint="Entrants name their files after it. A new name has no labels."),
    Field("title", "Title"),
    Field("kind", "Kind", "choice"),
    Field("metrics", "Metrics", "list", "With commas between them."),
    Field("ranked_by", "Ranked by", "list", "The score is their mean. Empty for all the metrics."),
    Field("classes", "Classes", "lines", "One on each line."),
    Field("positive", "Positive class", hint="For f1, and for a lone probability."),
    Field("range", "Range", "numbers", "Of a regression, such as 0, 5."),
    Field("weight", "Weight", "number", "In the overall score."),
    Field("diagnostic", "Diagnostic", "tick", "It is scored, and does not count."),
)
PAGE = (
    Field("title", "Title", hint="On its tab."),
    Field("text", "Text", "long"),
)
