"""A benchmark whose tasks are ranked apart, on which a test can choose every score.

Even rows are live and odd rows are held out. The first half of the rows is news, the rest fiction.
"""

from tests.support import toy

ROWS = 40
TASKS = """
[[tasks]]
name = "A"
title = "Is it sarcastic?"
kind = "classification"
classes = ["no", "yes"]
metrics = ["accuracy"]
tags = ["genre"]

[[tasks]]
name = "B"
kind = "classification"
classes = ["no", "yes"]
positive = "yes"
metrics = ["accuracy", "f1"]
ranked_by = ["accuracy"]

[[tasks]]
name = "size"
kind = "regression"
range = [0, 50]
metrics = ["mae", "pearson"]
ranked_by = ["mae"]
decimals = 3

[[tasks]]
name = "probe"
kind = "classification"
classes = ["no", "yes"]
metrics = ["accuracy"]
diagnostic = true
"""
_CLASSES = toy.LABELS[:ROWS]


def source(rules="", phase="", tasks=TASKS, overall=False):
    return f"overall = {str(overall).lower()}\n" + toy.source(rules, phase, tasks)


def labels(values, holds_out):
    usage = ("\tusage", "\tpublic", "\tprivate") if holds_out else ("", "", "")
    cells = (
        f"{value}\t{'news' if row < ROWS / 2 else 'fiction'}{usage[1 + row % 2]}"
        for row, value in enumerate(values)
    )
    return toy.table(cells, f"label\tgenre{usage[0]}")


def host(site, rules="", phase="", holds_out=False, slug="toy"):
    site.ok("benchmark", "add", site.write("toy.toml", source(rules, phase)), "--slug", slug)
    gold = {f"{task}.tsv": labels(_CLASSES, holds_out) for task in "AB"}
    gold |= {"size.tsv": labels(range(ROWS), holds_out), "probe.tsv": labels(_CLASSES, False)}
    site.ok("labels", "load", slug, site.write_folder("gold", gold))


def reveal(site, rules="", phase="", slug="toy"):
    closed = source(rules, f"{phase}\ncloses = {toy.in_days(0)}")
    site.ok("benchmark", "update", slug, site.write("toy.toml", closed))
    site.ok("phase", "reveal", slug, "--yes")


def files(**tasks):
    """For each task, how many of its first rows are wrong or, for size, how far off each is.

    A pair gives that for the live and for the held-out rows.
    """
    made = {}
    for task, given in tasks.items():
        if task == "size":
            errors = given if isinstance(given, tuple) else (given, given)
            values = [row + errors[row % 2] for row in range(ROWS)]
        else:
            ends = [2 * each for each in given] if isinstance(given, tuple) else (given, given)
            values = [
                toy.OTHER[label] if row < ends[row % 2] else label
                for row, label in enumerate(_CLASSES)
            ]
        made[f"{task}.tsv"] = toy.table(values).encode()
    return made


def host_languages(site, slug, overall, count=30):
    """Returns the tasks' names."""
    names = [f"language-{number:02}" for number in range(count)]
    tasks = "".join(toy.TASK.replace("answer", name) for name in names)
    file = site.write("toy.toml", source("per_day = 5", tasks=tasks, overall=overall))
    site.ok("benchmark", "add", file, "--slug", slug)
    gold = {f"{name}.tsv": labels(_CLASSES, False) for name in names}
    site.ok("labels", "load", slug, site.write_folder(slug, gold))
    return names
