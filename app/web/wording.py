"""Messages are written once, for the API and the commands too. This fits them to a page."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from markupsafe import Markup, escape

from ..core.errors import Problem
from .formatting import moment

FIELD_LABELS = {
    "name": "Name",
    "description": "Description",
    "model_url": "Link to the model or paper",
    "parameter_count": "Parameters",
    "public": "Show it on the leaderboard",
    "anonymous": "Leave out the team's name",
    "label_order": "Label order",
    "accept_terms": "I accept the terms",
    "text": "Text",
    "slug": "Name in its address",
}
_MOST_ALIKE = 2

_PIECES = re.compile(
    r'"[^"]*"'  # a user's own text, which stays as it is
    r"|on (?P<time>\d{4}-\d\d-\d\d at \d\d:\d\d:\d\d) UTC"
    r"|(?P<advice> \((?:curl: [^)]*|--[\w-]+|`goldboard [^)]*|accept_terms=true|fields\.[\w-]+)\))"
    rf"|\A(?P<first>{'|'.join(FIELD_LABELS)})(?=: )"
    r"|\b(?P<field>model_url|parameter_count|label_order|(?<=must have: )description)\b"
)


def for_page(message: object) -> Markup:
    """Reword a message for a page.

    It puts fields under their labels and times in the reader's zone, and drops terminal advice.
    """
    text, pieces, end = str(message), [], 0
    for found in _PIECES.finditer(text):
        pieces += [escape(text[end : found.start()]), _reworded(found)]
        end = found.end()
    return Markup("").join([*pieces, text[end:]])


def _reworded(found: re.Match[str]) -> Markup:
    if found["time"]:
        return "on " + moment(datetime.fromisoformat(found["time"].replace(" at ", "T") + "Z"))
    if name := found["first"] or found["field"]:
        return escape(f"“{FIELD_LABELS[name]}”")
    return escape("" if found["advice"] else found[0])


@dataclass
class Alike:
    """Warnings of one kind. A page shows the first, and folds the rest away."""

    shown: list[Problem] = field(default_factory=list)
    folded: list[Problem] = field(default_factory=list)


def alike(warnings: list[Problem]) -> list[Alike]:
    by_code: dict[str, list[Problem]] = {}
    for warning in warnings:
        by_code.setdefault(warning.code, []).append(warning)
    return [
        Alike(each) if len(each) <= _MOST_ALIKE else Alike(each[:1], each[1:])
        for each in by_code.values()
    ]
