"""The sections on ranks: the clusters, their stability, and live against held-out scores."""

from functools import partial
from statistics import NormalDist, median

import numpy as np

from ...core.text import counted, listed
from ...scoring.comparison import SIGNIFICANCE_LEVEL
from ...scoring.results import Figure
from ..significance import Significance, ranks_of
from . import figures
from .context import Context
from .model import Cell, Chart, Section, Table, fixed, percent

_FEWEST_FOR_A_MEDIAN = 4


def standings(context: Context) -> Section:
    section, main, test = Section("Standings"), context.main, context.main.test
    rows: list[list[Cell]] = [
        [int(rank), *context.names(system), *map(context.score, (own.value, own.low, own.high))]
        for rank, system, own in zip(main.ranks, main.systems, main.figures, strict=True)
    ]
    headers = ["Rank", *context.name_headers, context.score_title, "Low", "High"]
    caption = f"{context.task or context.spec.title}: the standings on {context.scope.rows}."
    caption += " Lower is better." * (not context.is_higher_better)
    if any(each.low is not None for each in main.figures):
        caption += " Low and High bound the 95% interval."
    else:
        headers, rows = headers[:-2], [row[:-2] for row in rows]
    if unranked := context.findings.contest.systems[len(rows) :]:
        section.paragraphs.append(f"Not ranked, for want of a task: {context.labels(unranked)}.")
    if omitted := context.findings.contest.omitted:
        section.left_out.append(
            f"{counted(omitted, 'further system')}. A report has the best {len(rows):,}."
        )
    if test is None:
        section.exhibits.append(Table("standings", caption, headers, rows))
        section.left_out.append(f"The clusters. {main.no_test}.")
        return section
    section.paragraphs.insert(0, _verdict(context, test))
    starts = (np.flatnonzero(np.diff(test.clusters)) + 1).tolist()
    rule = " A line is drawn where every system above it beats every system below."
    rows = [[*row, int(cluster)] for row, cluster in zip(rows, test.clusters, strict=True)]
    shown = context.figure_labels, main.ranks
    section.exhibits += [
        Table("standings", caption + rule, [*headers, "Cluster"], rows, starts),
        Chart(
            "standings",
            f"Scores and 95% intervals, on {context.scope.rows}.{rule}{context.of_the_first}",
            partial(figures.intervals, *shown, starts, main.figures, context.score_title),
        ),
        Chart(
            "pairs",
            "Which systems differ. A cell is dark where its row's system is significantly better "
            f"than its column's, and light where it is significantly worse.{context.of_the_first}",
            partial(figures.pairs, *shown, test.beats),
            ["System", "Against", "Corrected p", "Significant"],
            _pairs(context, test),
        ),
    ]
    return section


def _verdict(context: Context, test: Significance) -> str:
    systems, clusters = context.main.systems, int(test.clusters[-1])
    leader, unbeaten = context.label(systems[0]), np.flatnonzero(~test.beats[0])[1:]
    words = f"The {len(systems):,} systems fall into {clusters:,} clusters. "
    if clusters == 1:
        words = f"No line can be drawn between the {len(systems):,} systems. "
    if (tied := int(np.count_nonzero(context.main.ranks == 1))) > 1:
        return words + f"{context.labels(systems[:tied])} share the first place."
    if not len(unbeaten):
        return words + f"{leader} is significantly better than every other."
    rivals = context.labels(systems[at] for at in unbeaten)
    return words + f"{leader} leads, but is not significantly better than {rivals}."


def _pairs(context: Context, test: Significance) -> list[list[Cell]]:
    labels, (a, b) = (
        list(map(context.label, context.main.systems)),
        np.triu_indices(len(test.beats), 1),
    )
    differ = (test.beats | test.beats.T)[a, b].tolist()
    pairs = zip(a.tolist(), b.tolist(), test.p_values[a, b].tolist(), differ, strict=True)
    return [[labels[x], labels[y], fixed(p, 4), "yes" if own else "no"] for x, y, p, own in pairs]


def stability(context: Context) -> Section:
    section, main, test = Section("Rank stability"), context.main, context.main.test
    columns: dict[str, list[Cell]] = {}
    if test is None:
        section.left_out.append(f"The ranks over resamples. {main.no_test}.")
    else:
        shares = test.rank_counts / test.rank_counts[0].sum()
        leader, often = context.label(main.systems[0]), percent(shares[0, 0], 0)
        section.paragraphs.append(
            f"{leader} has or shares the first place in {often}% of the resamples."
        )
        columns["Best"], columns["Worst"] = test.rank_lows.tolist(), test.rank_highs.tolist()
        columns["First (%)"] = list(map(percent, shares[:, 0]))
        section.exhibits.append(
            Chart(
                "ranks",
                "How often each system takes each rank over the resamples. A disc's area is its "
                f"share.{context.of_the_first}",
                partial(figures.ranks, context.figure_labels, main.ranks, shares),
                ["System", "Rank", "Share (%)"],
                [
                    [context.label(main.systems[at]), rank + 1, percent(shares[at, rank])]
                    for at, rank in np.argwhere(shares).tolist()
                ],
            )
        )
    caption = "Best and Worst bound the ranks of 95% of the resamples." * bool(test)
    if len(context.findings.weights) > 1 and len(main.systems) > 1:
        columns["Mean rank"] = [fixed(each, 2) for each in context.findings.mean_ranks]
        caption += " Mean rank is over the tasks."
        _other_rules(context, section)
    if columns:
        every = zip(main.ranks.tolist(), main.systems, *columns.values(), strict=True)
        rows = [[rank, context.label(system), *cells] for rank, system, *cells in every]
        caption = f"How firm each rank is. {caption.strip()}"
        section.exhibits.insert(0, Table("stability", caption, ["Rank", "System", *columns], rows))
    return section


def _other_rules(context: Context, section: Section) -> None:
    findings, systems = context.findings, context.main.systems
    groups = context.spec.groups if len(context.spec.groups) > 1 else {}
    rules = {"By mean rank": ranks_of(-findings.mean_ranks)}
    rules |= {f"Without {name}": findings.ranks_without(tasks) for name, tasks in groups.items()}
    winners = {
        rule: context.labels(systems[at] for at in np.flatnonzero(ranks == 1).tolist())
        for rule, ranks in rules.items()
    }
    rows: list[list[Cell]] = [[rule, winners[rule], int(ranks[0])] for rule, ranks in rules.items()]
    fates: dict[str, list[str]] = {"lose": [], "share": []}
    for rule, ranks in rules.items():
        if ranks[0] > 1 or np.count_nonzero(ranks == 1) > 1:
            fates["lose" if ranks[0] > 1 else "share"].append(rule[0].lower() + rule[1:])
    leader = context.label(systems[0])
    changes = [
        f"{leader} would {fate} the first place {listed(own, 'or')}."
        for fate, own in fates.items()
        if own
    ]
    holds = f"{leader} wins under mean rank{', and with any one task left out' * bool(groups)}."
    section.paragraphs.append(" ".join(changes) or holds)
    caption = f"The winner under other rules, and the rank that {leader} would have."
    section.exhibits.append(Table("winners", caption, ["Rule", "Winner", "Rank"], rows))


def live_against_held_out(context: Context) -> Section:
    section, main = Section("Live against held-out"), context.main
    sign = 1 if context.is_higher_better else -1
    both = [
        (int(rank), system, live, final)
        for rank, system, final in zip(main.ranks, main.systems, main.figures, strict=True)
        if system.live and (live := system.live.figure(context.task))
    ]
    if not both:
        section.left_out.append(f"This part. {context.scope.no_held_out}.")
        return section
    drops = [sign * (live.value - final.value) for _, _, live, final in both]
    # One part of the rows may be harder than the other, for everyone.
    usual = median(drops) if len(drops) >= _FEWEST_FOR_A_MEDIAN else 0
    bar = NormalDist().inv_cdf(1 - SIGNIFICANCE_LEVEL / len(drops))
    fitted = [
        drop - usual > bar * np.hypot(_deviation(live), _deviation(final)) > 0
        for drop, (_, _, live, final) in zip(drops, both, strict=True)
    ]
    names = context.labels(
        each[1] for each, is_fitted in zip(both, fitted, strict=True) if is_fitted
    )
    section.paragraphs.append(
        "These lose more on the held-out rows than chance explains, so they may have fitted the "
        f"live board: {names}."
        if names
        else "No system loses more on the held-out rows than chance explains."
    )
    has_counts = not context.scope.is_public
    rows: list[list[Cell]] = [
        [
            rank,
            context.label(system),
            *map(context.score, (live.value, final.value, drop)),
            *[system.entries_sent] * has_counts,
            "yes" if is_fitted else "",
        ]
        for (rank, system, live, final), drop, is_fitted in zip(both, drops, fitted, strict=True)
    ]
    headers = ["Rank", "System", "Live", "Held-out", "Loss", *["Entries"] * has_counts, "Flagged"]
    caption = "Each system's score on the live and on the held-out rows."
    caption += " Entries counts what its team sent." * has_counts
    caption += " Private entries are left out." * (len(both) < len(main.systems))
    points = [(rank, live.value, final.value) for rank, _, live, final in both]
    section.exhibits += [
        Table("live-against-held-out", caption, headers, rows),
        Chart(
            "live-against-held-out",
            "Live against held-out scores, which are equal on the diagonal. A triangle marks a "
            "flagged system, and a number is a final rank.",
            partial(figures.live_against_held_out, points, fitted),
        ),
    ]
    return section


def _deviation(figure: Figure) -> float:
    """Return the standard error that a published interval implies."""
    return ((figure.high or 0) - (figure.low or 0)) / (2 * NormalDist().inv_cdf(0.975))
