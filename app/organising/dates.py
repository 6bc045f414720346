"""Dates as people type them into a spreadsheet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime

from ..errors import Refusal
from ..text import quoted

_MONTH_BY_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%Y %B %d")
_FORMATS = (*_MONTH_BY_NAME, "%Y %m %d", "%d %m %Y")
_SEPARATORS = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b|\bof\b|[,./-]")


def parse_date(text: str) -> date:
    with suppress(ValueError):  # a spreadsheet's own dates come with a time of day
        return date.fromisoformat(text.replace("/", "-")[:10])
    readings = sorted(set(_readings(text)))
    if len(readings) > 1:
        raise Refusal(
            f"The date {quoted(text)} does not say whether the day or the month comes first. "
            f"Write {' or '.join(f'{each} for {each.day} {each:%B}' for each in readings)}."
        )
    if not readings:
        raise Refusal(
            f"{quoted(text)} is not a day of the calendar with its month and four-digit year. "
            "Write the date as 2019-01-20 or 20 Jan 2019."
        )
    return readings[0]


def _readings(text: str) -> Iterator[date]:
    words = " ".join(_SEPARATORS.sub(" ", text.casefold()).split())
    # Where dates are written with dots, the day comes first.
    for pattern in _FORMATS if "." in text else (*_FORMATS, "%m %d %Y"):
        with suppress(ValueError):
            yield datetime.strptime(words, pattern).date()  # noqa: DTZ007 (a day has no zone)
