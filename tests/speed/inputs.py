"""Real submissions, as they are and reshaped."""

import random

from goldboard.spec.file import read_source
from tests.support.files import zipped
from tests.support.real_data import DATA, submission_files


def shuffled(table):
    header, *rows = table.splitlines(keepends=True)
    random.Random(0).shuffle(rows)
    return b"".join([header, *rows])


def repeated(table, times):
    """The rows over and over, numbered afresh."""
    header, *rows = table.splitlines(keepends=True)
    values = [row.partition(b"\t")[2] for row in rows] * times
    return header + b"".join(b"%d\t%s" % numbered for numbered in enumerate(values))


def glue_zip(reshape=bytes, submission="glue/convbert"):
    return zipped({name: reshape(content) for name, content in submission_files(submission)})


def with_text_ids(count):
    """Labels, and predictions for them that are shuffled and have every cell quoted."""
    chance = random.Random(0)
    ids = [f"test-{number:06}" for number in range(count)]
    gold = "".join(f"{id_},{chance.choice(['no', 'yes'])}\n" for id_ in ids)
    rows = "".join(f'"{id_}","{chance.choice(["no", "yes"])}"\n' for id_ in ids)
    return f"id,label\n{gold}".encode(), shuffled(f'"id","prediction"\n{rows}'.encode())


def source(preset, phase=None):
    """The preset, with a quota that a measurement does not reach."""
    text = read_source(preset).replace("# [rules]\n# per_day = 2", "[rules]\nper_day = 9999")
    return text.replace("per_30_days = 6", "") + (
        f'[[phases]]\nname = "test"\n{phase}' if phase else ""
    )


def host(site, preset, labels=None, phase=None):
    """With its real-sized labels."""
    site.ok("benchmark", "add", site.write(f"{preset}.toml", source(preset, phase)))
    site.ok("labels", "load", preset, labels or DATA / f"{preset}-test")


def one_label_fixed(site):
    header, first, *rest = (DATA / "glue-test" / "RTE.tsv").read_text().splitlines()
    other = "0\tentailment" if "not_" in first else "0\tnot_entailment"
    return site.write("RTE.tsv", "\n".join([header, other, *rest]))


def roster(site, people):
    return site.write("roster.csv", "name\n" + "".join(f"Person {n}\n" for n in range(people)))
