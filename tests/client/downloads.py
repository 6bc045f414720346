"""The real dev files, cut into train and dev parts and laid out as the official downloads are."""

import json
import shutil

from tests.support.real_data import DATA


def _lines(path):
    return [line + b"\n" for line in path.read_bytes().split(b"\n") if line]


def _cut(source, train, dev, header_lines):
    lines = _lines(source)
    header, rows = lines[:header_lines], lines[header_lines:]
    dev.parent.mkdir(parents=True, exist_ok=True)
    # Blocks, since neighbouring rows share a question; several, since some files go by genre.
    block = max(1, len(rows) // 30)
    is_held_out = [place // block % 3 == 1 for place in range(len(rows))]
    for path, wanted in ((train, False), (dev, True)):
        kept = [row for row, held in zip(rows, is_held_out, strict=True) if held == wanted]
        path.write_bytes(b"".join(header + kept))


def glue(folder):
    for source in sorted((DATA / "glue-dev").glob("*/dev*.tsv")):
        task = folder / source.parent.name
        _cut(source, task / "train.tsv", task / source.name, 0 if task.name == "CoLA" else 1)
    # GLUE's diagnostic set has the sentences of AX-b, with three classes.
    pairs = [json.loads(line) for line in _lines(DATA / "superglue-dev/AX-b/AX-b.jsonl")]
    rows = (f"{each['idx']}\t{each['sentence1']}\t{each['sentence2']}\n" for each in pairs)
    (folder / "diagnostic").mkdir()
    (folder / "diagnostic/diagnostic.tsv").write_text(
        "index\tsentence1\tsentence2\n" + "".join(rows), encoding="utf-8"
    )
    shutil.copy(DATA / "glue-dev/MRPC/test.tsv", folder / "MRPC")
    return folder


def superglue(folder):
    for task in sorted((DATA / "superglue-dev").iterdir()):
        if task.name.startswith("AX"):
            shutil.copytree(task, folder / task.name)
            continue
        source = task / ("train.jsonl" if task.name == "ReCoRD" else "val.jsonl")
        _cut(source, folder / task.name / "train.jsonl", folder / task.name / "val.jsonl", 0)
        if (task / "test.jsonl").exists():
            shutil.copy(task / "test.jsonl", folder / task.name)
    return folder
