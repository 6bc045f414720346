"""The figures, each one column of a paper wide, and in grey alone."""

import io
import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from functools import cache

import numpy as np
from matplotlib import dates, font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...core.rows import Mask, Positions
from ...core.text import shortened
from ...scoring import results
from ..significance import Floats

WIDTH = 3.05  # inches: a column of ACL's style, the narrowest in common use
_ROW = 0.145
_LONGEST_LABEL = 24
_MID, _PALE = "0.45", "0.85"
_FONTS_FOR_OTHER_SCRIPTS = ("Noto Sans CJK SC", "Microsoft YaHei", "Arial Unicode MS", "Noto Sans")


def rendered(draw: Callable[[], Figure]) -> dict[str, bytes]:
    """Draw a figure, and return it as SVG and as PDF."""
    files = {}
    with rc_context(_style()), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the SVG leaves its text to the viewer's fonts
        figure = draw()
        for ending, undated in (("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
            figure.savefig(file := io.BytesIO(), format=ending, metadata=undated)
            figure.set_layout_engine("none")  # it is laid out now
            files[ending] = file.getvalue()
    return files


@cache
def _style() -> dict[str, object]:
    for name in ("matplotlib", "fontTools"):
        logging.getLogger(name).setLevel(logging.ERROR)
    installed = set(font_manager.get_font_names())
    others = [each for each in _FONTS_FOR_OTHER_SCRIPTS if each in installed]
    return {
        "font.family": ["DejaVu Sans", *others, "sans-serif"],
        "font.size": 7,
        "text.parse_math": False,  # so that a name with two dollar signs stays a name
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "goldboard",
        "pdf.fonttype": 42,  # publishers refuse Type 3
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": _PALE,
        "legend.frameon": False,
        "lines.linewidth": 1,
        **dict.fromkeys(("axes.linewidth", "grid.linewidth"), 0.5),
        **dict.fromkeys(("xtick.major.width", "ytick.major.width"), 0.5),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2),
    }


def _axes(height: float) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, figure.add_subplot()


def _with_rows(labels: Sequence[str], more_height: float = 0.45) -> tuple[Figure, Axes]:
    figure, axes = _axes(_ROW * max(len(labels), 3) + more_height)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    return figure, axes


def _short(label: str, length: int = _LONGEST_LABEL) -> str:
    """Cut the middle, since marks and versions stand at the end."""
    if len(label) <= length:
        return label
    return shortened(label, length // 2 - 1) + label[-(length // 2) :]


def _ranked(labels: Sequence[str], ranks: Positions) -> list[str]:
    return [f"{rank}. {_short(label)}" for label, rank in zip(labels, ranks, strict=False)]


def intervals(
    labels: Sequence[str],
    ranks: Positions,
    starts: Sequence[int],
    scores: Sequence[results.Figure],
    title: str,
) -> Figure:
    figure, axes = _with_rows(_ranked(labels, ranks))
    values, lows, highs = np.array(
        [(x.value, x.low, x.high) for x in scores[: len(labels)]], float
    ).T
    axes.hlines(range(len(labels)), lows, highs, _MID)
    axes.plot(values, range(len(labels)), "ko", markersize=3)
    for start in (each for each in starts if each < len(labels)):
        axes.axhline(start - 0.5, color="black", linewidth=0.6, linestyle=(0, (4, 2)))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    axes.set_xlabel(title)
    return figure


def pairs(labels: Sequence[str], ranks: Positions, beats: Mask) -> Figure:
    count = len(labels)
    figure, axes = _with_rows(_ranked(labels, ranks))
    own, edges = beats[:count, :count], np.arange(count + 1) - 0.5
    shades = 1 - 0.75 * own - 0.2 * own.T
    axes.pcolormesh(
        edges, edges, shades, cmap="gray", vmin=0, vmax=1, edgecolors="0.7", linewidth=0.2
    )
    axes.plot(edges[[0, -1]], edges[[0, -1]], color="0.7", linewidth=0.4)
    ticks = range(0, count, -(-count // 10))
    axes.set_xticks(ticks, [str(ranks[at]) for at in ticks])
    axes.set_xlabel("Against the system of rank")
    axes.spines[:].set_visible(False)
    return figure


def ranks(labels: Sequence[str], own_ranks: Positions, shares: Floats) -> Figure:
    figure, axes = _with_rows(_ranked(labels, own_ranks))
    rows, places = np.nonzero(shares[: len(labels)])
    last = max(int(places.max()) + 1, len(labels))
    widest = min(72 * _ROW, 200 / last)  # in points
    axes.scatter(places + 1, rows, widest**2 * shares[rows, places], "black", linewidths=0)
    axes.set_xlim(0.4, last + 0.6)
    step = next(each for each in (1, 2, 5, 10, 20, 50, 100, last) if last <= 10 * each)
    axes.set_xticks([1, *range(step, last + 1, step)] if step > 2 else range(1, last + 1, step))
    axes.grid(axis="y")
    axes.set_xlabel("Rank")
    return figure


def live_against_held_out(
    points: Sequence[tuple[int, float, float]], flagged: Sequence[bool]
) -> Figure:
    figure, axes = _axes(WIDTH * 0.9)
    (_, live, final), marked = np.array(points).T, np.array(flagged)
    axes.plot(live[~marked], final[~marked], "o", color=_MID, markersize=3)
    axes.plot(live[marked], final[marked], "k^", markersize=5)
    room = 0.05 * np.ptp([live, final])
    for (rank, x, y), is_flagged in zip(points, flagged, strict=True):
        # A number among other points would seem to be any of theirs.
        if is_flagged or np.count_nonzero(np.hypot(live - x, final - y) <= room) == 1:
            axes.annotate(str(rank), (x, y), (3, -7), textcoords="offset points")
    ends = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
    axes.plot(ends, ends, color="0.7", linewidth=0.6, zorder=0)
    axes.set(xlim=ends, ylim=ends, xlabel="Live score", ylabel="Held-out score")
    return figure


def strips(values: Mapping[str, tuple[Sequence[float], Sequence[float]]], title: str) -> Figure:
    """Draw a row of dots for each label: every system's value, and the leader's."""
    figure, axes = _with_rows([_short(each, 28) for each in values])
    for side, (marker, colour, alpha) in enumerate((("o", _MID, 0.5), ("D", "black", 1))):
        points = [(x, row) for row, own in enumerate(values.values()) for x in own[side]]
        x, y = np.reshape(points, (-1, 2)).T
        axes.plot(x, y, marker, color=colour, alpha=alpha, markersize=3.5, markeredgewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    axes.set_xlabel(_short(title, 30))
    return figure


def confusion(classes: Sequence[str], shares: Floats) -> Figure:
    labels = [_short(each, 14) for each in classes]
    figure, axes = _with_rows(labels, 0.05 * len(labels) + 0.4 + 0.045 * max(map(len, labels)))
    edges = np.arange(len(labels) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="gray_r", vmin=0, vmax=1.1)
    for (row, column), share in np.ndenumerate(shares):
        if share >= 0.005:
            colour = "white" if share > 0.55 else "black"
            axes.text(
                column, row, f"{100 * share:.0f}", color=colour, ha="center", va="center", size=6
            )
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set(xlabel="Answer", ylabel="Label")
    axes.spines[:].set_visible(True)
    return figure


def over_time(by_day: Sequence[tuple[date, int, int, float | None]], title: str) -> Figure:
    days, entries, teams, best = zip(*by_day, strict=True)
    figure = Figure((WIDTH, 2.7), layout="constrained")
    counts, scores = figure.subplots(2, sharex=True)
    # Each day's value holds until the next, and the last one's for a day.
    edges = dates.date2num([*days, days[-1] + timedelta(days=1)])  # type: ignore[no-untyped-call]
    counts.stairs(entries, edges, baseline=None, color="black", label="Entries")
    counts.stairs(teams, edges, baseline=None, color=_MID, linestyle="--", label="Teams")
    counts.set_ylim(0, 1.08 * entries[-1])
    counts.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    counts.legend(loc="lower left", bbox_to_anchor=(0, 0.95), ncols=2, borderaxespad=0)
    scores.stairs(np.array(best, float), edges, baseline=None, color="black")
    scores.set_ylabel(_short(title))
    is_short = edges[-1] - edges[0] < 6
    locator = dates.DayLocator() if is_short else dates.AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    scores.xaxis.set_major_locator(locator)
    scores.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    for axes in (counts, scores):
        axes.grid(axis="y")
    return figure
