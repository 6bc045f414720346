"""An upload to a scoring program, against that program alone."""

import subprocess
from statistics import median

from goldboard.core.settings import load_settings
from goldboard.scorers.environments import environment_with
from tests.speed.measuring import ms, report, seconds
from tests.support import scorers, toy
from tests.support.real_data import DATA

ROUNDS = 9
FOLDER = DATA / "new-benchmarks/coco100"


def against_the_program_alone(site, database):
    source = toy.source(tasks=scorers.DETECTION_TASK)
    site.write_folder(".", files := scorers.with_program(source, scorers.DETECTION))
    site.ok("benchmark", "add", site.folder / next(iter(files)))
    site.ok("labels", "load", "toy", FOLDER / "gold")
    [gold], sent = (FOLDER / "gold").iterdir(), min((FOLDER / "systems").iterdir())
    upload = {sent.name: sent.read_bytes()}
    site.write_folder("ref", {gold.name: gold.read_bytes()})
    site.write_folder("res", upload)
    python = environment_with(["pycocotools"], load_settings().scorer_cache_dir) / "bin/python"
    command = [python, site.write("score.py", scorers.DETECTION), site.folder, site.folder]

    def alone():
        subprocess.run(command, check=True, capture_output=True)

    with site.serve() as server:
        person = site.user("entrant").on(server)
        turns = [
            (seconds(lambda: person.submit("toy", upload)), seconds(alone)) for _ in range(ROUNDS)
        ]
    ours, theirs = (median(each) for each in zip(*turns, strict=True))
    work = f"COCO on {database}: an upload less the program alone ÷ 1 s"
    report(work, ours - theirs, f"{ms(ours)} against {ms(theirs)}", at_most=1)
