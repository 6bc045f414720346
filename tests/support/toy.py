"""A benchmark of one yes-or-no task, on which a test can choose an entry's accuracy."""

import re
from datetime import UTC, datetime, timedelta

ROWS = 100
LABELS = ["yes" if (row * 7) % 10 < 5 else "no" for row in range(ROWS)]
OTHER = {"yes": "no", "no": "yes"}

TASK = """
[[tasks]]
name = "answer"
kind = "classification"
classes = ["no", "yes"]
metrics = ["accuracy"]
"""


def source(rules="", phase=None, tasks=TASK, top=""):
    """Return its file. Unless a test states them, it has no limits and holds no rows out."""
    if not re.search("per_day|per_30_days|total|unlimited", f"{rules} {phase}"):
        rules = f"unlimited = true\n{rules}"
    if phase and "closes" in phase and "holdout_share" not in phase.split("[[phases]]")[0]:
        phase = f"holdout_share = 0\n{phase}"
    return plain_source(rules, phase, tasks, top)


def plain_source(rules="", phase=None, tasks=TASK, top=""):
    phases = "" if phase is None else f'[[phases]]\nname = "test"\n{phase}'
    return f'slug = "toy"\ntitle = "Toy"\n{top}\n[rules]\n{rules}\n{phases}\n{tasks}'


def table(values, column="prediction"):
    return f"id\t{column}\n" + "".join(f"{row}\t{value}\n" for row, value in enumerate(values))


def host(site, rules="", phase=None, top=""):
    site.ok("benchmark", "add", site.write("toy.toml", source(rules, phase, top=top)))
    site.ok("labels", "load", "toy", site.write_folder("gold", gold()), "--phase", "test")


def update(site, rules="", phase=None, top=""):
    site.ok("benchmark", "update", "toy", site.write("toy.toml", source(rules, phase, top=top)))


def gold(kept=ROWS):
    """A label file. After the first rows, every label is the other one."""
    return {"answer.tsv": table(answers(kept), "label").encode()}


def answers(right):
    """Right on the first rows, and wrong on the others."""
    return [label if row < right else OTHER[label] for row, label in enumerate(LABELS)]


def files(right=80):
    return {"answer.tsv": table(answers(right)).encode()}


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()
