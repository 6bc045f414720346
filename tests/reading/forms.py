"""Random predictions, written in a random one of the accepted forms."""

import csv
import io
import json
import unicodedata

import numpy as np

from goldboard.core.rows import Rows
from tests.reading.cast import SPEC
from tests.support.files import zipped

_ANSWERS = ["Paris", "José", "New York, NY", 'the "Boss"', '"Al" Y', "a;b", "1990", "", "null"]
_SPELLINGS = {
    "Spam": [["0", 0, 0.0, "0.000e+00", "ham"], ["1", 1, 1.0, "1.000e+00", "Spam"]],
    "Flag": [["false", False, "False", 0], ["true", True, "TRUE", 1]],
}
_SPELLINGS["Multi"] = _SPELLINGS["Flag"]


def random_upload(random):
    """The task's name, its rows, the values meant, and the files."""
    task = random.choice(SPEC.tasks)
    count = random.choice([6, 7, 20, 70])
    ids = random.choice(
        [list(range(count)), list(range(5, 5 + 3 * count, 3)), [f"q-{n}" for n in range(count)]]
    )
    rows = Rows(np.array(ids, object if isinstance(ids[0], str) else np.int64))
    if hasattr(task, "classes"):
        meant = [random.randrange(len(task.classes)) for _ in ids]
        cells = [_spelled(random, task, index) for index in meant]
    elif task.kind == "regression":
        cells = meant = [round(random.uniform(0, 5), random.choice([0, 2, 9])) for _ in ids]
    else:
        cells = meant = random.choices(_ANSWERS, k=count)
    has_ids = ids[0] != 0 or random.random() < 0.8
    pairs = list(zip(ids, cells, strict=True))
    if has_ids:
        random.shuffle(pairs)
    text = random.choice([_table, _table, _json])(random, task, pairs, has_ids)
    return task.name, rows, meant, _packed(random, task.name, _encoded(random, text))


def _spelled(random, task, index):
    name = task.classes[index]
    usual = [name, name.upper(), unicodedata.normalize("NFD", name)]
    return random.choice(_SPELLINGS[task.name][index] if task.name in _SPELLINGS else usual)


def _records(random, pairs, has_ids, has_extra):
    id_key = random.choice(["index", "idx", "id", "ID"])
    value_key = random.choice(["prediction", "pred", "label", "Prediction"])
    # Beside another column of texts, label could be the gold.
    value_key = "pred" if has_extra and value_key == "label" else value_key
    keys = [value_key, *[id_key] * has_ids, *["note"] * has_extra]
    random.shuffle(keys)
    spell_id = random.choice([int, str, float]) if isinstance(pairs[0][0], int) else str
    full = [{id_key: spell_id(id_), value_key: v, "note": 'so, "it"; is'} for id_, v in pairs]
    return [{key: record[key] for key in keys} for record in full]


def _json(random, task, pairs, has_ids):
    records = _records(random, pairs, has_ids, random.random() < 0.3)
    if task.kind == "multi_answer" and random.random() < 0.5:
        records = [{"idx": 0, "passage": {"questions": [{"idx": 0, "answers": records}]}}]
    dumps = json.JSONEncoder(ensure_ascii=random.random() < 0.5).encode
    if random.random() < 0.4:
        return json.dumps(records, indent=random.choice([None, 2]))
    return "".join(dumps(record) + random.choice(["\n", "\n\n"]) for record in records)


def _table(random, task, pairs, has_ids):
    has_header = random.random() < 0.7 or (task.kind == "text" and not has_ids)
    records = _records(random, pairs, has_ids, has_header and random.random() < 0.3)
    delimiter = random.choice("\t,;")
    lines = [list(record.values()) for record in records]
    if (
        task.kind == "regression"
        and delimiter != ","
        and random.random() < 0.5
        and (has_ids or has_header)
    ):
        lines = [[str(cell).replace(".", ",") for cell in line] for line in lines]
    if has_header:
        lines.insert(0, list(records[0]))
    out = io.StringIO()
    if has_header and has_ids and random.random() < 0.3:
        out.write("Results of run 3, final\n\n")
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    ending = random.choice(["\n", "\n", "\n\n"])
    csv.writer(out, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(lines)
    return out.getvalue()


def _encoded(random, text):
    text = random.choice([text, text.rstrip("\n")]).replace(
        "\n", random.choice(["\n", "\r\n", "\r"])
    )
    return text.encode(random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))


def _packed(random, task, content):
    stem = random.choice([task, task.lower(), f"predict_results_{task}", f"{task}/test"])
    name = stem + random.choice([".tsv", ".csv", ".txt", ".jsonl", ".json"])
    if random.random() < 0.6:
        return {name: content}
    return {"upload.zip": zipped({f"run/{name}": content, f"run/{task}/config.json": "{}"})}
