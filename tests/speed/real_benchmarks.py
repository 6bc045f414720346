"""An upload to each real benchmark, against its field's own tool or a GLUE upload."""

import csv
from functools import partial
from statistics import median

import sacrebleu
from rouge_score.rouge_scorer import RougeScorer

from tests.speed import inputs
from tests.speed.measuring import ms, report, seconds, upload
from tests.support.real_data import DATA

ROUNDS = 9
FOLDER = DATA / "benchmarks"
SYSTEMS = {
    "wmt22-de-en": "hyp.Online-W.en",
    "aci-bench": "LED.csv",
    "wnut17": "uh_ritual",
    "litcovid": "prediction_label_samples.csv",
    "librispeech": "rnnt.tsv",
    "trec-adhoc": "results.test",
    "pan20": "boenninghoff20-large.jsonl",
}


def against_their_tools(site):
    inputs.host(site, "glue")
    for slug in SYSTEMS:
        site.ok("benchmark", "add", FOLDER / slug / "benchmark.toml")
        site.ok("labels", "load", slug, FOLDER / slug / "gold")
    with site.serve() as server:
        person = site.user("entrant").on(server)
        glue = "a GLUE upload", partial(upload, person, "glue", inputs.glue_zip())
        yardsticks = dict.fromkeys(SYSTEMS, (*glue, 2)) | {
            "wmt22-de-en": ("sacreBLEU", _sacrebleu(), 1),
            "aci-bench": ("rouge-score", _rouge_score(), 1),
            "pan20": (*glue, 4),
        }
        for slug, (name, other, target) in yardsticks.items():
            files = {SYSTEMS[slug]: (FOLDER / slug / "systems" / SYSTEMS[slug]).read_bytes()}
            send = partial(person.submit, slug, files, public=True)
            first, _ = seconds(send), other()
            turns = [(seconds(send), seconds(other)) for _ in range(ROUNDS)]
            ours, theirs = (median(each) for each in zip(*turns, strict=True))
            detail = f"{ms(ours)} against {ms(theirs)}; the first after a start, {ms(first)}"
            report(f"{slug}: an upload ÷ {name}", ours / theirs, detail, at_most=target)


def paired_test(site):
    """Time the whole command, in a process of its own."""
    folder = FOLDER / "pan20"
    systems = sorted((folder / "systems").iterdir())

    def compare():
        arguments = folder / "benchmark.toml", *systems, "--labels", folder / "gold"
        with site.start("compare", *arguments) as command:
            printed, errors = command.communicate()
        assert b"same-author" in printed, errors

    took = median(seconds(compare) for _ in range(3))
    report("`compare` on PAN ÷ 5 s", took / 5, f"{took:.1f} s for the command", at_most=1)


def _sacrebleu():
    folder = FOLDER / "wmt22-de-en"
    paths = folder / "systems" / SYSTEMS["wmt22-de-en"], *sorted((folder / "gold").iterdir())
    outputs, *references = (path.read_text().splitlines() for path in paths)
    return lambda: [
        score(outputs, references) for score in (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf)
    ]


def _rouge_score():
    def notes(path):
        with path.open(newline="") as file:
            return [row["note"] for row in csv.DictReader(file)]

    folder, scorer = FOLDER / "aci-bench", RougeScorer(["rouge1", "rouge2", "rougeL"])
    gold, sent = notes(next((folder / "gold").iterdir())), notes(folder / "systems" / "LED.csv")
    return lambda: list(map(scorer.score, gold, sent))
