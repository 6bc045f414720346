"""Dates as people type them into a spreadsheet or a form."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from ..core.errors import Refusal
from ..core.text import quoted

_MONTH_BY_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%Y %B %d")
_FORMATS = (*_MONTH_BY_NAME, "%Y %m %d", "%d %m %Y")
_SEPARATORS = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b|\bof\b|[,./-]")
_TIME = re.compile(
    r"(?:T|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?(?P<zone>.*)",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?(0?\d|1[0-4])(?::?([0-5]\d))?")
_ANYWHERE_ON_EARTH = timedelta(hours=-12)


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


def parse_moment(text: str) -> datetime:
    """Parse a date, maybe with a time of day and a zone. Without a zone it is in UTC."""
    found = _TIME.search(text[:100])
    if found is None:
        return datetime.combine(parse_date(text), time(), UTC)
    day, hour = parse_date(text[: found.start()]), int(found["hour"])
    try:
        if found["half"]:
            hour = datetime.strptime(f"{hour}{found['half']}m", "%I%p").hour  # noqa: DTZ007
        clock = time(hour, int(found["minute"]), int(found["second"] or 0))
    except ValueError:
        raise Refusal(f"{quoted(text)} has no time of day. Write it as 23:59.") from None
    return in_zone(datetime.combine(day, clock), found["zone"])


def in_zone(local: datetime, zone_name: str) -> datetime:
    """Return the local time with the offset that the zone has on that day."""
    zone = _zone(zone_name.strip())
    earlier, later = (local.replace(tzinfo=zone, fold=fold).utcoffset() for fold in (0, 1))
    if earlier is None or earlier != later:
        raise Refusal(
            f"The clocks of {zone_name} change around {local:%H:%M} that day, so the time is "
            "ambiguous. Give the zone as an offset, such as UTC+01:00."
        )
    return local.replace(tzinfo=timezone(earlier))


def zone_of(moment: datetime, place: str | None = None) -> str:
    """Name the moment's zone: this place, if that has its offset and only that, or the offset."""
    offset = moment.utcoffset() or timedelta()
    if name := place_named(place or ""):
        with suppress(Refusal):
            if in_zone(moment.replace(tzinfo=None), name) == moment:
                return name
    return "AoE" if offset == _ANYWHERE_ON_EARTH else timezone(offset).tzname(None)


def place_named(name: str) -> str | None:
    return zone_names().get(name.strip().casefold().replace(" ", "_"))


@cache
def zone_names() -> dict[str, str]:
    """Return the names of the zones that are places, by their case-folded form.

    Abbreviations such as CST mean several zones, and Etc/GMT+1 its opposite.
    """
    places = (name for name in available_timezones() if "/" in name and "Etc/" not in name)
    return {name.casefold(): name for name in sorted(places)}


def _zone(name: str) -> tzinfo:
    key = name.casefold().replace("\u2212", "-")
    if key in ("", "z", "utc", "gmt"):
        return UTC
    if key in ("aoe", "anywhere on earth"):
        return timezone(_ANYWHERE_ON_EARTH)
    if found := _OFFSET.fullmatch(key):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    if place := place_named(name):
        return ZoneInfo(place)
    raise Refusal(
        f"{quoted(name)} is not a time zone that Goldboard knows. Write UTC, AoE, an offset such "
        "as UTC+02:00, or a place such as Europe/Berlin."
    )
