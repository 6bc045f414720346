"""Where the marks of a chart go. Positions are percentages, so a chart fits any width."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ...leaderboard.summaries.progress import Point

_MOST_TICKS = 6
_TIME_TICKS = 4
_DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float = 0

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def x(self, value: float) -> str:
        return f"{100 * self.share(value):.2f}%"

    def y(self, value: float) -> str:
        return f"{100 - 100 * self.share(value):.2f}%"

    def width(self, start: float, end: float) -> str:
        return f"{100 * abs(self.share(end) - self.share(start)):.2f}%"

    @property
    def ticks(self) -> list[tuple[float, str]]:
        count = round((self.high - self.low) / self.step)
        values = (round(self.low + index * self.step, 10) + 0.0 for index in range(count + 1))
        return [(value, f"{value:g}".replace("-", "−")) for value in values]


def scale_of(values: Iterable[float | None]) -> Scale:
    """Return a scale from one round number to another that takes in every value."""
    known = [value for value in values if value is not None] or [0]
    low, high = min(known), max(known)
    if low == high:
        low, high = low - 1, high + 1
    least_step = (high - low) / (_MOST_TICKS - 1)
    magnitude = 10.0 ** math.floor(math.log10(least_step))
    step = next(magnitude * each for each in (1, 2, 5, 10, 20) if magnitude * each >= least_step)
    return Scale(math.floor(low / step) * step, math.ceil(high / step) * step, step)


@dataclass(frozen=True)
class TimeChart:
    points: Sequence[Point]
    times: Scale
    scores: Scale

    @property
    def records(self) -> list[Point]:
        return [point for point in self.points if point.is_record]

    @property
    def time_ticks(self) -> list[tuple[str, str, float | None]]:
        """Return each tick's place and text, and its time if the text shows the hour."""
        span = self.times.high - self.times.low
        pattern = "{0.day} {0:%b}, {0:%H:%M} UTC"
        if is_in_days := span > 3 * _DAY_SECONDS:
            pattern = "{0.day} {0:%b %Y}" if span > 150 * _DAY_SECONDS else "{0.day} {0:%b}"
        ticks = (
            self.times.low + span * (index + 0.5) / _TIME_TICKS for index in range(_TIME_TICKS)
        )
        return [
            (
                self.times.x(at),
                pattern.format(datetime.fromtimestamp(at, UTC)),
                None if is_in_days else at,
            )
            for at in ticks
        ]

    def x(self, point: Point) -> str:
        return self.times.x(point.at.timestamp())


def time_chart(points: Sequence[Point], baseline: float | None) -> TimeChart | None:
    if not points:
        return None
    first, last = points[0].at.timestamp(), points[-1].at.timestamp()
    margin = max(0.04 * (last - first), 300)
    scores = scale_of([baseline, *(point.value for point in points)])
    return TimeChart(points, Scale(first - margin, last + margin), scores)
