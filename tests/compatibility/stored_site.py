"""Makes the fixtures of a stored site: a database, its backup, and what the site showed.

After a change to the schema or the backup's format, add a set and keep the old ones:
`python -m tests.compatibility.stored_site NAME`.
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support import scorers, toy
from tests.support.accounts import turn_second_factor_on
from tests.support.files import json_lines
from tests.support.organising import waiting_fix
from tests.support.site import PASSWORD, Site

FIXTURES = Path(__file__).parent / "fixtures"
SOURCE = """
slug = "kept"
title = "Zażółć"
decimals = 2

[[phases]]
name = "first"
holdout_share = 0.5
{closes}

[[phases]]
name = "second"
rules = {{ total = 9 }}

[[tasks]]
name = "answer"
kind = "classification"
classes = ["no", "yes", "maybe"]
metrics = ["accuracy"]

[[tasks]]
name = "size"
kind = "regression"
range = [0, 9]
metrics = ["pearson"]

[[tasks]]
name = "reading"
kind = "multi_answer"
metrics = ["f1a", "em"]

[[tasks]]
name = "cloze"
kind = "text"
metrics = ["em"]

[[tasks]]
name = "probe"
kind = "classification"
classes = ["no", "yes"]
metrics = ["accuracy"]
diagnostic = true
tags = ["Genre"]
"""
SUBTASKS = """
slug = "subtasks"
title = "Subtasks"
overall = false
tasks = [
    { name = "names", kind = "sequence", classes = ["X", "Y"], metrics = ["entity_f1"] },
    { name = "sets", kind = "multi_label", classes = ["a", "b"], metrics = ["f1_micro", "auc"] },
    { name = "odds", kind = "probability", classes = ["a", "b"], metrics = ["log_loss"] },
    { name = "words", kind = "generation", metrics = ["bleu"], tags = ["genre"] },
    { name = "search", kind = "ranking", metrics = ["ndcg@2"] },
]

[[phases]]
name = "test"
holdout_share = 0.5
"""
ORGANISED = """
slug = "organised"
title = "Organised"
terms = "Be fair."
pages = [{ title = "Data", text = "$F_1$" }]
fields = [{ name = "cost", type = "number" }]
rules = { approve_entrants = true, ask = ["Affiliation"] }
"""
ROWS = 60


def files(step, header="prediction"):
    """The labels with a step of 1; other steps get some of them wrong."""
    numbers = [row * step for row in range(ROWS)]
    tags = ("\tGenre", "\tnews") if header == "label" else ("", "")
    cloze = [f"r-{row}\tsłowo{number % 4}\n" for row, number in enumerate(numbers)]
    reading = [f"{row // 2}\t{int(number % 4 < 2)}" for row, number in enumerate(numbers)]
    return {
        "answer.tsv": toy.table([("no", "yes", "maybe")[number % 3] for number in numbers], header),
        "size.tsv": toy.table([number % 9 + 0.25 for number in numbers], header),
        "reading.tsv": toy.table(reading, f"question\t{header}"),
        "cloze.tsv": f"id\t{header}\n{''.join(cloze)}",
        "probe.tsv": toy.table([("no", "yes")[n % 2] + tags[1] for n in numbers], header + tags[0]),
    }


def subtask_files(step):
    """The labels with a step of 1."""

    def answers(number):
        name, share = "ab"[number % 2], (number % 9 + 1) / 10
        return {
            "names": ["B-X", "I-X", "O", "B-Y"][number % 3 :][:2],
            "sets": [name] if step == 1 else {name: share},
            "odds": name if step == 1 else {"a": share, "b": 1 - share},
            "words": f"słowo {number % 4} {number % 5}",
            "search": [f"d{number % 3}", f"e{number % 5}"],
        }

    column = "label" if step == 1 else "prediction"
    rows = [(row, answers(row * step)) for row in range(ROWS)]
    return {
        f"{task}.jsonl": json_lines(
            *({"id": row, column: own[task], "genre": "xy"[row % 2]} for row, own in rows)
        )
        for task in answers(0)
    }


def shown_to(person, paths):
    return {path: person.request("GET", path).json() for path in paths}


def _organised(site, entrant):
    """What its organiser is shown, with a fix that waits for its confirmation."""
    site.ok("benchmark", "add", site.write("organised.toml", ORGANISED + toy.TASK))
    organiser, home = site.organiser("organised"), "/benchmarks/organised"
    organiser.send("POST", f"{home}/labels", toy.gold())
    organiser.send("POST", f"{home}/files", {"data.txt": "Zażółć"})
    organiser.send("POST", f"{home}/announcements", text="Welcome")
    entrant.send("POST", f"{home}/registration", accept_terms="true", Affiliation="A university")
    site.ok("entrant", "approve", "organised", entrant.name)
    baseline = entrant.submit("organised", toy.files(80), public=True, **{"fields.cost": "1.5"})
    site.ok("entry", "baseline", baseline["id"])
    waiting_fix(organiser, toy.gold(90), "organised")
    paths = (f"{home}/{each}" for each in ("files", "announcements", "entrants", "leaderboard"))
    return {"token": organiser.token, "shown": shown_to(organiser, paths)}


def _scored_by_a_program(site, entrant):
    """What its organiser is shown of a scored entry and of a failed one."""
    source = toy.source(tasks=scorers.program_task())
    site.ok("benchmark", "add", site.write("toy.zip", scorers.with_program(source)["toy.zip"]))
    site.ok("labels", "load", "toy", site.write_folder("truth", scorers.TRUTH))
    organiser = site.organiser("toy", "hosting")
    for files in (scorers.answers(3), {"other.txt": "b"}):
        entrant.upload("toy", files, public=True)
    own = [each["id"] for each in entrant.get("/submissions") if each["benchmark"] == "toy"]
    paths = ["/benchmarks/toy/leaderboard", *(f"/submissions/{each}" for each in own)]
    return {"token": organiser.token, "shown": shown_to(organiser, paths)}


def _leaver(site, owner):
    """Who carries a team's spent quota, and has an address and a second factor."""
    leaver = site.user("leaver", "--email", "leaver@example.org")
    leaver.join(owner)
    site.ok("team", "remove-member", "leaver")
    _, codes = turn_second_factor_on(leaver.pages)
    shown = shown_to(leaver, ["/submissions", "/benchmarks/kept?phase=second"])
    return {"token": leaver.token, "shown": shown, "recovery_code": codes[0]}


def _fill(site):
    def load(phase, labels):
        folder = site.write_folder("gold", labels)
        site.ok("labels", "load", "kept", folder, "--phase", phase, "--yes")

    site.ok("benchmark", "add", site.write("kept.toml", SOURCE.format(closes="")))
    site.ok("user", "add", "owner", "--password-stdin", stdin=PASSWORD)
    owner, outsider = site.person("owner"), site.user("outsider")
    labels = files(1, "label")
    for phase in ("first", "second"):
        load(phase, labels)
        owner.submit("kept", files(7), phase=phase, public=True, parameter_count="175B")
        outsider.submit("kept", files(10), phase=phase, public=phase == "second", anonymous=True)
    load("second", {"size.tsv": labels["size.tsv"].rsplit("\n", 2)[0]})
    closed = SOURCE.format(closes=f"closes = {toy.in_days(0)}")
    site.ok("benchmark", "update", "kept", site.write("kept.toml", closed), "--yes")
    site.ok("phase", "reveal", "kept", "--phase", "first", "--yes")
    site.ok("team", "grant", "kept", "owner", "--phase", "second")
    references = "system,task,metric,value,source,date\nHumans,overall,,90,A study,2020-01-01\n"
    site.ok("reference", "import", "kept", site.write("references.csv", references))

    site.ok("benchmark", "add", site.write("subtasks.toml", SUBTASKS))
    site.ok("labels", "load", "subtasks", site.write_folder("labels", subtask_files(1)))
    for step in (7, 10):
        outsider.submit("subtasks", subtask_files(step), public=True)
    closed = f"{SUBTASKS}closes = {toy.in_days(0)}"
    site.ok("benchmark", "update", "subtasks", site.write("subtasks.toml", closed))
    site.ok("phase", "reveal", "subtasks", "--yes")
    boards = [f"/benchmarks/kept/leaderboard?phase={phase}" for phase in ("first", "second")]
    paths = ["/submissions", "/benchmarks/kept?phase=second", *boards]
    paths += ["/benchmarks/subtasks/leaderboard"]
    others = {"organiser": _organised(site, outsider), "leaver": _leaver(site, owner)}
    others["host"] = _scored_by_a_program(site, outsider)
    return {"token": owner.token, "shown": shown_to(owner, paths), **others}


def make(name):
    target = FIXTURES / name
    target.mkdir()
    with tempfile.TemporaryDirectory() as folder, (site := Site(Path(folder))).open:
        expected = _fill(site)
        (target / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")
        site.ok("backup", target / "site.backup")
        with closing(sqlite3.connect(site.folder / "data" / "goldboard.db")) as database:
            database.execute("VACUUM INTO ?", [str(site.folder / "copy.db")])
        (target / "goldboard.db.gz").write_bytes(
            gzip.compress((site.folder / "copy.db").read_bytes())
        )


if __name__ == "__main__":
    make(sys.argv[1])
